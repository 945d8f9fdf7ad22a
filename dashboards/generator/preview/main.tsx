// Runs a dashboard against a Prometheus and draws it with Grafana's components, without a Grafana server.

import { dateTime } from "@grafana/data";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

import { contents } from "./contents";
import { DataSource } from "./datasource";
import { Page } from "./draw";
import { load } from "./load";
import type { Dashboard } from "./model";
import { resolveVariables, type Chosen } from "./variables";

interface Request {
  dashboard: Dashboard;
  chosen: Chosen;
  prometheus: string;
  scrapeSeconds: number;
  /** Unix seconds. */
  span: [from: number, to: number];
}

const root = createRoot(document.body.appendChild(document.createElement("div")));

async function preview({ dashboard, chosen, prometheus, scrapeSeconds, span }: Request) {
  const raw = { from: dateTime(span[0] * 1000), to: dateTime(span[1] * 1000) };
  const source = new DataSource(prometheus, { ...raw, raw }, scrapeSeconds);
  const { scene, variables } = await resolveVariables(dashboard.templating.list, chosen, source);
  const panels = await Promise.all(dashboard.panels.map((panel) => load(panel, scene, source)));
  flushSync(() => root.render(null));
  flushSync(() => root.render(<Page title={dashboard.title} {...{ variables, panels }} range={source.range} />));
  await document.fonts.ready;
  // Tables and graphs measure themselves first, and draw in the frames after that.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  return {
    variables: Object.fromEntries(variables.map(({ state }) => [state.name, state.value])),
    panels: Object.fromEntries(panels.map((loaded) => [loaded.title, contents(loaded)])),
    requests: source.requests,
  };
}

Object.assign(window, { preview });
