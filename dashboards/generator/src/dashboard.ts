// What all the dashboards have in common, and their variables.

import * as sdk from "@grafana/grafana-foundation-sdk/dashboard";

import { DATASOURCE, type Panel } from "./panels";
import { oneLine, series } from "./promql";

const TAG = "cluster_exporter";

type Variable = { build(): sdk.VariableModel };

const fromQuery = (name: string, label: string, query: string) =>
  new sdk.QueryVariableBuilder(name)
    .label(label)
    .datasource(DATASOURCE)
    .query(oneLine(query))
    .refresh(sdk.VariableRefresh.OnTimeRangeChanged);

/** One value of the label `name`. */
export const oneOf = (name: string, label: string, selector: string) =>
  fromQuery(name, label, `label_values(${selector}, ${name})`).sort(sdk.VariableSort.NaturalAsc);

const allByDefault = (variable: sdk.QueryVariableBuilder) =>
  variable.multi(true).includeAll(true).current({ text: "All", value: "$__all" });

/** Any values of the label `name`. All, the default, also matches series that lack it. */
export const someOf = (name: string, label: string, selector: string) =>
  allByDefault(oneOf(name, label, selector)).allValue(".*");

/** Every value that the result of `expr` has for `label`, found anew at each refresh. */
export const hidden = (name: string, label: string, expr: string) =>
  allByDefault(fromQuery(name, name, `query_result(group by (${label}) (${expr}))`))
    .regex(`/${label}="(.*)"/`)
    .hide(sdk.VariableHide.HideVariable);

/** The first option is the default. */
export function choice(name: string, label: string, values: [Option, ...Option[]]) {
  const [text, value] = values[0];
  return new sdk.CustomVariableBuilder(name)
    .label(label)
    .values(values.map((option) => option.join(" : ")).join(","))
    .current({ text, value });
}
type Option = [text: string, value: string];

export const textBox = (name: string, label: string, value: string) =>
  new sdk.TextBoxVariableBuilder(name).label(label).defaultValue(value).current({ text: value, value });

/** Schedulers sort first, because the first source is the default and the other two show the least. */
function sourceVariable() {
  const sources = (matcher: string) => `group by (source) (${series("source_up", 'cluster="$cluster"', matcher)})`;
  const ranked = `sort(${sources('source!~"angel|host"')} or 2 * ${sources('source=~"angel|host"')})`;
  return fromQuery("source", "Source", `query_result(${ranked})`).regex('/source="([^"]+)"/');
}

export function dashboard(spec: {
  uid: string;
  title: string;
  description: string;
  /** Its queries read every job's history, so it does not refresh by itself. */
  readsWholeRange?: boolean;
  variables?: Variable[];
  panels: Panel[];
}) {
  const builder = new sdk.DashboardBuilder(`Cluster / ${spec.title}`)
    .uid(spec.uid)
    .description(oneLine(spec.description))
    .tags([TAG])
    .readonly()
    .tooltip(sdk.DashboardCursorSync.Crosshair)
    .time({ from: "now-1h", to: "now" })
    .refresh(spec.readsWholeRange ? "" : "1m")
    .link(
      new sdk.DashboardLinkBuilder("Dashboards")
        .type(sdk.DashboardLinkType.Dashboards)
        .tags([TAG])
        .asDropdown(true)
        .includeVars(true)
        .keepTime(true),
    )
    .variables([
      new sdk.DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"),
      oneOf("cluster", "Cluster", "cluster_source_up"),
      sourceVariable(),
      ...(spec.variables ?? []),
    ]);
  spec.panels.forEach((panel, index) => builder.withPanel(panel.id(index + 1)));
  return builder.build();
}
