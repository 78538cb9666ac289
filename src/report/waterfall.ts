import type { SpanSample, TraceSample } from '../preview/result.js';
import { formatTime } from './format.js';
import { type Html, html } from './html.js';
import { colourClass, fitted, pixels } from './svg.js';

const [WIDTH, ROW] = [1060, 21];
const [SERVICE, KIND, LEFT, RIGHT] = [270, 385, 460, 950];
const [INDENT, MOST_DEPTH] = [12, 10];
const LETTER = 7;

/** A trace as inline SVG. `services` gives the order of the colours. */
export function waterfall({ spans, duration }: TraceSample, services: string[]): Html {
  const xOf = (time: number): number => pixels(LEFT + (RIGHT - LEFT) * (time / duration || 0));
  function row(span: SpanSample, index: number): Html {
    const indent = 6 + Math.min(span.depth, MOST_DEPTH) * INDENT;
    const [from, to] = [xOf(span.offset), xOf(span.offset + span.duration)];
    const colour = colourClass(services.indexOf(span.service));
    const label = `${formatTime(span.duration)}${span.failed ? ', failed' : ''}`;
    return html`<g class="span" transform="translate(0,${index * ROW})">
${index % 2 === 0 ? html`<rect class="stripe" width="${WIDTH}" height="${ROW}" rx="4"/>` : ''}
<text x="${indent}" y="15">${fitted(span.name, Math.floor((SERVICE - indent) / LETTER))}</text>
<text x="${SERVICE}" y="15">${fitted(span.service, 16)}</text>
<text class="muted" x="${KIND}" y="15">${span.kind.toLowerCase()}</text>
<rect class="solid ${colour}${span.failed ? ' failed' : ''}" x="${from}" y="5"
  width="${pixels(Math.max(2, to - from))}" height="11" rx="2"/>
<text class="${span.failed ? 'bad' : 'muted'}" x="${pixels(to + 7)}" y="15">${label}</text></g>\n`;
  }
  return html`<svg viewBox="0 0 ${WIDTH} ${spans.length * ROW}" role="img" aria-label="Waterfall">${spans.map(row)}</svg>`;
}
