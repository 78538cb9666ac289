import { LIMITS } from '../../definition/limits.js';
import type { Definition, Span, SpanMetrics } from '../../definition/model.js';
import { allSpans } from '../../definition/trees.js';
import type { Population } from '../../entities/population.js';
import { entryOf } from '../../entry-of.js';
import { InputError } from '../../errors.js';
import { sum } from '../../numbers.js';
import { grouped } from '../../words.js';
import { bucketOf } from '../metrics/distributions.js';
import { rows } from '../rows.js';
import { ABSENT, cells, FAILED } from '../traces/layout.js';
import type { Traces } from '../traces/traces.js';
import type { Workshop } from '../workshop.js';

const { occurrences, times, copies, entities } = rows;
const { states, starts, lengths } = cells;

/** The series of one type of entity: for each entity in turn, one for each of these spans' names and kinds. */
export interface Family {
  population: Population;
  spans: Span[];
  /** The number of its first series. */
  first: number;
}

/** For each series, one span of the latest period. */
export class Examples {
  /** Its duration in milliseconds, or -1 if there is none. */
  readonly values: Float64Array;
  readonly ends: Float64Array;
  /** Its trace id's four words, and its node's key. */
  readonly ids: Int32Array;

  constructor(size: number) {
    this.values = new Float64Array(size);
    this.ends = new Float64Array(size);
    this.ids = new Int32Array(size * 5);
  }

  set(series: number, traces: Traces, row: number, cell: number, key: number): void {
    this.values[series] = lengths[cell] / 1e6;
    this.ends[series] = times[row] + starts[cell] + lengths[cell];
    traces.ids.put(this.ids, series * 5, occurrences[row], copies[row]);
    this.ids[series * 5 + 4] = key;
  }
}

/** The nodes of one layer of traces that one type of entity reports. */
interface Source {
  family: Family;
  nodes: { index: number; key: number; name: number }[];
}

const identify = ({ name, kind }: Span): string => `${kind} ${name}`;

function familiesOf(definition: Definition, workshop: Workshop): Family[] {
  const byType = new Map<string, Map<string, Span>>();
  for (const span of allSpans(definition)) {
    entryOf(byType, span.entityType, () => new Map()).set(identify(span), span);
  }
  let series = 0;
  return [...byType].map(([type, spans]) => {
    const family = { population: workshop.population(type), spans: [...spans.values()], first: series };
    series += sizeOf(family);
    return family;
  });
}

const sizeOf = ({ population, spans }: Family): number => population.roster.size * spans.length;

/** Counts the spans of each period by laying their traces out again, which needs no state from whoever sends them. */
export class SpanTotals {
  readonly families: Family[];
  readonly size: number;
  readonly buckets: number;
  readonly calls: Float64Array;
  readonly errors: Float64Array;
  /** In nanoseconds, which add up exactly. */
  readonly sums: Float64Array;
  readonly counts: Float64Array;
  readonly slowest: Examples;
  readonly failed: Examples;
  private readonly bounds: Float64Array;
  private readonly sources: Map<Traces, Source[]>;
  private period = -1;

  constructor(
    definition: Definition,
    private readonly settings: SpanMetrics,
    layers: Traces[],
    workshop: Workshop,
  ) {
    this.families = familiesOf(definition, workshop);
    this.size = sum(this.families.map(sizeOf));
    if (this.size > LIMITS.derivedSeries) {
      const message =
        `spanMetrics would follow ${grouped(this.size)} pairs of an entity and a span, ` +
        `and the limit is ${grouped(LIMITS.derivedSeries)}`;
      throw new InputError([{ at: settings.at, message }]);
    }
    this.bounds = Float64Array.from(settings.bounds);
    this.buckets = settings.bounds.length + 1;
    [this.calls, this.errors, this.sums] = [0, 1, 2].map(() => new Float64Array(this.size));
    this.counts = new Float64Array(this.size * this.buckets);
    [this.slowest, this.failed] = [new Examples(this.size), new Examples(this.size)];
    this.sources = new Map(layers.map((traces) => [traces, this.sourcesOf(traces)]));
  }

  /** Brings the totals up to the end of a period, counting the traces that start in it. */
  moveTo(period: number): void {
    if (period === this.period) return;
    if (this.settings.temporality === 'delta') {
      for (const totals of [this.calls, this.errors, this.sums, this.counts]) totals.fill(0);
    } else {
      this.addTraces(this.period + 1, period);
    }
    this.slowest.values.fill(-1);
    this.failed.values.fill(-1);
    this.addTraces(period, period + 1);
    this.period = period;
  }

  private sourcesOf({ layout }: Traces): Source[] {
    return this.families.flatMap((family) => {
      const nodes = layout.tree.preOrder.filter(({ span }) => span.entityType === family.population.name);
      if (nodes.length === 0) return [];
      const names = new Map(family.spans.map((span, name) => [identify(span), name]));
      return {
        family,
        nodes: nodes.map(({ index, key, span }) => ({
          index,
          key,
          name: names.get(identify(span)) as number,
        })),
      };
    });
  }

  private addTraces(fromPeriod: number, toPeriod: number): void {
    for (const [traces, sources] of this.sources) {
      const { grid, layer, mostRows } = traces;
      const unitAt = (period: number): number => {
        const { from, to } = layer.lifetime ?? { from: 0, to: Infinity };
        return grid.unitsBeforeTime(Math.min(to, Math.max(from, period * this.settings.period)));
      };
      for (let unit = unitAt(fromPeriod), end = unitAt(toPeriod); unit < end; ) {
        const { to } = grid.take(unit, end, mostRows);
        traces.layOut(unit, to);
        for (const source of sources) this.addSpans(traces, source);
        unit = to;
      }
    }
  }

  private addSpans(traces: Traces, { family, nodes }: Source): void {
    const { calls, errors, sums, counts, bounds, buckets, slowest, failed } = this;
    const { count } = traces;
    traces.chooseEntities(family.population.roster);
    for (const { index, key, name } of nodes) {
      for (let row = 0, cell = index * count; row < count; row++, cell++) {
        if (states[cell] === ABSENT) continue;
        const series = family.first + entities[row] * family.spans.length + name;
        const milliseconds = lengths[cell] / 1e6;
        calls[series]++;
        sums[series] += lengths[cell];
        counts[series * buckets + bucketOf(bounds, milliseconds)]++;
        if (milliseconds > slowest.values[series]) slowest.set(series, traces, row, cell, key);
        if (states[cell] !== FAILED) continue;
        errors[series]++;
        if (milliseconds > failed.values[series]) failed.set(series, traces, row, cell, key);
      }
    }
  }
}
