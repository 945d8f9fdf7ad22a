import * as common from "@grafana/grafana-foundation-sdk/common";
import { PanelBuilder } from "@grafana/grafana-foundation-sdk/stat";

import { choice, dashboard, oneOf } from "../dashboard";
import {
  bar,
  BYTES,
  color,
  COUNT,
  flag,
  MEASURABLE,
  MEMORY,
  PERCENT,
  properties,
  steps,
  width,
  type Look,
  type Resource,
} from "../fields";
import { TO_JOB, TO_USER, UID } from "../links";
import { graph, headed, stat, tableQuery } from "../panels";
import { countByState, joinLabels, once, resource, series, SOURCE } from "../promql";
import { computed, convert, label, list, sortBy, table } from "../table";
import { capacityLine, usageColumns, usageLines } from "../usage";

const NODE = `${SOURCE}, node="$node"`;
const HOST = 'cluster="$cluster", source="host", node="$node"';
const NEEDS_HOST = "Only HyperQueue and a host exporter on the node report this.";

/** From the chosen source if it reports the family for this node, else from the node's host exporter. */
const reading = (by: string, family: string, ...matchers: string[]) =>
  once(by, `${series(family, NODE, ...matchers)} or on () ${series(family, HOST, ...matchers)}`);

const allCores = reading("core", "core_utilization_ratio");
const coloredCores = `(${allCores} and ${reading("core", "core_allocated_ratio")} > 0
  or ${allCores} and on () vector($all_cores) == 1)`;

// HyperQueue's bounds belong to the colour below them; Grafana's steps start at their value.
const LOAD = { ...PERCENT, ...steps("dark-green", [0.500001, "yellow"], [0.700001, "dark-red"]) };

const header = (title: string, description: string, expr: string, look: Look, empty = "Needs a host exporter") =>
  stat({ title, description, empty, size: [4, 3], expr, look });

const memory = (family: string) => reading("resource", `node_physical_${family}`, resource(MEMORY.id));

const headers = [
  header(
    "CPUs",
    "Hardware threads; in Worker view, those held.",
    `count(${coloredCores}) or 0 * count(${allCores})`,
    COUNT,
  ),
  header("Average load", "Of the same CPUs.", `avg(${coloredCores})`, LOAD, "None held or reported"),
  header("Memory", "The share of the machine's memory in use.", memory("utilization_ratio"), LOAD),
  header("Memory used", "On the whole machine.", memory("used"), BYTES),
  header("Memory total", "Of the whole machine.", memory("capacity"), BYTES),
  stat({
    title: "Workers",
    description: "The scheduler's daemons on this machine, by state.",
    empty: "No such node",
    size: [4, 3],
    expr: countByState("worker", series("node_info", NODE)),
    legend: "{{state}}",
    look: COUNT,
  }),
];

const grid = headed(new PanelBuilder(), {
  title: "Load by CPU: ${all_cores:text} view",
  description: `In Worker view the CPUs that jobs hold come first, and the others are grey. A job that is not pinned
    may run on CPUs that it does not hold, so a quiet held CPU does not prove it idle.`,
  empty: `No figures by CPU. ${NEEDS_HOST}`,
  size: [24, 9],
})
  .targets([tableQuery("colored", coloredCores), tableQuery("grey", `${allCores} unless ${coloredCores}`)])
  .transformations([convert("core", "number"), sortBy("core"), convert("core", "string")])
  .reduceOptions(new common.ReduceDataOptionsBuilder().calcs([]).values(true).limit(5000))
  .colorMode(common.BigValueColorMode.BackgroundSolid)
  .graphMode(common.BigValueGraphMode.None)
  .textMode(common.BigValueTextMode.ValueAndName)
  .justifyMode(common.BigValueJustifyMode.Center)
  .wideLayout(false)
  .text(new common.VizTextDisplayOptionsBuilder().titleSize(11).valueSize(14))
  .overrideByFieldType("number", properties(LOAD))
  .overrideByQuery("grey", properties(color("#5a5f66")));

const gpu = (family: string) => reading("gpu", `gpu_${family}`);

const gpus = table({
  title: "GPUs",
  description: "Utilization reads 100% for a single busy thread; compute activity is the share of the GPU at work.",
  empty: `No GPUs are known. ${NEEDS_HOST}`,
  size: [24, 6],
  key: ["gpu"],
  rows: `${reading("gpu, model", "gpu_info")} or on (gpu) ${gpu("utilization_ratio")}`,
  sort: { label: "gpu", numeric: true },
  columns: [
    label("GPU", "gpu", width(60)),
    label("Model", "model", width(200)),
    computed("State", gpu("up"), flag("up", "down")),
    list("Held by", joinLabels("item", "", ["job_id"], reading("gpu, job_id", "gpu_holder_info")), width(260)),
    computed("Allocated", gpu("allocated_ratio"), PERCENT),
    computed("Utilization", gpu("utilization_ratio"), bar("green")),
    computed("Compute activity", gpu("compute_activity_ratio"), PERCENT),
    computed("Memory", gpu("memory_utilization_ratio"), PERCENT),
    computed("Memory used", gpu("memory_used_bytes"), BYTES),
    computed("Memory total", gpu("memory_capacity_bytes"), BYTES),
    computed("Power", gpu("power_watts"), { unit: "watt", decimals: 0 }),
    computed("Temperature", gpu("temperature_celsius"), { unit: "celsius", decimals: 0, ...width(110) }),
  ],
});

const allocations = table({
  title: "Jobs and allocations",
  description: "What each job holds here. Idle is a floor, so it can be less than allocated minus used.",
  empty: "Nothing is allocated here, or this source does not say by whom.",
  size: [24, 8],
  key: ["worker", "scheduler", "allocation"],
  rows: series("allocation_info", NODE),
  scope: NODE,
  sort: { label: "job_id" },
  columns: [
    label("Job", "job_id", { ...TO_JOB, ...width(280) }),
    label("User", "user", TO_USER),
    label("Allocation", "allocation", width(280)),
    label("Name", "name", width(160)),
    label("Scheduler", "scheduler"),
    ...usageColumns("allocation"),
  ],
});

const overTime = ({ id, title, noun, allocated }: Resource) => {
  const of = (figure: string) => `sum(${once("worker", series(`node_${figure}`, NODE, resource(id)))})`;
  return graph({
    title: `${title} over time`,
    description: "Summed over the machine's workers.",
    empty: `This source reports no ${noun} for the node.`,
    size: [8, 7],
    unit: allocated.unit,
    lines: [capacityLine(of("capacity")), ...usageLines(of)],
  });
};

export const node = dashboard({
  uid: UID.node,
  title: "Node",
  description: "One machine: the load on each CPU, after HyperQueue's dashboard, then its GPUs and allocations.",
  variables: [
    oneOf("node", "Node", series("node_info", SOURCE)),
    choice("all_cores", "View", [
      ["Worker", "0"],
      ["Node", "1"],
    ]),
  ],
  panels: [...headers, grid, gpus, allocations, ...MEASURABLE.map(overTime)],
});
