// The exporter reports only what is active. What has finished is found in Prometheus's history.

import { RESOURCES } from "./fields";
import { once, series, SOURCE } from "./promql";
import { given, resourceCells } from "./table";

/** While a source or its list of jobs cannot be read, everything would seem to have finished. */
const READABLE = `${series("source_up", SOURCE)} == 1
  unless on (instance) ${series("source_part_up", SOURCE, 'part="jobs"')} == 0`;

/** Keeps the series of `past` that have no match in `active`. */
export const ended = (key: string, past: string, active: string) =>
  `((${past} unless on (${key}) ${active}) and on () (${READABLE}))`;

/** A table's `cells`: the most that each ended row held. */
export const heldCells = (key: string, allocated: string, active: string) =>
  resourceCells(once(`${key}, resource`, ended(key, `max_over_time(${allocated}[$__range])`, active)));

export const HELD_COLUMNS = RESOURCES.map(({ id, title, allocated }) => given(`${title} held`, id, allocated));
