import { choice, dashboard, someOf } from "../dashboard";
import { BYTES, COUNT, CPU, DATE, GPU, IDLE, MEMORY, PERCENT, steps, width, type Resource } from "../fields";
import { TO_NODE, toAddressIn, UID } from "../links";
import { stat, type Heading } from "../panels";
import { countByState, joinLabels, once, resource, series, SOURCE } from "../promql";
import { computed, label, list, metric, table } from "../table";

const WORKER = "node, worker";
const INFO = series("node_info", SOURCE);

const unhealthy = stat({
  title: "Unhealthy or dead",
  description: `Left out of the table unless "Unhealthy nodes" is set to Show.`,
  empty: "Not in this source",
  size: [4, 4],
  expr: `sum(${once(WORKER, series("node_healthy", SOURCE))} == bool 0)`,
  look: { ...COUNT, ...steps("green", [1, "red"]) },
});

export const nodesByState = (size: Heading["size"]) =>
  stat({
    title: "Nodes by state",
    description: "Every worker that the scheduler lists.",
    empty: "This source lists no nodes",
    size,
    expr: countByState(WORKER, INFO),
    legend: "{{state}}",
    look: COUNT,
  });

// node_info has no `label`, so it lets unlabelled nodes through when the filter is All.
const labelled = `{__name__=~"cluster_node_info|cluster_node_label_info", ${SOURCE}, label=~"$label"}`;

const chosen = `${series("node_info", SOURCE, 'state=~"$state"')} and on (${WORKER}) ${labelled}
  unless on (${WORKER}) ${series("node_healthy", SOURCE)} < $least_health`;

const amounts = ({ id, title, allocated, measured }: Resource) => [
  metric(`${title} allocated`, "node_allocated", id, allocated),
  metric(`${title} available`, "node_available", id, allocated),
  metric(`${title} held idle`, "node_idle_allocated", id, { ...measured, ...IDLE }),
];

/** Reported once for a machine, and shown for each of its workers. */
const physical = (title: string, id: string) =>
  computed(
    title,
    `group by (${WORKER}) (${series("node_capacity", SOURCE, resource(id))})
     * on (node) group_left () ${once("node", series("node_physical_utilization_ratio", SOURCE, resource(id)))}`,
    PERCENT,
  );

const containers = (title: string, kind: string) =>
  computed(title, series("node_allocations", SOURCE, `class="${kind}"`), { ...COUNT, ...width(100) });

const date = (title: string, family: string) => computed(title, `${series(family, SOURCE)} * 1000`, DATE);

const tags = joinLabels(
  "item",
  " × ",
  ["tag", "count"],
  `count_values by (${WORKER}, tag) ("count", ${once(`${WORKER}, tag`, series("node_tag_allocations", SOURCE))})`,
);

const nodeTable = table({
  title: "Nodes",
  description: `YARN calls allocated "used". Physical figures are of the whole machine, whoever uses it. (O) marks
    opportunistic or revocable containers. Scroll right for addresses and times.`,
  empty: "No node passes the filters, or this source (angel, or one that is down) lists none.",
  size: [24, 20],
  key: ["node", "worker"],
  rows: chosen,
  scope: SOURCE,
  sort: { label: "node" },
  columns: [
    label("Node", "node", { ...TO_NODE, ...width(170) }),
    label("State", "state", width(130)),
    label("Health report", "reason", { ...width(240), "custom.inspect": true }),
    label("Labels", "labels"),
    containers("Containers", "guaranteed"),
    ...amounts(CPU),
    physical("Physical CPU", CPU.id),
    ...amounts(MEMORY),
    physical("Physical memory", MEMORY.id),
    ...amounts(GPU),
    containers("Running (O)", "opportunistic"),
    containers("Queued (O)", "queued"),
    metric("CPUs (O)", "node_opportunistic_allocated", CPU.id, CPU.allocated),
    metric("Memory (O)", "node_opportunistic_allocated", MEMORY.id, BYTES),
    list("Allocation tags", tags, width(160)),
    label("Rack", "rack", width(120)),
    label("Address or id", "worker", width(200)),
    label("HTTP address", "url", { ...toAddressIn("url", "Open the node's own page"), ...width(220) }),
    date("Registered", "node_start_timestamp_seconds"),
    date("Last health update", "node_last_report_timestamp_seconds"),
    label("Version", "version", width(90)),
  ],
});

export const nodes = dashboard({
  uid: UID.nodes,
  title: "Nodes",
  description: "Every worker with its state and resources, after YARN's Nodes page.",
  variables: [
    someOf("state", "State", INFO),
    someOf("label", "Label", series("node_label_info", SOURCE)),
    choice("least_health", "Unhealthy nodes", [
      ["Hide", "1"],
      ["Show", "0"],
    ]),
  ],
  panels: [unhealthy, nodesByState([20, 4]), nodeTable],
});
