import { type Command, Option } from 'commander';
import type { TestResult } from '../analysis/configurations/results-file.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { EXIT, InputError, type Mistake } from '../errors.js';
import {
  DEFAULT_BUDGET,
  type Exploration,
  type ExploreOptions,
  runExploration,
  STRATEGIES,
} from '../explore/explore.js';
import { MOST_PARALLEL } from '../explore/local.js';
import { Unreachable } from '../explore/redis/options.js';
import { work } from '../explore/redis/worker.js';
import { describeConfigurations, valueText } from '../report/configurations.js';
import { scoreboardPage } from '../report/scoreboard.js';
import { loadSpace } from '../space/load.js';
import type { OptionValue } from '../space/model.js';
import { printable } from '../text.js';
import { type Io, interruptible, printResult, warn } from './io.js';
import { splitPair, wholeNumber } from './options.js';

type Limit = [name: string, values: string[]];

interface ExploreFlags extends ExploreOptions {
  json?: boolean;
  html?: string;
  worker?: boolean;
  fixed?: Limit[];
  allow?: Limit[];
}

const EXAMPLES = `
Exits with 0 if no run failed, 1 if any did, and 3 if nothing could be judged.

Examples:
  meltgen explore space.yaml
  meltgen explore space.yaml --budget 1000 --parallel 4 --results runs.jsonl --html scoreboard.html
  meltgen explore space.yaml --redis redis://queue.internal --results runs.jsonl
  meltgen explore space.yaml --redis redis://queue.internal --worker --fixed os=linux`;

function limits(example: string, split: (values: string) => string[]) {
  return (text: string, earlier: Limit[] = []): Limit[] => {
    const [name, values] = splitPair(text, example);
    return [...earlier, [name, split(values)]];
  };
}

/** Prints a line for each run, with the output of the first to go wrong in each way. */
function runPrinter(io: Io) {
  const shown = new Set(['pass']);
  return (
    options: Record<string, OptionValue>,
    { outcome, ending, output }: TestResult,
    label = '',
  ): void => {
    const words = {
      pass: 'pass',
      error: `test error (it ${ending})`,
      fail: `fail (${'failure' in outcome && outcome.failure})`,
    };
    const verdict = printable(words[outcome.kind]);
    const settings = Object.entries(options).map(([name, value]) => `${printable(name)}=${valueText(value)}`);
    io.stderr.write(`${label}${verdict}: ${settings.join(' ')}\n`);
    if (output && !shown.has(verdict))
      for (const line of output.split('\n')) io.stderr.write(`    ${printable(line)}\n`);
    shown.add(verdict);
  };
}

function messagesTo(io: Io) {
  return {
    onMessage: (message: string) => io.stderr.write(`${message}\n`),
    onWarning: (mistake: Mistake) => warn(io, mistake),
  };
}

function exitCodeOf({ analysis: { runs, failures, errors }, problem }: Exploration): number {
  if (failures > 0) return EXIT.failed;
  return problem || errors === runs ? EXIT.inconclusive : EXIT.success;
}

async function workerAction(path: string, flags: ExploreFlags, io: Io): Promise<number> {
  const { redis, fixed = [], allow = [] } = flags;
  if (redis === undefined) throw new InputError('--worker needs --redis');
  try {
    await work(loadSpace(path), {
      ...flags,
      ...messagesTo(io),
      redis,
      limits: [...fixed, ...allow],
      onResult: runPrinter(io),
    });
    return EXIT.success;
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    io.stderr.write(`error: ${error.message}\n`);
    return EXIT.inconclusive;
  }
}

async function exploreAction(path: string, flags: ExploreFlags, io: Io): Promise<number> {
  if (flags.fixed ?? flags.allow) throw new InputError('--fixed and --allow need --worker');
  if (flags.html !== undefined) checkWritable(flags.html, [path, flags.results]);
  const print = runPrinter(io);
  const exploration = await runExploration(loadSpace(path), {
    ...flags,
    ...messagesTo(io),
    onRun: (run, number) => print(run.options, run, `${number} `),
  });
  const { analysis, runs, problem } = exploration;
  if (problem) io.stderr.write(`error: ${problem.message}\n`);
  if (flags.signal?.aborted) io.stderr.write('Interrupted. The runs that finished are counted.\n');
  printResult(io, flags.json, analysis, describeConfigurations);
  if (flags.html !== undefined) saveFile(flags.html, scoreboardPage(analysis, runs));
  return exitCodeOf(exploration);
}

export function addExploreCommand(program: Command, io: Io): void {
  const coordinatorOnly = ['budget', 'seed', 'strategy', 'results', 'json', 'html'];
  program
    .command('explore')
    .argument('<space>', 'a YAML or JSON file of options, constraints and a command to run')
    .option(
      '--budget <n>',
      `the most runs, with those in --results; ${DEFAULT_BUDGET} by default`,
      wholeNumber(1),
    )
    .option(
      '--parallel <n>',
      'runs at once, each with its own $MELTGEN_SLOT; 1 by default',
      wholeNumber(1, MOST_PARALLEL),
    )
    .option('--timeout <time>', "a run that takes longer is stopped and has failed; the space's, or 10m")
    .option('--seed <n>', 'for the choice of configurations', wholeNumber(0))
    .addOption(new Option('--strategy <name>', 'how to choose them; adaptive by default').choices(STRATEGIES))
    .option('--results <file>', 'append each run to this file, and resume from it')
    .option('--json', 'print the result as JSON')
    .option('--html <file>', 'write a scoreboard')
    .optionsGroup('Many machines:')
    .option('--redis <url>', 'send the jobs to workers, through this Redis')
    .addOption(
      new Option('--worker', "run jobs from Redis, with this space's command").conflicts(coordinatorOnly),
    )
    .option(
      '--fixed <name=value>',
      "an option that the worker's platform fixes (repeatable)",
      limits('os=linux', (value) => [value]),
    )
    .option(
      '--allow <name=a,b>',
      'the only values that the worker may run (repeatable)',
      limits('batch=100,1000', (values) => values.split(',')),
    )
    .option('--queue <name>', 'keeps apart projects that share a Redis and have the same options')
    .option('--wait <time>', 'how long to wait for Redis, or for a worker; 30s by default')
    .addHelpText('after', EXAMPLES)
    .action((path: string, flags: ExploreFlags) =>
      interruptible(io, async (signal) => {
        const action = flags.worker ? workerAction : exploreAction;
        const exitCode = await action(path, { ...flags, signal }, io);
        io.exitCode = signal.aborted ? EXIT.interrupted : exitCode;
      }),
    );
}
