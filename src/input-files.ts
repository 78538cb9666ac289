import { createReadStream, type Stats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { InputError, NotThereYet } from './errors.js';

// Reading files of data, which may be large.

/** The lines of a file that begin at a byte from `from` to before `to`. */
export interface ByteRange {
  from: number;
  to: number;
}

export const ALL_BYTES: ByteRange = { from: 0, to: Infinity };

const BLOCK_BYTES = 2 ** 20;
/** JSON takes up to four times the 64 MiB that OTLP allows a protobuf request. */
const LONGEST_LINE = 256 * 2 ** 20;
const [NEWLINE, CARRIAGE_RETURN] = [10, 13];

/** Refuses all but a file or a folder. A pipe would lose what `headOf` reads of it. */
export async function inspect(path: string, hint?: string): Promise<Stats> {
  const found = await stat(path).catch(({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') throw new NotThereYet(`there is no file or folder ${path}`, hint);
    throw new InputError(`cannot read ${path}: ${message}`);
  });
  if (found.isFile() || found.isDirectory()) return found;
  throw new InputError(`${path} is a pipe or a device`, 'Save it to a file first.');
}

export async function headOf(file: string): Promise<Buffer> {
  return Buffer.concat(await createReadStream(file, { end: 255 }).toArray());
}

/** Whole lines, many at a time. Each block is written over when the next is asked for. */
export async function* blocksOf(file: string, { from, to } = ALL_BYTES): AsyncIterable<Buffer> {
  const handle = await open(file);
  try {
    let [buffer, held] = [Buffer.allocUnsafe(BLOCK_BYTES), 0];
    // The byte before the range shows whether a line begins with it.
    for (let offset = Math.max(0, from - 1); offset < to; ) {
      if (held >= LONGEST_LINE) throw new InputError(`${file} has a line of over 256 MiB`);
      if (held === buffer.length) buffer = Buffer.concat([buffer], held * 2);
      const { bytesRead } = await handle.read(buffer, held, buffer.length - held, offset + held);
      const whole = bytesRead === 0 ? held : buffer.lastIndexOf(NEWLINE, held + bytesRead - 1) + 1;
      const block = buffer.subarray(0, whole);
      yield block.subarray(nextLineStart(block, from - offset), nextLineStart(block, to - offset));
      if (bytesRead === 0) return;
      held = buffer.copy(buffer, 0, whole, held + bytesRead);
      offset += whole;
    }
  } finally {
    await handle.close();
  }
}

/** Where the first line that begins at or after a byte does, or else the block's end. */
function nextLineStart(block: Buffer, at: number): number {
  return at <= 0 ? 0 : block.indexOf(NEWLINE, at - 1) + 1 || block.length;
}

/** Where each line of a block lies, without its newline. */
export function* linesIn(block: Buffer): Iterable<[start: number, end: number]> {
  for (let start = 0; start < block.length; ) {
    const found = block.indexOf(NEWLINE, start);
    const end = found < 0 ? block.length : found;
    yield [start, end];
    start = end + 1;
  }
}

/** A file's lines without their ends. Each may be written over when the next is asked for. */
export async function* linesOf(file: string): AsyncIterable<Buffer> {
  for await (const block of blocksOf(file))
    for (const [start, end] of linesIn(block))
      yield block.subarray(start, block[end - 1] === CARRIAGE_RETURN ? end - 1 : end);
}
