// What idle jobs, users, queues and nodes are ranked by.

import { choice } from "./dashboard";
import { CPU, GPU, MEMORY } from "./fields";
import { once, resource, series, SOURCE } from "./promql";

export const TOP = 50;
export const RANKED = resource("$resource");

export const top = (idle: string) => `topk(${TOP}, ${idle} > 0)`;

export const rankBy = () =>
  choice("resource", "Rank by", [
    ["CPUs", CPU.id],
    ["GPUs", GPU.id],
    ["memory", MEMORY.id],
  ]);

/** The idle amount of the ranked resource, from the family that starts with `level`. */
export const idleOf = (level: string, by: string, ...matchers: string[]) =>
  once(by, series(`${level}_idle_allocated`, SOURCE, RANKED, ...matchers));
