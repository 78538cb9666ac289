import { entryOf } from '../../entry-of.js';
import { InputError } from '../../errors.js';
import type { Option, OptionValue } from '../../space/model.js';
import { suggest } from '../../suggest.js';
import { quote } from '../../text.js';
import { grouped } from '../../words.js';
import type { Outcome, Run } from './result.js';

export type Settings = Map<string, OptionValue>;

/** A run, before it is known which of its settings are options. The runs of one resource share `settings`. */
export interface RawRun {
  settings: Settings;
  outcome: Outcome;
}

export interface Observed {
  observations: RawRun[];
  notes: string[];
}

const MOST_OPTIONS = 1000;
const MOST_VALUES = { found: 100, chosen: 1000 };

/** So few values may well be an option's, even if each occurs on only one resource. */
const FEW_VALUES = 8;

const TIME = /^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)([T ,:].*)?$/;

/** A setting that a run lacks has this value, like an empty cell. */
const UNSET = '';

/** Values are told apart as text, and keep the order in which they first occur. */
function columnOf(name: string, rows: Settings[]): Option {
  const values = new Map<string, OptionValue>();
  for (const row of rows) {
    const value = row.get(name) ?? UNSET;
    if (!values.has(String(value))) values.set(String(value), value);
  }
  return { name, values: [...values.values()] };
}

function whyNoOption({ values }: Option, rows: number, runs: number): string | undefined {
  const { length } = values;
  if (length === 1) return 'the same in every run';
  if (values.every((value) => value === UNSET || TIME.test(String(value)))) return 'dates or times';
  if ((length === runs && runs > 2) || (length > FEW_VALUES && length > rows / 2))
    return 'different in most rows, like an id';
  return length > MOST_VALUES.found ? `having over ${MOST_VALUES.found} values` : undefined;
}

function findOptions(names: string[], rows: Settings[], runs: number) {
  const options: Option[] = [];
  const leftOut = new Map<string, string[]>();
  for (const name of names) {
    const column = columnOf(name, rows);
    const reason = whyNoOption(column, rows.length, runs);
    if (reason) entryOf(leftOut, reason, () => []).push(name);
    else options.push(column);
  }
  return {
    options,
    notes: [...leftOut].map(([reason, all]) => `Left out, as ${reason}: ${all.join(', ')}.`),
  };
}

function chosenOption(name: string, names: string[], rows: Settings[]): Option {
  if (!names.includes(name)) {
    const hint =
      suggest(name, names) ?? `They have ${names.map((each) => quote(each)).join(', ') || 'none'}.`;
    throw new InputError(`the runs have no option ${quote(name)}`, hint);
  }
  const option = columnOf(name, rows);
  if (option.values.length <= MOST_VALUES.chosen) return option;
  throw new InputError(
    `${quote(name)} has over ${grouped(MOST_VALUES.chosen)} values, the limit for an option`,
  );
}

function runsOf(observations: RawRun[], rows: Settings[], options: Option[]): Run[] {
  const places = options.map(({ values }) => new Map(values.map((value, place) => [String(value), place])));
  const configurationOf = (row: Settings): number[] =>
    options.map(({ name }, i) => places[i].get(String(row.get(name) ?? UNSET)) as number);
  const configurations = new Map(rows.map((row) => [row, configurationOf(row)]));
  return observations.map(({ settings, outcome }) => ({
    configuration: configurations.get(settings) as number[],
    outcome,
  }));
}

/** The options are those `chosen`, or else every setting that could be one. The notes name the rest. */
export function tabulate(
  observations: RawRun[],
  chosen?: string[],
): { options: Option[]; runs: Run[]; notes: string[] } {
  const rows = [...new Set(observations.map(({ settings }) => settings))];
  const seen = new Set<string>();
  for (const row of rows) for (const name of row.keys()) seen.add(name);
  const names = [...seen];
  if ((chosen ?? names).length > MOST_OPTIONS)
    throw new InputError(
      `there are over ${grouped(MOST_OPTIONS)} options, the limit`,
      'Choose some with --options.',
    );
  const { options, notes } = chosen
    ? { options: [...new Set(chosen)].map((name) => chosenOption(name, names, rows)), notes: [] }
    : findOptions(names, rows, observations.length);
  return { options, runs: runsOf(observations, rows, options), notes };
}
