import { readFile, stat } from 'node:fs/promises';
import { InputError, type Position } from '../errors.js';
import { headOf } from '../input-files.js';
import { decodeUtf8, quote } from '../text.js';
import { literalPath, withDuckDb } from './duckdb.js';

export interface Row {
  /** In Parquet, the line is the row's number. */
  at: Position;
  /** Trimmed, and as many as the header has. A null is empty. */
  cells: string[];
}

export interface Table {
  header: string[];
  /** Without the empty ones. */
  rows: Row[];
  /** Parquet has none. */
  delimiter?: string;
}

export interface HeaderTest {
  matches(cells: string[]): boolean;
  /** Ends the sentence "expected a header with ...". */
  expected: string;
}

const DELIMITERS = [',', ';', '\t', '|'];
const MOST_TITLE_ROWS = 100;
const MOST_CSV_BYTES = 256 * 2 ** 20;

/** The same for `Device ID`, `deviceId` and `device_id`. */
export const columnKey = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** How spreadsheets, R, Python and databases write that a cell has no value. */
export const isMissing = (cell: string): boolean => /^(|-|na|n\/a|#n\/a|null|none|nan|\\n)$/i.test(cell);

export const isParquet = (head: Buffer): boolean => head.toString('latin1', 0, 4) === 'PAR1';

/** Reads Parquet, or CSV as spreadsheets save it. Rows above the header are a title. */
export async function readTable(file: string, test: HeaderTest): Promise<Table> {
  return isParquet(await headOf(file)) ? readParquet(file, test) : readCsv(file, test);
}

function noHeader(file: string, found: string, test: HeaderTest): InputError {
  return new InputError(`${file} begins with ${quote(found)}, expected a header with ${test.expected}`);
}

function readParquet(file: string, test: HeaderTest): Promise<Table> {
  return withDuckDb(file, 'memory', async (connection) => {
    const result = await connection.runAndReadAll(
      'SELECT COLUMNS(*)::VARCHAR FROM read_parquet($1, hive_partitioning = false)',
      [literalPath(file)],
    );
    const header = result.columnNames();
    if (!test.matches(header)) throw noHeader(file, header.join(', '), test);
    const rows = result.getRows().map((cells, i) => ({
      at: { file, line: i + 1, column: 1 },
      cells: cells.map((cell) => String(cell ?? '').trim()),
    }));
    return { header, rows: rows.filter(({ cells }) => cells.some(Boolean)) };
  });
}

async function textOf(file: string): Promise<string> {
  if ((await stat(file)).size > MOST_CSV_BYTES)
    throw new InputError(`${file} is over the limit of 256 MiB for CSV`, 'Save it as Parquet.');
  return decodeUtf8(file, await readFile(file), 'In a spreadsheet, save it as "CSV UTF-8".');
}

async function readCsv(file: string, test: HeaderTest): Promise<Table> {
  const text = await textOf(file);
  for (const delimiter of DELIMITERS) {
    const rows = rowsOf(file, text, delimiter);
    for (let i = 0, next = rows.next(); i <= MOST_TITLE_ROWS && !next.done; i++, next = rows.next()) {
      const { cells } = next.value;
      if (!test.matches(cells)) continue;
      const header = cells.slice(0, cells.findLastIndex(Boolean) + 1);
      return { header, rows: Array.from(rows, (row) => fitted(row, header.length)), delimiter };
    }
  }
  throw noHeader(file, /.*/.exec(text.trimStart())?.[0] ?? '', test);
}

function fitted({ at, cells, hasOpenQuote }: CsvRow, width: number): Row {
  if (hasOpenQuote) throw new InputError([{ at, message: 'a quote is not closed at the end of its cell' }]);
  if (cells.length >= width && !cells.slice(width).some(Boolean)) return { at, cells: cells.slice(0, width) };
  const hint = cells.length > width ? 'Put quotes around a value that has the separator in it.' : undefined;
  throw new InputError([
    { at, message: `found ${cells.length} cells, expected the header's ${width}`, hint },
  ]);
}

interface CsvRow extends Row {
  hasOpenQuote: boolean;
}

/** DuckDB's reader can't say which line a row came from, so the cells are split here. */
function* rowsOf(file: string, text: string, delimiter: string): Generator<CsvRow, void> {
  const cell = new RegExp(
    `(?: *"([^"]*(?:""[^"]*)*)" *|([^${delimiter}\\r\\n]*))([${delimiter}]|\\r{0,2}\\n|\\r|$)`,
    'y',
  );
  for (let line = 1; cell.lastIndex < text.length; line++) {
    const row: CsvRow = { at: { file, line, column: 1 }, cells: [], hasOpenQuote: false };
    for (let end = delimiter; end === delimiter; ) {
      const [, quoted, bare, after] = cell.exec(text) as RegExpExecArray;
      row.cells.push((bare ?? quoted.replaceAll('""', '"')).trim());
      row.hasOpenQuote ||= bare?.trimStart().startsWith('"') ?? false;
      line += quoted?.match(/\r\n?|\n/g)?.length ?? 0;
      end = after;
    }
    if (row.cells.some(Boolean)) yield row;
  }
}
