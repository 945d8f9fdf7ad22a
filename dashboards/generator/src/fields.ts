// How a value is shown: Grafana's field properties, by their ids.

export type Look = Record<string, unknown>;

export const properties = (look: Look) => Object.entries(look).map(([id, value]) => ({ id, value }));

export const COUNT = { unit: "locale" };
export const MEASURED = { unit: "none", decimals: 1 };
export const BYTES = { unit: "bytes" };
export const PERCENT = { unit: "percentunit", decimals: 0 };
export const DATE = { unit: "dateTimeAsIso", "custom.width": 165 };

export const width = (pixels: number) => ({ "custom.width": pixels });

/** Kept for links to read. Grafana renamed the property in version 12. */
export const HIDDEN = { "custom.hidden": true, "custom.hideFrom.viz": true };

export const color = (name: string) => ({ color: { mode: "fixed", fixedColor: name } });

/** `base` below the first step, then each colour from its value upwards. */
export const steps = (base: string, ...rest: [from: number, color: string][]) => ({
  color: { mode: "thresholds" },
  thresholds: {
    mode: "absolute",
    steps: [{ value: null, color: base }, ...rest.map(([value, color]) => ({ value, color }))],
  },
});

/** Orange means "allocated and idle" on every dashboard, and nothing else. */
export const IDLE_COLOR = "orange";
export const IDLE = steps("text", [0.05, IDLE_COLOR]);

export const bar = (fill: string) => ({
  ...PERCENT,
  ...color(fill),
  min: 0,
  max: 1,
  "custom.cellOptions": { type: "gauge", mode: "basic", valueDisplayMode: "text" },
  "custom.minWidth": 120,
});

export const flag = (yes: string, no: string) => ({
  mappings: [{ type: "value", options: { 1: { text: yes, color: "green" }, 0: { text: no, color: "red" } } }],
});

export const CPU = { id: "cpu", title: "CPUs", noun: "CPUs", allocated: COUNT, measured: MEASURED };
export const GPU = { id: "gpu", title: "GPUs", noun: "GPUs", allocated: COUNT, measured: MEASURED };
export const MEMORY = { id: "memory", title: "Memory", noun: "memory", allocated: BYTES, measured: BYTES };
export const DISK = { id: "disk", title: "Disk", noun: "disk", allocated: BYTES, measured: BYTES };
export type Resource = typeof MEMORY;

/** In the order of Mesos's tables. */
export const RESOURCES: Resource[] = [CPU, GPU, MEMORY, DISK];
export const MEASURABLE: Resource[] = [CPU, GPU, MEMORY];
