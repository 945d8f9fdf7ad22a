// Links from a table's cell to the next level.

export const UID = {
  overview: "cluster-overview",
  idle: "cluster-idle",
  requests: "cluster-requests",
  finished: "cluster-finished-jobs",
  nodes: "cluster-nodes",
  node: "cluster-node",
  jobs: "cluster-jobs",
  job: "cluster-job",
  queues: "cluster-queues",
  health: "cluster-exporter-health",
};

const CELL = "${__value.raw:percentencode}";
const SAME_SOURCE = "${cluster:queryparam}&${source:queryparam}";

const toDashboard = (title: string, uid: string, variables: string) => ({
  links: [{ title, url: `/d/${uid}?\${datasource:queryparam}&${variables}&\${__url_time_range}` }],
});

export const TO_NODE = toDashboard("Open the node", UID.node, `${SAME_SOURCE}&var-node=${CELL}`);
export const TO_JOB = toDashboard("Open the job", UID.job, `${SAME_SOURCE}&var-job_id=${CELL}`);
export const TO_USER = toDashboard("List the user's jobs", UID.jobs, `${SAME_SOURCE}&var-user=${CELL}`);
export const TO_QUEUE = toDashboard("List the queue's jobs", UID.jobs, `${SAME_SOURCE}&var-queue=${CELL}`);
export const TO_NODES = toDashboard("List the nodes", UID.nodes, SAME_SOURCE);
export const TO_IDLE = toDashboard("See who holds it", UID.idle, SAME_SOURCE);
export const TO_SOURCE = toDashboard(
  "Show this source below",
  UID.health,
  `var-cluster=\${__data.fields.Cluster:percentencode}&var-source=${CELL}`,
);

/** To the address in a column of the row. The exporter has checked its scheme and encoded it. */
export const toAddressIn = (column: string, title: string) => ({
  links: [{ title, url: `\${__data.fields["${column}"]:raw}`, targetBlank: true }],
});
