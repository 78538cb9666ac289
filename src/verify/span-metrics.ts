import { isDeepStrictEqual } from 'node:util';
import type { Claim } from '../definition/model.js';
import { entryOf } from '../entry-of.js';
import type { DataPoint, Metric } from '../otlp/data.js';
import { findAttribute, type Item, pointOf } from '../otlp/item.js';
import { isStale, temporalityOf } from '../otlp/rules/metrics.js';
import { DELTA } from '../otlp/schema.js';
import { identityOf } from '../otlp/walk.js';
import type { SpanTruth } from '../run/recorder.js';
import { quote } from '../text.js';
import { counted, grouped } from '../words.js';
import type { Outcome } from './claims.js';
import { Causes, Findings } from './findings.js';

/** Times are in milliseconds. */
interface Totals {
  calls: number;
  errors: number;
  count: number;
  sum: number;
  min?: number;
  max?: number;
}

const NOTHING: Totals = { calls: 0, errors: 0, count: 0, sum: 0, min: undefined, max: undefined };

const FIGURES: [keyof Totals, words: string][] = [
  ['calls', 'calls'],
  ['errors', 'errors'],
  ['count', 'duration count'],
  ['sum', 'duration sum in ms'],
  ['min', 'duration min in ms'],
  ['max', 'duration max in ms'],
];

type Group = Pick<SpanTruth, 'service' | 'name' | 'kind'>;

const keyOf = ({ service, name, kind }: Group): string => JSON.stringify([service, name, kind]);

const textIn = (item: Item, key: string): string | undefined => findAttribute(item, key)?.value.stringValue;

function groupOf(item: Item): Group {
  return {
    service: textIn(item, 'service.name') ?? '',
    name: textIn(item, 'span.name') ?? '',
    kind: textIn(item, 'span.kind')?.replace(/^SPAN_KIND_/, '') ?? '',
  };
}

function callsIn(item: Item, point: DataPoint): Totals {
  const calls = Number('count' in point ? point.count : (point.asInt ?? point.asDouble ?? 0));
  const status = textIn(item, 'status.code') ?? textIn(item, 'otel.status_code');
  return { ...NOTHING, calls, errors: status?.endsWith('ERROR') ? calls : 0 };
}

function durationsIn({ unit }: Metric, point: DataPoint): Totals {
  if (!('count' in point) || point.count === 0n) return NOTHING;
  const inMilliseconds = (time?: number) => time && time * (unit === 's' ? 1000 : 1);
  const [min, max] = 'quantileValues' in point ? [] : [point.min, point.max].map(inMilliseconds);
  return { ...NOTHING, count: Number(point.count), sum: inMilliseconds(point.sum) ?? 0, min, max };
}

function addUp(a: Totals, b: Totals): Totals {
  const extreme = (pick: typeof Math.min, x?: number, y?: number) =>
    x === undefined || y === undefined ? (x ?? y) : pick(x, y);
  return {
    calls: a.calls + b.calls,
    errors: a.errors + b.errors,
    count: a.count + b.count,
    sum: a.sum + b.sum,
    min: extreme(Math.min, a.min, b.min),
    max: extreme(Math.max, a.max, b.max),
  };
}

/** A pipeline adds up doubles in an order of its own. Counts under a billion must be equal. */
const isClose = (a: number, b: number): boolean => Math.abs(a - b) < 1e-9 * Math.max(1, Math.abs(a));

const spell = (figure: number): string => grouped(Number(figure.toFixed(6)));

function differencesOf(expected: Totals, found: Totals): string[] {
  return FIGURES.flatMap(([figure, words]) => {
    const [wanted, seen] = [expected[figure], found[figure]];
    if (wanted === undefined || seen === undefined || isClose(wanted, seen)) return [];
    return [`${words}: expected ${spell(wanted)}, found ${spell(seen)}`];
  });
}

/** Adds up the metrics that a pipeline derives from spans, to compare them with the answer key. */
export class SpanMetricsWatch {
  /** Each point of a delta series, and the latest of a cumulative one since each of its starts. */
  private readonly points = new Map<string, { group: Group; time: bigint; totals: Totals }>();
  private readonly names = new Set<string>();

  constructor(private readonly claim: Extract<Claim, { kind: 'spanMetrics' }>) {}

  takes({ signal, record }: Item): boolean {
    return signal === 'metrics' && (record.name === this.claim.calls || record.name === this.claim.duration);
  }

  /** Says whether the point changed the totals. */
  add(item: Item): boolean {
    if (item.signal !== 'metrics') return false;
    const { record, resource } = item;
    const point = pointOf(record);
    if (isStale(point)) return false;
    this.names.add(record.name);
    const { startTimeUnixNano: start, timeUnixNano: time } = point;
    const period = temporalityOf(record) === DELTA ? `${start} ${time}` : start;
    const key = identityOf(point.attributes, identityOf(resource.attributes, `${record.name} ${period}`));
    const earlier = this.points.get(key);
    if (earlier && earlier.time > time) return false;
    const totals = record.name === this.claim.calls ? callsIn(item, point) : durationsIn(record, point);
    this.points.set(key, { group: groupOf(item), time, totals });
    return !isDeepStrictEqual(totals, earlier?.totals ?? NOTHING);
  }

  outcome(spans: SpanTruth[]): Outcome {
    const lacking = [this.claim.calls, this.claim.duration].filter((name) => !this.names.has(name));
    if (lacking.length > 0)
      return {
        passed: false,
        observed: `no point of ${lacking.map(quote).join(' or ')} arrived`,
        examples: [],
      };
    if (spans.length === 0) return { passed: false, observed: 'no span was sent', examples: [] };
    const groups = this.besideKey(spans);
    const [wrong, causes] = [new Findings(), new Causes()];
    for (const { group, expected, found } of groups) {
      const differences = differencesOf(expected, found);
      if (differences.length === 0) continue;
      causes.add(quote(group.name));
      const words = `${group.kind} spans ${quote(group.name)} from ${quote(group.service)}`.trim();
      wrong.add('metrics', () => `${words}: ${differences.join('; ')}`);
    }
    const total = (side: 'expected' | 'found') => groups.reduce((sum, each) => sum + each[side].calls, 0);
    const calls = `${counted(total('found'), 'calls')} for ${counted(total('expected'), 'spans')}`;
    const differing = `${grouped(wrong.count)} of ${counted(groups.length, 'groups')} by service, name and kind differ`;
    const observed = `${calls}; ${differing}${wrong.count > 0 ? `: ${causes}` : ''}`;
    return { passed: wrong.count === 0, observed, examples: wrong.examples };
  }

  /** Every group that was sent or counted. */
  private besideKey(spans: SpanTruth[]): { group: Group; expected: Totals; found: Totals }[] {
    const groups = new Map(
      spans.map((span) => {
        const { count, errors, latency } = span;
        const expected: Totals = { ...latency, calls: count, errors, count };
        return [keyOf(span), { group: span as Group, expected, found: NOTHING }];
      }),
    );
    for (const { group, totals } of this.points.values()) {
      const entry = entryOf(groups, keyOf(group), () => ({ group, expected: NOTHING, found: NOTHING }));
      entry.found = addUp(entry.found, totals);
    }
    return [...groups.values()];
  }
}
