import type { Definition, Fault, Incident } from '../definition/model.js';
import { bySignal, type Signal } from '../otlp/signals.js';
import type { Shard } from '../signals/grid.js';
import type { Witness } from '../signals/witness.js';
import { type BatchOptions, resolveBatching } from './batching.js';
import { type Period, type PeriodOptions, resolvePeriod } from './period.js';
import { makePlan, requireEnd } from './plan.js';
import { Recorder, type SpanTruth, type Touched } from './recorder.js';
import { parseShard, shardName } from './shard.js';

export interface IncidentTruth {
  name: string;
  /** It bears on what begins from `from` up to `to`, in ISO 8601. */
  from: string;
  to: string;
  touched: Touched;
  /** How many more items the run has than it would without this incident. Fewer is negative. */
  added: Record<Signal, number>;
}

export interface FaultTruth extends Pick<Fault, 'name' | 'kind' | 'signal'> {
  /** How many times it was planted. */
  items: number;
}

/** The answer key of a run: what a pipeline that loses nothing must show. */
export interface Truth {
  /** The version of this format. */
  version: 1;
  seed: number;
  start: string;
  shard?: string;
  /** Spans, points and records. */
  items: Record<Signal, number>;
  spans: SpanTruth[];
  incidents: IncidentTruth[];
  faults: FaultTruth[];
}

export interface TruthOptions extends PeriodOptions, Pick<BatchOptions, 'batchBytes'> {
  shard?: string;
}

/** One run, which can be generated again in part or with a changed definition. */
class Rehearsal {
  private readonly shard: Shard;

  constructor(private readonly options: TruthOptions) {
    this.shard = parseShard(options.shard);
  }

  countItems(definition: Definition, period: Period, witness?: Witness): Record<Signal, number> {
    const batching = resolveBatching({ batchBytes: this.options.batchBytes });
    const { generator, planner } = makePlan(definition, period, 'protobuf', batching, this.shard, witness);
    const items = bySignal(() => 0);
    for (const { signal, pieces } of planner.all()) {
      const encoded = generator.encode(pieces, Infinity);
      if ('items' in encoded) items[signal] += encoded.items;
    }
    return items;
  }

  addedBy(incident: Incident, definition: Definition, { start, from, to }: Period): Record<Signal, number> {
    const window = { start, from: Math.max(from, incident.from), to: Math.min(to, incident.to) };
    const canAdd = incident.traffic !== 1 || incident.outage || incident.errorRate > 0;
    if (!canAdd || window.from >= window.to) return bySignal(() => 0);
    const others = definition.incidents.filter((other) => other !== incident);
    const [actual, without] = [definition, { ...definition, incidents: others }].map((each) =>
      this.countItems(each, window),
    );
    return bySignal((signal) => actual[signal] - without[signal]);
  }
}

export function requireTruthEnd(definition: Definition, period: Period): void {
  requireEnd(definition, period, 'an answer key needs one');
}

/** Works out the answer key by generating the run, without sending it. */
export function truth(definition: Definition, options: TruthOptions = {}): Truth {
  const period = resolvePeriod(options, Date.now());
  requireTruthEnd(definition, period);
  const rehearsal = new Rehearsal(options);
  const recorder = new Recorder();
  const items = rehearsal.countItems(definition, period, recorder);
  const timeAt = (nanoseconds: number): string => new Date(period.start + nanoseconds / 1e6).toISOString();
  return {
    version: 1,
    seed: definition.seed,
    start: timeAt(0),
    shard: shardName(options.shard),
    items,
    spans: recorder.spans(),
    incidents: definition.incidents.map((incident) => ({
      name: incident.name,
      from: timeAt(incident.from),
      to: timeAt(incident.to),
      touched: recorder.touchedBy(incident),
      added: rehearsal.addedBy(incident, definition, period),
    })),
    faults: definition.faults.map((fault) => {
      const { name, kind, signal } = fault;
      return { name, kind, signal, items: recorder.countOf(fault) };
    }),
  };
}
