import { html } from './html.js';

export const PAGE_STYLE = html`
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1b2130; --muted: #626b7d; --rule: #e0e3ea;
  --bad: #cf2e2e; --good: #177a4c; --unsure: #946200;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151c; --card: #1b202b; --text: #e4e8f0; --muted: #9aa4b8; --rule: #303848;
    --bad: #ff8078; --good: #5fd39b; --unsure: #e8b84a;
  }
}
body {
  font: 14px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page);
  max-width: 1100px; margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere;
}
h1 { font-size: 1.7rem; margin: 0; }
h2 { font-size: 1.1rem; margin: 1.4rem 0 0.5rem; }
p, ul { margin: 0.3rem 0; }
figure, .card {
  background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  margin: 0; padding: 0.7rem 0.9rem; min-width: 0; overflow-x: auto;
}
.cards, .tiles, .stack { display: grid; gap: 0.7rem; }
.cards { grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); }
.tiles { grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)); margin-top: 0.9rem; }
.tiles b { display: block; font-size: 1.35rem; line-height: 1.3; }
figcaption { margin-bottom: 0.3rem; }
.legend { display: flex; flex-wrap: wrap; gap: 0 0.9rem; font-size: 12px; margin-top: 0.4rem; }
.legend i { display: inline-block; width: 9px; height: 9px; border-radius: 50%; background: currentColor; margin-right: 5px; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 1rem 0.25rem 0; text-align: left; vertical-align: top; overflow-wrap: break-word; }
th { color: var(--muted); font-weight: 500; }
td { border-top: 1px solid var(--rule); }
.long { overflow-wrap: anywhere; }
code { font: 12px/1.7 ui-monospace, monospace; }
.pair { display: inline-block; margin-right: 1rem; }
svg { display: block; width: 100%; }
.wide svg { min-width: 760px; }
svg text, svg tspan { fill: currentColor; }
svg text { font-size: 12px; }
.cards svg text { font-size: 11px; }
svg .name { font-size: 13px; font-weight: 600; }
svg .rate { font-size: 11px; paint-order: stroke; stroke: var(--card); stroke-width: 6px; stroke-linejoin: round; }
.box { fill: var(--page); stroke: var(--rule); stroke-width: 1.5; }
.stripe { fill: var(--page); }
.solid { fill: currentColor; }
.failed { stroke: var(--bad); stroke-width: 2; }
.call { fill: none; stroke: currentColor; opacity: 0.5; }
.line { fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round; stroke-linecap: round; }
.grid { stroke: var(--rule); }
.incident { fill: var(--bad); opacity: 0.13; }
.muted { color: var(--muted); }
.bad { color: var(--bad); } .good { color: var(--good); }
.c0 { color: #3b82e0; } .c1 { color: #e8892b; } .c2 { color: #22a579; } .c3 { color: #9a6be0; }
.c4 { color: #dd5fa4; } .c5 { color: #23b0cc; } .c6 { color: #c2a712; } .c7 { color: #a5714f; }
.c8 { color: #7cb23a; } .c9 { color: #6670c4; } .c10 { color: #4f8c8c; } .c11 { color: #e59a8c; }
`;
