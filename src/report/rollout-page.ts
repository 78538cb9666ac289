import type { Look, Pair, Ratio, Rollout, Site } from '../analysis/rollout/result.js';
import { printable } from '../text.js';
import { counted, timesText } from '../words.js';
import { formatCount, formatFigure, formatNumber, formatP, pClause } from './format.js';
import { type Html, html } from './html.js';
import { htmlTable, page, paragraphs } from './page.js';
import { changeText, combinationText, commitText, timeText, worstOutliers } from './rollout.js';
import { ratesFigure } from './rollout-box-plot.js';
import { estimateFigure, progressFigure } from './rollout-charts.js';
import { PAGE_STYLE } from './style.js';

const STYLE = html`${PAGE_STYLE}
.promote { color: var(--good); } .halt { color: var(--bad); } .inconclusive { color: var(--unsure); }
.stable { color: #3b82e0; } .beta { color: #e8892b; }
header.card { border-left: 6px solid currentColor; }
header p { color: var(--text); }
.reason { font-size: 1.1rem; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); margin: 0.7rem 0; }
.cards { grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); margin-top: 0.7rem; }
.plot { padding: 0 16px 0 36px; }
#rates .plot { padding-left: 16px; }
.plot svg { overflow: visible; }
.plot path { vector-effect: non-scaling-stroke; }
.key { font-size: 12px; margin-bottom: 0; }
.halo { paint-order: stroke; stroke: var(--card); stroke-width: 4px; }
.plain { font-weight: 400; }
.whisker, .median, .hinges, .beyond, .threshold, .moment { stroke: currentColor; }
.median { stroke-width: 3; }
.hinges, .bounds { fill: currentColor; fill-opacity: 0.2; }
.beyond { fill: none; }
.device { fill: currentColor; opacity: 0.7; transform: translateX(-3.5px); }
.outlier { fill: var(--bad); opacity: 1; stroke: var(--text); }
.threshold, .told { stroke-dasharray: 5 4; }
td { white-space: nowrap; }
td .long { display: block; width: max-content; max-width: min(30rem, 70vw); white-space: normal; }
.look.inconclusive { color: var(--muted); }
.same { stroke: var(--muted); }
`;

const MOST_ROWS = 20;
const NO_TEST = 'Too few devices, or no differences among them.';
const NO_RATES = html`<p class="card muted">No device has run both versions, so there are no rates to plot.</p>`;

const HEADINGS = { promote: 'Promote', halt: 'Halt', inconclusive: 'Inconclusive' };

const name = (text: string): Html => html`<span class="long">${printable(text)}</span>`;
const bounds = ({ lower, upper }: Ratio): string => `${timesText(lower)} to ${timesText(upper)}`;

const figure = (value: number): string => formatFigure(value, 4);

function header({ verdict, reason, isOpen, moreDevices, beta, stable }: Rollout): Html {
  const more = moreDevices ? `About ${counted(moreDevices, 'devices')} more on Beta would settle it. ` : '';
  return html`<header class="card ${verdict}"><h1>${HEADINGS[verdict]}</h1>
<p class="reason">${printable(reason, 2000)}</p>
<p><span class="muted">Beta <b>${printable(beta)}</b> against Stable <b>${printable(stable)}</b>.
${more}${isOpen ? 'A later look may change the verdict.' : ''}</span></p></header>`;
}

function combinationsSection({ combinations }: Rollout): Html | '' {
  if (combinations.length === 0) return '';
  return html`<section id="combinations"><h2>Which devices</h2>
<div class="card">${combinations.map((each) => html`<p><b>${combinationText(each)}</b></p>`)}</div></section>`;
}

function tiles({ looks, pairs, devices, silent, sites, timeline }: Rollout): Html {
  const tile = (words: string, value: string, more = '') =>
    html`<div class="card"><span class="muted">${words}</span><b>${value}</b><span class="muted">${more}</span></div>\n`;
  const count = (words: string, items: unknown[], more?: string) =>
    tile(words, formatCount(items.length), more);
  const ratio = looks.at(-1)?.ratio;
  const risen = sites.filter(({ hasRisen }) => hasRisen);
  return html`<div class="tiles">
${ratio ? tile('Errors on Beta', timesText(ratio.estimate), bounds(ratio)) : ''}
${tile('Devices', formatCount(pairs), 'ran both versions')}
${count('Outliers', worstOutliers(devices), 'among those')}
${timeline.some(({ told }) => told > 0) ? count('Silent devices', silent, 'since told to upgrade') : ''}
${sites.length > 0 ? count('Sites that rose', risen, `of ${formatCount(sites.length)}`) : ''}</div>`;
}

