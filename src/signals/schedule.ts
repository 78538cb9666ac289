import type { Stage, Timing } from '../definition/model.js';
import { productError } from '../expression/numbers.js';
import { Pace } from './pace.js';

/** When a signal's occurrences happen, in whole nanoseconds on the run's clock. */
export class Schedule {
  /** The time from one occurrence to the next, at a load factor of 1. */
  readonly gap: number;
  /** The same at the highest load. */
  readonly shortestGap: number;
  /** How many there are in all, or Infinity. */
  readonly count: number;

  constructor(
    private readonly timing: Timing,
    private readonly pace?: Pace,
    /** The time of the first occurrence of a steady schedule. */
    private readonly phase = 0,
  ) {
    this.gap = timing.period / timing.occurrences;
    this.shortestGap = this.gap / (pace?.peak ?? 1);
    // Rounding must not add an occurrence at the very end of the last stage.
    const paced = pace ? Math.ceil((pace.total / this.gap) * (1 - 1e-14)) : Infinity;
    this.count = Math.min(timing.payloadCount, paced);
  }

  /** Each time comes from the start, not from the one before it, so no error adds up. */
  timeOf(occurrence: number): number {
    const steady = occurrence * this.gap + this.phase;
    return Math.floor((this.pace ? this.pace.timeAt(steady) : steady) + 0.5);
  }

  /** Occurrences a nanosecond. */
  rateAt(time: number): number {
    return (this.pace?.factorAt(time) ?? 1) / this.gap;
  }

  /** The nanoseconds that `timeOf` lacks, where a steady run is too long for a double to count them all. */
  roundingOf(occurrence: number): number {
    return occurrence * this.gap < 2 ** 50 || this.pace ? 0 : this.exactRoundingOf(occurrence);
  }

  private exactRoundingOf(occurrence: number): number {
    const { occurrences, period } = this.timing;
    const periods = Math.floor(occurrence / occurrences);
    const rest = Math.round((occurrence - periods * occurrences) * this.gap);
    return (periods * period - this.timeOf(occurrence) + productError(periods, period) + rest) | 0;
  }

  countBefore(time: number): number {
    if (time <= this.phase) return 0;
    let count = Math.min(this.count, Math.ceil((this.pace?.readingAt(time) ?? time - this.phase) / this.gap));
    if (count > 2 ** 52) return count;
    while (this.timeOf(count - 1) >= time) count--;
    while (count < this.count && this.timeOf(count) < time) count++;
    return count;
  }
}

/** Gives the schedule of any of a definition's signals. */
export function scheduler(load: Stage[]): (timing: Timing) => Schedule {
  const pace = load.length > 0 ? new Pace(load) : undefined;
  return (timing) => new Schedule(timing, pace);
}

/** The time just after the last of the signals' occurrences begins, or Infinity. */
export function endOf(signals: { timing: Timing }[], load: Stage[]): number {
  return signals
    .map(({ timing }) => timing)
    .map(scheduler(load))
    .reduce((end, schedule) => Math.max(end, schedule.timeOf(schedule.count - 1) + 1), 0);
}
