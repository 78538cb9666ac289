import { type Clock, systemClock } from '../clock.js';
import { MILLISECOND, parseDuration } from '../definition/duration.js';
import { LIMITS } from '../definition/limits.js';
import type { Destination } from '../delivery/destination.js';
import { InputError, type Mistake } from '../errors.js';
import type { BatchOptions } from '../run/batching.js';
import { grouped, percent } from '../words.js';
import type { CapacityLimits, CapacityStep } from './result.js';

/** Rates are in items a second, and times are such as `10s`. docs/capacity.md gives the defaults. */
export interface CapacityOptions extends BatchOptions {
  /** Called for each step, since a run closes its destination. */
  openDestination(): Destination;
  /** The lowest and the highest rate to try. */
  from?: number;
  max?: number;
  /** The gap to leave between the result and a rate that failed, as a share of the result. */
  precision?: number;
  hold?: string;
  /** The hold that confirms the result. */
  confirm?: string;
  warmUp?: string;
  rest?: string;
  p99?: string;
  /** A share, from 0 to 0.5. */
  maxRejected?: number;
  maxLag?: string;
  workers?: number;
  /** By default, as many requests as a receiver within `p99` could be holding. */
  inFlight?: number;
  /** Ends the search, which returns what is known. */
  signal?: AbortSignal;
  clock?: Clock;
  onStep?(step: CapacityStep): void;
  onWarning?(warning: Mistake): void;
}

/** Checked options. Times are in milliseconds. */
export interface Settings {
  precision: number;
  hold: number;
  confirm: number;
  warmUp: number;
  rest: number;
  limits: CapacityLimits;
  /** For each step's run. */
  sending: BatchOptions & Pick<CapacityOptions, 'workers' | 'inFlight'>;
  openDestination(): Destination;
  signal?: AbortSignal;
  clock: Clock;
}

const LONGEST_TIME = 3_600_000;
const SHORTEST_HOLD = 100;
const USUAL_FROM = 1000;

/** With fewer, a step is a few bursts, and no rate. */
const LEAST_BURSTS = 10;

function inRange(what: string, value: number, least: number, most: number, unit: string): number {
  if (value >= least && value <= most) return value;
  throw new InputError(`${what} is ${value}${unit}, expected ${least} to ${grouped(most)}${unit}`);
}

const time = (what: string, text: string, least: number): number =>
  inRange(what, parseDuration(text) / MILLISECOND, least, LONGEST_TIME, ' ms');
function share(what: string, value: number, least: number): number {
  if (value >= least && value <= 0.5) return value;
  throw new InputError(`${what} is ${percent(value)}, expected ${percent(least)} to 50%`);
}

export function resolveSettings(options: CapacityOptions): Settings {
  const { openDestination, signal, clock = systemClock, confirm } = options;
  // A run's usual second would leave a slow step with too few requests to judge.
  const { batchItems, batchBytes, batchAge = '100ms', workers, inFlight } = options;
  const hold = time('the hold', options.hold ?? '10s', SHORTEST_HOLD);
  return {
    precision: share('the precision', options.precision ?? 0.02, 0.001),
    hold,
    confirm: confirm === undefined ? 3 * hold : time('the confirming hold', confirm, hold),
    warmUp: time('the warm-up', options.warmUp ?? '2s', 0),
    rest: time('the rest', options.rest ?? '1s', 0),
    limits: {
      p99: time('the limit on p99 latency', options.p99 ?? '1s', 1),
      rejected: share('the limit on rejections', options.maxRejected ?? 0.001, 0),
      lag: time('the limit on lag', options.maxLag ?? '1s', 1),
    },
    sending: { batchItems, batchBytes, batchAge, workers, inFlight },
    openDestination,
    signal,
    clock,
  };
}

/** `burst` is how many items the definition makes at one instant. */
export function resolveRates(options: CapacityOptions, hold: number, burst: number) {
  const max = inRange('the highest rate', options.max ?? LIMITS.rate, 1, LIMITS.rate, '/s');
  const least = Math.ceil((burst * LEAST_BURSTS * 1000) / hold);
  const from = options.from ?? Math.min(max, Math.max(USUAL_FROM, least));
  if (inRange('the lowest rate', from, 1, max, '/s') >= least) return { from, max };
  throw new InputError(
    `the definition makes ${grouped(burst)} items at once, ` +
      `so a hold at ${grouped(from)}/s would see fewer than ${LEAST_BURSTS} such bursts`,
    `Try rates from ${least}, a longer --hold, or fewer entities or copies.`,
  );
}
