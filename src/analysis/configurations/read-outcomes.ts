import { InputError } from '../../errors.js';
import { quote } from '../../text.js';
import { columnKey, isMissing } from '../table.js';
import { isTestError } from '../test-command.js';
import type { TrialOutcome } from '../trials/record.js';
import { outcomeOfWord } from '../trials/spans.js';
import type { Outcome } from './result.js';

const PASS: Outcome = { kind: 'pass' };
const FAIL: Outcome = { kind: 'fail', failure: 'fail' };
const ERROR: Outcome = { kind: 'error' };

/** A skipped run has none. */
export const OUTCOMES: Record<TrialOutcome, Outcome | undefined> = {
  passes: PASS,
  failures: FAIL,
  errors: ERROR,
  skipped: undefined,
};

/** What a column's name says of its cells. */
const MEANINGS = {
  outcome: /^(test|run)?(outcome|result|status|verdict)$/,
  passed: /^(is)?(pass|passed|ok|success|succeeded)$/,
  failed: /^(is)?(fail|failed|failure)$/,
  exitCode: /^(exit|exitcode|exitstatus|returncode|rc)$/,
};
type Meaning = keyof typeof MEANINGS;

const YES = /^(true|yes|y|1(\.0+)?)$/i;
const NO = /^(false|no|n|0(\.0+)?)$/i;
const WHOLE = /^-?\d+(\.0+)?$/;
const MOST_OUTCOMES = 256;

const SAY_WHICH = 'Say which value is a pass, with --pass VALUE.';

export const meaningOf = (column: string): Meaning | undefined =>
  (Object.keys(MEANINGS) as Meaning[]).find((meaning) => MEANINGS[meaning].test(columnKey(column)));

function outcomeOfExit(code: number): Outcome {
  if (code === 0) return PASS;
  return isTestError(code) ? ERROR : { kind: 'fail', failure: `exit ${code}` };
}

const isFlag = (cell: string): boolean => YES.test(cell) || NO.test(cell);

/** Beside 0, a number other than 1 shows that a column holds exit codes, and not truth values. */
function holdsExitCodes(cells: string[]): boolean {
  const codes = cells.filter((cell) => WHOLE.test(cell)).map(Number);
  return codes.includes(0) && codes.some((code) => code !== 0 && code !== 1);
}

/** Gives nothing for a cell that is neither an exit code nor a truth value. */
function codeReader(column: string, cells: string[]): (cell: string) => Outcome | undefined {
  const meaning = meaningOf(column);
  const isExit = meaning === 'exitCode' || (meaning === 'outcome' && holdsExitCodes(cells));
  return (cell) => {
    if (isExit && WHOLE.test(cell)) return outcomeOfExit(Number(cell));
    if (!isFlag(cell) && !WHOLE.test(cell)) return undefined;
    if (isFlag(cell) && (meaning === 'passed' || (meaning === 'outcome' && !WHOLE.test(cell))))
      return YES.test(cell) ? PASS : FAIL;
    if (isFlag(cell) && meaning === 'failed') return YES.test(cell) ? FAIL : PASS;
    throw new InputError(
      `${quote(column)} has ${quote(cell)}, which could be a pass or a failure`,
      SAY_WHICH,
    );
  };
}

function passReader(pass: string): (cell: string) => Outcome | undefined {
  return (cell) => {
    if (cell === pass.toLowerCase()) return PASS;
    return isFlag(cell) ? FAIL : undefined;
  };
}

/**
 * What each of a column's cells means, by its text in lower case. Any other word than those for a pass, a
 * failure, an error or a skip names a class of failure.
 */
export function readOutcomes(
  column: string,
  cells: string[],
  pass?: string,
): Map<string, Outcome | undefined> {
  const written = [...new Set(cells.map((cell) => cell.toLowerCase()))];
  const distinct = written.filter((cell) => !isMissing(cell) || cell === pass?.toLowerCase());
  if (distinct.length > MOST_OUTCOMES) {
    const hint = 'Give failures of one kind the same name, or name another column with --outcome.';
    throw new InputError(`${quote(column)} has over ${MOST_OUTCOMES} different outcomes, the limit`, hint);
  }
  const readCode = pass === undefined ? codeReader(column, distinct) : passReader(pass);
  const outcomes = new Map<string, Outcome | undefined>();
  let mayHidePass = written.includes('none');
  for (const cell of distinct) {
    const word = outcomeOfWord(columnKey(cell.normalize('NFKC')));
    const outcome = readCode(cell) ?? (word && OUTCOMES[word]);
    mayHidePass ||= !outcome && !word;
    outcomes.set(cell, outcome ?? (word ? undefined : { kind: 'fail', failure: cell }));
  }
  // Without a known pass, one of the supposed classes may well be it, and so may "none".
  const lacksPass =
    pass === undefined
      ? mayHidePass && ![...outcomes.values()].includes(PASS)
      : !outcomes.has(pass.toLowerCase());
  if (lacksPass) {
    const found = written
      .filter(Boolean)
      .slice(0, 5)
      .map((cell) => quote(cell));
    throw new InputError(
      `${quote(column)} has ${found.join(', ')}, but no ${quote(pass ?? 'pass')}`,
      SAY_WHICH,
    );
  }
  return outcomes;
}
