import { MILLISECOND, SECOND } from '../definition/duration.js';
import { type Definition, type Timing, timedSignals } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { InputError, type Mistake } from '../errors.js';
import { greatest, least, sum } from '../numbers.js';
import { SIGNALS } from '../otlp/signals.js';
import { type BatchOptions, resolveBatching } from '../run/batching.js';
import { FIXTURE_START } from '../run/period.js';
import { makePlan } from '../run/plan.js';
import type { Planner } from '../run/planner.js';
import { WHOLE } from '../signals/grid.js';

/** Counting this many of the rarest signal's occurrences gives the rate to a thousandth. */
const COUNTED_OCCURRENCES = 1000;
const MOST_COUNTED = 1e9;
const SAMPLED_BATCHES = 1000;
/** A series that began a whole period before its step would overlap the step before, which backends refuse. */
const LEAD = MILLISECOND;

const gapOf = ({ timing }: { timing: Timing }): number => timing.period / timing.occurrences;
const itemsBefore = (planner: Planner, time: number): number =>
  sum(SIGNALS.map((signal) => planner.count(planner.rest(signal, time)).items));

function withoutEnds(definition: Definition): Definition {
  const endless = <T extends { timing: Timing }>(signal: T): T => ({
    ...signal,
    timing: { ...signal.timing, payloadCount: Infinity },
  });
  const { metrics, logs, rootSpans } = definition;
  return {
    ...definition,
    load: [],
    fleet: undefined,
    metrics: metrics.map(endless),
    logs: logs.map(endless),
    rootSpans: rootSpans.map(endless),
  };
}

function overridden(definition: Definition): Mistake[] {
  const counted = timedSignals(definition).find(({ timing }) => timing.payloadCount < Infinity);
  return [
    ...(counted ? [{ at: counted.at, message: 'every payloadCount is ignored: steps last their hold' }] : []),
    ...(definition.fleet
      ? [{ at: definition.fleet.at, message: 'the "fleet" is left out: it has no rate to raise' }]
      : []),
    ...(definition.load.length > 0 ? [{ message: 'the "load" is ignored: each step sets its own' }] : []),
  ];
}

/** A definition's mix of signals, at any rate. Rates are in items a second, and times in milliseconds. */
export class Workload {
  readonly warnings: Mistake[];
  /** The items of every signal's first occurrence. */
  readonly burst: number;
  private readonly definition: Definition;
  private readonly ownRate: number;

  constructor(
    definition: Definition,
    private readonly encoding: Destination['encoding'],
    private readonly batching: BatchOptions,
    hold: number,
  ) {
    this.definition = withoutEnds(definition);
    const gaps = timedSignals(definition).map(gapOf);
    const ownTime = Math.min(greatest(gaps, 0) * COUNTED_OCCURRENCES, least(gaps) * MOST_COUNTED);
    // Squeezed into one hold, so that entities which come or go later than that aren't counted.
    const { planner, generator } = this.plan(this.scaled(ownTime / (hold * MILLISECOND) || 1, hold));
    this.ownRate = (itemsBefore(planner, Infinity) / ownTime) * SECOND;
    if (!(this.ownRate > 0)) throw new InputError('the definition makes no data, so it has no rate to raise');
    this.burst = itemsBefore(this.plan(this.once()).planner, Infinity);
    this.warnings = [...generator.warnings, ...overridden(definition)];
  }

  at(rate: number, length: number): Definition {
    return this.scaled(rate / this.ownRate, length);
  }

  /** One occurrence of each signal. */
  once(): Definition {
    return { ...this.scaled(1, 1), load: [{ duration: 1, from: 1, to: 1, lead: LEAD }] };
  }

  /** How many requests are under way if each takes `latency`. */
  requestsWithin(step: Definition, latency: number): number {
    const { planner } = this.plan(step);
    let [batches, largestBurst, reached] = [0, 0, 0];
    while (batches < SAMPLED_BATCHES && planner.nextDue() < Infinity) {
      reached = planner.nextDue() + planner.window.live;
      const burst = [...planner.take(reached)].length;
      batches += burst;
      largestBurst = Math.max(largestBurst, burst);
    }
    return largestBurst + Math.ceil((batches / reached) * latency * MILLISECOND);
  }

  private scaled(factor: number, length: number): Definition {
    const { spanMetrics } = this.definition;
    const duration = length * MILLISECOND;
    // Load leaves this period alone. It has to divide the step, or the step would wait for its end.
    const fitted = (period: number): number => Math.ceil(duration / Math.ceil((duration * factor) / period));
    return {
      ...this.definition,
      load: [{ duration, from: factor, to: factor, lead: LEAD }],
      spanMetrics: spanMetrics && { ...spanMetrics, period: fitted(spanMetrics.period) },
    };
  }

  private plan(definition: Definition) {
    const period = { start: FIXTURE_START, from: 0, to: definition.load[0].duration };
    return makePlan(definition, period, this.encoding, resolveBatching(this.batching), WHOLE);
  }
}
