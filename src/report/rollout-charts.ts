import { HOUR } from '../analysis/rollout/history.js';
import { HALT_ABOVE, PROMOTE_UNDER } from '../analysis/rollout/ratio.js';
import type { Look, Ratio, Rollout } from '../analysis/rollout/result.js';
import { greatest, least } from '../numbers.js';
import { formatCount, formatNumber } from './format.js';
import { type Html, html } from './html.js';
import { level, plot, segment, stretched, tick } from './rollout-plot.js';
import { linear, logarithmic, roundStep, type Scale } from './scales.js';

const [TOP, BOTTOM, HEIGHT] = [20, 190, 212];
const HOUR_STEPS = [1, 2, 3, 6, 12, 24];
const RATIO_LEVELS = [0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100, 1000];

type Timeline = Rollout['timeline'];

/** Counts hours from the first upgrade, as looks do. */
function timeAxis(timeline: Timeline): { x: (time: string) => number; ticks: Html[] } {
  const hoursAt = (time: string): number => (Date.parse(time) - Date.parse(timeline[0].time)) / HOUR;
  const span = Math.max(1, hoursAt(timeline[timeline.length - 1].time));
  const step = HOUR_STEPS.find((hours) => hours >= span / 6) ?? 24 * roundStep(span / 6 / 24);
  const place = linear(0, span, 0, 100);
  const ticks = Array.from({ length: Math.floor(span / step) + 1 }, (_, i) =>
    tick(place(i * step), BOTTOM, BOTTOM, `${formatCount(i * step)}h`),
  );
  return { x: (time) => place(hoursAt(time)), ticks };
}

const legend = (entries: [style: string, name: string][]): Html =>
  html`<div class="legend">${entries.map(([style, name]) => html`<span><i class="${style}"></i>${name}</span>`)}</div>`;

/** There must be a step in the timeline. */
export function progressFigure({ timeline }: Rollout): Html {
  const { x, ticks } = timeAxis(timeline);
  const most = Math.max(1, greatest(timeline.flatMap(({ told, upgraded }) => [told, upgraded])));
  const step = roundStep(Math.max(1, most / 5));
  const levels = Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
  const y = linear(0, levels[levels.length - 1], BOTTOM, TOP);
  const line = (style: string, count: 'told' | 'upgraded'): Html =>
    html`<path class="line ${style}" d="M${timeline.map((at) => `${x(at.time)},${y(at[count])}h0`).join('L')}"/>`;
  const { told, upgraded } = timeline[timeline.length - 1];
  const lines = html`${told > 0 ? line('told muted', 'told') : ''}${line('beta', 'upgraded')}`;
  const marks = html`${levels.map((count) => level(y(count), formatNumber(count)))}${ticks}${stretched(HEIGHT, lines)}`;
  const toldEntry: [string, string][] = told > 0 ? [['muted', `told to upgrade (${formatCount(told)})`]] : [];
  return html`<figure id="progress"><figcaption><b>Devices on Beta</b>, by hours since the first upgrade</figcaption>
${plot('Devices on Beta over time', HEIGHT, marks)}
${legend([...toldEntry, ['beta', `heard from on Beta (${formatCount(upgraded)})`]])}</figure>`;
}

/** The first bounds, from a few devices, are far too wide to scale by, so the axis cuts them off. */
function ratioLevels(estimates: number[], settled: Ratio[]): number[] {
  const shown = [0.5, 2, ...estimates, ...settled.flatMap(({ lower, upper }) => [lower, upper])];
  const [low, high] = [least(shown), greatest(shown)];
  return RATIO_LEVELS.filter(
    (_, i) => (RATIO_LEVELS[i + 1] ?? Infinity) > low && (RATIO_LEVELS[i - 1] ?? 0) < high,
  );
}

function lookMark({ verdict, ratio, reason }: Look, at: number, y: Scale): Html {
  const dot = ratio ? html`<circle class="solid" cx="${at}%" cy="${y(ratio.estimate)}" r="4"/>` : '';
  const name = html`<text x="${at}%" y="${TOP - 7}" text-anchor="${at > 90 ? 'end' : 'middle'}">${verdict}</text>`;
  const moment = segment('moment', [at, TOP - 3], [at, BOTTOM]);
  const label = verdict === 'inconclusive' ? '' : name;
  return html`<g class="look ${verdict}"><title>${reason}</title>${moment}${dot}${label}</g>\n`;
}

/** Gives nothing if no step of the timeline has an estimate. */
export function estimateFigure({ timeline, looks }: Rollout): Html | '' {
  const steps = timeline.flatMap(({ time, ratio }) => (ratio ? [{ time, ...ratio }] : []));
  if (steps.length === 0) return '';
  const { x, ticks } = timeAxis(timeline);
  const settled = [steps[steps.length - 1], ...looks.flatMap(({ ratio }) => ratio ?? [])];
  const levels = ratioLevels(
    steps.map(({ estimate }) => estimate),
    settled,
  );
  const y = logarithmic(levels[0], levels[levels.length - 1], BOTTOM, TOP);
  const points = (part: keyof Ratio): string[] => steps.map((step) => `${x(step.time)},${y(step[part])}`);
  const paths = html`<path class="bounds beta" d="M${[...points('upper'), ...points('lower').reverse()].join('L')}Z"/>
<path class="line beta" d="M${points('estimate').join('L')}h0"/>`;
  const threshold = (style: string, ratio: number) =>
    segment(`threshold ${style}`, [0, y(ratio)], [100, y(ratio)]);
  const marks = html`${levels.map((ratio) => level(y(ratio), `${formatNumber(ratio)}x`))}${ticks}${stretched(HEIGHT, paths)}
${segment('same', [0, y(1)], [100, y(1)])}${threshold('halt', HALT_ABOVE)}${threshold('promote', PROMOTE_UNDER)}
${looks.map((look) => (look.time ? lookMark(look, x(look.time), y) : ''))}`;
  return html`<figure id="estimate"><figcaption><b>How many times as often Beta logs errors</b></figcaption>
${plot('The estimate and its bounds over time', HEIGHT, marks)}
${legend([
  ['beta', 'estimate, within its bounds'],
  ['promote', `promote needs the upper bound under ${PROMOTE_UNDER}x`],
  ['halt', `halt above ${HALT_ABOVE}x, if the lower bound is above 1x`],
])}
<p class="muted key">Only the looks (upright lines) decide. Outliers or silent devices can also halt.</p></figure>`;
}
