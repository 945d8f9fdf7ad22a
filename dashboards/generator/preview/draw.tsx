// Lays Grafana's components out on its grid.

import { ThemeContext, VizOrientation, type TimeRange } from "@grafana/data";
import type { CustomVariable } from "@grafana/scenes";
import { BigValue, BigValueGraphMode, GlobalStyles, PanelChrome, Text, TimeSeries, VizRepeater } from "@grafana/ui";
import { TableNG } from "@grafana/ui/unstable";

import { theme, timeZone, type Loaded } from "./load";
import type { StatOptions } from "./model";

const GAP = 8;
const ROW_HEIGHT = 38;
const COLUMNS = 24;

interface Size {
  width: number;
  height: number;
}

function Stat({ values, options, ...size }: Size & Pick<Loaded, "values"> & { options: StatOptions }) {
  return (
    <VizRepeater
      {...size}
      getValues={() => values}
      source={values}
      renderCounter={0}
      orientation={VizOrientation.Auto}
      itemSpacing={3}
      autoGrid
      renderValue={({ value, width, height, count }) => (
        <BigValue
          {...{ ...options, theme, width, height, count }}
          value={value.display}
          graphMode={BigValueGraphMode.None}
          disableWideLayout={!options.wideLayout}
        />
      )}
    />
  );
}

function Body({ loaded: { panel, frames, values }, range, ...size }: Size & { loaded: Loaded; range: TimeRange }) {
  if (panel.type === "stat") return <Stat {...size} values={values} options={panel.options} />;
  if (!frames[0]) {
    return (
      <div style={{ ...size, display: "grid", placeItems: "center", textAlign: "center", padding: GAP }}>
        <Text color="secondary">{panel.fieldConfig.defaults.noValue ?? ""}</Text>
      </div>
    );
  }
  if (panel.type === "table") return <TableNG {...size} data={frames[0]} cellHeight={panel.options.cellHeight} />;
  return <TimeSeries {...size} frames={frames} timeRange={range} timeZone={timeZone} legend={panel.options.legend} />;
}

export function Page(props: { title: string; variables: CustomVariable[]; panels: Loaded[]; range: TimeRange }) {
  const column = (window.innerWidth - 2 * GAP) / COLUMNS;
  return (
    <ThemeContext.Provider value={theme}>
      <GlobalStyles />
      <header style={{ display: "flex", gap: 3 * GAP, alignItems: "baseline", padding: 2 * GAP }}>
        <Text variant="h4">{props.title}</Text>
        {props.variables.map(({ state }) => (
          <span key={state.name}>
            <Text color="secondary">{state.label ?? ""}</Text> {String(state.text)}
          </span>
        ))}
      </header>
      <main
        style={{
          display: "grid",
          grid: `auto-flow ${ROW_HEIGHT}px / repeat(${COLUMNS}, ${column}px)`,
          marginLeft: GAP / 2,
        }}
      >
        {props.panels.map((loaded) => {
          const { id, type, description, gridPos } = loaded.panel;
          const { x, y, w, h } = gridPos;
          return (
            <div key={id} style={{ gridArea: `${y + 1} / ${x + 1} / span ${h} / span ${w}` }}>
              <PanelChrome
                title={loaded.title}
                description={description}
                width={w * column - GAP}
                height={h * ROW_HEIGHT - GAP}
                padding={type === "timeseries" ? "md" : "none"}
              >
                {(width, height) => <Body {...{ loaded, width, height }} range={props.range} />}
              </PanelChrome>
            </div>
          );
        })}
      </main>
    </ThemeContext.Provider>
  );
}
