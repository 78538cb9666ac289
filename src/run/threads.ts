import { availableParallelism } from 'node:os';
import type { Definition } from '../definition/model.js';
import { checkWhole, InputError } from '../errors.js';
import type { Planner } from './planner.js';

/** A live rate that one thread keeps up with easily, in either encoding. */
const RATE_PER_THREAD = 1.5e6;

/** A worker takes a few tenths of a second to start and warm up, and so pays off from about here. */
const BACKLOG_FOR_TWO = 1e7;
const BACKLOG_PER_FURTHER_THREAD = 2.5e8;

/** How many times as long an item takes with gzip. */
export const GZIP_COST = 5;

const MOST_THREADS = 256;

/** `now` is the time on the run's clock, or Infinity for a destination that never waits. An item counts `cost` times. */
export function chooseThreads(
  definition: Definition,
  planner: Planner,
  now: number,
  cost: number,
  asked?: number,
): number {
  const hasFunctions = Object.keys(definition.functions).length > 0;
  if (asked !== undefined) {
    if (checkWhole('the number of workers', asked, 1, MOST_THREADS) === 1 || !hasFunctions) return asked;
    throw new InputError(
      "a program's own functions can't be passed to worker threads",
      'Use one worker, or shards.',
    );
  }
  if (hasFunctions) return 1;
  const cores = availableParallelism();
  const backlog = planner.mostItemsBefore(now) * cost;
  const forBacklog = backlog < BACKLOG_FOR_TWO ? 1 : 2 + Math.floor(backlog / BACKLOG_PER_FURTHER_THREAD);
  if (now === Infinity) return Math.min(cores, forBacklog);
  const forRate =
    planner.mostItemsBefore(Infinity) * cost - backlog < BACKLOG_FOR_TWO
      ? 1
      : (planner.peakRate() * cost) / RATE_PER_THREAD;
  // A backfill has no rate to keep, so it leaves a core for a receiver on the same machine.
  return Math.max(1, Math.min(cores, Math.ceil(forRate)), Math.min(cores - 1, forBacklog));
}
