import { waitUpTo } from '../clock.js';
import { formatDuration, MILLISECOND, parseDuration } from '../definition/duration.js';
import { CANNOT_TEST, InputError } from '../errors.js';
import { describeExit, type Exit, startShell } from '../process.js';

/** Besides the command's own code, the shell has two: for a command that it can't run, and one that it can't find. */
export const isTestError = (code: number | null | undefined): boolean =>
  code === CANNOT_TEST || code === 126 || code === 127;
const GRACE_MILLISECONDS = 2000;
const LONGEST_TIMEOUT = '24d';

export interface CommandRun {
  /** There is none if the time ran out or the signal came. */
  exit?: Exit;
  /** Such as "exited with code 1". */
  ending: string;
  /** The last lines of stdout and stderr. */
  output: string;
  transcript(): string;
}

interface CommandOptions {
  env: NodeJS.ProcessEnv;
  directory?: string;
  /** In nanoseconds. */
  limit: number;
  signal?: AbortSignal;
}

/** The time limit of one run, in nanoseconds. */
export function limitOf(timeout: string | number = '10m'): number {
  const limit = typeof timeout === 'string' ? parseDuration(timeout) : timeout;
  if (limit >= MILLISECOND && limit <= parseDuration(LONGEST_TIMEOUT)) return limit;
  const written = typeof timeout === 'string' ? timeout : formatDuration(timeout);
  throw new InputError(`the timeout ${written} must be from 1ms to ${LONGEST_TIMEOUT}`);
}

export const describeTimeout = (limit: number): string => `was stopped after ${formatDuration(limit)}`;

/** Runs a user's test command, and leaves none of its processes behind. */
export async function runOnce(
  command: string,
  { env, directory, limit, signal }: CommandOptions,
): Promise<CommandRun> {
  const shell = await startShell(command, env, directory);
  const exit = await waitUpTo(limit / MILLISECOND, shell.exited, signal);
  await shell.stop(GRACE_MILLISECONDS);
  const ending = exit ? describeExit(exit) : describeTimeout(limit);
  return { exit, ending, output: shell.output(), transcript: shell.transcript };
}
