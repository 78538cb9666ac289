import { MINUTE } from '../definition/duration.js';
import type { Definition } from '../definition/model.js';
import type { Mistake } from '../errors.js';
import { sum } from '../numbers.js';
import { bySignal, type Encoding, type Signal } from '../otlp/signals.js';
import { resolveBatching } from './batching.js';
import { lookalikes } from './lookalikes.js';
import { type PeriodOptions, resolvePeriod } from './period.js';
import { makePlan, naturalEnd, type Plan } from './plan.js';
import { parseShard } from './shard.js';

export interface Forecast {
  /** The version of this format. */
  version: 1;
  warnings: Mistake[];
  /** How many of each type are alive at the start. */
  entities: Record<string, number>;
  /** Metric series, counting those of entities that start later. */
  series: number;
  /** Whether the run has no end. The counts are then for its first hour. */
  endless: boolean;
  signals: Record<
    Signal,
    {
      items: number;
      /** False if it depends on random draws, or if the run is too long to go through and was sampled. */
      exact: boolean;
      /** Estimated from the first items. */
      bytes: Record<Encoding, number>;
    }
  >;
}

const SAMPLED_ITEMS = 2000;
const MOST_SIFTED = 1_000_000;

/** What a run would send, without generating it. */
export function forecast(definition: Definition, options: PeriodOptions & { shard?: string } = {}): Forecast {
  const period = resolvePeriod(options, Date.now());
  const endless = period.to === Infinity && naturalEnd(definition) === Infinity;
  if (endless) period.to = period.from + 60 * MINUTE;
  const batching = resolveBatching({});
  const shard = parseShard(options.shard);
  const protobuf = makePlan(definition, period, 'protobuf', batching, shard);
  const json = makePlan(definition, period, 'json', batching, shard);
  const { streams, populations, warnings } = protobuf.generator;
  return {
    version: 1,
    warnings: [...warnings, ...lookalikes(definition, populations)],
    entities: Object.fromEntries(definition.entities.map(({ name, count }) => [name, count])),
    series: sum(
      streams.map(({ signal, grid, isCut, unitItems, unitSeries = unitItems }) =>
        signal === 'metrics' && !isCut ? grid.width * unitSeries : 0,
      ),
    ),
    endless,
    signals: bySignal((signal) => {
      const { items, exact } = protobuf.planner.count(protobuf.planner.rest(signal, Infinity));
      const estimate = (plan: Plan): number => Math.round(items * bytesPerItem(plan, signal));
      return { items, exact, bytes: { protobuf: estimate(protobuf), json: estimate(json) } };
    }),
  };
}

/** Writes the start of each stream, and weighs it by the items that the stream has in the run. */
function bytesPerItem({ generator, planner }: Plan, signal: Signal): number {
  const rest = planner.rest(signal, Infinity).filter(({ stream }) => !generator.streams[stream].isCut);
  let [items, bytes] = [0, 0];
  for (const piece of rest) {
    const stream = generator.streams[piece.stream];
    const wanted = Math.ceil(SAMPLED_ITEMS / rest.length / stream.unitItems);
    const fitting = Math.floor(generator.limits(signal).bytes / stream.maxBytes(1));
    // The stream's own beginning, since any later part would have to replay the state before it.
    const from = stream.grid.unitsBeforeTime(stream.lifetime?.from ?? 0);
    const end = from + Math.min(piece.to - piece.from, MOST_SIFTED);
    const { to } = stream.grid.take(from, end, Math.min(wanted, fitting, stream.mostUnits));
    const sample = generator.encode([{ stream: piece.stream, from, to }], Infinity);
    if (!('body' in sample) || sample.items === 0) continue;
    const weight = (piece.to - piece.from) / (to - from);
    items += sample.items * weight;
    bytes += sample.body.length * weight;
  }
  return items > 0 ? bytes / items : 0;
}
