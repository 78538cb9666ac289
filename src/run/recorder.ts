import type { Fault, Incident, Span } from '../definition/model.js';
import { SPAN_KINDS } from '../definition/span-kinds.js';
import { ENTITY, type Population } from '../entities/population.js';
import { entryOf } from '../entry-of.js';
import { code, compile } from '../expression/code.js';
import { toCode } from '../expression/to-code.js';
import { typeOf } from '../expression/value.js';
import { bySignal, type Signal } from '../otlp/signals.js';
import type { Witness } from '../signals/witness.js';
import { TimingRecorder } from './timings.js';

/** The spans that share a service, a name and a kind. */
export interface SpanTruth {
  service: string;
  name: string;
  /** Such as `SERVER`. */
  kind: string;
  count: number;
  errors: number;
  /** In milliseconds. The percentiles are at most 2.2% too high, and the rest is exact. */
  latency: { sum: number; min: number; max: number; p50: number; p90: number; p99: number };
}

/** The items that an incident changed. */
export interface Touched {
  /** By type, how many entities reported one. */
  entities: Record<string, number>;
  /** By the name of the span, the metric, or the log (inside a span, that span's). */
  items: Record<Signal, Record<string, number>>;
}

/** What a backend shows for a resource that names no service. */
const NO_SERVICE = 'unknown_service';

class SpanGroup {
  private errors = 0;
  private sum = 0;
  private min = Infinity;
  private max = 0;
  private readonly timings = new TimingRecorder();

  constructor(private readonly identity: Pick<SpanTruth, 'service' | 'name' | 'kind'>) {}

  add(nanoseconds: number, failed: boolean): void {
    if (failed) this.errors++;
    this.sum += nanoseconds;
    this.min = Math.min(this.min, nanoseconds);
    this.max = Math.max(this.max, nanoseconds);
    this.timings.add(nanoseconds / 1e6);
  }

  summary(): SpanTruth {
    const { count, p50, p90, p99 } = this.timings.summary();
    const latency = { sum: this.sum / 1e6, min: this.min / 1e6, max: this.max / 1e6, p50, p90, p99 };
    return { ...this.identity, count, errors: this.errors, latency };
  }
}

/** Reads an entity's `service.name`. One that has none, or one that isn't text, is called `unnamed`. */
export function serviceReader(population: Population, unnamed: string): (entity: number) => string {
  const name = population.has('service.name') ? population.attribute('service.name', ENTITY) : undefined;
  return name && typeOf(name) === 'text' ? compile(ENTITY, code`return ${toCode(name)};`) : () => unnamed;
}

/** A witness that adds up what it is told. */
export class Recorder implements Witness {
  private readonly groups = new Map<string, SpanGroup>();
  private readonly faults = new Map<Fault, { count: number }>();
  private readonly services = new Map<Population, (entity: number) => string>();
  private readonly incidents = new Map<
    Incident,
    { entities: Map<string, Set<number>>; items: Record<Signal, Map<string, { count: number }>> }
  >();

  span({ name, kind }: Span, population: Population): ReturnType<Witness['span']> {
    const serviceOf = entryOf(this.services, population, () => serviceReader(population, NO_SERVICE));
    const byEntity = new Map<number, SpanGroup>();
    const find = (entity: number): SpanGroup => {
      const identity = { service: serviceOf(entity), name, kind: SPAN_KINDS[kind - 1] };
      const group = entryOf(this.groups, JSON.stringify(identity), () => new SpanGroup(identity));
      byEntity.set(entity, group);
      return group;
    };
    return (entity, nanoseconds, failed) => (byEntity.get(entity) ?? find(entity)).add(nanoseconds, failed);
  }

  touched(incident: Incident, signal: Signal, name: string, type: string): ReturnType<Witness['touched']> {
    const { entities, items } = this.recordOf(incident);
    const seen = entryOf(entities, type, () => new Set());
    const tally = entryOf(items[signal], name, () => ({ count: 0 }));
    return (entity) => {
      seen.add(entity);
      tally.count++;
    };
  }

  fault(fault: Fault): ReturnType<Witness['fault']> {
    const tally = entryOf(this.faults, fault, () => ({ count: 0 }));
    return () => {
      tally.count++;
    };
  }

  countOf(fault: Fault): number {
    return this.faults.get(fault)?.count ?? 0;
  }

  spans(): SpanTruth[] {
    return [...this.groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group.summary());
  }

  touchedBy(incident: Incident): Touched {
    const { entities, items } = this.recordOf(incident);
    const aboveZero = (counts: [string, number][]): Record<string, number> =>
      Object.fromEntries(counts.filter(([, count]) => count > 0));
    return {
      entities: aboveZero([...entities].map(([type, seen]) => [type, seen.size])),
      items: bySignal((signal) => aboveZero([...items[signal]].map(([name, { count }]) => [name, count]))),
    };
  }

  private recordOf(incident: Incident) {
    return entryOf(this.incidents, incident, () => ({
      entities: new Map(),
      items: bySignal(() => new Map()),
    }));
  }
}
