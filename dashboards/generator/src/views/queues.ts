import { dashboard } from "../dashboard";
import { bar, BYTES, COUNT, CPU, MEMORY, width, properties, steps } from "../fields";
import { TO_QUEUE, UID } from "../links";
import { anyOf, joinLabels, once, resource, series, SOURCE, withLabel } from "../promql";
import { computed, given, label, resourceCells, table } from "../table";

const QUEUE = "partition, queue";
const INFO = series("queue_info", SOURCE);
const NO_QUEUES = "No queues. HyperQueue, Angel and the host source have none.";

const NAMING = [label("Queue", "queue", { ...TO_QUEUE, ...width(240) }), label("Partition", "partition")];

/** NaN keeps a column in the table when no queue has a value for it. */
const UNSET = `NaN * ${INFO}`;

// Cut to a whole percent, as YuniKorn does. The small addend keeps 0.29 of 1 from reading 28%.
function shareOfLimit(title: string, id: string) {
  const of = (figure: string) => once(QUEUE, series(`queue_${figure}`, SOURCE, resource(id)));
  return computed(title, `floor(100 * ${of("allocated")} / (${of("limit")} > 0) + 1e-9) / 100`, {
    ...bar("blue"),
    ...steps("blue", [0.9, "red"]),
  });
}

const JOBS = series("queue_jobs", SOURCE);
// A queue without a count is empty, provided that the jobs could be read at all.
const activeJobs = `sum by (${QUEUE}) (${once(`${QUEUE}, state`, JOBS)}) or 0 * ${once(QUEUE, INFO)} and on () ${JOBS}`;

const summary = table({
  title: "Allocated as a share of the limit",
  description: "A parent includes its children. n/a: the queue has no limit of its own, though its parents' bind it.",
  empty: NO_QUEUES,
  size: [24, 9],
  key: ["partition", "queue"],
  rows: INFO,
  sort: { label: "queue" },
  columns: [
    ...NAMING,
    label("State", "state"),
    computed("Active jobs", activeJobs, COUNT),
    shareOfLimit("Memory", MEMORY.id),
    shareOfLimit("CPU", CPU.id),
  ],
});

const FIGURES = ["guaranteed", "limit", "allocated", "pending"];

const perFigure = (expr: (figure: string) => string) =>
  anyOf(FIGURES.map((figure, index) => withLabel("order", `${index}`, withLabel("figure", figure, expr(figure)))));

const amountsOf = (figure: string) =>
  `${series(`queue_${figure}`, SOURCE)} or on (${QUEUE}, resource) ${withLabel("resource", MEMORY.id, UNSET)}`;

const SI = { unit: "sishort" };
const DECIMAL_BYTES = { unit: "decbytes" };

const amounts = table({
  title: "Resources",
  description: "n/a means not set, and 0 means zero: a limit of 0 forbids the resource. 500 m is half a CPU.",
  empty: NO_QUEUES,
  size: [24, 20],
  key: ["partition", "queue", "figure"],
  rows: joinLabels(
    "place",
    " ",
    ["partition", "queue", "order"],
    perFigure(() => INFO),
  ),
  cells: resourceCells(perFigure(amountsOf)),
  sort: { label: "place" },
  columns: [
    ...NAMING,
    label("Figure", "figure"),
    given("Memory", MEMORY.id, {}),
    given("CPU", CPU.id, {}),
    given("pods", "pods", {}),
    given("ephemeral-storage", "ephemeral-storage", {}),
  ],
  others: { gpu: "GPU" },
})
  .overrideByFieldType("number", properties(SI))
  .overrideByRegexp("/^(Memory|hugepages-.*)$/", properties(BYTES))
  .overrideByRegexp("/^(ephemeral-storage|disk)$/", properties(DECIMAL_BYTES));

export const queues = dashboard({
  uid: UID.queues,
  title: "Queues",
  description: "What each queue is guaranteed, may have, holds and waits for, after YuniKorn's web UI.",
  panels: [summary, amounts],
});
