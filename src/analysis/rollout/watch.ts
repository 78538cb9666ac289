import { resolve } from 'node:path';
import { systemClock } from '../../clock.js';
import { type Mistake, NotThereYet } from '../../errors.js';
import { type Judged, prepareJudge, type RolloutOptions } from './analyze.js';
import { findSources, type Source } from './read/sources.js';
import type { Look, Rollout } from './result.js';

export interface WatchOptions extends RolloutOptions {
  signal: AbortSignal;
  onLook(look: Look): void;
  /** Called when the reason for waiting changes. */
  onWait(reason: Mistake): void;
}

const POLL_MILLISECONDS = 500;
/** A file that has not changed for this long is taken to hold all that there is. */
const GROWING_MILLISECONDS = 30_000;

/** Our own writes to the database are no news. */
function stampOf(sources: Source[], db: string | undefined): string {
  return JSON.stringify(sources.filter(({ file }) => db === undefined || resolve(file) !== resolve(db)));
}

/** The devices in a file that is still catching up look silent, which could halt a good release. */
function findLagging(
  { rollout: { verdict, looks }, reaches }: Judged,
  sources: Source[],
): Source | undefined {
  const time = looks.at(-1)?.time;
  if (verdict === 'promote' || time === undefined) return undefined;
  return sources.find(
    ({ file, changedAt }) =>
      (reaches?.get(file) ?? Infinity) < Date.parse(time) &&
      Math.abs(Date.now() - changedAt) < GROWING_MILLISECONDS,
  );
}

/** Judges the input each time it changes, until no look is left. If stopped, gives the latest result, if any. */
export async function watchRollout(paths: string[], options: WatchOptions): Promise<Rollout | undefined> {
  const judge = await prepareJudge(options, true);
  const { signal, onLook, onWait } = options;

  let latest: Rollout | undefined;
  let [stamp, waitingFor, looksShown] = ['', '', 0];
  while (!signal.aborted) {
    const started = performance.now();
    try {
      const sources = await findSources(paths);
      if (stampOf(sources, options.db) !== stamp) {
        stamp = stampOf(sources, options.db);
        const judged = await judge(sources);
        const lagging = findLagging(judged, sources);
        if (lagging) {
          // It is judged again even if nothing changes, since it may have stopped growing.
          stamp = '';
          throw new NotThereYet(`${lagging.file} is still growing, and is behind the other files`);
        }
        latest = judged.rollout;
        for (; looksShown < latest.looks.length; looksShown++) onLook(latest.looks[looksShown]);
        if (!latest.isOpen) break;
      }
    } catch (error) {
      if (!(error instanceof NotThereYet)) throw error;
      if (error.message !== waitingFor) onWait(error.mistakes[0]);
      waitingFor = error.message;
    }
    // Resting for as long as the work took leaves half the time to whatever writes the data.
    await systemClock.sleep(Math.max(POLL_MILLISECONDS, performance.now() - started), signal);
  }
  return latest;
}
