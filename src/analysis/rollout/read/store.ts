import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DuckDBAppender } from '@duckdb/node-api';
import { checkWritable } from '../../../delivery/saving.js';
import { InputError } from '../../../errors.js';
import { headOf } from '../../../input-files.js';
import { type Connection, withDuckDb } from '../../duckdb.js';
import { COUNTERS, type Event, eventOfRow } from './event.js';
import type { Intake } from './event-files.js';
import { isDatabase } from './sources.js';

const FORMAT_VERSION = 1;

const sumOf = (level: string): string => `sum((event_data ->> '$.counts.${level}')::BIGINT)::BIGINT`;

/** Nomanini's published view spells one column `critcals`, and its queries should run as printed. */
const SCHEMA = `
  CREATE TABLE meltgen_format AS SELECT ${FORMAT_VERSION} AS version;
  CREATE TABLE event_log (
    device_id VARCHAR, event VARCHAR NOT NULL, timestamp TIMESTAMP, event_data JSON, attributes JSON);
  CREATE VIEW firmware_error_rates AS
    SELECT trim(event_data ->> '$.firmwareVersion') AS firmware_version, device_id,
      ${sumOf('CRITICAL')} AS critcals, ${sumOf('ERROR')} AS errors, ${sumOf('DEBUG')} AS debugs,
      1e6 * errors / nullif(debugs, 0) AS error_rate
    FROM event_log WHERE event = '${COUNTERS}'
    GROUP BY firmware_version, device_id ORDER BY firmware_version DESC, device_id DESC`;

/** `packet` is a packet's place in the order of reading. Other events have none. */
const STAGING = `
  CREATE TEMP TABLE incoming (
    device_id VARCHAR, event VARCHAR, time DOUBLE, event_data VARCHAR, attributes VARCHAR, packet DOUBLE);
  CREATE TEMP TABLE repeats (packet DOUBLE, row DOUBLE)`;

const INCOMING = 'SELECT device_id, event, epoch_ms(time::BIGINT), event_data, attributes FROM incoming';
const MERGE = `
  DELETE FROM event_log WHERE rowid IN (SELECT row::BIGINT FROM repeats);
  INSERT INTO event_log ${INCOMING} ANTI JOIN repeats USING (packet) WHERE packet IS NOT NULL;
  INSERT INTO event_log ${INCOMING} WHERE packet IS NULL EXCEPT FROM event_log WHERE event <> '${COUNTERS}'`;

async function tablesOf(connection: Connection): Promise<unknown[]> {
  return (await connection.runAndReadAll('SHOW TABLES')).getRows().flat();
}

async function checkFormat(connection: Connection, file: string): Promise<void> {
  if (!(await tablesOf(connection)).includes('meltgen_format'))
    throw new InputError(`the database ${file} was not written by --db`, 'Export its events as JSON lines.');
  const [version] = (await connection.runAndReadAll('SELECT version FROM meltgen_format')).getRows().flat();
  if (version !== FORMAT_VERSION)
    throw new InputError(
      `${file} has format version ${version}, expected ${FORMAT_VERSION}`,
      'Upgrade meltgen.',
    );
}

/** A row's id, counted from 1, stands for its line. */
async function readEvents(connection: Connection, { file, take, badRows }: Intake): Promise<void> {
  await checkFormat(connection, file);
  const result = await connection.stream(
    'SELECT (rowid + 1)::DOUBLE, device_id, event, timestamp::VARCHAR, event_data, attributes FROM event_log',
  );
  for await (const rows of result.yieldRows()) {
    for (const [line, device_id, event, timestamp, event_data, attributes] of rows) {
      try {
        take(eventOfRow({ device_id, event, timestamp, event_data, attributes }), line as number);
      } catch (error) {
        badRows.add({ file, line: line as number, column: 1 }, error);
      }
    }
  }
}

export function readDatabase(intake: Intake): Promise<void> {
  return withDuckDb(intake.file, 'read', (connection) => readEvents(connection, intake));
}

function append(appender: DuckDBAppender, values: (string | number | undefined)[]): void {
  for (const value of values) {
    if (value === undefined) appender.appendNull();
    else if (typeof value === 'string') appender.appendVarchar(value);
    else appender.appendDouble(value);
  }
  appender.endRow();
}

/** The `--db` file, during one load. */
export class Store {
  constructor(
    private readonly connection: Connection,
    private readonly incoming: DuckDBAppender,
    private readonly repeats: DuckDBAppender,
  ) {}

  read(intake: Intake): Promise<void> {
    return readEvents(this.connection, intake);
  }

  add({ device, name, time, data, attributes }: Event, packet: number): void {
    const labels = attributes && Object.keys(attributes).length > 0 ? JSON.stringify(attributes) : undefined;
    append(this.incoming, [
      device,
      name,
      time,
      JSON.stringify(data ?? undefined),
      labels,
      name === COUNTERS ? packet : undefined,
    ]);
  }

  dropAdded(packet: number): void {
    append(this.repeats, [packet, undefined]);
  }

  dropStored(line: number): void {
    append(this.repeats, [undefined, line - 1]);
  }
}

async function transact<T>(connection: Connection, load: (store: Store) => Promise<T>): Promise<T> {
  await connection.run('BEGIN');
  const tables = await tablesOf(connection);
  if (!tables.some((name) => name === 'meltgen_format' || name === 'event_log')) await connection.run(SCHEMA);
  await connection.run(STAGING);
  const incoming = await connection.createAppender('incoming', 'main', 'temp');
  const repeats = await connection.createAppender('repeats', 'main', 'temp');
  const result = await load(new Store(connection, incoming, repeats)).finally(() => {
    incoming.closeSync();
    repeats.closeSync();
  });
  await connection.run(`${MERGE}; COMMIT`);
  return result;
}

/** Keeps what `load` adds, unless it fails. */
export async function withStore<T>(file: string, load: (store: Store) => Promise<T>): Promise<T> {
  checkWritable(file);
  const isNew = !existsSync(file);
  // DuckDB would open a CSV, JSON or Parquet file as a database in memory, and keep nothing.
  if (!isNew && !isDatabase(await headOf(file)))
    throw new InputError(`${file} is not a DuckDB database`, 'Give --db a new file, such as fleet.duckdb.');
  if (/\.(csv|tsv|json|jsonl|ndjson|parquet)$/i.test(file))
    throw new InputError(`the database can't be named ${file}`, 'End its name in .duckdb.');
  mkdirSync(dirname(file), { recursive: true });
  try {
    return await withDuckDb(file, 'write', (connection) => transact(connection, load));
  } catch (error) {
    if (isNew) rmSync(file, { force: true });
    throw error;
  }
}
