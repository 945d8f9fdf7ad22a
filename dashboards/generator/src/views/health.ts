import { dashboard } from "../dashboard";
import { BYTES, COUNT, flag, width, PERCENT, steps } from "../fields";
import { TO_SOURCE, UID } from "../links";
import { graph } from "../panels";
import { joinLabels, once, series, SOURCE } from "../promql";
import { computed, label, list, rowValue, table } from "../table";

const BY_SOURCE = "cluster, source";
const FAULTS = { ...COUNT, ...steps("text", [1, "red"]) };
const SECONDS = { unit: "s", decimals: 1 };
const NOT_SCRAPED = "Prometheus has no series from this source in the range.";

const records = (title: string, family: string) =>
  computed(title, `sum by (${BY_SOURCE}) (${once(`${BY_SOURCE}, record`, `cluster_source_${family}`)})`, FAULTS);

const sources = table({
  title: "All sources",
  description: "Every cluster, whatever is chosen above. A source is up while any of its exporters can poll it.",
  empty: "Prometheus scrapes no cluster_exporter. Check its targets page.",
  size: [24, 9],
  key: ["cluster", "source"],
  rows: `count by (${BY_SOURCE}) (cluster_source_up)`,
  sort: { label: "cluster" },
  columns: [
    label("Cluster", "cluster"),
    label("Source", "source", TO_SOURCE),
    computed("State", once(BY_SOURCE, "cluster_source_up"), flag("up", "down")),
    rowValue("Exporters", COUNT),
    computed("Exporters failing", `sum by (${BY_SOURCE}) (1 - cluster_source_up)`, FAULTS),
    computed(
      "Age of the data",
      `time() - min by (${BY_SOURCE}) (cluster_source_last_success_timestamp_seconds)`,
      SECONDS,
    ),
    list("Failing parts", joinLabels("item", "", ["part"], "cluster_source_part_up == 0"), width(180)),
    records("Unreadable records", "skipped_records"),
    records("Records over a cap", "omitted_records"),
    computed("CPUs measured", once(BY_SOURCE, series("scheduler_measured_ratio", 'resource="cpu"')), PERCENT),
  ],
});

const failing = table({
  title: "Exporters that cannot be scraped or cannot poll",
  description: "Of every cluster. `cluster_exporter check` on that machine gives the cause.",
  empty: "None: every exporter is scraped, and every poll works.",
  size: [24, 5],
  key: ["instance", "cluster", "source"],
  rows: 'up{job=~"cluster_exporter|cluster_exporter_hosts"} == 0 or cluster_source_up == 0',
  sort: { label: "instance" },
  columns: [label("Exporter", "instance"), label("Cluster", "cluster"), label("Source", "source", TO_SOURCE)],
});

const trend = (title: string, description: string, unit: string, legend: string, expr: string, empty = NOT_SCRAPED) =>
  graph({ title, description, empty, size: [8, 7], unit, lines: [{ legend, expr }] });

const ofExporters = (expr: string) => `max(${expr} and on (job, instance) ${series("source_up", SOURCE)})`;

export const health = dashboard({
  uid: UID.health,
  title: "Exporter health",
  description: "Whether the other dashboards can be trusted: polls, their age, and what was left out.",
  panels: [
    sources,
    failing,
    trend(
      "Poll time",
      "The slowest exporter's.",
      "s",
      "$source",
      `max(${series("source_poll_duration_seconds", SOURCE)})`,
    ),
    trend(
      "Failed polls a minute",
      "Summed over exporters, by reason.",
      "none",
      "{{reason}}",
      `60 * sum by (reason) (rate(${series("source_poll_errors_total", SOURCE)}[$__rate_interval])) > 0`,
      "No poll failed in the range.",
    ),
    trend(
      "Side requests that work",
      "A failed part costs only the series that it would have given.",
      "percentunit",
      "{{part}}",
      `avg by (part) (${series("source_part_up", SOURCE)})`,
      "This source makes no side requests.",
    ),
    trend(
      "Series per scrape",
      "Of the largest exporter, with all its sources.",
      "locale",
      "series",
      ofExporters("scrape_samples_scraped"),
    ),
    trend(
      "Exporter CPUs",
      "Of the busiest exporter.",
      "none",
      "CPUs",
      ofExporters("rate(process_cpu_seconds_total[$__rate_interval])"),
    ),
    trend(
      "Exporter memory",
      "Of the largest exporter.",
      BYTES.unit,
      "resident",
      ofExporters("process_resident_memory_bytes"),
    ),
  ],
});
