// Grafana's server fills these registries; its libraries ship them empty and skip unknown ids in silence.

import {
  FieldConfigOptionsRegistry,
  getValueFormatterIndex,
  standardTransformers,
  standardTransformersRegistry,
  type FieldConfigPropertyItem,
} from "@grafana/data";

import type { Panel } from "./model";

const STANDARD = ["unit", "min", "max", "decimals", "thresholds", "mappings", "noValue", "links", "color"];
const TABLE = ["width", "minWidth", "cellOptions", "wrapHeaderText", "inspect", "hidden", "hideFrom.viz"];
const GRAPH = ["lineWidth", "lineStyle", "fillOpacity", "showPoints", "axisSoftMax"];

const property = (path: string, isCustom: boolean): FieldConfigPropertyItem => ({
  id: isCustom ? `custom.${path}` : path,
  name: path,
  path,
  isCustom,
  editor: () => null,
  override: () => null,
  process: (value: unknown) => value,
  shouldApply: (field) => isCustom || field.type !== "time",
});

export const fieldConfigRegistry = new FieldConfigOptionsRegistry(() => [
  ...STANDARD.map((path) => property(path, false)),
  ...[...TABLE, ...GRAPH].map((path) => property(path, true)),
]);

standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(standardTransformers))].map((transformer) => ({
    id: transformer.id,
    name: transformer.name,
    transformation: () => Promise.resolve(transformer),
    editor: () => null,
    imageDark: "",
    imageLight: "",
  })),
);

/** Throws for a transformation, property or unit that Grafana would pass over. */
export function checkIds({ transformations = [], fieldConfig }: Panel) {
  for (const { id } of transformations) standardTransformersRegistry.get(id);
  const overrides = fieldConfig.overrides.flatMap(({ properties }) => properties);
  for (const { id, value } of [{ id: "unit", value: fieldConfig.defaults.unit ?? "none" }, ...overrides]) {
    fieldConfigRegistry.get(id);
    if (id === "unit" && !(value in getValueFormatterIndex())) throw new Error(`unknown unit ${value}`);
  }
}
