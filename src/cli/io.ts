import { describeMistake, type Mistake } from '../errors.js';

/** All that a command takes from its process, so that tests can run the command line in theirs. */
export interface Io {
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
  env: Record<string, string | undefined>;
  /** Calls `listener` at each Ctrl-C or SIGTERM, until the returned function is called. */
  onInterrupt(listener: () => void): () => void;
  exitCode: number;
}

/** Gives a task a signal that Ctrl-C aborts, for as long as the task runs. */
export function interruptible<T>(io: Io, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const stopListening = io.onInterrupt(() => interruption.abort());
  return task(interruption.signal).finally(stopListening);
}

/** Replaces the progress line, which only a terminal has. */
export function showStatus(io: Io, text: string): void {
  if (io.stderr.isTTY) io.stderr.write(`\r\x1b[K${text}`);
}

export function warn(io: Io, mistake: Mistake): void {
  io.stderr.write(`warning: ${describeMistake(mistake)}\n`);
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** `describe` gives the text for people, without its final newline. */
export function printResult<T>(
  io: Io,
  json: boolean | undefined,
  result: T,
  describe: (result: T) => string,
): void {
  io.stdout.write(json ? toJson(result) : `${describe(result)}\n`);
}
