import type { Schedule } from './schedule.js';
import type { Sieve } from './sieve.js';

/** One of `count` disjoint parts of a run, counted from 0. */
export interface Shard {
  index: number;
  count: number;
}

export const WHOLE: Shard = { index: 0, count: 1 };

/** A number of items. It is an estimate if it depends on random draws, or was worked out from samples. */
export interface Count {
  items: number;
  exact: boolean;
}

/** How the items of a grid's units vary, which is all that is needed to count them without making them. */
export interface Pattern {
  /** The times at which the pattern changes. */
  changes: number[];
  /** After how many occurrences it repeats. */
  cycle: number;
  isRandom?: boolean;
  /** What one call of `items` costs for each unit, in spans laid out. 0 if it is constant. */
  costPerUnit: number;
  /** The items of `units` of this shard's units in one occurrence, the first of them at `slot`. */
  items(occurrence: number, slot: number, units: number): number;
}

const MOST_WORK = 2e7;

/** A prime, so that the samples fall at all times of a day or a week. */
const SAMPLES = 997;

/**
 * The units of a stream: `width` slots for each occurrence, such as its copies or entities. Shards take
 * the slots in turn, and each numbers only its own units, so that a range of units is a piece of work.
 */
export class Grid {
  constructor(
    readonly schedule: Schedule,
    readonly width: number,
    readonly shard: Shard,
    /** With this, only some of the units occur. */
    readonly sieve?: Sieve,
  ) {}

  unitsBefore(occurrence: number): number {
    return Math.max(0, Math.ceil((occurrence * this.width - this.shard.index) / this.shard.count));
  }

  unitsBeforeTime(time: number): number {
    return this.unitsBefore(this.schedule.countBefore(time));
  }

  occurrenceOf(unit: number): number {
    return Math.floor((unit * this.shard.count + this.shard.index) / this.width);
  }

  /** Calls `visit` for each run of units in the range that occur, within one occurrence. */
  forEach(from: number, to: number, visit: (occurrence: number, slot: number, units: number) => void): void {
    if (this.sieve) {
      this.sift(this.sieve, from, to, Infinity, visit);
      return;
    }
    const { width, shard } = this;
    for (let unit = from; unit < to; ) {
      const place = unit * shard.count + shard.index;
      const occurrence = Math.floor(place / width);
      const slot = place - occurrence * width;
      const units = Math.min(to - unit, Math.ceil((width - slot) / shard.count));
      visit(occurrence, slot, units);
      unit += units;
    }
  }

  /** The start of a range in which at most `most` units occur: where it ends, and how many do. */
  take(from: number, to: number, most: number): { to: number; units: number } {
    if (this.sieve) return this.sift(this.sieve, from, to, most);
    const units = Math.min(most, to - from);
    return { to: from + units, units };
  }

  private sift(
    sieve: Sieve,
    from: number,
    to: number,
    most: number,
    visit?: (occurrence: number, slot: number, units: number) => void,
  ): { to: number; units: number } {
    const { width, shard } = this;
    const end = to * shard.count + shard.index;
    let place = from * shard.count + shard.index;
    let units = 0;
    for (; units < most; units++, place += shard.count) {
      place = sieve.next(place, shard.count, end);
      if (place >= end) return { to, units };
      const occurrence = Math.floor(place / width);
      visit?.(occurrence, place - occurrence * width, 1);
    }
    return { to: (place - shard.index) / shard.count, units };
  }

  count(from: number, to: number, pattern: Pattern): Count {
    const isRandom = pattern.isRandom || this.sieve?.isRandom;
    const cuts = pattern.changes.map((time) => this.unitsBeforeTime(time));
    const ends = [...cuts.filter((cut) => cut > from && cut < to), to];
    const { items, exact } = this.sieve
      ? this.countEach(from, to, pattern)
      : addCounts(ends.map((end, i) => this.countSteady(ends[i - 1] ?? from, end, pattern)));
    return { items, exact: exact && !isRandom };
  }

  private countSteady(from: number, to: number, pattern: Pattern): Count {
    const period = this.width * pattern.cycle;
    const periods = Math.floor((to - from) / period);
    if (periods <= 0) return this.countEach(from, to, pattern);
    const one = this.countEach(from, from + period, pattern);
    return addCounts([
      { ...one, items: one.items * periods },
      this.countEach(from + periods * period, to, pattern),
    ]);
  }

  private countEach(from: number, to: number, pattern: Pattern): Count {
    let items = 0;
    const add = (occurrence: number, slot: number, units: number): void => {
      items += pattern.items(occurrence, slot, units);
    };
    const cost = this.sieve ? 1 + pattern.costPerUnit * this.sieve.peakShare : pattern.costPerUnit;
    if ((to - from) * cost <= MOST_WORK) {
      this.forEach(from, to, add);
      return { items, exact: true };
    }
    const length = Math.ceil(MOST_WORK / cost / SAMPLES);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const first = from + Math.floor(((to - from - length) * (sample + 0.5)) / SAMPLES);
      this.forEach(first, first + length, add);
    }
    return { items: Math.round((items * (to - from)) / (length * SAMPLES)), exact: false };
  }
}

export function addCounts(counts: Count[]): Count {
  return counts.reduce((a, b) => ({ items: a.items + b.items, exact: a.exact && b.exact }), {
    items: 0,
    exact: true,
  });
}
