import type { Call, Service } from '../preview/result.js';
import { printable } from '../text.js';
import { percent } from '../words.js';
import { formatNumber } from './format.js';
import { type Html, html } from './html.js';
import { describeFlow } from './preview-words.js';
import { colourClass, fitted, pixels } from './svg.js';

const [BOX_WIDTH, BOX_HEIGHT] = [150, 44];
const [COLUMN, ROW, LANE] = [300, 58, 34];
const MARGIN = 6;
const LEAST_WIDTH = 3 * COLUMN + BOX_WIDTH + 2 * MARGIN;
/** An error share from which a call is drawn as failing. */
const NOTABLE_ERRORS = 0.005;

/** A service, or without one a lane through a column, which keeps a longer call clear of its boxes. */
interface Place {
  service?: Service;
  column: number;
  y: number;
  /** Its neighbours in the column before. */
  before: Place[];
}

/** Callers before those that they call, as far as cycles allow. */
function callOrder(services: Service[], calls: Call[]): string[] {
  const [order, seen] = [[] as string[], new Set<string>()];
  function visit(name: string): void {
    if (seen.has(name)) return;
    seen.add(name);
    for (const { from, to } of calls.toReversed()) if (from === name) visit(to);
    order.unshift(name);
  }
  for (const name of [...calls.map(({ from }) => from), ...services.map((each) => each.name)]) visit(name);
  return order;
}

/** Stacks a column around y = 0, each place as near as it can be to its neighbours on the left. */
function stack(column: Place[]): void {
  const pull = ({ before }: Place): number =>
    before.reduce((all, { y }) => all + y, 0) / (before.length || 1);
  const heightOf = ({ service }: Place): number => (service ? ROW : LANE);
  let y = -column.reduce((all, place) => all + heightOf(place), 0) / 2;
  for (const place of column.toSorted((a, b) => pull(a) - pull(b))) {
    place.y = y + heightOf(place) / 2;
    y += heightOf(place);
  }
}

/** Gives every place, and for each call those that it passes, from left to right. */
function layOut(services: Service[], calls: Call[]): { places: Place[]; routes: Map<Call, Place[]> } {
  const places: Place[] = [];
  const routes = new Map<Call, Place[]>();
  const placed = new Map<string, Place>();
  for (const name of callOrder(services, calls)) {
    const links = calls.flatMap((call) => {
      const other = placed.get(call.to === name ? call.from : call.to);
      return other && (call.from === name || call.to === name) ? { call, other } : [];
    });
    const column = Math.max(0, ...links.map(({ other }) => other.column + 1));
    const place: Place = { service: services.find((each) => each.name === name), column, y: 0, before: [] };
    for (const { call, other } of links) {
      const route = [other];
      for (let lane = other.column + 1; lane < column; lane++)
        route.push({ column: lane, y: 0, before: route.slice(-1) });
      places.push(...route.slice(1));
      place.before.push(...route.slice(-1));
      routes.set(call, [...route, place]);
    }
    places.push(place);
    placed.set(name, place);
  }
  const columns = Math.max(...places.map(({ column }) => column)) + 1;
  for (let column = 0; column < columns; column++) stack(places.filter((place) => place.column === column));
  return { places, routes };
}

const leftOf = ({ column }: Place): number => column * COLUMN;

function arrow(call: Call, route: Place[], busiest: number): Html {
  const bends = route.slice(1).map((place, hop) => {
    const [{ y }, x, end] = [route[hop], leftOf(route[hop]) + BOX_WIDTH, leftOf(place)];
    return `${hop === 0 ? 'M' : 'L'}${x},${y}C${(x + end) / 2},${y} ${(x + end) / 2},${place.y} ${end},${place.y}`;
  });
  const [first, last] = [route[0], route[route.length - 1]];
  const head =
    last.service?.name === call.to
      ? `M${leftOf(last)},${last.y}l-9,-5v10z`
      : `M${leftOf(first) + BOX_WIDTH},${first.y}l9,-5v10z`;
  return html`<g class="${call.errorShare >= NOTABLE_ERRORS ? 'bad' : 'muted'}">
<path class="call" d="${bends.join('')}" stroke-width="${pixels(1 + 2.5 * Math.sqrt(call.rate / busiest))}"/>
<path class="solid" d="${head}"/></g>\n`;
}

/** A label goes in the call's first lane, or else near the end that fewer calls share. */
function arrowLabel(call: Call, [first, second]: Place[], places: Place[]): Html {
  const isBack = first.service?.name !== call.from;
  const leaving = places.filter(({ before }) => before.includes(first)).length;
  const along = isBack || leaving < second.before.length ? { x: 0.3, y: 0.15 } : { x: 0.7, y: 0.85 };
  const x = second.service
    ? leftOf(first) + BOX_WIDTH + (COLUMN - BOX_WIDTH) * along.x
    : leftOf(second) + BOX_WIDTH / 2;
  const y = second.service ? first.y + (second.y - first.y) * along.y : second.y;
  const errors = html`<tspan class="bad" x="${x}" dy="13">${percent(call.errorShare)} fail</tspan>`;
  return html`<text class="rate" x="${x}" y="${pixels(y + (call.errorShare > 0 ? -2 : 4))}" text-anchor="middle">
${formatNumber(call.rate)}/s${call.errorShare > 0 ? errors : ''}
<title>${printable(call.from)} calls ${printable(call.to)}</title></text>\n`;
}

function box(place: Place, service: Service, colour: string): Html {
  return html`<g class="service" transform="translate(${leftOf(place)},${place.y - BOX_HEIGHT / 2})">
<rect class="box" width="${BOX_WIDTH}" height="${BOX_HEIGHT}" rx="8"/>
<circle class="solid ${colour}" cx="15" cy="15" r="5"/>
<text class="name" x="26" y="19">${fitted(service.name, 16)}</text>
<text class="muted" x="10" y="36">${describeFlow(service)}</text></g>\n`;
}

/** Services from left to right, with the calls between them, as inline SVG. It needs at least one service. */
export function serviceMap(services: Service[], allCalls: Call[]): Html {
  const names = new Set(services.map(({ name }) => name));
  const calls = allCalls.filter(({ from, to }) => names.has(from) && names.has(to));
  const { places, routes } = layOut(services, calls);
  const busiest = Math.max(...calls.map(({ rate }) => rate));
  const top = Math.min(...places.map(({ y }) => y)) - BOX_HEIGHT / 2 - MARGIN;
  const height = Math.max(...places.map(({ y }) => y)) + BOX_HEIGHT / 2 + MARGIN - top;
  const width = Math.max(LEAST_WIDTH, Math.max(...places.map(leftOf)) + BOX_WIDTH + 2 * MARGIN);
  return html`<svg viewBox="${-MARGIN} ${top} ${width} ${height}" role="img" aria-label="Service map">
${[...routes].map(([call, route]) => arrow(call, route, busiest))}
${[...routes].map(([call, route]) => arrowLabel(call, route, places))}
${places.map((place) => (place.service ? box(place, place.service, colourClass(services.indexOf(place.service))) : ''))}
</svg>`;
}
