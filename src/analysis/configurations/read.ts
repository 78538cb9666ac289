import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../errors.js';
import { headOf, inspect } from '../../input-files.js';
import { signalOf } from '../../otlp/files.js';
import type { Option } from '../../space/model.js';
import { Space } from '../../space/space.js';
import { analyzeRuns } from './analyze.js';
import { type Observed, tabulate } from './read-options.js';
import { readSpanRuns } from './read-spans.js';
import { type ColumnOptions, readRunTable } from './read-table.js';
import type { ConfigurationAnalysis, Run } from './result.js';
import { readResults } from './results-file.js';

export type ConfigurationsOptions = ColumnOptions;

export interface Configurations extends ConfigurationAnalysis {
  /** What was left out of the data, and why. */
  notes: string[];
}

interface Runs {
  options: Option[];
  runs: Run[];
  notes: string[];
  /** Only if all the runs are explore's, of one space. */
  space?: Space;
}

type Results = Awaited<ReturnType<typeof readResults>>;

const KINDS = "Give explore's results, a CSV or Parquet table, or OTLP spans in a file or a folder.";

async function readSource(path: string, choices: ColumnOptions): Promise<Results | Observed> {
  if ((await inspect(path, KINDS)).isDirectory()) return readSpanRuns(path);
  const head = await headOf(path);
  if (signalOf(head) || /\.(pb|binpb|proto)$/i.test(path)) return readSpanRuns(path);
  return /^\s*\{/.test(String(head)) ? readResults(path) : readRunTable(path, choices);
}

function observed(source: Results | Observed): Observed {
  if ('observations' in source) return source;
  const observations = source.runs.map(({ configuration, outcome }) => ({
    settings: new Map(source.space.options.map(({ name, values }, i) => [name, values[configuration[i]]])),
    outcome,
  }));
  return { observations, notes: [] };
}

/** Its constraints let the learner tell which rules are the same, and which configurations can exist. */
function ofOneSpace(sources: (Results | Observed)[]): Runs | undefined {
  const results = sources.filter((source) => 'space' in source);
  if (results.length < sources.length) return undefined;
  const outline = ({ space }: Results) => [space.options, space.constraints.map(({ text }) => text)];
  if (!results.every((each) => isDeepStrictEqual(outline(each), outline(results[0])))) return undefined;
  const [{ space }] = results;
  return {
    options: space.options,
    runs: results.flatMap(({ runs }) => runs),
    notes: [],
    space: new Space(space),
  };
}

function pooled(sources: Observed[], chosen?: string[]): Runs {
  const { options, runs, notes } = tabulate(
    sources.flatMap(({ observations }) => observations),
    chosen,
  );
  const allNotes = [...new Set(sources.flatMap((source) => source.notes)), ...notes];
  if (options.length > 0) return { options, runs, notes: allNotes };
  throw new InputError(`the runs have no options. ${allNotes.join(' ')}`.trim(), 'Name them with --options.');
}

async function readRuns(paths: string[], choices: ColumnOptions): Promise<Runs> {
  if (paths.length === 0) throw new InputError('there are no files to read', KINDS);
  const sources: (Results | Observed)[] = [];
  for (const path of new Set(paths)) {
    const source = await readSource(path, choices);
    if (('runs' in source ? source.runs : source.observations).length === 0)
      throw new InputError(`${path} has no runs`, KINDS);
    sources.push(source);
  }
  return (
    (choices.options ? undefined : ofOneSpace(sources)) ?? pooled(sources.map(observed), choices.options)
  );
}

/** The analysis, with the runs that a scoreboard lists. */
export async function analyzeFiles(
  paths: string[],
  choices: ConfigurationsOptions,
): Promise<{ analysis: Configurations; runs: Run[] }> {
  const { options, runs, notes, space } = await readRuns(paths, choices);
  return { analysis: { ...analyzeRuns(options, runs, space), notes }, runs };
}

/** Finds the combinations of options under which runs fail, in explore's results, tables or OTLP spans. */
export async function analyzeConfigurations(
  paths: string | string[],
  options: ConfigurationsOptions = {},
): Promise<Configurations> {
  return (await analyzeFiles([paths].flat(), options)).analysis;
}
