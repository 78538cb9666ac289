import type { Pair, Rollout } from '../analysis/rollout/result.js';
import { greatest, least } from '../numbers.js';
import { boxPlot } from '../statistics/summary.js';
import { printable } from '../text.js';
import { formatCount, formatNumber } from './format.js';
import { type Html, html } from './html.js';
import { plot, segment, thinned, tick } from './rollout-plot.js';
import { logarithmic, type Scale } from './scales.js';
import { fitted } from './svg.js';

const MOST_MARKS = 500;
const MOST_TICKS = 7;
const [ROW, BOX, STRIP] = [104, 38, 64];
const HALF_BOX = 11;
const STRIP_HEIGHT = 26;
/** Steps of this share of the strip's height keep neighbours apart without chance. */
const GOLDEN_RATIO = 0.618;

type Side = 'stable' | 'beta';

/** Whole powers of ten. If some rate is 0, one more at the left stands for it. */
function axisOf(rates: number[]): { x: Scale; ticks: Html[] } {
  const positive = rates
    .filter((rate) => rate > 0)
    .map((rate) => Math.min(300, Math.max(-30, Math.log10(rate))));
  const hasZero = positive.length < rates.length;
  const first = (positive.length > 0 ? Math.floor(least(positive)) : 0) - Number(hasZero);
  const step = Math.ceil(Math.max(1, greatest(positive) - first) / (MOST_TICKS - 1));
  const steps = Math.max(1, Math.ceil((greatest(positive) - first) / step));
  const x = logarithmic(10 ** first, 10 ** Math.min(308, first + steps * step), 0, 100);
  const ticks = Array.from({ length: steps + 1 }, (_, i) => {
    const rate = 10 ** Math.min(308, first + i * step);
    return tick(x(rate), 0, 2 * ROW, i === 0 && hasZero ? '0' : formatNumber(rate));
  });
  return { x, ticks };
}

function box(stats: number[], outliers: number[], x: Scale): Html {
  const [low, lower, median, upper, high] = stats.map(x);
  const bar = (style: string, at: number, half: number) => segment(style, [at, BOX - half], [at, BOX + half]);
  const circle = (at: number) => html`<circle class="beyond" cx="${at}%" cy="${BOX}" r="3.5"/>`;
  return html`${segment('whisker', [low, BOX], [lower, BOX])}${segment('whisker', [upper, BOX], [high, BOX])}
${bar('whisker', low, HALF_BOX / 2)}${bar('whisker', high, HALF_BOX / 2)}
<rect class="hinges" x="${lower}%" y="${BOX - HALF_BOX}" width="${(upper - lower).toFixed(2)}%" height="${2 * HALF_BOX}"/>
${bar('median', median, HALF_BOX)}${thinned(
  outliers.map(x).sort((a, b) => a - b),
  MOST_MARKS,
).map(circle)}`;
}

/** Outliers are thinned apart from the rest, so that a few are all shown, and are drawn on top. */
function stripOf(devices: Pair[], side: Side): Pair[] {
  const sorted = devices.toSorted((a, b) => a[side].rate - b[side].rate);
  const among = (isOutlier: boolean) => sorted.filter((pair) => pair.isOutlier === isOutlier);
  return [...thinned(among(false), MOST_MARKS), ...thinned(among(true), MOST_MARKS)];
}

function mark(pair: Pair, index: number, side: Side, x: Scale): Html {
  const y = Math.round(STRIP + STRIP_HEIGHT * ((index * GOLDEN_RATIO) % 1));
  const rates = `${formatNumber(pair.stable.rate)} on Stable, ${formatNumber(pair.beta.rate)} on Beta`;
  const kind = pair.isOutlier ? 'device outlier' : 'device';
  const title = html`<title>${printable(pair.device)}: ${rates}</title>`;
  return html`<rect class="${kind}" x="${x(pair[side].rate)}%" y="${y}" width="7" height="7">${title}</rect>\n`;
}

function row(rollout: Rollout, side: Side, x: Scale): Html {
  const { stats, outliers } = boxPlot(rollout.devices.map((pair) => pair[side].rate));
  const [name, top] = side === 'stable' ? ['Stable', 0] : ['Beta', ROW];
  const version = html`<tspan>${fitted(rollout[side], 22)}</tspan>`;
  return html`<g class="${side}" transform="translate(0 ${top})">
<text class="name halo" y="16">${name} ${version}<tspan class="muted plain">, median ${formatNumber(stats[2])}</tspan></text>
${box(stats, outliers, x)}
${stripOf(rollout.devices, side).map((pair, index) => mark(pair, index, side, x))}</g>`;
}

/** A box plot and a strip of the devices' rates for each version. There must be a device. */
export function ratesFigure(rollout: Rollout): Html {
  const { devices } = rollout;
  const { x, ticks } = axisOf(devices.flatMap(({ stable, beta }) => [stable.rate, beta.rate]));
  const shown = stripOf(devices, 'beta').length;
  const thinning =
    ` The strips are thinned evenly to ${formatCount(shown)} of ${formatCount(devices.length)} devices, ` +
    `and the circles to at most ${MOST_MARKS}. The boxes are of all.`;
  const hasOutliers = devices.some(({ isOutlier }) => isOutlier);
  const red = html`, and <b class="bad">red</b> ones are the outliers`;
  const marks = html`${ticks}${row(rollout, 'stable', x)}${row(rollout, 'beta', x)}`;
  return html`<figure id="rates"><figcaption><b>Errors for each million debug lines</b>, on a log axis</figcaption>
${plot('Box and strip plots of the error rates on both versions', 2 * ROW + 22, marks)}
<p class="muted key">A box holds the middle half of the devices, and circles lie beyond its whiskers.
Each square is a device${hasOutliers ? red : ''}.${shown < devices.length ? thinning : ''}</p></figure>`;
}
