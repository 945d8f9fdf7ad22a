import { width, RESOURCES } from "./fields";
import { TO_JOB, TO_NODE } from "./links";
import type { Heading } from "./panels";
import { series } from "./promql";
import { label, metric, table } from "./table";

export const offers = (scope: string, size: Heading["size"]) =>
  table({
    title: "Offers",
    description: "Resources that Mesos has offered to a framework and that it has neither taken nor declined.",
    empty: "No open offers. Only Mesos makes them.",
    size,
    key: ["job_id", "node", "worker"],
    rows: series("node_job_offered", scope),
    scope,
    sort: { label: "node" },
    columns: [
      label("Job", "job_id", { ...TO_JOB, ...width(240) }),
      label("Node", "node", { ...TO_NODE, ...width(170) }),
      ...RESOURCES.map(({ id, title, allocated }) => metric(title, "node_job_offered", id, allocated)),
    ],
  });
