import { InputError } from '../../errors.js';
import { quote } from '../../text.js';
import { grouped } from '../../words.js';
import { doubtsAbout } from './doubts.js';
import { type GatherOptions, gather } from './gather.js';
import { judgeTrials } from './judge.js';
import { readSample } from './read.js';
import { emptyHistory, type History, type Selection, type TrialRecord, UNNAMED } from './record.js';
import type { Trials } from './result.js';

export interface TrialsOptions extends Selection, GatherOptions {}

const namesIn = ({ tests }: TrialRecord): string[] => [...tests.keys()];

const isUnnamed = (record: TrialRecord): boolean => namesIn(record).every((name) => name === UNNAMED);

function checkUsage(sources: string[], { run, times, timeout }: TrialsOptions): void {
  const count = sources.length + (run === undefined ? 0 : 1);
  if (count < 1 || count > 2) {
    throw new InputError(
      `found ${count} samples, expected one, or two to compare`,
      'Each is counts such as 14/1000, a file, a folder of files, or the runs of --run.',
    );
  }
  if (run === undefined && (times !== undefined || timeout !== undefined))
    throw new InputError('--times and --timeout need --run', 'Add --run "command", or leave them out.');
}

function requireOneTest(record: TrialRecord): void {
  if (record.tests.size <= 1) return;
  throw new InputError(
    `found ${grouped(record.tests.size)} tests (${record.source}), but counts and commands are compared with one`,
    `Choose it with --test, such as --test ${quote(namesIn(record)[0])}.`,
  );
}

/** Each test's history in each sample. Counts and commands have no name, and take that of the other sample. */
function pairUp(records: TrialRecord[]): Map<string, History[]> {
  const names = new Set(records.flatMap(namesIn));
  if (records.some(isUnnamed)) {
    records.forEach(requireOneTest);
    const name = [...names].find((name) => name !== UNNAMED) ?? UNNAMED;
    return new Map([[name, records.map(({ tests }) => [...tests.values()][0] ?? emptyHistory())]]);
  }
  if (![...names].some((name) => records.every(({ tests }) => tests.has(name)))) {
    const [before, after] = records.map((record) => quote(namesIn(record)[0]));
    throw new InputError(
      `the samples have no test in common: the first has ${before}, and the second ${after}`,
      'Tests are matched by name. To compare others, give one as counts.',
    );
  }
  return new Map(
    [...names].map((name) => [name, records.map(({ tests }) => tests.get(name) ?? emptyHistory())]),
  );
}

/**
 * How often tests fail and, given a second sample, whether that has changed. Each source is counts such as
 * `14/1000`, or a file or folder of JUnit XML or OTLP spans.
 */
export async function analyzeTrials(
  sources: string | string[],
  options: TrialsOptions = {},
): Promise<Trials> {
  const list = [sources].flat();
  checkUsage(list, options);
  const records: TrialRecord[] = [];
  for (const source of list) records.push(await readSample(source, options));
  let interrupted = false;
  if (options.run !== undefined) {
    // Hours of runs must not end in a mistake that could be seen now.
    records.forEach(requireOneTest);
    const gathered = await gather(options.run, options);
    records.push(gathered.record);
    interrupted = gathered.interrupted;
  }
  return {
    version: 1,
    sources: records.map(({ source }) => source),
    ...judgeTrials(pairUp(records)),
    warnings: records.flatMap(doubtsAbout),
    interrupted,
  };
}