/** Nothing if there are no items, and only the first if there are many. */
function listing<Item>(
  id: string,
  title: string,
  items: Item[],
  heading: string[],
  row: (item: Item) => (string | Html)[],
): Html | '' {
  if (items.length === 0) return '';
  const rows = items.slice(0, MOST_ROWS).map(row);
  const rest = html`<p class="muted">These are the first ${MOST_ROWS} of ${formatCount(items.length)}.
<code>--json</code> has all.</p>`;
  return html`<section id="${id}"><h2>${title}</h2>
<div class="card">${htmlTable([heading, ...rows])}${items.length > MOST_ROWS ? rest : ''}</div></section>`;
}

function lookRow({ hours = 0, verdict, pairs, controls, ratio }: Look): (string | Html)[] {
  return [
    `${formatNumber(hours)}h`,
    html`<b class="${verdict}">${verdict}</b>`,
    ratio ? `${timesText(ratio.estimate)} (${bounds(ratio)})` : 'none',
    formatCount(pairs),
    formatCount(controls),
  ];
}

function siteRow(each: Site): (string | Html)[] {
  const { site, stable, beta, spikes, p, hasRisen, change } = each;
  const verdict = hasRisen ? html`<b class="bad">rose</b>` : '';
  return [
    name(site),
    verdict,
    ...(change ? [html`${name(changeText(each))}<span class="long muted">${commitText(each)}</span>`] : []),
    formatNumber(stable.rate),
    formatNumber(beta.rate),
    formatCount(spikes),
    formatP(p),
  ];
}

function describeRate({ rate, errors, debugs }: Pair['beta']): Html {
  const counts =
    errors === undefined || debugs === undefined ? '' : `(${formatCount(errors)} in ${formatCount(debugs)})`;
  return html`${formatNumber(rate)} <span class="muted">${counts}</span>`;
}

function listings({ looks, sites, devices, silent, commits }: Rollout): (Html | '')[] {
  const outliers = worstOutliers(devices);
  const timed = looks.filter(({ hours }) => hours !== undefined);
  return [
    listing(
      'looks',
      'Looks',
      timed,
      ['after', 'verdict', 'estimate and bounds', 'pairs', 'controls'],
      lookRow,
    ),
    listing('outliers', 'Outlier devices', outliers, ['device', 'rate on Stable', 'rate on Beta'], (pair) => [
      name(pair.device),
      describeRate(pair.stable),
      describeRate(pair.beta),
    ]),
    listing('silent', 'Silent devices', silent, ['device', 'last heard'], ({ device, lastHeard }) => [
      name(device),
      lastHeard ? `${timeText(lastHeard)} UTC` : 'never',
    ]),
    listing(
      'sites',
      'Error sites, the most suspect first',
      sites,
      [
        'site',
        '',
        ...(commits ? ['line, and the commit that wrote it'] : []),
        'rate on Stable',
        'rate on Beta',
        'devices that spiked',
        'corrected p',
      ],
      siteRow,
    ),
  ];
}

function testsSection({ tTest, wilcoxon }: Rollout): Html {
  const interval = (ci: number[] | null): string => (ci ? ci.map(figure).join(' to ') : 'too few devices');
  const card = (title: string, lines: string[] | null): Html =>
    html`<div class="card"><b>${title}</b>${paragraphs(lines ?? [NO_TEST])}</div>\n`;
  const paired = tTest && [
    `t = ${figure(tTest.t)}, df = ${formatCount(tTest.df)}, ${pClause(tTest.p)}`,
    `Mean difference ${figure(tTest.mean)}, which is ${timesText(tTest.geometricMean)}`,
    `95% interval: ${interval(tTest.ci)}`,
  ];
  const ranked = wilcoxon && [
    `V = ${wilcoxon.V}, ${pClause(wilcoxon.p)}`,
    ...(wilcoxon.estimate === null ? [] : [`Pseudomedian of the differences ${figure(wilcoxon.estimate)}`]),
    `95% interval: ${interval(wilcoxon.ci)}`,
  ];
  return html`<section id="tests"><h2>Paired tests</h2>
<p class="muted">These are of all the data, as R gives them. The verdict does not use them.</p>
<div class="cards">${card('t-test on log10 rates', paired)}${card('Wilcoxon signed-rank test on rates', ranked)}</div></section>`;
}

function notesSection(notes: string[]): Html {
  const items = notes.map((note) => html`<li>${printable(note, 2000)}</li>`);
  return html`<section id="notes"><h2>Notes</h2><ul class="muted">${items}</ul></section>`;
}

export function rolloutPage(rollout: Rollout): string {
  const { verdict, beta, devices, timeline, notes } = rollout;
  const body = html`${header(rollout)}
${combinationsSection(rollout)}
${tiles(rollout)}
${devices.length > 0 ? ratesFigure(rollout) : NO_RATES}
${timeline.length > 0 ? html`<div class="cards">${estimateFigure(rollout)}${progressFigure(rollout)}</div>` : ''}
${listings(rollout)}
${testsSection(rollout)}
${notes.length > 0 ? notesSection(notes) : ''}`;
  return page(`${HEADINGS[verdict]}: ${printable(beta)}`, STYLE, body);
}
