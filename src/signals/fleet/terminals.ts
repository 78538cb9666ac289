import { DAY, MINUTE, timeOfDay } from '../../definition/duration.js';
import type { Affected, Channel, Expression, Fleet } from '../../definition/model.js';
import type { Context, Population } from '../../entities/population.js';
import { InputError } from '../../errors.js';
import { hashItem, keyOf, mix, uniform } from '../../expression/hash.js';
import { toCondition } from '../../expression/operators.js';
import { asNumberCode } from '../../expression/uses.js';

/** From being told to upgrade to starting the new firmware. */
export const INSTALL_TIME = 5 * MINUTE;

/** A late upload is late by one to this many equal steps. */
export const LATE_STEPS = 3;

/** The terminals of one channel: `size` of them, from number `first`. */
export interface Range {
  channel: Channel;
  first: number;
  size: number;
}

const drawFor = (key: number, terminal: number): number => uniform(mix(key + mix(terminal)));

/** What each terminal is like, which firmware it runs when, and which of its uploads arrive. */
export class Terminals {
  readonly usage: Float64Array;
  readonly errorRate: Float64Array;
  readonly signal: Float64Array;
  readonly ranges: Range[];
  /** How long after midnight in UTC the run starts. */
  readonly timeOfStart: number;
  /** For each terminal, the last time at which it sends anything. */
  private readonly lastHeard: Float64Array;
  private readonly uploadKey: number;

  constructor(
    readonly fleet: Fleet,
    readonly population: Population,
    private readonly context: Context,
  ) {
    const { size } = population.roster;
    this.ranges = [
      { channel: 'beta', first: 0, size: fleet.beta },
      { channel: 'stable', first: fleet.beta, size: size - fleet.beta },
    ];
    this.timeOfStart = timeOfDay(context.start);
    this.uploadKey = this.keyFor('upload');
    this.usage = this.trait('usage', fleet.usage, 1e12);
    this.errorRate = this.trait('errorRate', fleet.errorRate, 1e9);
    this.signal = this.trait('signal', fleet.signal, 32);
    this.lastHeard = this.whenSilent();
  }

  keyFor(...path: (string | number)[]): number {
    return keyOf(this.context.seed, 'fleet', ...path);
  }

  uploadPeriod(terminal: number): number {
    const { beta, uploads } = this.fleet;
    return terminal < beta ? uploads.beta[terminal % uploads.beta.length] : DAY;
  }

  /** When a terminal is told to upgrade to a version, or Infinity. */
  toldAt(terminal: number, version: number): number {
    const { beta, firmware, rollOutEvery, pauseAt } = this.fleet;
    const { starts } = firmware[version];
    const time =
      terminal < beta
        ? (starts.beta ?? Infinity) + terminal * rollOutEvery
        : (starts.stable ?? Infinity) + (terminal - beta) * rollOutEvery;
    return time < pauseAt ? time : Infinity;
  }

  bootedAt(terminal: number, version: number): number {
    return version === 0 ? 0 : this.toldAt(terminal, version) + INSTALL_TIME;
  }

  /** The version that runs just before a time. */
  versionBefore(terminal: number, time: number): number {
    let version = this.fleet.firmware.length - 1;
    while (version > 0 && this.bootedAt(terminal, version) >= time) version--;
    return version;
  }

  /** When the counters that are uploaded at `end` were last reset. */
  resetBefore(terminal: number, end: number): number {
    const period = this.uploadPeriod(terminal);
    const regular = (Math.ceil((end + this.timeOfStart) / period) - 1) * period - this.timeOfStart;
    return Math.max(regular, this.bootedAt(terminal, this.versionBefore(terminal, end)));
  }

  /** Whether an upload is due by the clock. One that coincides with an upgrade is left to that. */
  isRegularUpload(terminal: number, time: number): boolean {
    const periods = (time + this.timeOfStart) / this.uploadPeriod(terminal);
    if (periods !== Math.floor(periods)) return false;
    for (let version = 1; version < this.fleet.firmware.length; version++)
      if (this.bootedAt(terminal, version) === time) return false;
    return true;
  }

  /** By how many steps the upload of the counters that end at a time is late, or -1 if it is lost. */
  lateness(terminal: number, end: number): number {
    const { late, lost } = this.fleet.uploads;
    const bits = mix(hashItem(this.uploadKey, terminal, end / 1e6, 0));
    if (uniform(bits) < lost) return -1;
    const draw = uniform(mix(bits + 1));
    return draw < late ? 1 + Math.floor((draw / late) * LATE_STEPS) : 0;
  }

  isHeard(terminal: number, time: number): boolean {
    return time <= this.lastHeard[terminal];
  }

  /** A 1 for each terminal that is affected. */
  select({ at, where, share, devices }: Affected, ...path: (string | number)[]): Uint8Array {
    const { population, context, fleet } = this;
    const key = this.keyFor(...path);
    const holds =
      where &&
      context.mistakes.attempt(where.at, () =>
        population.compile(where.syntax, ['fleet', ...path.map(String)], (value) =>
          toCondition(value, '"where"'),
        ),
      );
    const draws = Float64Array.from({ length: population.roster.size }, (_, terminal) =>
      holds && !holds(terminal) ? Infinity : drawFor(key, terminal),
    );
    if (devices === undefined) return Uint8Array.from(draws, (draw) => Number(draw < share));
    const candidates = draws.slice(0, fleet.beta).filter(Number.isFinite).sort();
    if (devices > candidates.length)
      throw new InputError([
        {
          at,
          message: `"devices" is ${devices}, and only ${candidates.length} Beta terminals can be chosen`,
        },
      ]);
    const limits = { beta: candidates[devices - 1] ?? 0, stable: devices / candidates.length };
    return Uint8Array.from(draws, (draw, terminal) =>
      Number(draw <= limits[terminal < fleet.beta ? 'beta' : 'stable']),
    );
  }

  private trait(name: string, { syntax, at }: Expression, most: number): Float64Array {
    const traitOf = this.context.mistakes.attempt(at, () =>
      this.population.compile(syntax, ['fleet', name], (value) => asNumberCode(value, `"${name}"`)),
    );
    return Float64Array.from(
      { length: this.population.roster.size },
      (_, terminal) => Math.min(most, Math.max(0, Number(traitOf?.(terminal)))) || 0,
    );
  }

  private whenSilent(): Float64Array {
    const { silent, firmware } = this.fleet;
    const key = this.keyFor('silent');
    const times = Float64Array.from({ length: this.population.roster.size }, (_, terminal) => {
      const draw = drawFor(key, terminal);
      return draw < silent.share ? (draw / silent.share) * silent.within : Infinity;
    });
    for (const [version, { bricks, version: name }] of firmware.entries()) {
      const bricked = bricks ? this.select(bricks, 'bricks', name) : [];
      for (const [terminal, isBricked] of bricked.entries())
        if (isBricked) times[terminal] = Math.min(times[terminal], this.bootedAt(terminal, version));
    }
    return times;
  }
}
