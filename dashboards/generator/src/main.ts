// Writes each dashboard as JSON into dashboards/, or into the folder named on the command line.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { health } from "./views/health";
import { idle } from "./views/idle";
import { job } from "./views/job";
import { finished, jobs } from "./views/jobs";
import { node } from "./views/node";
import { nodes } from "./views/nodes";
import { overview } from "./views/overview";
import { queues } from "./views/queues";
import { requests } from "./views/requests";

const folder = process.argv[2] ?? "..";
for (const [name, dashboard] of Object.entries({
  overview,
  idle,
  requests,
  nodes,
  node,
  jobs,
  finished,
  job,
  queues,
  health,
})) {
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(dashboard, null, 2)}\n`);
}
