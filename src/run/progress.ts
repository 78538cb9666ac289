import type { Dispatcher } from './dispatcher.js';
import type { Period } from './period.js';
import type { Planner } from './planner.js';
import { type Progress, totalOf } from './report.js';

/** Longer than a batch's usual age, or the rate would jump with each batch. */
const RATE_SECONDS = 5;

/** Gives a function that says how far a run has come after so many seconds. */
export function progressOf(
  dispatcher: Dispatcher,
  planner: Planner,
  period: Period,
  live: boolean,
): (seconds: number) => Progress {
  const length = planner.lastDueBefore(Infinity) - period.from;
  const recent = [{ seconds: 0, accepted: 0 }];
  return (seconds) => {
    const reached = Math.max(period.from, dispatcher.reached);
    const { signals, latency } = dispatcher.ledger.totals();
    const accepted = totalOf({ signals }, 'accepted');
    recent.push({ seconds, accepted });
    while (seconds - recent[1].seconds >= RATE_SECONDS) recent.shift();
    return {
      signals,
      seconds,
      latency,
      rate: (accepted - recent[0].accepted) / Math.max(0.001, seconds - recent[0].seconds),
      targetRate: live ? planner.rateAt(reached) : undefined,
      reached: period.start + reached / 1e6,
      share: length < Infinity ? Math.min(1, (reached - period.from) / Math.max(1, length)) : undefined,
    };
  };
}
