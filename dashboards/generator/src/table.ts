// A table is one query for its rows and their text, and one for all its numbers, which Grafana pivots
// into columns and joins on. A column that no row has a value for is not shown, so one table fits every
// scheduler.

import { TableCellHeight } from "@grafana/grafana-foundation-sdk/common";
import type { DataTransformerConfig } from "@grafana/grafana-foundation-sdk/dashboard";
import { PanelBuilder } from "@grafana/grafana-foundation-sdk/table";

import { color, properties, type Look } from "./fields";
import { headed, tableQuery, type Heading } from "./panels";
import { anyOf, joinLabels, once, withLabel } from "./promql";

export type Column = { title: string; field: string; look: Look } & (
  | { kind: "label" | "given" }
  | { kind: "metric"; family: string; resource: string }
  | { kind: "computed"; expr: string }
  | { kind: "list"; expr: string }
);

/** A label of the row. */
export const label = (title: string, name: string, look: Look = {}): Column => ({
  kind: "label",
  title,
  field: name,
  look,
});

/** A family's value. All such columns are read by one selector, which is much the cheapest way. */
export const metric = (title: string, family: string, resource: string, look: Look): Column => ({
  kind: "metric",
  title,
  field: `cluster_${family}/${resource}`,
  family,
  resource,
  look,
});

/** The value of an expression that has the table's key labels. */
export const computed = (title: string, expr: string, look: Look): Column => ({
  kind: "computed",
  title,
  field: title,
  expr,
  look,
});

/** A column of the table's own `cells`. */
export const given = (title: string, field: string, look: Look): Column => ({ kind: "given", title, field, look });

/** `cells` whose columns are the resources of `expr`. */
export const resourceCells = (expr: string) => joinLabels("column", "", ["resource"], expr);

/** The value of the table's `rows`. */
export const rowValue = (title: string, look: Look) => given(title, "Value", look);

/** The `item` labels of all the row's series, with commas between. At most one to a table. */
export const list = (title: string, expr: string, look: Look = {}): Column => ({
  kind: "list",
  title,
  field: "item (uniqueValues)",
  expr,
  look,
});

export interface Table extends Heading {
  /** The labels that tell rows apart. */
  key: string[];
  /** At least one series for each row. */
  rows: string;
  /** A series of value 1 to take labels from, where `rows` lacks them. */
  info?: string;
  /** The matchers for `metric` columns. */
  scope?: string;
  /** More numbers: series with the key labels and `column`, for these rows only. */
  cells?: string;
  columns: Column[];
  /** Also shows the columns of `cells` that are not listed, in name order, under these titles. */
  others?: Record<string, string>;
  /** By a label, or else by the value of `rows`, largest first. */
  sort?: { label: string; numeric?: boolean };
  /** Transformations that add `given` columns to the joined table. */
  derive?: DataTransformerConfig[];
}

const distinct = (values: string[]) => [...new Set(values)];

const withRow = (table: Table, expr: string) => joinLabels("row", " ", table.key, expr);

const amongRows = (table: Table, expr: string) => `${expr} and on (${table.key.join(", ")}) (${table.rows})`;

function rowLabels({ key, columns, sort }: Table) {
  const shown = columns.filter(({ kind }) => kind === "label").map(({ field }) => field);
  return distinct([...key, ...shown, ...(sort ? [sort.label] : [])]);
}

function rowsQuery(table: Table) {
  const key = table.key.join(", ");
  const rows = table.info ? `${table.info} * on (${key}) group_left () ${once(key, table.rows)}` : table.rows;
  // Two exporters can disagree on a state for a moment. That must not make two rows.
  return withRow(table, `topk by (${key}) (1, ${once(rowLabels(table).join(", "), rows)})`);
}

function metricCells(table: Table) {
  const columns = table.columns.filter((column) => column.kind === "metric");
  if (columns.length === 0) return [];
  const families = distinct(columns.map(({ family }) => family)).join("|");
  const resources = distinct(columns.map(({ resource }) => resource)).join("|");
  const selector = `{__name__=~"cluster_(${families})", resource=~"${resources}", ${table.scope}}`;
  return [joinLabels("column", "/", ["__name__", "resource"], selector)];
}

