import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../errors.js';
import { fileNameOf, frame, signalsIn } from '../otlp/files.js';
import { type Format, SIGNALS, type Signal } from '../otlp/signals.js';
import { type Batch, type Destination, notWritten, type Outcome, written } from './destination.js';
import { checkWritable, describeWriteError } from './saving.js';

export interface FileOptions {
  directory: string;
  format?: Format;
}

class FileDestination implements Destination {
  readonly live = false;
  private readonly directory: string;
  private readonly staged = new Map<Signal, { path: string; handle: FileHandle }>();
  /** The outermost folder that this run made. */
  private created: string | undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();
  private shard?: { number: number; count: number };
  private problem: string | undefined;

  constructor(
    readonly name: string,
    readonly encoding: Format,
  ) {
    this.directory = resolve(name);
    for (const signal of SIGNALS) checkWritable(join(name, this.fileName(signal)));
  }

  setShard(number: number, count: number): void {
    this.shard = { number, count };
  }

  send(batch: Batch, giveUp: AbortSignal): Promise<Outcome> {
    const outcome = this.lastWrite.then(() => this.write(batch, giveUp));
    this.lastWrite = outcome;
    return outcome;
  }

  async close(complete: boolean): Promise<void> {
    try {
      await Promise.all([...this.staged.values()].map(({ handle }) => handle.close()));
      if (complete && !this.problem) return await this.publish();
    } catch (error) {
      await this.discard();
      throw error;
    }
    await this.discard();
  }

  private fileName(signal: Signal): string {
    return fileNameOf(signal, this.encoding, this.shard);
  }

  private async write({ signal, items, body }: Batch, giveUp: AbortSignal): Promise<Outcome> {
    if (giveUp.aborted) this.problem ??= `stopped before writing to ${this.name}`;
    if (this.problem) return { ...notWritten(items, this.problem), requests: 0 };
    try {
      const handle = this.staged.get(signal)?.handle ?? (await this.stage(signal));
      const parts = frame(body, this.encoding);
      const { bytesWritten } = await handle.writev(parts);
      // A disk that fills up cuts a write short without an error. Writing the rest brings that out.
      if (bytesWritten < parts[0].length + parts[1].length) {
        await handle.writeFile(Buffer.concat(parts).subarray(bytesWritten));
      }
      return written(items);
    } catch (error) {
      this.problem = describeWriteError(join(this.name, this.fileName(signal)), error);
      return notWritten(items, this.problem);
    }
  }

  private async makeDirectory(): Promise<void> {
    const created = await mkdir(this.directory, { recursive: true });
    this.created ??= created;
  }

  /** Beside the final file, so that publishing is a rename within one file system. */
  private async stage(signal: Signal): Promise<FileHandle> {
    await this.makeDirectory();
    const path = join(this.directory, `.${signal}.${randomUUID()}.partial`);
    const handle = await open(path, 'wx');
    this.staged.set(signal, { path, handle });
    return handle;
  }

  private async publish(): Promise<void> {
    await this.makeDirectory();
    const target = (signal: Signal) => join(this.directory, this.fileName(signal));
    for (const [signal, { path }] of this.staged) await rename(path, target(signal));
    for (const signal of signalsIn(this.encoding))
      if (!this.staged.has(signal)) await rm(target(signal), { force: true });
  }

  private async discard(): Promise<void> {
    for (const { path } of this.staged.values()) await rm(path, { force: true });
    if (!this.created) return;
    for (let folder = this.directory; folder.startsWith(this.created); folder = dirname(folder)) {
      // A folder stays if someone else has put a file in it.
      await rmdir(folder).catch(() => {});
    }
  }
}

/** Writes a file for each signal. They replace an earlier run's files of that format once all are complete. */
export function fileDestination({ directory, format = 'json' }: FileOptions): Destination {
  if (directory === '')
    throw new InputError('the output folder has an empty name', 'For the current folder, write "."');
  return new FileDestination(directory, format);
}
