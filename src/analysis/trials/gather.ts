import { formatDuration } from '../../definition/duration.js';
import { CANNOT_TEST, InputError } from '../../errors.js';
import type { Exit } from '../../process.js';
import { grouped } from '../../words.js';
import { isTestError, limitOf, runOnce } from '../test-command.js';
import { MOST_TRIALS, type TrialOutcome, TrialRecord, UNNAMED } from './record.js';

export interface FinishedRun {
  /** From 1. */
  number: number;
  outcome: Exclude<TrialOutcome, 'skipped'>;
  /** Such as "exited with code 1". */
  ending: string;
  /** The last lines of its stdout and stderr. */
  output: string;
}

export interface GatherOptions {
  /** A shell command whose runs are the last sample. */
  run?: string;
  times?: number;
  /** A run that takes longer is stopped, and has failed. `10m` by default. */
  timeout?: string;
  onRun?: (run: FinishedRun) => void;
  /** Stops the run under way, which is not counted. */
  signal?: AbortSignal;
}

function outcomeOf(exit: Exit | undefined): FinishedRun['outcome'] {
  if (exit?.code === 0) return 'passes';
  return isTestError(exit?.code) ? 'errors' : 'failures';
}

/** Runs a command again and again, one run at a time. */
export async function gather(
  command: string,
  { times = 0, timeout, onRun, signal }: GatherOptions,
): Promise<{ record: TrialRecord; interrupted: boolean }> {
  if (command.trim() === '') throw new InputError('the command to run is empty');
  if (!Number.isInteger(times) || times < 1 || times > MOST_TRIALS)
    throw new InputError(`--run needs --times, from 1 to ${grouped(MOST_TRIALS)}`, 'Add, say, --times 100.');
  const limit = limitOf(timeout);
  const record = new TrialRecord(`runs of ${command}`);
  let [done, late, notStarted] = [0, 0, 0];
  while (done < times && !signal?.aborted) {
    const time = Date.now();
    const env = { MELTGEN_TRIAL: String(done + 1) };
    const { exit, ending, output } = await runOnce(command, { env, limit, signal });
    if (!exit && signal?.aborted) break;
    if (!exit) late++;

    const outcome = outcomeOf(exit);
    if (outcome === 'errors' && exit?.code !== CANNOT_TEST) notStarted++;
    record.add({ test: UNNAMED, outcome, time });
    done++;
    onRun?.({ number: done, outcome, ending, output });
  }
  const of = (count: number) => `${grouped(count)} of ${grouped(done)} runs`;
  if (late > 0)
    record.warnings.push(`${of(late)} took over ${formatDuration(limit)}, and count as failures.`);
  if (notStarted > 0)
    record.warnings.push(
      `${of(notStarted)} exited with 126 or 127, as when a command can't be found or run.`,
    );
  return { record, interrupted: done < times };
}
