// From a panel's JSON to its data, through Grafana's own transformations and field overrides.

import {
  applyFieldOverrides,
  cacheFieldDisplayNames,
  createTheme,
  getFieldDisplayValues,
  rangeUtil,
  transformDataFrame,
  type DataFrame,
  type FieldDisplay,
  type InterpolateFunction,
} from "@grafana/data";
import { sceneGraph, type SceneObject } from "@grafana/scenes";
import { lastValueFrom } from "rxjs";

import { formatVariable, type DataSource } from "./datasource";
import type { Panel } from "./model";
import { checkIds, fieldConfigRegistry } from "./registries";

export const theme = createTheme({ colors: { mode: "dark" } });
export const timeZone = "utc";

/** Grafana asks for a point per pixel unless the panel sets a number. */
const DEFAULT_POINTS = 600;

export interface Loaded {
  panel: Panel;
  title: string;
  frames: DataFrame[];
  /** The numbers of a stat panel. */
  values: FieldDisplay[];
}

function timeVariables(panel: Panel, { range, rangeVariable, scrapeSeconds }: DataSource) {
  const least = panel.interval ?? `${scrapeSeconds}s`;
  const { interval, intervalMs } = rangeUtil.calculateInterval(range, panel.maxDataPoints ?? DEFAULT_POINTS, least);
  return {
    __interval: { value: interval },
    __interval_ms: { value: intervalMs },
    ...rangeVariable,
    __rate_interval: { value: `${Math.max(intervalMs / 1000 + scrapeSeconds, 4 * scrapeSeconds)}s` },
  };
}

export async function load(panel: Panel, scene: SceneObject, source: DataSource): Promise<Loaded> {
  checkIds(panel);
  const replaceVariables: InterpolateFunction = (text, scoped, format) =>
    sceneGraph.interpolate(scene, text, scoped, format as string);
  const time = timeVariables(panel, source);
  const targets = panel.targets.map((target) => ({
    ...target,
    expr: sceneGraph.interpolate(scene, target.expr, time, formatVariable),
    legendFormat: replaceVariables(target.legendFormat ?? ""),
  }));
  const answers = await source.frames(targets, time.__interval_ms.value / 1000);
  const data = await lastValueFrom(transformDataFrame(panel.transformations ?? [], answers));
  const context = { fieldConfig: panel.fieldConfig, replaceVariables, theme, timeZone };
  const frames = applyFieldOverrides({ ...context, data, fieldConfigRegistry });
  cacheFieldDisplayNames(frames); // The table looks its cells up by these.
  const values = panel.type === "stat" ? getFieldDisplayValues({ ...context, ...panel.options, data: frames }) : [];
  return { panel, title: replaceVariables(panel.title, {}, "text"), frames, values };
}
