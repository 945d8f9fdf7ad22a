import { choice, dashboard, someOf } from "../dashboard";
import { COUNT, CPU, DATE, IDLE, width, PERCENT, RESOURCES } from "../fields";
import { ended, HELD_COLUMNS, heldCells } from "../history";
import { TO_JOB, TO_QUEUE, TO_USER, UID } from "../links";
import { offers } from "../offers";
import { once, resource, series, SOURCE } from "../promql";
import { shortlist } from "../shortlist";
import { computed, label, metric, table } from "../table";

// A queue takes in its children. A Slurm job may list several partitions, with commas between.
const CHOSEN = `${SOURCE}, user=~"$user", queue=~"(.*,)?($queue)([./,].*)?"`;

const NAMING = [
  label("Job", "job_id", { ...TO_JOB, ...width(330) }),
  label("Name", "name", width(160)),
  label("User", "user", TO_USER),
  label("Queue", "queue", { ...TO_QUEUE, ...width(140) }),
];

const ALL_ROWS = "1000000";

const holdingMostCpus = (scope: string) =>
  `topk($rows, ${once(
    "job_id",
    `${series("job_allocated", scope, resource(CPU.id))} or on (job_id) 0 * ${series("job_info", scope)}`,
  )})`;

const largest = shortlist("largest_jobs", "job_id", holdingMostCpus(CHOSEN), "vector($rows)");
const LARGEST = `${CHOSEN}, ${largest.matcher}`;

// Each scheduler's words for a task that holds resources.
const ACTIVE_TASKS = series("job_tasks", LARGEST, 'state=~"staging|starting|running|killing|allocated"');

const active = table({
  title: "Active jobs",
  description: `Frameworks in Mesos, applications in YARN and YuniKorn. Those that hold the most CPUs come first. Max
    share is the largest part of any of the cluster's resources that the job holds.`,
  empty: "No active job passes the filters, or this source (host, or one that is down) lists none.",
  size: [24, 14],
  key: ["job_id"],
  rows: holdingMostCpus(LARGEST),
  info: series("job_info", LARGEST),
  scope: LARGEST,
  columns: [
    ...NAMING,
    label("State", "state"),
    computed("Active tasks", `sum by (job_id) (${once("job_id, state", ACTIVE_TASKS)})`, COUNT),
    ...RESOURCES.map(({ id, title, allocated }) => metric(title, "job_allocated", id, allocated)),
    metric("Max share", "job_dominant_share_ratio", "", { ...PERCENT, decimals: 1 }),
    metric("CPUs held idle", "job_idle_allocated", CPU.id, { ...CPU.measured, ...IDLE }),
    metric("Progress", "job_progress_ratio", "", PERCENT),
    computed("Started", `${series("job_start_timestamp_seconds", LARGEST)} * 1000`, DATE),
  ],
});

const EVERY_JOB = series("job_info", SOURCE);
const TIMES_LISTED = once("job_id", `count_over_time(${series("job_info", CHOSEN)}[$__range])`);
const LISTED_LONGEST = `topk($finished_rows, ${ended("job_id", TIMES_LISTED, EVERY_JOB)})`;

const gone = shortlist("finished_jobs", "job_id", LISTED_LONGEST, "vector($finished_rows)");
const GONE = `${CHOSEN}, ${gone.matcher}`;
// Not narrowed by user or queue: a job that was moved to another queue has not finished.
const STILL_LISTED = series("job_info", SOURCE, gone.matcher);

const finishedTable = table({
  title: "Finished in the range",
  description: `Jobs that were listed during the range and no longer are, with the most that each held. Of more than
    "Finished jobs shown", those that were listed longest.`,
  empty: "No job finished in the range, or the source's jobs cannot be read now.",
  size: [24, 20],
  key: ["job_id"],
  rows: ended("job_id", `last_over_time(${series("job_info", GONE)}[$__range])`, STILL_LISTED),
  cells: heldCells("job_id", series("job_allocated", GONE), STILL_LISTED),
  sort: { label: "job_id" },
  columns: [...NAMING, ...HELD_COLUMNS],
});

const FILTERS = [someOf("user", "User", EVERY_JOB), someOf("queue", "Queue", EVERY_JOB)];

export const jobs = dashboard({
  uid: UID.jobs,
  title: "Jobs",
  description: "Active jobs and open offers, after Mesos's Frameworks page.",
  variables: [
    ...FILTERS,
    choice("rows", "Active jobs shown", [
      ["200", "200"],
      ["1000", "1000"],
      ["All", ALL_ROWS],
    ]),
    largest.variable,
  ],
  panels: [active, offers(SOURCE, [24, 6])],
});

export const finished = dashboard({
  uid: UID.finished,
  title: "Finished jobs",
  description: "The jobs that finished in the range, with what they held.",
  readsWholeRange: true,
  variables: [
    ...FILTERS,
    choice("finished_rows", "Finished jobs shown", [
      ["1000", "1000"],
      ["All", ALL_ROWS],
    ]),
    gone.variable,
  ],
  panels: [finishedTable],
});
