// For each job name, the request beside the peak use, and the request that would have been enough.

import { dashboard } from "../dashboard";
import { BYTES, color, COUNT, CPU, width } from "../fields";
import { TO_USER, UID } from "../links";
import { joinLabels, once, series, SOURCE, withLabel } from "../promql";
import { idleOf, rankBy, top, TOP } from "../ranking";
import { shortlist } from "../shortlist";
import { given, label, table } from "../table";

/** A scheduler's own figures miss short-lived processes, so they are too low to size a request by. */
const exactlyMeasured = (...matchers: string[]) =>
  series("job_info", SOURCE, 'usage_basis=~"cgroup|process"', 'name!=""', ...matchers);

const withName = (expr: string, info: string) =>
  `${expr} * on (job_id) group_left (name) topk by (job_id) (1, ${info})`;

function mostWasteful(...matchers: string[]) {
  const idle = withName(idleOf("job", "job_id, user", ...matchers), exactlyMeasured(...matchers));
  return top(`sum by (user, name) (${idle})`);
}

const names = shortlist("wasteful_names", "name", mostWasteful());
const RUNS = `last_over_time(${exactlyMeasured(names.matcher)}[$__range])`;
const runs = shortlist("their_runs", "job_id", RUNS, `count(${once("job_id", RUNS)})`);
const wasteful = mostWasteful(runs.matcher);

const figure = (name: string) => series(`job_${name}`, SOURCE, 'resource=~"cpu|memory"', runs.matcher);
const requested = withLabel("figure", "allocated", figure("allocated"));
const peak = withLabel("figure", "used", `max_over_time(${figure("used")}[$__range])`);

const largestByName = once("user, name, figure, resource", withName(`(${requested} or ${peak})`, RUNS));

// Grafana would calculate with a missing peak as if it were 0.
const withBothPeaks = {
  id: "filterByValue",
  options: {
    type: "exclude",
    match: "any",
    filters: ["used/cpu", "used/memory"].map((fieldName) => ({ fieldName, config: { id: "isNull", options: {} } })),
  },
};

const calculate = (alias: string, options: object) => ({ id: "calculateField", options: { alias, ...options } });

const SUGGESTED = color("green");
const AT_LEAST_ONE = { mappings: [{ type: "value", options: { 0: { text: "1" } } }] };

const suggestions = table({
  title: "Suggested requests",
  description: `For the ${TOP} job names with the most idle \${resource:text} now: their largest request, and the peak use
    of any run in the range, which should cover whole runs. CPUs are rounded up to a whole number. Memory gets a fifth
    more, because a peak can fall between two polls.`,
  empty: "No named job with idle resources is measured by cgroup or process, which takes host_exporters.",
  size: [24, 20],
  key: ["user", "name"],
  rows: wasteful,
  // Rounded, so that a single thread that reads 1.02 is not given two CPUs.
  cells: joinLabels(
    "column",
    "/",
    ["figure", "resource"],
    `round(${largestByName} and on (user, name) ${wasteful}, 0.1)`,
  ),
  derive: [
    withBothPeaks,
    calculate("enough/cpu", { mode: "unary", unary: { operator: "ceil", fieldName: "used/cpu" } }),
    calculate("enough/memory", { mode: "binary", binary: { left: "used/memory", operator: "*", right: "1.2" } }),
  ],
  columns: [
    label("Job name", "name", width(200)),
    label("User", "user", TO_USER),
    given("CPUs requested", "allocated/cpu", COUNT),
    given("CPUs peak", "used/cpu", CPU.measured),
    given("CPUs suggested", "enough/cpu", { ...COUNT, ...SUGGESTED, ...AT_LEAST_ONE }),
    given("Memory requested", "allocated/memory", BYTES),
    given("Memory peak", "used/memory", BYTES),
    given("Memory suggested", "enough/memory", { ...BYTES, ...SUGGESTED }),
  ],
});

export const requests = dashboard({
  uid: UID.requests,
  title: "Suggested requests",
  description: "What wasteful jobs ask for, and what would have been enough.",
  readsWholeRange: true,
  variables: [rankBy(), names.variable, runs.variable],
  panels: [suggestions],
});
