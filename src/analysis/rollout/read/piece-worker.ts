import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../../errors.js';
import type { ByteRange } from '../../../input-files.js';
import { readJsonLines } from './event-files.js';
import { Gathered } from './gathered.js';
import type { Piece } from './pieces.js';
import { BadRows } from './problems.js';

async function readPiece(file: string, range: ByteRange): Promise<Piece | undefined> {
  const [gathered, badRows] = [new Gathered(), new BadRows()];
  try {
    const take = gathered.add.bind(gathered);
    const lines = await readJsonLines({ file, take, badRows, isGrowing: false }, range);
    badRows.throwIfAny();
    return { events: gathered.toPart(), lines };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

parentPort?.on('message', async (range: ByteRange) =>
  parentPort?.postMessage(await readPiece(workerData, range)),
);
