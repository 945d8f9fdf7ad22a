import { dashboard, textBox } from "../dashboard";
import { bar, COUNT, DATE, HIDDEN, MEASURABLE, width, RESOURCES, type Resource } from "../fields";
import { ended, HELD_COLUMNS, heldCells } from "../history";
import { TO_NODE, TO_QUEUE, TO_USER, toAddressIn, UID } from "../links";
import { offers } from "../offers";
import { graph, stat } from "../panels";
import { joinLabels, once, resource, series, SOURCE } from "../promql";
import { computed, label, metric, table } from "../table";
import { usageColumns, usageLines } from "../usage";

const JOB = `${SOURCE}, job_id="$job_id"`;
// An Angel job is a YARN application too, and shows its progress under either source.
const ANGEL = 'cluster="$cluster", source="angel", job_id="$job_id"';

const NODE = label("Node", "node", { ...TO_NODE, ...width(170) });

const summary = table({
  title: "Job $job_id",
  description: "As the scheduler lists it at the end of the range.",
  empty: "This source lists no active job with this id. Choose one in Jobs. A finished job still has its graphs.",
  size: [18, 4],
  key: ["job_id"],
  rows: series("job_info", JOB),
  scope: JOB,
  columns: [
    label("Name", "name", width(180)),
    label("User", "user", TO_USER),
    label("Queue", "queue", TO_QUEUE),
    label("Account", "account"),
    label("State", "state"),
    label("Kind", "kind"),
    label("Measured by", "usage_basis"),
    metric("Progress", "job_progress_ratio", "", bar("blue")),
    computed("Started", `${series("job_start_timestamp_seconds", JOB)} * 1000`, DATE),
    label("Page", "url", { ...toAddressIn("url", "Open the job's own page"), ...width(240) }),
  ],
});

const taskCounts = stat({
  title: "Tasks by state",
  description: "In the scheduler's own words.",
  empty: "This source counts none",
  size: [6, 4],
  expr: `${once("state", series("job_tasks", JOB))} > 0`,
  legend: "{{state}}",
  look: COUNT,
});

const overTime = ({ id, title, noun, allocated }: Resource) =>
  graph({
    title,
    description: "Use is shown only while every part of the job is measured. Idle is a floor.",
    empty: `This source reports no ${noun} for the job. For an Angel job, choose the yarn source.`,
    size: [8, 7],
    unit: allocated.unit,
    lines: usageLines((figure) => `max(${series(`job_${figure}`, JOB, resource(id))})`),
  });

const executorTasks = (title: string, matcher: string) =>
  computed(
    title,
    `sum by (node, worker, allocation) (${once("node, worker, allocation, state", series("allocation_tasks", JOB, matcher))})`,
    COUNT,
  );

const allocations = table({
  title: "Allocations",
  description: "What the job holds on each node: executors in Mesos, pods in YuniKorn.",
  empty: "The job holds nothing, or this source does not say where. For an Angel job, choose the yarn source.",
  size: [24, 7],
  key: ["node", "worker", "allocation"],
  rows: series("allocation_info", JOB),
  scope: JOB,
  sort: { label: "node" },
  columns: [
    NODE,
    label("Allocation", "allocation", width(300)),
    label("Name", "name", width(200)),
    label("Kind", "kind"),
    executorTasks("Active tasks", 'state!="queued"'),
    executorTasks("Queued tasks", 'state="queued"'),
    ...usageColumns("allocation"),
  ],
});

const TASKS = series("task_info", JOB, 'source!="angel"');
const TASK_NAMING = [label("Task", "task", width(260)), label("Name", "name"), NODE];

const tasks = table({
  title: "Tasks",
  description: "Each task with its state and what it holds.",
  empty: "No tasks. Only Mesos lists them with their resources.",
  size: [14, 9],
  key: ["task"],
  rows: TASKS,
  scope: JOB,
  sort: { label: "task" },
  columns: [
    ...TASK_NAMING,
    label("State", "state"),
    ...RESOURCES.map(({ id, title, allocated }) => metric(title, "task_allocated", id, allocated)),
  ],
});

const finishedTasks = table({
  title: "Tasks finished in the range",
  description: "Tasks that were listed during the range and no longer are, with the most that each held.",
  empty: "None finished in the range. Only Mesos lists tasks with their resources.",
  size: [14, 6],
  key: ["task"],
  rows: ended("task", `last_over_time(${TASKS}[$__range])`, TASKS),
  cells: heldCells("task", series("task_allocated", JOB), TASKS),
  sort: { label: "task" },
  columns: [...TASK_NAMING, ...HELD_COLUMNS],
});

const angelTasks = series("task_info", ANGEL);
const done = once("task", series("task_iteration", ANGEL));
const planned = `max(${series("job_iterations_planned", ANGEL)})`;

// count_values turns a value into a label, which lets two numbers be joined as "7/20".
const withIterations = joinLabels(
  "iteration",
  "/",
  ["done", "planned"],
  `${angelTasks} * on (task) group_left (done) count_values by (task) ("done", ${done})
   * on () group_left (planned) count_values("planned", ${planned})`,
);

const progress = table({
  title: "Angel progress",
  description: "Finished iterations out of those planned. Angel 3.2.0 and later report none.",
  empty: "Not a running Angel job, or one whose workers have not started.",
  size: [10, 9],
  key: ["task"],
  rows: `label_replace(${withIterations} or on (task) ${angelTasks}, "number", "$1", "task", "task_(.*)")`,
  sort: { label: "number", numeric: true },
  columns: [
    label("Task", "task"),
    label("State", "state"),
    label("Iteration", "iteration"),
    computed("Progress", `${done} / scalar(${planned} > 0)`, bar("blue")),
    label("Worker log", "attempt", { ...toAddressIn("log_url", "Open the worker's log"), ...width(200) }),
    label("Log address", "log_url", HIDDEN),
  ],
});

export const job = dashboard({
  uid: UID.job,
  title: "Job",
  description: "One job: its use against what it holds, its allocations and tasks, and Angel's progress table.",
  variables: [textBox("job_id", "Job id", "")],
  panels: [
    summary,
    taskCounts,
    ...MEASURABLE.map(overTime),
    allocations,
    tasks,
    progress,
    finishedTasks,
    offers(JOB, [10, 6]),
  ],
});
