import type { Capacity, CapacityStep } from '../capacity/result.js';
import { describeStep, formatRate } from './capacity.js';
import { formatCount, formatTime } from './format.js';
import { type Html, html } from './html.js';
import { logarithmic } from './scales.js';
import { pixels } from './svg.js';

const [WIDTH, HEIGHT] = [860, 420];
const [LEFT, RIGHT, TOP, BOTTOM] = [80, 830, 30, 370];
const SHORTEST = 0.1;
const MOST_TICKS = 9;

/** A logarithmic axis with room around its values, since steps double and latency explodes. */
function axis(values: number[], from: number, to: number) {
  const [low, high] = [Math.max(SHORTEST, Math.min(...values)) / 1.6, Math.max(...values) * 1.6];
  const decades = Array.from({ length: 12 }, (_, power) => 10 ** (power - 1));
  const ticksAt = (multiples: number[]): number[] =>
    decades.flatMap((decade) => multiples.map((n) => n * decade)).filter((n) => n >= low && n <= high);
  const fine = ticksAt([1, 2, 5]);
  const place = logarithmic(low, high, from, to);
  return {
    ticks: fine.length <= MOST_TICKS ? fine : ticksAt([1]),
    at: (value: number): number => pixels(place(Math.max(SHORTEST, value))),
  };
}

function mark(step: CapacityStep, x: number, y: number): Html {
  const title = html`<title>${describeStep(step)}</title>`;
  return step.breaches.length === 0
    ? html`<circle class="pass" cx="${x}" cy="${y}" r="4.5">${title}</circle>`
    : html`<path class="fail" d="M${x - 4},${y - 4}l8,8m0,-8l-8,8">${title}</path>`;
}

/** Latency against rate, as inline SVG. It needs at least one step. */
export function capacityChart({ steps: taken, limits, rate }: Capacity): Html {
  const steps = taken.toSorted((a, b) => a.rate - b.rate);
  const rates = steps.map((step) => step.rate);
  const x = axis(rates, LEFT, RIGHT);
  const y = axis([limits.p99, ...steps.flatMap(({ p50, p99 }) => [p50, p99])], BOTTOM, TOP);
  const curve = (name: 'p50' | 'p99'): Html =>
    html`<polyline class="${name}" points="${steps.map((step) => `${x.at(step.rate)},${y.at(step[name])} `)}"/>`;
  const rateTick = (tick: number): Html => html`
<path class="grid" d="M${x.at(tick)},${TOP}V${BOTTOM}"/>
<text x="${x.at(tick)}" y="${BOTTOM + 18}" text-anchor="middle">${formatCount(tick)}</text>`;
  const timeTick = (tick: number): Html => html`
<path class="grid" d="M${LEFT},${y.at(tick)}H${RIGHT}"/>
<text x="${LEFT - 8}" y="${y.at(tick) + 4}" text-anchor="end">${formatTime(tick)}</text>`;
  const result = (passed: number): Html => html`
<path class="result" d="M${x.at(passed)},${TOP}V${BOTTOM}"/>
<text x="${x.at(passed)}" y="${TOP - 8}" text-anchor="middle" font-weight="bold">${formatRate(passed)}</text>`;
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Latency against rate">
${x.ticks.map(rateTick)}${y.ticks.map(timeTick)}
<text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 8}" text-anchor="middle">items a second</text>
<path class="limit" d="M${LEFT},${y.at(limits.p99)}H${RIGHT}"/>
<text x="${LEFT + 6}" y="${y.at(limits.p99) - 6}">p99 limit</text>
${rate === undefined ? '' : result(rate)}
${curve('p50')}${curve('p99')}
${steps.map((step) => mark(step, x.at(step.rate), y.at(step.p99)))}
</svg>`;
}
