import type { Stage } from '../definition/model.js';
import { peakFactor } from '../definition/stages.js';
import { countUpTo, runningTotals } from '../expression/numbers.js';

/**
 * Stages of load, as a second clock that runs at their factor. Occurrences are evenly spaced on that
 * clock, so a ramp changes only their times, and counts stay exact.
 */
export class Pace {
  readonly peak: number;
  /** What the second clock reads when the last stage ends. */
  readonly total: number;
  /** Where each stage ends, on either clock. */
  private readonly times: Float64Array;
  private readonly readings: Float64Array;

  constructor(private readonly stages: Stage[]) {
    this.peak = peakFactor(stages);
    this.times = runningTotals(stages.map(({ duration }) => duration));
    this.readings = runningTotals(stages.map(({ duration, from, to }) => (duration * (from + to)) / 2));
    this.total = this.readings[stages.length - 1];
  }

  factorAt(time: number): number {
    const index = countUpTo(this.times, time);
    if (index === this.stages.length) return 0;
    const { duration, from, to } = this.stages[index];
    return from + ((to - from) * (time - endOfStage(this.times, index - 1))) / duration;
  }

  readingAt(time: number): number {
    const index = countUpTo(this.times, time);
    if (index === this.stages.length) return this.total;
    const average = (this.stages[index].from + this.factorAt(time)) / 2;
    return endOfStage(this.readings, index - 1) + average * (time - endOfStage(this.times, index - 1));
  }

  /** The inverse. A reading that a pause holds belongs to the pause's end. */
  timeAt(reading: number): number {
    if (reading < 0) return Math.max(reading, -(this.stages[0].lead ?? Infinity));
    const index = countUpTo(this.readings, reading);
    if (index === this.stages.length) return endOfStage(this.times, index - 1);
    const { duration, from, to } = this.stages[index];
    const rest = reading - endOfStage(this.readings, index - 1);
    const factor =
      from === to ? from : Math.sqrt(Math.max(0, from * from + (2 * (to - from) * rest) / duration));
    return endOfStage(this.times, index - 1) + (rest > 0 ? (2 * rest) / (from + factor) : 0);
  }
}

const endOfStage = (ends: Float64Array, index: number): number => (index < 0 ? 0 : ends[index]);
