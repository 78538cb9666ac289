import { DAY, DAY_IN_MILLISECONDS, SECOND, timeOfDay } from '../definition/duration.js';
import type { Traffic } from '../definition/model.js';
import { mix } from '../expression/hash.js';
import type { Schedule } from './schedule.js';

/** 1970 began on a Thursday. */
const FIRST_WEEKDAY = 3;

/** The smooth shapes are worked out once for each step. A daily cycle moves less than 0.04% in one. */
const DAILY_STEP = 10 * SECOND;
const RAMP_STEP = SECOND / 10;

/** The golden ratio in 32 bits. Its multiples fall evenly, and in step with no cycle of the definition's. */
const GOLDEN = 0x9e3779b9;

export interface SieveOptions {
  traffic?: Traffic;
  /** The run clock's zero, in milliseconds since 1970, which places the days. */
  start: number;
  key: number;
  /** A share that applies at all times. */
  share: number;
  /** A further share for one unit, for what depends on its entity. */
  shareOf?(occurrence: number, slot: number): number;
}

/** The share of the traffic at a time, and until when it holds. */
function shapeAt(
  { daily, weekly, ramp, bursts }: Traffic,
  start: number,
  time: number,
): { share: number; until: number } {
  let share = 1;
  let until = Infinity;
  const middleOf = (step: number): number => {
    const end = (Math.floor(time / step) + 1) * step;
    until = Math.min(until, end);
    return end - step / 2;
  };
  const timeOfStart = timeOfDay(start);
  if (daily) {
    const angle = (2 * Math.PI * (timeOfStart + middleOf(DAILY_STEP) - daily.peak)) / DAY;
    share *= daily.low + ((1 - daily.low) * (1 + Math.cos(angle))) / 2;
  }
  if (weekly) {
    const days = Math.floor((timeOfStart + time) / DAY);
    share *= weekly[(Math.floor(start / DAY_IN_MILLISECONDS) + days + FIRST_WEEKDAY) % 7];
    until = Math.min(until, (days + 1) * DAY - timeOfStart);
  }
  if (ramp && time < ramp.over) {
    share *= ramp.from + (1 - ramp.from) * Math.min(1, middleOf(RAMP_STEP) / ramp.over);
    until = Math.min(until, ramp.over);
  }
  if (bursts) {
    const began = Math.floor(time / bursts.every) * bursts.every;
    const isOn = time < began + bursts.duration;
    if (!isOn) share *= bursts.between;
    until = Math.min(until, began + (isOn ? bursts.duration : bursts.every));
  }
  return { share, until };
}

/**
 * Thins a grid. Each unit has a fixed number from 0 to 1 and is kept while that is under the share,
 * so that a change of share at one time moves nothing at any other.
 */
export class Sieve {
  readonly isRandom: boolean;
  /** The most that it ever keeps. */
  readonly peakShare: number;
  /** The places that share one limit and one upper half. */
  private from = 0;
  private to = 0;
  /** The greatest 31-bit number that is kept there. */
  private limit = -1;

  constructor(
    private readonly schedule: Schedule,
    private readonly width: number,
    private readonly options: SieveOptions,
  ) {
    this.isRandom = options.traffic?.poissonGrid !== undefined;
    this.peakShare = options.share / (options.traffic?.poissonGrid ?? 1);
  }

  shareAt(time: number): number {
    return this.peakShare * shapeAt(this.options.traffic ?? {}, this.options.start, time).share;
  }

  keeps(occurrence: number, slot: number): boolean {
    const place = occurrence * this.width + slot;
    return this.next(place, 1, place + 1) === place;
  }

  /** The first place that is kept, going from `first` in steps, or one at or past `end`. A place counts slots from 0. */
  next(first: number, step: number, end: number): number {
    const { shareOf } = this.options;
    let place = first;
    while (place < end) {
      if (place >= this.to || place < this.from) this.seek(place);
      const steps = Math.min(2 ** 30, Math.ceil((Math.min(end, this.to) - place) / step)) | 0;
      const missed = this.countMisses(place, step, steps, this.limit);
      place += missed * step;
      if (missed === steps) continue;
      if (!shareOf) break;
      const occurrence = Math.floor(place / this.width);
      const limit = Math.ceil((this.limit + 1) * shareOf(occurrence, place - occurrence * this.width)) - 1;
      if (this.countMisses(place, step, 1, limit) === 0) break;
      place += step;
    }
    return place;
  }

  /** Most places of a Poisson grid are missed, so this loop keeps to 32-bit arithmetic. */
  private countMisses(place: number, step: number, most: number, limit: number): number {
    if (limit < 0) return most;
    const { isRandom } = this;
    const upper = (place / 2 ** 32) | 0;
    const stride = Math.imul(step, GOLDEN);
    let even = (Math.imul(place, GOLDEN) + this.options.key) | 0;
    let missed = 0;
    for (; missed < most && (isRandom ? mix(even ^ upper) : even) >>> 1 > limit; missed++)
      even = (even + stride) | 0;
    return missed;
  }

  private seek(place: number): void {
    const { traffic = {}, start } = this.options;
    const occurrence = Math.floor(place / this.width);
    const { share, until } = shapeAt(traffic, start, this.schedule.timeOf(occurrence));
    const end = Math.max(occurrence + 1, this.schedule.countBefore(until)) * this.width;
    this.from = place;
    this.to = Math.min(end, (Math.floor(place / 2 ** 32) + 1) * 2 ** 32);
    this.limit = (Math.ceil(this.peakShare * share * 2 ** 31) - 1) | 0;
  }
}