const computedCells = (table: Table) =>
  table.columns
    .filter((column) => column.kind === "computed")
    .map(({ field, expr }) => withLabel("column", field, expr));

function queries(table: Table) {
  const ofColumns = [...metricCells(table), ...computedCells(table)];
  const cells = [
    ...(ofColumns.length === 0 ? [] : [amongRows(table, anyOf(ofColumns))]),
    ...(table.cells ? [table.cells] : []),
  ];
  const lists = table.columns.filter((column) => column.kind === "list");
  return [
    tableQuery("rows", rowsQuery(table)),
    ...(cells.length === 0 ? [] : [tableQuery("cells", once("row, column", withRow(table, anyOf(cells))))]),
    ...lists.map(({ expr }) => tableQuery("items", once("row, item", withRow(table, amongRows(table, expr))))),
  ];
}

export const sortBy = (field: string, desc = false) => ({ id: "sortBy", options: { sort: [{ field, desc }] } });

export const convert = (targetField: string, destinationType: string, more = {}) => ({
  id: "convertFieldType",
  options: { conversions: [{ targetField, destinationType, ...more }] },
});

const onlyFor = (refId: string, step: DataTransformerConfig) => ({
  ...step,
  filter: { id: "byRefId", options: refId },
});

const PIVOT_CELLS = [
  onlyFor("cells", sortBy("column")),
  onlyFor("cells", {
    id: "groupingToMatrix",
    options: { rowField: "row", columnField: "column", valueField: "Value", emptyValue: "null" },
  }),
  { id: "organize", options: { renameByName: { "row\\column": "row" } } },
];

const GATHER_ITEMS = [
  onlyFor("items", sortBy("item")),
  onlyFor("items", {
    id: "groupBy",
    options: {
      fields: {
        row: { operation: "groupby", aggregations: [] },
        item: { operation: "aggregate", aggregations: ["uniqueValues"] },
      },
    },
  }),
  convert("item (uniqueValues)", "string", { joinWith: ", " }),
];

function order({ sort }: Table) {
  if (!sort) return [sortBy("Value", true)];
  return [...(sort.numeric ? [convert(sort.label, "number")] : []), sortBy(sort.label)];
}

function arrange(table: Table) {
  const fields = table.columns.map(({ field }) => field);
  const scaffolding = ["Time", "Value", "row", ...rowLabels(table)].filter((name) => !fields.includes(name));
  const titles = Object.fromEntries(table.columns.map(({ field, title }) => [field, title]));
  return [
    {
      id: "filterFieldsByName",
      options: table.others ? { exclude: { names: scaffolding } } : { include: { names: fields } },
    },
    {
      id: "organize",
      options: {
        indexByName: Object.fromEntries(fields.map((field, index) => [field, index])),
        renameByName: { ...titles, ...table.others },
      },
    },
  ];
}

// The panel's own `noValue` explains an empty table, and would otherwise fill each empty cell too.
const TEXT_CELLS = { noValue: " ", "custom.minWidth": 100, "custom.wrapHeaderText": true };
const NUMBER_CELLS = {
  ...color("text"),
  "custom.cellOptions": { type: "color-text" },
  mappings: [{ type: "special", options: { match: "null+nan", result: { text: "n/a", color: "#808080" } } }],
  "custom.minWidth": 85,
  "custom.wrapHeaderText": true,
};

export function table(spec: Table) {
  const panel = headed(new PanelBuilder(), spec)
    .cellHeight(TableCellHeight.Sm)
    .targets(queries(spec))
    .transformations([
      // The data source adds the query's name only when several queries return rows.
      { id: "renameByRegex", options: { regex: "^Value #.*", renamePattern: "Value" } },
      ...PIVOT_CELLS,
      ...(spec.columns.some(({ kind }) => kind === "list") ? GATHER_ITEMS : []),
      { id: "joinByField", options: { byField: "row", mode: "outer" } },
      ...(spec.derive ?? []),
      ...order(spec),
      ...arrange(spec),
    ])
    .overrideByFieldType("string", properties(TEXT_CELLS))
    .overrideByFieldType("number", properties(NUMBER_CELLS));
  for (const { title, look } of spec.columns) {
    if (Object.keys(look).length > 0) panel.overrideByName(title, properties(look));
  }
  return panel;
}
