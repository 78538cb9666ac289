import { InputError } from '../../errors.js';
import type { Versions } from './data.js';
import { judgeRollout } from './judge.js';
import { type Reading, readRollout } from './read/read.js';
import { findSources, type Source } from './read/sources.js';
import type { Rollout } from './result.js';
import { SiteLines } from './site-lines.js';

export interface RolloutOptions extends Versions {
  /** When a verdict may be taken, in hours after the first upgrade. */
  looks?: number[];
  /** A DuckDB file to which the events are added. All that it then holds is judged. */
  db?: string;
  /** The firmware's git repository, by which sites are matched across the versions as their lines move. */
  repo?: string;
}

function checkOptions({ beta, stable, looks, repo }: RolloutOptions): void {
  if (typeof beta !== 'string' || typeof stable !== 'string')
    throw new InputError('beta and stable must each be a firmware version, as text');
  if (beta === stable) throw new InputError(`Beta and Stable are both "${beta}", expected two versions`);
  if (repo !== undefined && (typeof repo !== 'string' || repo === ''))
    throw new InputError("repo must be the folder of the firmware's git repository");
  if (looks && !(looks.length > 0 && looks.every((hours) => Number.isFinite(hours) && hours > 0)))
    throw new InputError('there must be at least one look, and each must be after the first upgrade');
}

export type Judged = { rollout: Rollout } & Pick<Reading, 'reaches'>;

const NO_SITES = 'The data has no sites to follow through the repository.';

/** Checks the options and the repository before any data is read, and gives a judge that may be asked again. */
export async function prepareJudge(
  options: RolloutOptions,
  isGrowing: boolean,
): Promise<(sources: Source[]) => Promise<Judged>> {
  checkOptions(options);
  const { beta, stable, looks, db, repo } = options;
  const lines = repo === undefined ? undefined : await SiteLines.open(repo, options);
  return async (sources) => {
    const { data, notes, reaches } = await readRollout(sources, { beta, stable, db, isGrowing });
    const groups = data.kind === 'events' ? await lines?.group(data) : undefined;
    const rollout = judgeRollout(data, { beta, stable, looks, groups });
    if (lines && rollout.sites.length === 0) notes.push(NO_SITES);
    const commits = lines && { commits: lines.commits };
    return { rollout: { ...rollout, ...commits, notes: [...rollout.notes, ...notes] }, reaches };
  };
}

/** Says whether Beta is safe to promote, from files or folders of events or per-device tables. */
export async function analyzeRollout(paths: string | string[], options: RolloutOptions): Promise<Rollout> {
  const judge = await prepareJudge(options, false);
  return (await judge(await findSources([paths].flat()))).rollout;
}
