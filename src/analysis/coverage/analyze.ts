import { isAbsolute, posix, relative, sep } from 'node:path';
import { remembered } from '../../entry-of.js';
import { InputError } from '../../errors.js';
import { Repository } from '../lines/repository.js';
import { type Doubts, gather } from './gather.js';
import { countLines, rangesOf } from './hits.js';
import { type Projected, project } from './project.js';
import type { Coverage, CoverageCounts, CoverageDifference, FileCoverage } from './result.js';

/** An LCOV file, and the revision that its tests ran at: HEAD by default. */
export interface CoverageRun {
  file: string;
  rev?: string;
}

export interface CoverageOptions {
  /** A folder in the repository. By default, the working directory. */
  repo?: string;
  /** The revision to project onto. By default, HEAD. */
  rev?: string;
  /** Keeps one file or folder, named from the repository's root. */
  path?: string;
  /** The runs of another side. */
  compare?: CoverageRun[];
}

export function sumCounts(parts: CoverageCounts[]): CoverageCounts {
  const sum = (key: keyof CoverageCounts) => parts.reduce((total, part) => total + part[key], 0);
  return { covered: sum('covered'), coverable: sum('coverable'), unknown: sum('unknown') };
}

function describeFile(path: string, { hits, unknown }: Projected): FileCoverage {
  const lines = [...hits].sort(([a], [b]) => a - b);
  return {
    path,
    covered: lines.filter(([, count]) => count > 0).length,
    coverable: lines.length,
    unknown: countLines(unknown),
    hits: lines,
    unknownLines: unknown,
  };
}

function coveredOnlyBy(side: FileCoverage[], other: FileCoverage[]): CoverageDifference[] {
  const others = new Map(other.map(({ path, hits }) => [path, hits]));
  return side.flatMap(({ path, hits }) => {
    const theirs = new Map(others.get(path));
    const covered = hits.filter(([, count]) => count > 0).map(([line]) => line);
    const missed = rangesOf(covered.filter((line) => theirs.get(line) === 0));
    const unseen = rangesOf(covered.filter((line) => !theirs.has(line)));
    return missed.length + unseen.length > 0 ? [{ path, missed, unseen }] : [];
  });
}

function scopeOf(root: string, path: string): (file: string) => boolean {
  const fromRoot = isAbsolute(path) ? relative(root, path) : path;
  const scope = posix.normalize(fromRoot.replaceAll(sep, '/')).replace(/\/$/, '');
  return (file) => scope === '.' || file === scope || file.startsWith(`${scope}/`);
}

async function resolveRuns(repo: Repository, runs: CoverageRun[]): Promise<Coverage['runs']> {
  const commitOf = remembered((rev: string) => repo.resolve(rev));
  const resolved: Coverage['runs'] = [];
  for (const { file, rev = 'HEAD' } of runs) resolved.push({ file, commit: await commitOf(rev) });
  return resolved;
}

/** Unites the runs, and projects them onto one revision. */
export async function analyzeCoverage(runs: CoverageRun[], options: CoverageOptions = {}): Promise<Coverage> {
  const { rev = 'HEAD', path = '.', compare = [] } = options;
  if (runs.length === 0) throw new InputError('no LCOV file is given');
  const repo = await Repository.open(options.repo ?? '.');
  const commit = await repo.resolve(rev);
  const isInScope = scopeOf(repo.root, path);
  const doubts: Doubts = { unmatched: [], warnings: [] };

  async function sideOf(given: CoverageRun[]) {
    const resolved = await resolveRuns(repo, given);
    const projection = await project(repo, await gather(repo, resolved, doubts), commit);
    const files = [...projection]
      .filter(([file]) => isInScope(file))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([file, projected]) => describeFile(file, projected));
    return { runs: resolved, files };
  }

  const side = await sideOf(runs);
  const other = compare.length > 0 ? await sideOf(compare) : undefined;
  if (side.files.length === 0 && !other?.files.length) {
    throw new InputError(
      `the runs measure no file that ${rev} has${options.path ? ` in ${path}` : ''}`,
      options.path && "Name a file or folder from the repository's root, as it is at that revision.",
    );
  }
  const comparison = other && {
    runs: other.runs,
    onlyRuns: coveredOnlyBy(side.files, other.files),
    onlyCompared: coveredOnlyBy(other.files, side.files),
  };
  return { version: 1, commit, ...sumCounts(side.files), ...side, comparison, ...doubts };
}
