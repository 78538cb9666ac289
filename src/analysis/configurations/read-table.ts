import { InputError, placing } from '../../errors.js';
import { quote } from '../../text.js';
import { grouped } from '../../words.js';
import { columnKey, type HeaderTest, readTable, type Table } from '../table.js';
import { outcomeOfWord } from '../trials/spans.js';
import type { Observed, RawRun } from './read-options.js';
import { meaningOf, readOutcomes } from './read-outcomes.js';

export interface ColumnOptions {
  /** The column of a table that holds the outcome. */
  outcome?: string;
  /** The value in that column that is a pass. */
  pass?: string;
  /** The only options to use. */
  options?: string[];
}

/** These follow from a run. As options, they would "explain" its failure. */
const EFFECT =
  /^((duration|elapsed)(ms|s|sec|seconds|time)?|error|(error|failure)?(message|reason)|stderr|stdout)$/;

const NAME_IT = 'Name the column that holds the outcome with --outcome.';

function isOutcome(column: string, { outcome, options }: ColumnOptions): boolean {
  if (outcome !== undefined) return columnKey(column) === columnKey(outcome);
  return meaningOf(column) !== undefined && !options?.includes(column);
}

function headerTest(choices: ColumnOptions): HeaderTest {
  const outcome =
    choices.outcome === undefined
      ? 'outcome, result, status, passed, failed or exit_code, or the column that --outcome names'
      : quote(choices.outcome);
  return {
    matches: (cells) => cells.filter(Boolean).length > 1 && cells.some((cell) => isOutcome(cell, choices)),
    expected: `a column for each option, and ${outcome}`,
  };
}

function outcomeColumn(file: string, { header, rows }: Table, choices: ColumnOptions): number {
  const [column, other] = header.filter((name) => isOutcome(name, choices));
  if (other !== undefined)
    throw new InputError(`in ${file}, the outcome could be ${quote(column)} or ${quote(other)}`, NAME_IT);
  const place = header.indexOf(column);
  // A run that ended in "pass" looks like a header with a column of that name.
  const isRun = outcomeOfWord(column) && rows.some(({ cells }) => outcomeOfWord(cells[place]));
  if (isRun && choices.outcome === undefined)
    throw new InputError(`${file} has no column with a name such as outcome or result`, NAME_IT);
  return place;
}

function columnNames(file: string, header: string[]): string[] {
  const names = new Set<string>();
  for (const [place, written] of header.entries()) {
    const name = written || `column ${place + 1}`;
    if (names.has(name)) throw new InputError(`${file} has two columns named ${quote(name)}`);
    names.add(name);
  }
  return [...names];
}

/** Reads a CSV or Parquet table with a row for each run. */
export async function readRunTable(file: string, choices: ColumnOptions): Promise<Observed> {
  const table = await readTable(file, headerTest(choices));
  const names = columnNames(file, table.header);
  const place = outcomeColumn(file, table, choices);
  // Files that were joined end to end repeat their header.
  const rows = table.rows.filter(({ cells }) => cells.some((cell, i) => cell !== table.header[i]));
  const outcomes = placing({ file, line: 0, column: 0 }, () =>
    readOutcomes(
      names[place],
      rows.map(({ cells }) => cells[place]),
      choices.pass,
    ),
  );

  const others = names.filter((_, i) => i !== place);
  const effects = choices.options
    ? []
    : others.filter((name) => meaningOf(name) || EFFECT.test(columnKey(name)));
  const columns = [...names.entries()].filter(([i, name]) => i !== place && !effects.includes(name));
  const observations = rows.flatMap(({ cells }): RawRun | [] => {
    const outcome = outcomes.get(cells[place].toLowerCase());
    return outcome ? { settings: new Map(columns.map(([i, name]) => [name, cells[i]])), outcome } : [];
  });
  const skipped = rows.length - observations.length;
  const classes = [...outcomes].flatMap(([cell, outcome]) =>
    outcome?.kind === 'fail' && outcome.failure !== 'fail' ? quote(cell) : [],
  );
  const notes = [
    classes.length > 0 && `Read as classes of failure: ${classes.join(', ')}.`,
    effects.length > 0 && `Left out, as results of a run: ${effects.join(', ')}.`,
    skipped > 0 && `Left out, as skipped or without an outcome: ${grouped(skipped)} of the rows of ${file}.`,
  ];
  return { observations, notes: notes.filter((note) => note !== false) };
}
