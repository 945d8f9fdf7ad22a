// Pieces of PromQL that the dashboards share.

/** Selects the chosen source. One at a time, so a machine seen by two sources is never counted twice. */
export const SOURCE = 'cluster="$cluster", source="$source"';

/** The series of `cluster_<family>` that meet all the matchers. */
export const series = (family: string, ...matchers: string[]) => `cluster_${family}{${matchers.join(", ")}}`;

export const resource = (name: string) => `resource="${name}"`;

/** One series per value of the labels, however many exporters report it. */
export const once = (labels: string, expr: string) => `max by (${labels}) (${expr})`;

export const withLabel = (name: string, value: string, expr: string) =>
  `label_replace(${expr}, "${name}", "${value}", "", "")`;

export const joinLabels = (name: string, separator: string, labels: string[], expr: string) =>
  `label_join(${expr}, ${[name, separator, ...labels].map((text) => `"${text}"`).join(", ")})`;

export const anyOf = (exprs: string[]) => `(${exprs.join(" or ")})`;

/** The host source has no states, and an empty legend would read "Value". */
export const countByState = (key: string, info: string) =>
  `label_replace(count by (state) (topk by (${key}) (1, ${info})), "state", "listed", "state", "")`;

export const oneLine = (expr: string) => expr.replace(/\s*\n\s*/g, " ").trim();
