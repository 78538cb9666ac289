import type { Capacity } from '../capacity/result.js';
import { describeConditions, evidence, headline, stepRows } from './capacity.js';
import { capacityChart } from './capacity-chart.js';
import { type Html, html } from './html.js';
import { htmlTable, page, paragraphs } from './page.js';

const STYLE = html`
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 860px; margin: 2rem auto; padding: 0 1rem; }
p { overflow-wrap: anywhere; margin: 0.3rem 0; }
figure { margin: 1.5rem 0; }
figcaption, .about { opacity: 0.75; }
svg text { font-size: 12px; fill: currentColor; }
polyline { fill: none; }
.grid { stroke: #8883; }
.p99 { stroke: #2b7bd1; stroke-width: 2; }
.p50 { stroke: #888; stroke-dasharray: 2 3; stroke-width: 1.5; }
.pass { fill: #2b7bd1; }
.fail { stroke: #d9480f; stroke-width: 2.5; }
.limit { stroke: #d9480f; stroke-dasharray: 6 4; }
.result { stroke: currentColor; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.5rem; border-bottom: 1px solid #8884; text-align: right; white-space: nowrap; }
tr > :first-child, tr > :last-child { text-align: left; white-space: normal; }
`;

function stepsSection(capacity: Capacity): Html {
  return html`<figure>${capacityChart(capacity)}
<figcaption>Latency from the scheduled send time: p99 (solid) and median (dotted).
Dots passed, and crosses failed. Both axes are logarithmic.</figcaption></figure>
${htmlTable(stepRows(capacity.steps))}`;
}

export function capacityPage(capacity: Capacity): string {
  const body = html`<h1>${headline(capacity)}</h1>
${paragraphs(evidence(capacity))}
<p class="about">${describeConditions(capacity).join(' ')}</p>
${capacity.steps.length > 0 ? stepsSection(capacity) : ''}`;
  return page(headline(capacity), STYLE, body);
}
