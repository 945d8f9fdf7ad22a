// The parts of a dashboard's JSON that the preview reads.

import type { DataTransformerConfig, FieldConfigSource, ReduceDataOptions } from "@grafana/data";
import type { TableCellHeight, VariableHide, VizLegendOptions, VizTextDisplayOptions } from "@grafana/schema";
import type { BigValueColorMode, BigValueJustifyMode, BigValueTextMode } from "@grafana/ui";

export interface Target {
  refId: string;
  expr: string;
  instant?: boolean;
  format?: string;
  legendFormat?: string;
}

interface Common {
  id: number;
  title: string;
  description: string;
  gridPos: { x: number; y: number; w: number; h: number };
  targets: Target[];
  interval?: string;
  maxDataPoints?: number;
  transformations?: DataTransformerConfig[];
  fieldConfig: FieldConfigSource;
}

export interface StatOptions {
  reduceOptions: ReduceDataOptions;
  colorMode: BigValueColorMode;
  textMode: BigValueTextMode;
  justifyMode: BigValueJustifyMode;
  wideLayout: boolean;
  text: VizTextDisplayOptions;
}

export type Panel = Common &
  (
    | { type: "stat"; options: StatOptions }
    | { type: "table"; options: { cellHeight: TableCellHeight } }
    | { type: "timeseries"; options: { legend: VizLegendOptions } }
  );

export interface Variable {
  type: "datasource" | "query" | "custom" | "textbox";
  name: string;
  label: string;
  query: string;
  regex?: string;
  multi?: boolean;
  includeAll?: boolean;
  allValue?: string;
  hide?: VariableHide;
  current?: { value: string };
}

export interface Dashboard {
  title: string;
  templating: { list: Variable[] };
  panels: Panel[];
}
