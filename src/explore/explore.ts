import { analyzeRuns } from '../analysis/configurations/analyze.js';
import type { ConfigurationAnalysis, Run } from '../analysis/configurations/result.js';
import { openResults, type RunRecord } from '../analysis/configurations/results-file.js';
import { checkWhole, InputError } from '../errors.js';
import type { SpaceFile } from '../space/model.js';
import { Space } from '../space/space.js';
import { Agent } from './agent.js';
import { runLocally, slotsFor } from './local.js';
import { runOnWorkers } from './redis/coordinator.js';
import { connect } from './redis/link.js';
import { type RedisOptions, Unreachable } from './redis/options.js';
import { Steering, type Strategy } from './steering.js';
import { createTester, type TesterOptions } from './tester.js';

export const DEFAULT_BUDGET = 300;
export const STRATEGIES: Strategy[] = ['adaptive', 'uniform', 'pairwise', '3-way'];

export interface ExploreOptions extends TesterOptions, Partial<RedisOptions> {
  /** The most runs, counting those already in `results`. 300 by default. */
  budget?: number;
  /** How many runs are under way at once. 1 by default. */
  parallel?: number;
  seed?: number;
  strategy?: Strategy;
  /** A file to append each run to, and to resume from. */
  results?: string;
  /** Stops the runs under way, which are not counted. */
  signal?: AbortSignal;
  onRun?: (run: RunRecord, number: number) => void;
  onMessage?: (message: string) => void;
}

export interface Exploration {
  analysis: ConfigurationAnalysis;
  runs: Run[];
  /** What ended it early. */
  problem?: Unreachable;
}

function check({ budget = DEFAULT_BUDGET, strategy = 'adaptive', redis, ...others }: ExploreOptions): void {
  checkWhole('the budget', budget, 1);
  if (!STRATEGIES.includes(strategy))
    throw new InputError(`there is no strategy "${strategy}"`, `Use one of ${STRATEGIES.join(', ')}.`);
  const misplaced =
    redis === undefined ? (['queue', 'wait'] as const) : (['parallel', 'timeout', 'run'] as const);
  const name = misplaced.find((one) => others[one] !== undefined);
  if (name)
    throw new InputError(
      redis === undefined ? `--${name} needs --redis` : `with --redis, each worker has its own --${name}`,
    );
}

/** Checks all that it can at once, so that a mistake is found before the results file is touched. */
function runnerFor(file: SpaceFile, options: ExploreOptions): (agent: Agent) => Promise<void> {
  const { redis } = options;
  if (redis === undefined) {
    const [test, slots] = [createTester(file, options), slotsFor(options.parallel)];
    return (agent) => runLocally(agent, test, slots, options.signal);
  }
  return async (agent) => {
    const link = await connect(file, { ...options, redis });
    await runOnWorkers(agent, link, options).finally(() => link.connection.disconnect());
  };
}

function warnOfDoubts(
  { runs, errors, failures }: ConfigurationAnalysis,
  { onWarning }: ExploreOptions,
): void {
  if (runs > 0 && errors === runs)
    onWarning?.({
      message: 'every run was a test error, so nothing was tested',
      hint: 'Exit code 125 means that the command could not test, and 126 or 127 that it could not be run or found.',
    });
  else if (runs > 1 && failures + errors === runs)
    onWarning?.({ message: 'no run passed', hint: 'Check that the command works at all.' });
}

/** As `explore`, but it keeps the runs, and what it has learned when Redis or the workers are lost. */
export async function runExploration(file: SpaceFile, options: ExploreOptions): Promise<Exploration> {
  check(options);
  const { budget = DEFAULT_BUDGET, seed = 0, strategy, results, onRun, onMessage } = options;
  const space = new Space(file);
  const runJobs = runnerFor(file, options);
  const stored = results === undefined ? undefined : openResults(results, file);
  if (stored?.runs.length)
    onMessage?.(`Resuming ${results}, which holds ${stored.runs.length} of a budget of ${budget} runs`);
  const agent = new Agent(space, new Steering(space, { seed, strategy }), { budget, file: stored, onRun });
  let problem: Unreachable | undefined;
  await runJobs(agent).catch((error) => {
    if (!(error instanceof Unreachable)) throw error;
    problem = error;
  });
  const analysis = analyzeRuns(space.options, agent.runs, space);
  warnOfDoubts(analysis, options);
  return { analysis, runs: agent.runs, problem };
}

/** Runs configurations of a space, steering towards its failures, and says which options explain them. */
export async function explore(
  space: SpaceFile,
  options: ExploreOptions = {},
): Promise<ConfigurationAnalysis> {
  const { analysis, problem } = await runExploration(space, options);
  if (problem) throw problem;
  return analysis;
}
