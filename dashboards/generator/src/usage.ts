// Allocated, used and idle: the three figures that jobs, nodes and allocations share.

import { color, IDLE, IDLE_COLOR, MEASURABLE, type Resource } from "./fields";
import type { Line } from "./panels";
import { metric } from "./table";

export const HOW_TO_MEASURE = "Mesos, YARN and HyperQueue measure some use; with host_exporters, any scheduler does.";

/** Three columns for each resource, from the families that start with `level`. */
export const usageColumns = (level: string, resources = MEASURABLE) =>
  resources.flatMap(({ id, title, allocated, measured }: Resource) => [
    metric(`${title} allocated`, `${level}_allocated`, id, allocated),
    metric(`${title} used`, `${level}_used`, id, measured),
    metric(`${title} held idle`, `${level}_idle_allocated`, id, { ...measured, ...IDLE }),
  ]);

/** `total` gives the query for a family's last words, such as `used`. */
export const usageLines = (total: (figure: string) => string): Line[] => [
  { legend: "Allocated", expr: total("allocated"), look: color("blue") },
  { legend: "Really used", expr: total("used"), look: color("green") },
  {
    legend: "Allocated but idle",
    expr: total("idle_allocated"),
    look: { ...color(IDLE_COLOR), "custom.fillOpacity": 20 },
  },
];

export const capacityLine = (expr: string): Line => ({
  legend: "Total",
  expr,
  look: { ...color("text"), "custom.lineStyle": { fill: "dash", dash: [10, 10] } },
});
