// What the Idle allocations dashboard ranks by.

import { once, resource, series, SOURCE } from "./promql";

export const TOP = 50;
export const RANKED = resource("$resource");

/** The idle amount of the ranked resource, from the family that starts with `level`. */
export const idleOf = (level: string, by: string, ...matchers: string[]) =>
  once(by, series(`${level}_idle_allocated`, SOURCE, RANKED, ...matchers));
