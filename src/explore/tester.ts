import { runInNewContext } from 'node:vm';
import type { Outcome } from '../analysis/configurations/result.js';
import type { TestResult } from '../analysis/configurations/results-file.js';
import { type CommandRun, describeTimeout, isTestError, limitOf, runOnce } from '../analysis/test-command.js';
import { waitUpTo } from '../clock.js';
import { MILLISECOND } from '../definition/duration.js';
import { VARIABLE_NAME } from '../definition/space-model.js';
import { InputError, type Mistake } from '../errors.js';
import type { FailureClass, OptionValue, SpaceFile } from '../space/model.js';

const PATTERN_MILLISECONDS = 2000;
const OUTPUT_CHARACTERS = 2000;
/** The shell sets these itself, or can't work as usual without them. */
const RESERVED =
  /^(PATH|HOME|SHELL|IFS|ENV|BASH_ENV|PWD|OLDPWD|PPID|UID|RANDOM|OPTIND|PS[124]|_|MELTGEN_\w*)$/;
const TIMED_OUT: Outcome = { kind: 'fail', failure: 'timeout' };

export interface TestContext {
  /** From 0, and different for the runs that are under way at once. */
  slot: number;
  /** Comes when the run is to stop. */
  signal: AbortSignal;
}

type Named = Record<string, OptionValue>;
type Answer = Outcome | boolean | undefined;

/** It fails by throwing, or by giving `false` or an outcome that says so. */
export type TestFunction = (options: Named, context: TestContext) => Answer | Promise<Answer> | Promise<void>;

export interface TesterOptions {
  /** Replaces the space's command. */
  run?: TestFunction;
  /** A run that takes longer is stopped, and has failed. By default the space's, or else `10m`. */
  timeout?: string;
  onWarning?: (warning: Mistake) => void;
}

/** Tests one configuration. A run that the signal cut short has no result. */
export type Tester = (options: Named, context: TestContext) => Promise<TestResult | undefined>;

type Verdict = Pick<TestResult, 'outcome' | 'ending' | 'output'>;
type Judge = (options: Named, context: TestContext) => Promise<Verdict>;

/** Undefined if matching takes too long. Only a script's time limit can stop a regular expression. */
function matches(pattern: string, text: string): boolean | undefined {
  const scope = { expression: new RegExp(pattern, 'm'), text };
  try {
    return runInNewContext('expression.test(text)', scope, { timeout: PATTERN_MILLISECONDS });
  } catch {
    return undefined;
  }
}

/** Gives a failure the first class that fits it. */
function classify(
  unclassified: Verdict,
  classes: FailureClass[],
  text: string,
  code?: number | null,
): Verdict {
  for (const { name, exitCode, pattern } of classes) {
    if (exitCode !== undefined && exitCode !== code) continue;
    const fits = pattern === undefined || matches(pattern, text);
    if (fits) return { ...unclassified, outcome: { kind: 'fail', failure: name } };
    if (fits === undefined) {
      const ending = `${unclassified.ending}, but the pattern of "${name}" took too long to match`;
      return { ...unclassified, outcome: { kind: 'error' }, ending };
    }
  }
  return unclassified;
}

function judgeCommand({ exit, ending, output, transcript }: CommandRun, classes: FailureClass[]): Verdict {
  const verdict = (outcome: Outcome) => ({ outcome, ending, output });
  if (!exit) return verdict(TIMED_OUT);
  const { code, signal } = exit;
  if (code === 0) return verdict({ kind: 'pass' });
  if (isTestError(code) && !classes.some(({ exitCode }) => exitCode === code))
    return verdict({ kind: 'error' });
  return classify(verdict({ kind: 'fail', failure: signal ?? `exit ${code}` }), classes, transcript(), code);
}

function checkVariables({ options }: SpaceFile, onWarning: TesterOptions['onWarning']): void {
  for (const { name } of options) {
    if (!VARIABLE_NAME.test(name))
      throw new InputError(
        `the option "${name}" can't be an environment variable`,
        'Use only letters, digits and "_".',
      );
    if (RESERVED.test(name))
      throw new InputError(
        `the option "${name}" would replace a variable that the shell or meltgen needs`,
        'Rename it. The command can still set that variable from it.',
      );
    if (process.env[name] !== undefined)
      onWarning?.({ message: `the option "${name}" replaces the environment variable of that name` });
  }
}

function commandJudge(space: SpaceFile, limit: number, onWarning: TesterOptions['onWarning']): Judge {
  const { run, directory, failures } = space;
  if (!run?.trim())
    throw new InputError('the space has no command to run', 'Add one, such as "run: ./test.sh".');
  checkVariables(space, onWarning);
  return async (options, { slot, signal }) => {
    const variables = Object.entries({ ...options, MELTGEN_SLOT: slot });
    const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]));
    return judgeCommand(await runOnce(run, { env, directory, limit, signal }), failures);
  };
}

function outcomeOf(answer: unknown): Outcome {
  const { kind, failure = 'failed' } = Object(answer);
  if (answer === false || kind === 'fail') return { kind: 'fail', failure: String(failure) };
  return { kind: kind === 'error' ? 'error' : 'pass' };
}

function functionJudge(run: TestFunction, classes: FailureClass[], limit: number): Judge {
  const call: Judge = async (options, context) => {
    try {
      return { outcome: outcomeOf(await run({ ...options }, context)), ending: 'returned', output: '' };
    } catch (error) {
      const failure = error instanceof Error ? error.name : 'Error';
      const output = String(error);
      return classify({ outcome: { kind: 'fail', failure }, ending: 'threw', output }, classes, output);
    }
  };
  return async (options, { slot, signal }) => {
    const stop = new AbortController();
    const verdict = await waitUpTo(limit / MILLISECOND, call(options, { slot, signal: stop.signal }), signal);
    if (!verdict) stop.abort();
    return verdict ?? { outcome: TIMED_OUT, ending: describeTimeout(limit), output: '' };
  };
}

export function createTester(space: SpaceFile, { run, timeout, onWarning }: TesterOptions): Tester {
  const limit = limitOf(timeout ?? space.timeout);
  const judge = run ? functionJudge(run, space.failures, limit) : commandJudge(space, limit, onWarning);
  return async (options, context) => {
    const [time, began] = [new Date().toISOString(), performance.now()];
    const { outcome, ending, output } = await judge(options, context);
    if (context.signal.aborted) return undefined;
    const milliseconds = Math.round(performance.now() - began);
    return { outcome, time, milliseconds, ending, output: output.slice(-OUTPUT_CHARACTERS) };
  };
}
