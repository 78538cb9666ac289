import { describePosition, InputError, type Position } from '../../../errors.js';
import { quote } from '../../../text.js';
import { columnKey, type HeaderTest, readTable, type Table } from '../../table.js';
import { type NumberColumn, numberReader } from '../../table-numbers.js';
import { BETA, STABLE, type TableData, type TableRow, type Versions } from '../data.js';
import { rateOf } from '../exposure.js';
import { nameOf } from './event.js';
import { BadRows, checkVersions, unexpected } from './problems.js';

type Measure = Pick<TableRow, 'counts' | 'errorRate'>;

interface Entry {
  device: string;
  version: string;
  measure: Measure;
  at: Position;
}

const has = (header: string[], ...names: string[]): boolean =>
  names.every((name) => header.some((cell) => columnKey(cell) === columnKey(name)));

const HEADER: HeaderTest = {
  matches: (cells) =>
    has(cells, 'firmware_version', 'device_id') &&
    (has(cells, 'errors', 'debugs') || has(cells, 'error_rate')),
  expected: 'firmware_version, device_id, and either errors and debugs or error_rate',
};

/** Gives -1 if there is no such column. */
function indexIn({ header }: Table, file: string, name: string): number {
  const [index = -1, again] = header.flatMap((cell, i) => (columnKey(cell) === columnKey(name) ? i : []));
  if (again !== undefined) throw new InputError(`${file} has more than one ${name} column`);
  return index;
}

/** A sum in SQL gives a null where a device logged no errors. */
function measureReader(table: Table, file: string): (cells: string[]) => Measure {
  const column = (name: string, isWhole: boolean): NumberColumn => ({
    index: indexIn(table, file, name),
    isWhole,
  });
  const [errors, debugs, rate] = [
    column('errors', true),
    column('debugs', true),
    column('error_rate', false),
  ];
  const read = numberReader(
    table,
    [errors, debugs, rate].filter(({ index }) => index >= 0),
  );
  const amount = (cells: string[], each: NumberColumn, ifMissing?: number): number => {
    const number = read(cells, each) ?? ifMissing;
    if (number !== undefined && number >= 0) return number;
    throw unexpected(table.header[each.index], cells[each.index], 'a number, 0 or more');
  };
  const hasCounts = has(table.header, 'errors', 'debugs');
  const { index } = hasCounts ? errors : rate;
  // A column that an export lost would otherwise read as a flawless release.
  if (table.rows.length > 0 && table.rows.every(({ cells }) => cells[index] === ''))
    throw new InputError(
      `the ${table.header[index]} column of ${file} is empty`,
      'Write 0 if there were no errors.',
    );
  if (!hasCounts) return (cells) => ({ errorRate: amount(cells, rate, 0) });
  return (cells) => {
    const counts = { errors: amount(cells, errors, 0), debugs: amount(cells, debugs) };
    return { counts, errorRate: rateOf(counts) };
  };
}

function enter(entries: Map<string, Entry>, entry: Entry): void {
  const key = JSON.stringify([entry.device, entry.version]);
  const earlier = entries.get(key);
  if (!earlier) entries.set(key, entry);
  else if (JSON.stringify(earlier.measure) !== JSON.stringify(entry.measure)) {
    throw new InputError(
      `${quote(entry.device)} on ${quote(entry.version)} is also at ${describePosition(earlier.at)}, with other numbers`,
      'A table has one row for each device and version.',
    );
  }
}

/** Reads tables with a row for each device and version. */
export async function readTables(files: string[], { beta, stable }: Versions): Promise<TableData> {
  const entries = new Map<string, Entry>();
  const badRows = new BadRows();
  for (const file of files) {
    const table = await readTable(file, HEADER);
    const [device, version] = ['device_id', 'firmware_version'].map((name) => {
      const index = indexIn(table, file, name);
      return (cells: string[]): string => nameOf(name, cells[index]);
    });
    const measure = measureReader(table, file);
    for (const { at, cells } of table.rows) {
      try {
        enter(entries, { device: device(cells), version: version(cells), measure: measure(cells), at });
      } catch (error) {
        badRows.add(at, error);
      }
    }
  }
  badRows.throwIfAny();
  checkVersions(new Set([...entries.values()].map(({ version }) => version)), { beta, stable });
  const rows = [...entries.values()]
    .filter(({ version }) => version === beta || version === stable)
    .map(({ device, version, measure }) => ({
      device,
      version: version === beta ? BETA : STABLE,
      ...measure,
    }));
  return {
    kind: 'table',
    rows: rows.sort((a, b) => Number(a.device > b.device) - Number(a.device < b.device)),
  };
}
