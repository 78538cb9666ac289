import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { waitUpTo } from './clock.js';

const KEPT_CHARACTERS = 4_000_000;
const TAIL_CHARACTERS = 16_000;
const TAIL_LINES = 20;

/** Output is open for longer than this only in a process that has left the group. */
const KILL_MILLISECONDS = 500;

/** Holds a command back until its guard is there, so that there is no moment at which it could be orphaned. */
const AFTER_GO_AHEAD = 'read _ && exec /bin/sh -c "$0" </dev/null';

/** One of the two is null. */
export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export const describeExit = ({ code, signal }: Exit): string =>
  signal ? `was ended by ${signal}` : `exited with code ${code}`;

/** A user's command, with every process that it starts. */
export interface ShellCommand {
  /** Settles when the command itself ends. Processes that it started may live on, until `stop`. */
  exited: Promise<Exit>;
  /** The last lines of stdout and stderr together. They are complete once `stop` has settled. */
  output(): string;
  /** The same, but the last 4 million characters. */
  transcript(): string;
  /** Sends all its processes SIGTERM, and SIGKILL after `grace` milliseconds. Call it once, even after an exit. */
  stop(grace: number): Promise<void>;
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // Every process in it has ended.
  }
}

/** Kills the group if this process ends first, even by SIGKILL: that closes the pipe on which the guard waits. */
function guard(group: number): ChildProcess {
  return spawn(`read line; kill -9 -${group}`, {
    shell: true,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => {});
}

/** Starts a command in `sh`, in a process group of its own. `env` is added to this process's environment. */
export async function startShell(
  command: string,
  env: NodeJS.ProcessEnv = {},
  cwd?: string,
): Promise<ShellCommand> {
  const child = spawn('/bin/sh', ['-c', AFTER_GO_AHEAD, command], {
    detached: true,
    cwd,
    env: { ...process.env, ...env },
    // The shell may end before its children. The last pipe stays open in those whose output is redirected.
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  await once(child, 'spawn');
  const group = child.pid as number;
  const watcher = guard(group);
  child.stdin.on('error', () => {}).end('\n');
  const closed = new Promise((resolve) => child.once('close', resolve));
  let tail = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      tail += text;
      // Cutting copies the text, so it is done seldom.
      if (tail.length > 2 * KEPT_CHARACTERS) tail = tail.slice(-KEPT_CHARACTERS);
    });
  }
  const last = (characters: number) => stripVTControlCharacters(tail.slice(-characters));
  return {
    exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve({ code, signal }))),
    output: () => last(TAIL_CHARACTERS).trimEnd().split(/\r?\n/).slice(-TAIL_LINES).join('\n'),
    transcript: () => last(KEPT_CHARACTERS),
    async stop(grace) {
      signalGroup(group, 'SIGTERM');
      await waitUpTo(grace, closed);
      signalGroup(group, 'SIGKILL');
      watcher.kill('SIGKILL');
      await waitUpTo(KILL_MILLISECONDS, closed);
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}
