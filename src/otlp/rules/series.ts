import type { DataPoint, Metric } from '../data.js';
import { CUMULATIVE, DELTA } from '../schema.js';
import { type Group, identityOf, typesOf } from '../walk.js';
import { isStale, temporalityOf } from './metrics.js';
import type { Flag } from './rule.js';

interface LastPoint {
  start: bigint;
  time: bigint;
  /** What may not fall while the start stays the same. */
  total: number | bigint | undefined;
}

const LONGEST_STREAM = 500;

/** What a metric's series have in common. Each adds its point attributes to this. */
export function streamOf(origin: string, metric: Metric): string {
  const { name, unit, sum } = metric;
  const stream =
    `${origin}${name.length}:${name}${unit.length}:${unit}` +
    `${typesOf(metric)} ${temporalityOf(metric)} ${sum?.isMonotonic} `;
  // Every point hashes this again.
  return stream.length > LONGEST_STREAM ? identityOf([], stream) : stream;
}

export function originOf(resourceIdentity: string, scope: Group['scope']): string {
  return identityOf(scope.attributes, JSON.stringify([resourceIdentity, scope.name, scope.version]));
}

function totalOf(metric: Metric, point: DataPoint): LastPoint['total'] {
  if (isStale(point)) return undefined;
  if ('count' in point) return point.count;
  return metric.sum?.isMonotonic ? (point.asDouble ?? point.asInt) : undefined;
}

/** Compares each point with the one before it, for the first `limit` series. */
export class SeriesMemory {
  /** The points of series that came after the memory was full. */
  unchecked = 0;
  private readonly last = new Map<string, LastPoint>();

  constructor(private readonly limit: number) {}

  check(stream: string, metric: Metric, point: DataPoint, flag: Flag): void {
    const key = identityOf(point.attributes, stream);
    const previous = this.last.get(key);
    const next = { start: point.startTimeUnixNano, time: point.timeUnixNano, total: totalOf(metric, point) };
    if (!previous) {
      if (this.last.size < this.limit) this.last.set(key, next);
      else this.unchecked++;
    } else if (next.time === previous.time) {
      flag('series-duplicate', 'its series already has a point at this time: a second writer, or a resend');
    } else if (next.time < previous.time) {
      flag('series-order', `it arrived after its series' point at ${previous.time}`);
    } else {
      checkWindow(temporalityOf(metric), previous, next, flag);
      if (next.start === previous.start) next.total ??= previous.total;
      this.last.set(key, next);
    }
  }
}

function checkWindow(
  temporality: number | undefined,
  previous: LastPoint,
  next: LastPoint,
  flag: Flag,
): void {
  // Without a start time, neither an overlap nor a reset can be told.
  if (next.start === 0n) return;
  const overlap = previous.time - next.start;
  if (temporality === DELTA && overlap > 0n) {
    flag('delta-overlap', `it starts ${overlap} ns before the previous point ends`);
  }
  if (temporality !== CUMULATIVE) return;
  if (next.start !== previous.start) {
    if (overlap > 0n) {
      flag(
        'cumulative-start',
        `its start moved to ${next.start}, before the previous point at ${previous.time}`,
      );
    }
  } else if (next.total !== undefined && previous.total !== undefined && next.total < previous.total) {
    flag('cumulative-decrease', `it fell from ${previous.total} to ${next.total} without a new start time`);
  }
}
