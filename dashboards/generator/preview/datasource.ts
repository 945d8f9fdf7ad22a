// An imitation of Grafana's Prometheus data source, which cannot run without a Grafana server.

import { createDataFrame, FieldType, type DataFrame, type TimeRange } from "@grafana/data";

import type { Target } from "./model";

type Labels = Record<string, string>;
type Sample = [seconds: number, value: string];
interface Series {
  metric: Labels;
  value?: Sample;
  values?: Sample[];
}

const samplesOf = ({ value, values = [] }: Series) => (value ? [value] : values);
const numberOf = ([, text]: Sample) => Number(text.replace("Inf", "Infinity"));

/** A variable's value inside a PromQL string: a regular expression if it can hold several. */
export function formatVariable(value: unknown, variable: { multi?: boolean; includeAll?: boolean }) {
  const quoted = (text: string) => JSON.stringify(text).slice(1, -1);
  if (!variable.multi && !variable.includeAll) return quoted(String(value));
  const choices = [value].flat().map((each) => quoted(String(each).replace(/[\\^$*+?.()|[\]{}]/g, "\\$&")));
  return choices.length === 1 ? choices.join() : `(${choices.join("|")})`;
}

function toTable(refId: string, result: Series[], valueName: string) {
  const names = [...new Set(result.flatMap(({ metric }) => Object.keys(metric).sort()))];
  const samples = result.flatMap(samplesOf);
  return createDataFrame({
    refId,
    fields: [
      { name: "Time", type: FieldType.time, values: samples.map(([seconds]) => seconds * 1000) },
      ...names.map((name) => ({
        name,
        type: FieldType.string,
        values: result.map(({ metric }) => metric[name] ?? ""),
      })),
      { name: valueName, type: FieldType.number, values: samples.map(numberOf) },
    ],
  });
}

function toTimeSeries({ refId, legendFormat = "" }: Target, series: Series, stepSeconds: number) {
  const samples = samplesOf(series);
  const displayNameFromDS = legendFormat.replace(/{{(\w+)}}/g, (_, name: string) => series.metric[name] ?? "");
  return createDataFrame({
    refId,
    fields: [
      {
        name: "Time",
        type: FieldType.time,
        values: samples.map(([seconds]) => seconds * 1000),
        config: { interval: stepSeconds * 1000 },
      },
      {
        name: "Value",
        type: FieldType.number,
        values: samples.map(numberOf),
        labels: series.metric,
        config: { displayNameFromDS },
      },
    ],
  });
}

export class DataSource {
  /** Every request so far, for the benchmark to repeat. */
  readonly requests: string[] = [];

  constructor(
    private readonly url: string,
    readonly range: TimeRange,
    readonly scrapeSeconds: number,
  ) {}

  private async get<Data>(path: string, parameters: Labels): Promise<Data> {
    const request = `${this.url}/api/v1/${path}?${new URLSearchParams(parameters)}`;
    this.requests.push(request);
    const reply = (await (await fetch(request)).json()) as { data: Data; error?: string };
    if (reply.error) throw new Error(`${reply.error} in ${JSON.stringify(parameters)}`);
    return reply.data;
  }

  get rangeVariable() {
    return { __range: { value: `${this.range.to.unix() - this.range.from.unix()}s` } };
  }

  private get span() {
    return { start: `${this.range.from.unix()}`, end: `${this.range.to.unix()}` };
  }

  private async instant(query: string) {
    return (await this.get<{ result: Series[] }>("query", { query, time: this.span.end })).result;
  }

  private async ranged(query: string, step: number) {
    return (await this.get<{ result: Series[] }>("query_range", { query, ...this.span, step: `${step}` })).result;
  }

  /** The texts that a variable's query gives. */
  async options(query: string): Promise<string[]> {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(query) ?? [];
    if (selector) return this.get<string[]>(`label/${label}/values`, { "match[]": selector, ...this.span });
    const result = await this.instant(query.replace(/^query_result/, ""));
    return result.map(({ metric }) => `{${Object.entries(metric).map(([name, value]) => `${name}="${value}"`)}}`);
  }

  async frames(targets: Target[], stepSeconds: number): Promise<DataFrame[]> {
    const answers = await Promise.all(
      targets.map(async (target) => ({
        target,
        result: await (target.instant ? this.instant(target.expr) : this.ranged(target.expr, stepSeconds)),
      })),
    );
    const answered = answers.filter(({ result }) => result.length > 0);
    return answered.flatMap(({ target, result }) =>
      target.format === "table"
        ? toTable(target.refId, result, answered.length > 1 ? `Value #${target.refId}` : "Value")
        : result.map((series) => toTimeSeries(target, series, stepSeconds)),
    );
  }
}
