// What each panel shows, as plain data for the tests.

import { formattedValueToString, getFieldDisplayName, type DataFrame } from "@grafana/data";

import type { Loaded } from "./load";

function tableRows(frame: DataFrame) {
  const fields = frame.fields.filter(({ config }) => !config.custom?.hideFrom?.viz);
  return Array.from({ length: frame.length }, (_, row) =>
    fields.map((field) => ({
      name: getFieldDisplayName(field, frame),
      text: field.display ? formattedValueToString(field.display(field.values[row])).trim() : "",
      link: field.getLinks?.({ valueRowIndex: row })[0]?.href,
    })),
  );
}

/** Rows of cells. A stat panel has one row, and so has a graph, with the last value of each line. */
export function contents({ panel, frames, values }: Loaded) {
  if (frames.length === 0) return [];
  switch (panel.type) {
    case "table":
      return frames.flatMap(tableRows);
    case "stat":
      return [
        values.map(({ display }) => ({
          name: display.title,
          text: formattedValueToString(display),
          color: display.color,
        })),
      ];
    case "timeseries":
      return [frames.flatMap((frame) => tableRows(frame).at(-1)?.slice(1) ?? [])];
  }
}
