// Numbers and graphs. Tables are in table.ts.

import * as common from "@grafana/grafana-foundation-sdk/common";
import { FieldColorBuilder, FieldColorModeId } from "@grafana/grafana-foundation-sdk/dashboard";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as statPanel from "@grafana/grafana-foundation-sdk/stat";
import type * as tablePanel from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

import { properties, type Look } from "./fields";
import { oneLine } from "./promql";

export const DATASOURCE = { type: "prometheus", uid: "${datasource}" };

export type Panel = statPanel.PanelBuilder | tablePanel.PanelBuilder | timeseries.PanelBuilder;

export interface Heading {
  title: string;
  description: string;
  /** Shown in place of the data, so it says why there is none. */
  empty: string;
  /** Columns out of 24, and rows of 38 pixels. */
  size: [width: number, height: number];
}

export function headed<Builder extends Panel>(builder: Builder, heading: Heading): Builder {
  builder
    .title(heading.title)
    .description(oneLine(heading.description))
    .noValue(oneLine(heading.empty))
    .span(heading.size[0])
    .height(heading.size[1])
    .datasource(DATASOURCE);
  return builder;
}

const query = (refId: string, expr: string) =>
  new prometheus.DataqueryBuilder().refId(refId).datasource(DATASOURCE).expr(oneLine(expr));

export const tableQuery = (refId: string, expr: string) =>
  query(refId, expr).instant().format(prometheus.PromQueryFormat.Table);

/** One number, or with `legend` one for each series. */
export function stat(spec: Heading & { expr: string; look: Look; legend?: string }) {
  return headed(new statPanel.PanelBuilder(), spec)
    .withTarget(
      query("A", spec.expr)
        .instant()
        .legendFormat(spec.legend ?? spec.title),
    )
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .graphMode(common.BigValueGraphMode.None)
    .textMode(spec.legend ? common.BigValueTextMode.ValueAndName : common.BigValueTextMode.Value)
    .wideLayout(false)
    .justifyMode(common.BigValueJustifyMode.Center)
    .text(new common.VizTextDisplayOptionsBuilder().titleSize(13).valueSize(24))
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor("text"))
    .overrideByQuery("A", properties(spec.look));
}

export interface Line {
  legend: string;
  expr: string;
  look?: Look;
}

export function graph(spec: Heading & { unit: string; lines: Line[] }) {
  const panel = headed(new timeseries.PanelBuilder(), spec)
    .unit(spec.unit)
    .min(0)
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.PaletteClassic))
    .axisSoftMax(1)
    .lineWidth(2)
    .showPoints(common.VisibilityMode.Never)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi));
  spec.lines.forEach(({ legend, expr, look }, index) => {
    const refId = String.fromCharCode("A".charCodeAt(0) + index);
    panel.withTarget(query(refId, expr).range().legendFormat(legend));
    if (look) panel.overrideByQuery(refId, properties(look));
  });
  return panel;
}
