#pragma once

#include <string_view>

namespace exporter::views {

inline constexpr std::string_view kStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #e1e4ea; --hover: #f3f5f9;
  --text: #1a2030; --soft: #5d6679; --link: #2855bd;
  --used: #3566d6; --idle: #f5ab3d; --idle-ink: #c9770a; --idle-text: #a35600;
  --unmeasured: #c5d1ec; --other: #8a93a6; --free: #e8ebf0;
  --green: #17753c; --yellow: #8a6100; --red: #c02b2b;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c25; --line: #2a303d; --hover: #1f2430;
    --text: #e6e9f0; --soft: #98a1b4; --link: #8db1ff;
    --used: #5685f0; --idle: #f0a636; --idle-ink: #9c6008; --idle-text: #f7b955;
    --unmeasured: #2f3d61; --other: #6b7489; --free: #272d3a;
    --green: #5ad187; --yellow: #e6c34d; --red: #ff8580;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 14px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
h1, h2, p, dl, dd, ul, ol { margin: 0; padding: 0; list-style: none; }
h2 { font-size: 14px; font-weight: 600; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }

.top, main, footer { padding-inline: max(16px, 50% - 640px); }
.top {
  display: flex; gap: 10px; align-items: center; height: 48px;
  background: var(--card); border-bottom: 1px solid var(--line);
}
.top a:first-child { display: flex; gap: 8px; align-items: center; color: inherit; font-weight: 600; }
.top img { width: 18px; }
.top span { flex: 1; color: var(--soft); font-size: 12px; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; padding-top: 20px; }
footer { padding-block: 18px 28px; color: var(--soft); font-size: 12px; }

.card { min-width: 0; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.card > header {
  display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: center; justify-content: space-between;
  padding: 12px 16px 8px;
}
.card > header > span, .note { color: var(--soft); font-size: 12px; }
.note { padding: 8px 16px 12px; }
a.card { color: inherit; text-decoration: none; }
a.card:hover { border-color: var(--soft); }
a.card[aria-current=true] { border-color: var(--used); box-shadow: 0 0 0 1px var(--used); }

.ok { --tone: var(--green); } .warning { --tone: var(--yellow); }
.failure { --tone: var(--red); } .waiting { --tone: var(--soft); }
.health { color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap; }
.problem {
  padding: 10px 14px; border-radius: 8px; border-left: 4px solid var(--tone);
  background: color-mix(in srgb, var(--tone) 8%, var(--card));
}
.problem b { margin-right: 4px; color: var(--tone); }
.problem span { display: block; color: var(--soft); }

.sources { display: grid; grid-template-columns: repeat(auto-fit, minmax(200px, 1fr)); gap: 10px; }
.source { display: grid; grid-template-columns: 1fr auto; gap: 2px 8px; align-content: start; padding: 10px 12px; }
.source b { font-weight: 600; }
.source small, .source .bar { grid-column: 1 / -1; color: var(--soft); font-size: 12px; }
.source .bar { height: 8px; margin-top: 6px; }
.heading { display: flex; flex-wrap: wrap; gap: 0 12px; align-items: baseline; margin-top: 4px; }
.heading h1 { font-size: 22px; font-weight: 650; letter-spacing: -.01em; }
.heading p { color: var(--soft); }

.patterns { position: absolute; width: 0; height: 0; }
#stripes { fill: var(--idle); } #stripes .ink { fill: var(--idle-ink); }
#dots { fill: var(--unmeasured); } #dots .ink { fill: var(--used); }
.bar { display: block; width: 100%; height: 10px; border-radius: 3px; background: var(--free); }
.bar .used { fill: var(--used); } .bar .unmeasured { fill: url(#dots); } .bar .idle { fill: url(#stripes); }
.bar .other { fill: var(--other); } .bar .free { fill: var(--free); }
.legend { display: flex; flex-wrap: wrap; gap: 4px 18px; color: var(--soft); font-size: 12px; }
.legend li { display: flex; gap: 6px; align-items: center; }
.legend .bar { width: 20px; height: 12px; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(270px, 1fr)); gap: 14px; }
.tile { display: grid; gap: 4px; align-content: start; padding: 14px 16px; }
.tile p { color: var(--soft); }
.tile strong { margin-right: 3px; color: var(--text); font-size: 28px; font-weight: 650; letter-spacing: -.02em; }
.tile .bar { height: 18px; margin: 2px 0 8px; border-radius: 5px; }
.tile dl { display: grid; grid-template-columns: repeat(3, 1fr); gap: 8px; }
dt { color: var(--soft); font-size: 12px; }
dd { font-weight: 500; }
strong.idle, td.idle { color: var(--idle-text); font-weight: 650; }

.toolbar { display: flex; flex-wrap: wrap; gap: 10px; justify-content: space-between; margin-top: 6px; }
.tabs { display: flex; flex-wrap: wrap; padding: 3px; border-radius: 9px; background: var(--free); }
.tabs a { padding: 4px 12px; border-radius: 6px; color: var(--soft); font-weight: 500; text-decoration: none; }
.tabs a:hover { color: var(--text); }
.tabs a[aria-current=true] { background: var(--card); color: var(--text); box-shadow: 0 1px 2px #0003; }
form { display: flex; flex: 0 1 340px; gap: 6px; }
input, button {
  padding: 6px 12px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); color: inherit; font: inherit;
}
input { flex: 1; min-width: 0; }
button { flex: none; font-weight: 500; cursor: pointer; }

.tables { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; }
.scroll { overflow-x: auto; padding: 0 8px 6px; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th, td { padding: 6px 8px; text-align: left; }
th, th a { color: var(--soft); font-size: 12px; font-weight: 500; white-space: nowrap; }
th[aria-sort] a { color: var(--text); font-weight: 600; }
th[aria-sort=descending] a::after { content: " ↓"; } th[aria-sort=ascending] a::after { content: " ↑"; }
tbody td { min-width: 4em; max-width: 26em; border-top: 1px solid var(--line); overflow: hidden; }
tbody tr:hover { background: var(--hover); }
tr > .n:first-child { width: 4em; color: inherit; text-align: left; }
.whole { white-space: nowrap; }
.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td.minor:not(.n), td.faint { color: var(--soft); font-weight: 400; }
.split { width: 18%; min-width: 88px; padding-left: 16px; }
.n + .name, .n + .minor:not(.n) { padding-left: 20px; }

.facts { display: flex; flex-wrap: wrap; gap: 10px 36px; padding: 0 16px 14px; }
.node h2 { font-size: 17px; }
.cores { display: grid; grid-template-columns: repeat(auto-fill, minmax(70px, 1fr)); gap: 5px; padding: 4px 16px; }
.cores li {
  --tone: var(--soft);
  display: grid; grid-template-columns: 1fr auto; gap: 3px 0; padding: 4px 5px 5px; white-space: nowrap;
  border: 1px solid transparent; border-radius: 6px; font-size: 11px; font-variant-numeric: tabular-nums;
}
.cores .low { --tone: var(--green); }
.cores .medium { --tone: var(--yellow); }
.cores .high { --tone: var(--red); }
.cores .held { border-color: var(--tone); background: color-mix(in srgb, var(--tone) 8%, var(--card)); }
.cores .free { border: 1px dashed var(--other); }
.cores i { color: var(--soft); font-style: normal; }
.cores b { color: var(--tone); font-weight: 600; }
.cores svg {
  grid-column: 1 / -1; width: 100%; height: 5px; border-radius: 2px;
  background: var(--free); fill: var(--tone);
}

@media (min-width: 1200px) {
  .tables:has(#users) { grid-template-columns: minmax(0, 5fr) minmax(0, 2fr); }
  .tables #nodes, .tables #totals { grid-column: 1 / -1; }
  .tables #users .minor, .tables:has(#users) #jobs .split { display: none; }
}
@media (max-width: 720px) {
  .minor, .split { display: none; }
  .sources { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  form, .toolbar .tabs { flex: 1 1 100%; }
  .toolbar .tabs a { flex: auto; padding-inline: 6px; text-align: center; }
}
)css";

}  // namespace exporter::views
