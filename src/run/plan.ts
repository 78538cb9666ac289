import { type Definition, timedSignals } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { InputError } from '../errors.js';
import { Generator } from '../signals/generator.js';
import type { Shard } from '../signals/grid.js';
import { endOf } from '../signals/schedule.js';
import type { Witness } from '../signals/witness.js';
import type { StreamOptions } from '../signals/workshop.js';
import type { Batching } from './batching.js';
import type { Period } from './period.js';
import { Planner } from './planner.js';

export interface Plan {
  generator: Generator;
  planner: Planner;
  /** What the generator was compiled with. */
  options: StreamOptions;
}

export function makePlan(
  definition: Definition,
  period: Period,
  encoding: Destination['encoding'],
  batching: Batching,
  shard: Shard,
  witness?: Witness,
): Plan {
  const options = { encoding, limits: batching, shard };
  const generator = new Generator(definition, period.start, options, witness);
  return { generator, planner: new Planner(generator, period, batching), options };
}

/** The time just after the last occurrence begins, or Infinity if a signal has no end. */
export function naturalEnd(definition: Definition): number {
  const { load, rootSpans, spanMetrics, fleet } = definition;
  if (fleet) return Infinity;
  const end = endOf(timedSignals(definition), load);
  return spanMetrics
    ? Math.max(end, Math.ceil(endOf(rootSpans, load) / spanMetrics.period) * spanMetrics.period)
    : end;
}

/** Where the run ends on its clock. `because` says why it has to. */
export function requireEnd(definition: Definition, period: Period, because: string): number {
  const end = period.to < Infinity ? period.to : naturalEnd(definition);
  if (end < Infinity) return end;
  const endless = timedSignals(definition).find(({ timing }) => timing.payloadCount === Infinity);
  const hint = definition.fleet
    ? 'Add --duration, such as --duration 12d.'
    : 'Add --duration, such as --duration 10m, or give every signal a payloadCount.';
  throw new InputError([
    { at: (definition.fleet ?? endless)?.at, message: `the run has no end, and ${because}`, hint },
  ]);
}
