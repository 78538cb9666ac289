import type { Configuration } from '../space/model.js';
import type { Space } from '../space/space.js';
import { printable } from '../text.js';
import { grouped } from '../words.js';

const combinationsOf = ({ options }: Space): bigint =>
  options.reduce((product, { values }) => product * BigInt(values.length), 1n);

export function describeSpace(space: Space): string {
  return `${grouped(space.size)} of ${grouped(combinationsOf(space))} configurations are valid\n`;
}

/** A table, line by line: the options tell how wide its columns are, so no row is kept. */
export function* rowsAsText({ options }: Space, rows: Iterable<Configuration>): Generator<string> {
  const columns = options.map(({ name, values }) => {
    const cells = [name, ...values].map((cell) => printable(String(cell)));
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((cell) => cell.padEnd(width));
  });
  const line = (cells: string[]) => `${cells.join('  ').trimEnd()}\n`;
  yield line(columns.map(([name]) => name));
  for (const row of rows) yield line(row.map((value, option) => columns[option][value + 1]));
}

/** One JSON document, with a row on each line. The counts have all their digits, however many. */
export function* spaceAsJson(space: Space, rows: Iterable<Configuration> | undefined): Generator<string> {
  yield `{\n  "version": 1,\n  "options": ${space.options.length},\n` +
    `  "combinations": ${combinationsOf(space)},\n  "count": ${space.size}`;
  if (rows) {
    let before = ',\n  "rows": [';
    for (const row of rows) {
      yield `${before}\n    ${JSON.stringify(space.named(row))}`;
      before = ',';
    }
    yield '\n  ]';
  }
  yield '\n}\n';
}
