import { resolve } from 'node:path';
import { InputError } from '../../../errors.js';
import type { RolloutData, Versions } from '../data.js';
import { arrange } from './arrange.js';
import { type Intake, readJsonLines, readProtobuf } from './event-files.js';
import { Gathered } from './gathered.js';
import { readInPieces } from './pieces.js';
import { BadRows, checkVersions } from './problems.js';
import { reachesOf } from './reach.js';
import type { Source } from './sources.js';
import { readDatabase, type Store, withStore } from './store.js';
import { readTables } from './tables.js';

export interface ReadOptions extends Versions {
  db?: string;
  /** Whether a file's end may be half written. */
  isGrowing?: boolean;
}

export interface Reading {
  data: RolloutData;
  /** What was read but can't be used. */
  notes: string[];
  /** For each growing file of events, the time after which its devices look silent. */
  reaches?: Map<string, number>;
}

const READERS = { json: readJsonLines, protobuf: readProtobuf, database: readDatabase };

async function readEvents(sources: Source[], options: ReadOptions, store?: Store): Promise<Reading> {
  const gathered = new Gathered();
  const badRows = new BadRows();
  const intakeFor = (file: string, keeper?: Store): Intake => {
    gathered.beginFile(file);
    const take: Intake['take'] = (event, line) => {
      gathered.add(event, line);
      keeper?.add(event, gathered.size - 1);
    };
    return { file, take, badRows, isGrowing: options.isGrowing ?? false };
  };
  await store?.read(intakeFor(options.db as string));
  const stored = gathered.size;
  for (const { file, kind } of sources) {
    // The store needs each event whole, and threads give back only what the verdict needs.
    if (kind === 'json' && !store) await readInPieces(intakeFor(file), gathered);
    else if (kind !== 'table') await READERS[kind](intakeFor(file, store));
  }
  badRows.throwIfAny();
  checkVersions(gathered.versions.list, options);
  const { data, repeats, notes } = arrange(gathered, options);
  for (const packet of repeats) {
    if (packet < stored) store?.dropStored(gathered.positionOf(packet).line);
    else store?.dropAdded(packet);
  }
  return { data, notes, reaches: options.isGrowing ? reachesOf(gathered) : undefined };
}

/** With `db`, events are added to that file, and all that it then holds is read. */
export async function readRollout(sources: Source[], options: ReadOptions): Promise<Reading> {
  const { db } = options;
  const table = sources.find(({ kind }) => kind === 'table');
  if (!table) {
    if (db === undefined) return readEvents(sources, options);
    const others = sources.filter(({ file }) => resolve(file) !== resolve(db));
    return withStore(db, (store) => readEvents(others, options, store));
  }
  const events = sources.find(({ kind }) => kind !== 'table');
  if (events)
    throw new InputError(
      `${table.file} is a table, and ${events.file} holds events`,
      'Name the files of one kind.',
    );
  if (db !== undefined)
    throw new InputError(`--db keeps events, and ${table.file} is a table`, 'Leave out --db.');
  const files = sources.map(({ file }) => file);
  return { data: await readTables(files, options), notes: [] };
}
