import { resolve } from 'node:path';
import { systemClock } from '../../clock.js';
import { type Mistake, NotThereYet } from '../../errors.js';
import { prepareJudge, type RolloutOptions } from './analyze.js';
import { findSources, type Source } from './read/sources.js';
import type { Look, Rollout } from './result.js';

export interface WatchOptions extends RolloutOptions {
  signal: AbortSignal;
  onLook(look: Look): void;
  /** Called when the reason for waiting changes. */
  onWait(reason: Mistake): void;
}

const POLL_MILLISECONDS = 500;

/** Our own writes to the database are no news. */
function stampOf(sources: Source[], db: string | undefined): string {
  return JSON.stringify(sources.filter(({ file }) => db === undefined || resolve(file) !== resolve(db)));
}

/** Judges the input each time it changes, until no look is left. If stopped, gives the latest result, if any. */
export async function watchRollout(paths: string[], options: WatchOptions): Promise<Rollout | undefined> {
  const { signal, onLook, onWait } = options;
  let latest: Rollout | undefined;
  let [stamp, waitingFor, looksShown] = ['', '', 0];
  const wait = (reason: Mistake): void => {
    if (reason.message !== waitingFor) onWait(reason);
    waitingFor = reason.message;
  };
  const judge = await prepareJudge(options, wait);
  while (!signal.aborted) {
    const started = performance.now();
    try {
      const sources = await findSources(paths);
      if (stampOf(sources, options.db) !== stamp) {
        stamp = stampOf(sources, options.db);
        latest = await judge(sources);
        for (; looksShown < latest.looks.length; looksShown++) onLook(latest.looks[looksShown]);
        if (!latest.isOpen) break;
      }
    } catch (error) {
      if (!(error instanceof NotThereYet)) throw error;
      wait(error.mistakes[0]);
    }
    // Resting for as long as the work took leaves half the time to whatever writes the data.
    await systemClock.sleep(Math.max(POLL_MILLISECONDS, performance.now() - started), signal);
  }
  return latest;
}
