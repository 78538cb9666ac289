import type { ConfigurationAnalysis, Outcome, Run } from '../analysis/configurations/result.js';
import { printable } from '../text.js';
import {
  flakyLines,
  remarksOn,
  ruleText,
  smallestText,
  totalsText,
  treeText,
  valueText,
} from './configurations.js';
import { Html, html } from './html.js';
import { page, paragraphs } from './page.js';
import { SCOREBOARD_SCRIPT } from './scoreboard-script.js';
import { PAGE_STYLE } from './style.js';

const STYLE = html`${PAGE_STYLE}
#rules .card { border-left: 6px solid var(--bad); }
#filters { display: flex; flex-wrap: wrap; gap: 0.5rem 0.9rem; align-items: end; }
label { display: grid; max-width: 12rem; color: var(--muted); font-size: 12px; }
select, button { font: 14px system-ui, sans-serif; min-width: 0; padding: 0.2rem 0.4rem; }
pre { font: 13px/1.6 ui-monospace, monospace; margin: 0; }
progress { appearance: none; width: 70px; height: 8px; border: 0; background: var(--rule); }
::-webkit-progress-bar { background: var(--rule); }
::-webkit-progress-value { background: var(--bad); }
::-moz-progress-bar { background: var(--bad); }
.cards { grid-template-columns: repeat(auto-fill, minmax(min(330px, 100%), 1fr)); }
#rates .card { max-height: 20rem; }
#rates td { padding-right: 0.5rem; }
#rates td:first-child { width: 100%; overflow-wrap: anywhere; }
#rates td + td { text-align: right; }
#rates td + td, #runs { white-space: nowrap; }
`;

/** What the script reads. A run is the place of its outcome, and then of each option's value. */
interface Board {
  options: { name: string; values: string[] }[];
  /** A pass, a test error, and then the classes of failure. */
  outcomes: string[];
  runs: number[][];
}

function boardOf({ options }: ConfigurationAnalysis, runs: Run[]): Board {
  const classes = [
    ...new Set(runs.flatMap(({ outcome }) => (outcome.kind === 'fail' ? outcome.failure : []))),
  ];
  const places = new Map(classes.map((failure, place) => [failure, place + 2]));
  const placeOf = (outcome: Outcome): number =>
    outcome.kind === 'fail' ? (places.get(outcome.failure) as number) : Number(outcome.kind === 'error');
  return {
    options: options.map(({ name, values }) => ({
      name: printable(name, 80),
      values: values.map(valueText),
    })),
    outcomes: ['pass', 'test error', ...classes.map(valueText)],
    runs: runs.map(({ outcome, configuration }) => [placeOf(outcome), ...configuration]),
  };
}

function filter(name: string, values: string[], extra: Html | '' = ''): Html {
  const choices = values.map((value, place) => html`<option value="${place}">${value}</option>`);
  return html`<label>${name}<select><option value="">any</option>${extra}${choices}</select></label>\n`;
}

function runsSections(board: Board): Html {
  // Without a "<", nothing in the data can end its element.
  const data = new Html(JSON.stringify(board).replaceAll('<', '\\u003c'));
  return html`<h2>Filters</h2>
<noscript><p class="bad">The filters, the rates and the runs need JavaScript.</p></noscript>
<div id="filters" class="card">
${filter('outcome', board.outcomes, html`<option value="failed">any failure</option>`)}
${board.options.map(({ name, values }) => filter(name, values))}<button id="clear">Clear</button></div>
<h2>Failure rates</h2><p class="muted">Among the runs that match the filters, without test errors.</p>
<div id="rates" class="cards"></div>
<h2>Runs</h2>
<p><button id="previous">Previous</button> <button id="next">Next</button> <span id="shown" role="status"></span></p>
<div class="card"><table id="runs"></table></div>
<script id="data" type="application/json">${data}</script>`;
}

function findings(analysis: ConfigurationAnalysis): Html {
  const section = (title: string, content: Html) => html`<h2>${title}</h2>${content}\n`;
  const [tree, flaky] = [treeText(analysis.tree), flakyLines(analysis)];
  const rules = analysis.rules.map(
    (rule) =>
      html`<div class="card"><b>${ruleText(rule)}</b><p class="muted">${smallestText(rule, analysis.options)}</p></div>`,
  );
  return html`${rules.length > 0 ? section('Rules', html`<div id="rules" class="stack">${rules}</div>`) : ''}
${tree && section('Tree', html`<pre id="tree" class="card">${tree}</pre>`)}
${flaky.length > 0 ? section('Flaky configurations', html`<div id="flaky" class="card">${paragraphs(flaky)}</div>`) : ''}`;
}

/** One page with the rules, the tree, and the runs with their filters. */
export function scoreboardPage(analysis: ConfigurationAnalysis, runs: Run[], notes: string[] = []): string {
  const remarks = [...remarksOn(analysis), ...notes.map((note) => printable(note, 2000))];
  const body = html`<header class="card"><h1>Scoreboard</h1><p><b>${totalsText(analysis)}</b></p>
${remarks.map((remark) => html`<p class="muted">${remark}</p>`)}</header>
${findings(analysis)}
${runsSections(boardOf(analysis, runs))}`;
  return page('Scoreboard', STYLE, body, SCOREBOARD_SCRIPT);
}
