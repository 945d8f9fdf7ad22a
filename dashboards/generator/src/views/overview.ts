import { dashboard } from "../dashboard";
import {
  color,
  COUNT,
  IDLE_COLOR,
  MEASURABLE,
  width,
  PERCENT,
  RESOURCES,
  steps,
  type Look,
  type Resource,
} from "../fields";
import { TO_IDLE, TO_NODES, UID } from "../links";
import { graph, stat, type Heading } from "../panels";
import { anyOf, countByState, once, resource, series, SOURCE, withLabel } from "../promql";
import { given, label, resourceCells, table } from "../table";
import { capacityLine, HOW_TO_MEASURE, usageLines } from "../usage";
import { nodesByState } from "./nodes";

const NO_TOTALS = "No totals: the source is down, or it is host or angel, which see no whole cluster.";

const total = (figure: string, ...matchers: string[]) =>
  once("resource", series(`scheduler_${figure}`, SOURCE, ...matchers));

/** With NaN for the resources that the figure lacks, so that both tables have the same columns. */
const padded = (figure: string) => `${total(figure)} or NaN * ${total("capacity")} and on () ${total(figure)}`;

/** A row for each figure, and a column for each resource. */
function totalsTable(heading: Heading, figures: Record<string, string>, look: (of: Resource) => Look, link: Look) {
  const rows = anyOf(
    Object.entries(figures).map(([name, figure], index) =>
      withLabel("order", `${index}`, withLabel("figure", name, padded(figure))),
    ),
  );
  return table({
    ...heading,
    key: ["figure"],
    rows,
    cells: resourceCells(rows),
    sort: { label: "order" },
    columns: [
      label("Figure", "figure", { ...link, ...width(250) }),
      ...RESOURCES.map((each) => given(each.title, each.id, look(each))),
    ],
  });
}

const handedOut = totalsTable(
  {
    title: "What the scheduler has handed out",
    description: `Bookkeeping, not use. Mesos calls allocated "Used" and unallocated "Idle". Only Mesos makes offers.`,
    empty: NO_TOTALS,
    size: [12, 6],
  },
  { Total: "capacity", Allocated: "allocated", Offered: "offered", "Unallocated (free)": "available" },
  ({ allocated }) => allocated,
  TO_NODES,
);

const reallyUsed = totalsTable(
  {
    title: "What happens to the allocated part",
    description: "Both are floors: an allocation that is not measured is in neither row.",
    empty: `No totals of use from this source. ${HOW_TO_MEASURE}`,
    size: [12, 5],
  },
  { "Really used": "used", "Allocated but idle": "idle_allocated" },
  ({ measured }) => measured,
  TO_IDLE,
);

const measured = stat({
  title: "Share of the allocation that is measured",
  description: "The rest counts as busy, so at a low share much idleness goes unseen.",
  empty: "This source reports nothing allocated",
  size: [12, 5],
  expr: total("measured_ratio"),
  legend: "{{resource}}",
  look: { ...PERCENT, ...steps("red", [0.5, "yellow"], [0.9, "green"]) },
});

const jobsByState = stat({
  title: "Jobs",
  description: "Active jobs by the scheduler's own state, up to max_jobs.",
  empty: "This source lists no active jobs",
  size: [6, 6],
  expr: countByState("job_id", series("job_info", SOURCE)),
  legend: "{{state}}",
  look: COUNT,
});

const overTime = ({ id, title, noun, allocated }: Resource) => {
  const of = (figure: string) => total(figure, resource(id));
  return graph({
    title,
    description: "Unallocated is free for new work. Allocated but idle is held by a job that does not use it.",
    empty: `This source reports no total for ${noun}.`,
    size: [6, 9],
    unit: allocated.unit,
    lines: [
      capacityLine(of("capacity")),
      ...usageLines(of),
      { legend: "Offered", expr: of("offered"), look: color("purple") },
      { legend: "Unallocated (free)", expr: of("available"), look: color("gray") },
    ],
  });
};

const pending = ({ id, title, noun, allocated }: Resource) =>
  graph({
    title: `${title}: waited for and wasted`,
    description: "What runnable work waits for. Where as much is allocated but idle, it could have been running.",
    empty: `This source reports neither pending nor idle ${noun}.`,
    size: [8, 7],
    unit: allocated.unit,
    lines: [
      { legend: "Pending", expr: total("pending", resource(id)), look: color("red") },
      { legend: "Allocated but idle", expr: total("idle_allocated", resource(id)), look: color(IDLE_COLOR) },
    ],
  });

export const overview = dashboard({
  uid: UID.overview,
  title: "Overview",
  description: "What the cluster has, what is handed out, and how much of that is really used.",
  panels: [
    handedOut,
    jobsByState,
    nodesByState([6, 6]),
    reallyUsed,
    measured,
    ...RESOURCES.map(overTime),
    ...MEASURABLE.map(pending),
  ],
});
