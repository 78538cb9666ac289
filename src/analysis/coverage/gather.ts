import { entryOf } from '../../entry-of.js';
import { InputError, type Mistake } from '../../errors.js';
import { harmless } from '../../text.js';
import { firstFew } from '../../words.js';
import type { Repository } from '../lines/repository.js';
import { addHits, type Hits } from './hits.js';
import { readLcov } from './lcov.js';
import { PathMatcher } from './paths.js';
import type { Coverage } from './result.js';

/** The union of the jobs that ran at one commit. */
export interface Measured {
  commit: string;
  /** Every file of the commit, measured or not. */
  paths: string[];
  files: Map<string, Hits>;
}

export type Doubts = Pick<Coverage, 'unmatched' | 'warnings'>;

const firstThree = (names: string[]): string => harmless(firstFew(names, 3));

function describeUnmatched(matches: Map<string, string[]>, report: string, commit: string): Mistake[] {
  const absent = [...matches].filter(([, files]) => files.length === 0).map(([path]) => path);
  const ambiguous = [...matches]
    .filter(([, files]) => files.length > 1)
    .map(([path, files]) => `${path} (${firstThree(files)})`);
  const mistakes: Mistake[] = [];
  if (absent.length > 0) {
    mistakes.push({
      message: `${report}: left out what commit ${commit.slice(0, 12)} has no file for: ${firstThree(absent)}`,
      hint: 'Generated and system files are expected here. For others, check the revision and the repository.',
    });
  }
  if (ambiguous.length > 0) {
    mistakes.push({
      message: `${report}: left out what could be several files: ${firstThree(ambiguous)}`,
      hint: "Have the coverage tool write absolute paths, or paths from the repository's root.",
    });
  }
  return mistakes;
}

/** One job's hits, by the repository's paths. */
async function readJob(report: string, commit: string, matcher: PathMatcher, doubts: Doubts) {
  const { sources, warnings } = await readLcov(report);
  const matches = matcher.match([...sources.keys()]);
  const job: [path: string, hits: Hits][] = [];
  for (const [path, hits] of sources) {
    const candidates = matches.get(path) ?? [];
    if (candidates.length === 1) job.push([candidates[0], hits]);
    else doubts.unmatched.push({ report, path, candidates });
  }
  const mistakes = describeUnmatched(matches, report, commit);
  if (job.length === 0)
    throw new InputError([{ message: `no path in ${report} matches one file` }, ...mistakes]);
  doubts.warnings.push(...warnings, ...mistakes);
  return job;
}

async function unite(repo: Repository, commit: string, reports: string[], doubts: Doubts): Promise<Measured> {
  const paths = await repo.files(commit);
  const lengths = new Map<string, number>();
  const matcher = new PathMatcher(paths);
  const files = new Map<string, Hits>();
  for (const report of reports) {
    const overruns = new Map<string, string>();
    const job = await readJob(report, commit, matcher, doubts);
    const uncounted = job.map(([path]) => path).filter((path) => !lengths.has(path));
    for (const [path, length] of await repo.lineCounts(commit, uncounted)) lengths.set(path, length);
    for (const [path, hits] of job) {
      const united = entryOf(files, path, (): Hits => new Map());
      const length = lengths.get(path) ?? 0;
      for (const [line, count] of hits) {
        if (line <= length) addHits(united, line, count);
        else overruns.set(path, `${path}:${line} (it has ${length})`);
      }
    }
    if (overruns.size === 0) continue;
    doubts.warnings.push({
      message:
        `${report} is probably not from commit ${commit.slice(0, 12)}: ` +
        `left out lines past the end of ${firstThree([...overruns.values()])}`,
      hint: 'Give the revision that the tests ran at, as FILE@REV.',
    });
  }
  return { commit, paths, files };
}

/** Reads the runs, and unites those of each commit. Adds what it leaves out to `doubts`. */
export async function gather(repo: Repository, runs: Coverage['runs'], doubts: Doubts): Promise<Measured[]> {
  const reports = new Map<string, string[]>();
  for (const { file, commit } of runs) entryOf(reports, commit, () => []).push(file);
  const measured: Measured[] = [];
  for (const [commit, files] of reports) measured.push(await unite(repo, commit, files, doubts));
  return measured;
}
