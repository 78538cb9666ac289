import { sum } from '../numbers.js';
import { SIGNALS, type Signal } from '../otlp/signals.js';
import type { Report, SentBatch } from '../run/report.js';
import type { Breach, CapacityLimits, CapacityStep } from './result.js';

/** A settled batch. Times are in milliseconds. */
export interface Sample {
  signal: Signal;
  scheduled: number;
  items: number;
  accepted: number;
  /** Rejected, failed or sent again. */
  refused: number;
  lag: number;
  /** From the scheduled time, and from the first request: the second is the receiver's own part. */
  latency: number;
  answerTime: number;
}
type Measure = 'latency' | 'answerTime';

/** The share of items that p99 lets be late. */
export const LATE_SHARE = 0.01;

/** Latency that rises by more than 10 ms a second means that over 1% of the load is piling up. */
const MOST_BACKLOG = 0.01;
const LEAST_FOR_TREND = 9;

/** Not the very quickest batch, which may be quick only because it is small. */
const QUICK = 0.02;

/** A receiver whose answers take this much longer than at its quickest is queueing. */
const STRAINED = 1.5;

/** The share of a step for which a thread must be saturated to be blamed. */
const SATURATED = 0.1;

export function toSample({ signal, items, outcome, started, ended, lag }: SentBatch): Sample {
  return {
    signal,
    scheduled: started - lag,
    items,
    accepted: outcome.accepted,
    refused: outcome.requests > 1 ? items : outcome.rejected + outcome.failed,
    lag,
    latency: ended - started + lag,
    answerTime: ended - (outcome.records?.[0]?.began ?? started),
  };
}

const total = (samples: Sample[], field: 'items' | 'accepted' | 'refused'): number =>
  sum(samples.map((sample) => sample[field]));

/** Weighted by items. Those never sent rank last, and take the longest time that was seen. */
export function quantile(samples: Sample[], measure: Measure, share: number, unsent = 0): number {
  let left = share * (total(samples, 'items') + unsent);
  let time = 0;
  for (const sample of samples.toSorted((a, b) => a[measure] - b[measure])) {
    time = sample[measure];
    left -= sample.items;
    if (left <= 0) break;
  }
  return time;
}

/**
 * How fast latency rose from the first third to the last. A pause or a burst delays some batches, but
 * only a backlog delays the quickest, so those are compared. Each signal may have a queue of its own.
 */
function growth(samples: Sample[], measure: Measure): number {
  const slopes = SIGNALS.map((signal) => {
    const own = samples.filter((each) => each.signal === signal).sort((a, b) => a.scheduled - b.scheduled);
    if (own.length < LEAST_FOR_TREND) return 0;
    const third = Math.floor(own.length / 3);
    const [early, late] = [own.slice(0, third), own.slice(-third)];
    const between = sum(late.map(({ scheduled }, i) => scheduled - early[i].scheduled)) / third;
    return between > 0 ? (quantile(late, measure, QUICK) - quantile(early, measure, QUICK)) / between : 0;
  });
  return Math.max(0, ...slopes);
}

export function measureStep(samples: Sample[], unsent: number, rate: number, limits: CapacityLimits) {
  const sent = total(samples, 'items');
  const items = sent + unsent;
  const backlog = growth(samples, 'latency');
  // What was never sent is part of the backlog, so only the larger of the two shortfalls applies.
  const offered = Math.max(1, items, sent * (1 + backlog));
  const measured = {
    achieved: Math.round((rate * total(samples, 'accepted')) / offered),
    items,
    unsent,
    p50: quantile(samples, 'latency', 0.5, unsent),
    p99: quantile(samples, 'latency', 1 - LATE_SHARE, unsent),
    rejected: total(samples, 'refused') / Math.max(1, sent),
    lag: samples.reduce((most, { lag }) => Math.max(most, lag), 0),
    backlog,
  };
  const breaches: Breach[] = [];
  if (measured.rejected > limits.rejected) breaches.push('rejected');
  if (measured.p99 > limits.p99 || unsent > LATE_SHARE * items) breaches.push('p99');
  if (measured.lag > limits.lag) breaches.push('lag');
  if (backlog > MOST_BACKLOG) breaches.push('backlog');
  return { ...measured, breaches };
}

/** Says why a step failed. `quickest` is the receiver's usual time for an answer when it has little to do. */
export function blame(
  breaches: Breach[],
  samples: Sample[],
  { heldBack, seconds }: Pick<Report, 'heldBack' | 'seconds'>,
  limits: CapacityLimits,
  quickest: number,
): CapacityStep['gaveWay'] {
  if (breaches.length === 0) return undefined;
  if (breaches.includes('rejected') || breaches.includes('silence')) return 'receiver';
  // This comes before the receiver's times, since a saturated thread is also slow to read answers.
  if (heldBack.generator > Math.max(heldBack.receiver, SATURATED * seconds)) return 'generator';
  const isStrained =
    quantile(samples, 'answerTime', 1 - LATE_SHARE) > limits.p99 ||
    growth(samples, 'answerTime') > MOST_BACKLOG ||
    (heldBack.receiver >= heldBack.generator && quantile(samples, 'answerTime', 0.5) > STRAINED * quickest);
  if (isStrained) return 'receiver';
  return heldBack.generator > heldBack.receiver ? 'generator' : 'waiting';
}
