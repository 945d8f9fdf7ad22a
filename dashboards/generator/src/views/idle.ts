import { dashboard, textBox } from "../dashboard";
import { color, CPU, GPU, IDLE, IDLE_COLOR, MEASURABLE, MEASURED, width } from "../fields";
import { TO_JOB, TO_NODE, TO_QUEUE, TO_USER, UID } from "../links";
import { stat } from "../panels";
import { once, resource, series, SOURCE } from "../promql";
import { idleOf, rankBy, RANKED, top, TOP } from "../ranking";
import { shortlist } from "../shortlist";
import { computed, given, label, metric, resourceCells, rowValue, table, type Table } from "../table";
import { HOW_TO_MEASURE } from "../usage";

const FLOOR = "A floor: what is not measured counts as busy.";

/** Idle amount times time, over the dashboard's range. */
const idleHours = (level: string, by: string, id: string) =>
  `sum_over_time(${once(by, series(`${level}_idle_allocated`, SOURCE, resource(id)))}[$__range:$__interval])
   * $__interval_ms / 3600000`;

const cost = (level: string, by: string) =>
  `sum by (${by}) (${idleHours(level, `${by}, resource`, CPU.id)} * $core_hour_price
   or ${idleHours(level, `${by}, resource`, GPU.id)} * $gpu_hour_price)`;

const COST = { unit: "none", decimals: 2 };

const overRange = (title: string, expr: string, look: typeof COST) =>
  stat({
    title,
    description: `Over the chosen range. ${FLOOR}`,
    empty: "No such total from this source",
    size: [8, 3],
    expr,
    look: { ...look, ...color(IDLE_COLOR) },
  })
    .maxDataPoints(1000)
    .interval("15s");

const idleColumns = (level: string) =>
  MEASURABLE.flatMap(({ id, title, allocated, measured }) => [
    metric(`${title} held idle`, `${level}_idle_allocated`, id, { ...measured, ...IDLE }),
    metric(`${title} allocated`, `${level}_allocated`, id, allocated),
  ]);

/** The largest of `idle`. Only the ranked resource is read, so only its columns show. */
function ranking(
  what: string,
  idle: string,
  rest: Pick<Table, "key" | "size" | "info" | "scope" | "cells" | "columns">,
) {
  return table({
    title: `${what} by idle \${resource:text}`,
    description: `The top ${TOP} at the end of the range. ${FLOOR}`,
    empty: `None is idle, or this source has no idle figures for ${what.toLowerCase()}. ${HOW_TO_MEASURE}`,
    rows: top(idle),
    scope: `${SOURCE}, ${RANKED}`,
    ...rest,
  });
}

const idlest = shortlist("idlest_jobs", "job_id", top(idleOf("job", "job_id")));

const byJob = ranking("Jobs", idleOf("job", "job_id", idlest.matcher), {
  size: [24, 9],
  key: ["job_id"],
  info: series("job_info", SOURCE, idlest.matcher),
  scope: `${SOURCE}, ${RANKED}, ${idlest.matcher}`,
  columns: [
    label("Job", "job_id", { ...TO_JOB, ...width(330) }),
    label("Name", "name", width(200)),
    label("User", "user", TO_USER),
    label("Queue", "queue", TO_QUEUE),
    label("Measured by", "usage_basis"),
    ...idleColumns("job"),
  ],
});

const byUser = ranking("Users", idleOf("user", "user"), {
  size: [7, 8],
  key: ["user"],
  columns: [label("User", "user", TO_USER), ...idleColumns("user")],
});

const IDLE_BY_QUEUE = `sum by (queue, resource) (${idleOf("job", "job_id, queue, resource", 'queue!=""')})`;

const byQueue = ranking("Queues", IDLE_BY_QUEUE, {
  size: [7, 8],
  key: ["queue"],
  cells: resourceCells(top(IDLE_BY_QUEUE)),
  columns: [
    label("Queue", "queue", TO_QUEUE),
    ...MEASURABLE.map(({ id, title, measured }) => given(`${title} held idle`, id, { ...measured, ...IDLE })),
  ],
});

const byNode = ranking("Nodes", idleOf("node", "node, worker"), {
  size: [10, 8],
  key: ["node", "worker"],
  info: series("node_info", SOURCE),
  columns: [
    label("Node", "node", { ...TO_NODE, ...width(200) }),
    label("Measured by", "usage_basis"),
    ...idleColumns("node"),
  ],
});

const costByUser = table({
  title: "Idle hours by user",
  description: `The top ${TOP} by cost over the chosen range, finished jobs included. ${FLOOR}`,
  empty: `This source has no idle figures by user. ${HOW_TO_MEASURE}`,
  size: [24, 8],
  key: ["user"],
  rows: `topk(${TOP}, ${cost("user", "user")})`,
  columns: [
    label("User", "user", TO_USER),
    computed("Core-hours", idleHours("user", "user", CPU.id), MEASURED),
    computed("GPU-hours", idleHours("user", "user", GPU.id), MEASURED),
    rowValue("Cost", COST),
  ],
})
  .maxDataPoints(120)
  .interval("15s");

export const idle = dashboard({
  uid: UID.idle,
  title: "Idle allocations",
  description: "Who holds CPUs, GPUs and memory without using them, and what that costs.",
  variables: [
    rankBy(),
    textBox("core_hour_price", "Price of a core-hour", "0.04"),
    textBox("gpu_hour_price", "Price of a GPU-hour", "2"),
    idlest.variable,
  ],
  panels: [
    overRange("Idle core-hours", idleHours("scheduler", "source", CPU.id), MEASURED),
    overRange("Idle GPU-hours", idleHours("scheduler", "source", GPU.id), MEASURED),
    overRange("Their cost at the prices above", cost("scheduler", "source"), COST),
    byJob,
    byUser,
    byQueue,
    byNode,
    costByUser,
  ],
});
