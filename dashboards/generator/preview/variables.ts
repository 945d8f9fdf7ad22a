// Gives each variable its value, and leaves the interpolation to Grafana's own code.

import {
  CustomVariable,
  EmbeddedScene,
  SceneFlexLayout,
  sceneGraph,
  SceneTimeRange,
  SceneVariableSet,
} from "@grafana/scenes";

import { formatVariable, type DataSource } from "./datasource";
import type { Variable } from "./model";

export type Chosen = Record<string, string | string[]>;

async function optionsOf({ type, query, regex = "/(.*)/" }: Variable, scene: EmbeddedScene, source: DataSource) {
  if (type !== "query") {
    return query.split(",").map((option) => {
      const [label = "", value = label] = option.split(" : ");
      return { label, value };
    });
  }
  const texts = await source.options(sceneGraph.interpolate(scene, query, source.rangeVariable, formatVariable));
  const values = texts.flatMap((text) => new RegExp(regex.slice(1, -1)).exec(text)?.[1] ?? []);
  return values.map((value) => ({ label: value, value }));
}

/** A scene that holds the variables: each as chosen, else at its default, else at its first option. */
export async function resolveVariables(variables: Variable[], chosen: Chosen, source: DataSource) {
  const set = new SceneVariableSet({ variables: [] });
  const scene = new EmbeddedScene({
    $variables: set,
    $timeRange: new SceneTimeRange({ from: source.range.from.toISOString(), to: source.range.to.toISOString() }),
    body: new SceneFlexLayout({ children: [] }),
  });
  for (const variable of variables) {
    const { name, label, multi: isMulti, includeAll, allValue, hide } = variable;
    const options = await optionsOf(variable, scene, source);
    const value = chosen[name] ?? variable.current?.value ?? options[0]?.value ?? "";
    const text = value === "$__all" ? "All" : (options.find((option) => option.value === value)?.label ?? value);
    const resolved = new CustomVariable({ name, label, isMulti, includeAll, allValue, hide, options, value, text });
    set.setState({ variables: [...set.state.variables, resolved] });
  }
  return { scene, variables: (set.state.variables as CustomVariable[]).filter(({ state }) => !state.hide) };
}
