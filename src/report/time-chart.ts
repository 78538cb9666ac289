import { greatest, least } from '../numbers.js';
import type { Chart, Interval, Line, Marker } from '../preview/result.js';
import { printable } from '../text.js';
import { formatNumber } from './format.js';
import { type Html, html } from './html.js';
import { formatOffset } from './preview-words.js';
import { linear, roundStep, type Scale } from './scales.js';
import { colourClass, fitted, pixels } from './svg.js';

const [WIDTH, HEIGHT] = [340, 190];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, 326, 18, 168];
const [HOUR, DAY] = [3600, 86_400];
/** In seconds. Outside their range, steps are round numbers of seconds or of days. */
const TIME_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];

function timeStep(least: number): number {
  if (least <= 5) return roundStep(least);
  return TIME_STEPS.find((step) => step >= least) ?? roundStep(least / DAY) * DAY;
}

function multiples(step: number, first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** Nearer to the ends of what a double holds, an axis's arithmetic would overflow. */
const plottable = (value: number): number =>
  Math.abs(value) < 1e-300 ? 0 : Math.max(-1e300, Math.min(1e300, value));

/** Round values that include 0 and hold all of the lines. */
function valueTicks(lines: Line[]): number[] {
  const values = lines.flatMap(({ points }) => points.map(([, value]) => plottable(value ?? 0)));
  const low = least(values, 0);
  const high = greatest(values, 0) || (low < 0 ? 0 : 1);
  const step = roundStep(high / 5 - low / 5);
  return multiples(step, Math.floor(low / step), Math.ceil(high / step));
}

/** A piece of a line starts with a stroke of no length, which shows a lone point as a dot. */
function pathOf({ points }: Line, x: Scale, y: Scale): string {
  const steps = points.map(([time, value], index) => {
    if (value === null) return '';
    const place = `${x(time)},${y(plottable(value))}`;
    return index > 0 && points[index - 1][1] !== null ? `L${place}` : `M${place}h0`;
  });
  return steps.join('');
}

function band({ name, from, to }: Marker, x: Scale, isNamed: boolean): Html {
  const middle = Math.max(LEFT + 40, Math.min(RIGHT - 50, x((from + to) / 2)));
  return html`<rect class="incident" x="${x(from)}" y="${TOP}" width="${pixels(Math.max(2, x(to) - x(from)))}"
    height="${BOTTOM - TOP}"><title>${printable(name)}</title></rect>
${isNamed ? html`<text class="bad" x="${middle}" y="${TOP - 6}" text-anchor="middle">${fitted(name, 20)}</text>` : ''}`;
}

/** Lines over the window with its incidents shaded, as inline SVG. Only a lone incident has room for its name. */
export function timeChart({ name, lines }: Chart, window: Interval, incidents: Marker[]): Html {
  const levels = valueTicks(lines);
  const x = linear(window.from, window.to, LEFT, RIGHT);
  const y = linear(levels[0], levels[levels.length - 1], BOTTOM, TOP);
  const step = timeStep((window.to - window.from) / 4);
  const times = multiples(step, Math.ceil(window.from / step), Math.floor(window.to / step));
  const level = (value: number): Html => html`<path class="grid" d="M${LEFT},${y(value)}H${RIGHT}"/>
<text class="muted" x="${LEFT - 6}" y="${y(value) + 4}" text-anchor="end">${formatNumber(value)}</text>`;
  const time = (value: number): Html => html`<path class="grid" d="M${x(value)},${BOTTOM}v4"/>
<text class="muted" x="${x(value)}" y="${BOTTOM + 17}" text-anchor="middle">${formatOffset(value)}</text>`;
  const line = (each: Line, index: number): Html =>
    html`<path class="line ${colourClass(index)}" d="${pathOf(each, x, y)}"><title>${printable(each.label)}</title></path>\n`;
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${printable(name)} over time">
${incidents.map((incident) => band(incident, x, incidents.length === 1))}
${levels.map(level)}${times.map(time)}
${lines.map(line)}</svg>`;
}
