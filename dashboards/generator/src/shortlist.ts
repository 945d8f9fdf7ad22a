// Prometheus pays for each series that a selector matches, however few of them `and` or `topk` then keeps.
// So a hidden variable finds the wanted jobs once, and a table's selectors name them.

import { hidden } from "./dashboard";
import { withLabel } from "./promql";

/** A longer list would bring a request near the megabyte that proxies commonly allow. */
const LONGEST = 1000;

/** Characters that cannot end a PromQL string or break a regular expression. */
const PLAIN = "[A-Za-z0-9_ ./:-]";
const ANYTHING = "(?s:.*)";

/** A value with any other character is cut off there, and matches whatever follows. */
function patterns(label: string, expr: string) {
  const starts = `label_replace(${expr}, "pattern", "$1${ANYTHING}", "${label}", "(${PLAIN}*)${ANYTHING}")`;
  return `label_replace(${starts}, "pattern", "$1", "${label}", "(${PLAIN}+)")`;
}

/**
 * A variable, and a matcher that lets through every value of `label` in `wanted`. It may let others through too, so it
 * only makes a query cheaper. Give the `size` of `wanted`, or a bound on it, unless that is always small.
 */
export function shortlist(name: string, label: string, wanted: string, size?: string) {
  const tooMany = size ? `${withLabel("pattern", ANYTHING, `${size} > ${LONGEST}`)} or on () ` : "";
  return {
    variable: hidden(name, "pattern", `${tooMany}${patterns(label, wanted)}`),
    matcher: `${label}=~"\${${name}:pipe}"`,
  };
}
