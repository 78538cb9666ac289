import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { ByteRange } from '../../../input-files.js';
import { type Intake, readJsonLines } from './event-files.js';
import type { Gathered, Part } from './gathered.js';

/** What a thread found in a range of a file. */
export interface Piece {
  events: Part;
  lines: number;
}

const PIECE_BYTES = 16 * 2 ** 20;
const MOST_THREADS = 4;

function ask(worker: Worker, range: ByteRange): Promise<Piece | undefined> {
  worker.postMessage(range);
  const answer = once(worker, 'message').then(([piece]) => piece);
  // A failure is thrown when its turn comes.
  answer.catch(() => {});
  return answer;
}

/** Reads JSON lines, in several threads if the file is large, since parsing takes most of an analysis. */
export async function readInPieces(intake: Intake, gathered: Gathered): Promise<void> {
  const count = Math.floor((await stat(intake.file)).size / PIECE_BYTES);
  const threads = Math.min(count, availableParallelism(), MOST_THREADS);
  if (threads < 2) return void (await readJsonLines(intake));
  const rangeOf = (i: number): ByteRange => ({
    from: i * PIECE_BYTES,
    to: i + 1 < count ? (i + 1) * PIECE_BYTES : Infinity,
  });
  const script = new URL('./piece-worker.js', import.meta.url);
  const workers = Array.from(
    { length: threads },
    () => new Worker(script, { workerData: intake.file, execArgv: [] }),
  );
  try {
    const answers = workers.map((worker, i) => ask(worker, rangeOf(i)));
    for (let i = 0, lines = 0; i < count; i++) {
      const piece = await answers[i % threads];
      if (i + threads < count) answers[i % threads] = ask(workers[i % threads], rangeOf(i + threads));
      if (piece) gathered.addPart(piece.events, lines);
      // A thread gives up on a piece with a bad row, as only this one knows the row's line.
      lines += piece ? piece.lines : await readJsonLines(intake, rangeOf(i), lines);
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
