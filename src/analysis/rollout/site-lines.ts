import { posix } from 'node:path';
import { entryOf, remembered } from '../../entry-of.js';
import { InputError } from '../../errors.js';
import { GitError } from '../lines/git.js';
import { type LineMapping, mapLines } from '../lines/mapping.js';
import { Repository } from '../lines/repository.js';
import { BETA, type EventData, STABLE, type Versions } from './data.js';
import type { SiteIdentity, SitePlace } from './result.js';
import { commitOfVersion } from './revisions.js';
import type { SiteGroups } from './sites.js';

const SITE = /^(\[.\]\.)(.+)\.(\d+)$/s;

function parseSite(site: string): { level: string; file: string; line: number } {
  const [, level = '', file = '', line = 0] = SITE.exec(site) ?? [];
  return { level, file, line: Number(line) };
}

const withoutExtension = (path: string): string => path.slice(0, path.length - posix.extname(path).length);

const endsWithName = (path: string, name: string): boolean => `/${path}`.endsWith(`/${name}`);

/** What the other version would call a site, going by how this one does. */
function renamed({ site, path }: SitePlace, to: { path: string; line: number }): SitePlace {
  const { level, file } = parseSite(site);
  const spelled = endsWithName(path, file) ? to.path : withoutExtension(to.path);
  const name = spelled.split('/').slice(-file.split('/').length).join('/');
  return { site: `${level}${name}.${to.line}`, path: to.path, line: to.line };
}

/** One version's source. Each file is read once, however often the data is judged. */
class Tree {
  private readonly pathsByName = new Map<string, string[]>();
  readonly linesOf = remembered((path: string) => this.repo.lines(this.commit, path));
  private readonly lengthOf = remembered(async (path: string) => {
    try {
      return (await this.repo.text(this.commit, path)).length;
    } catch (error) {
      // A binary file, such as Gps.o beside Gps.c, has no lines.
      if (error instanceof InputError && !(error instanceof GitError)) return 0;
      throw error;
    }
  });

  constructor(
    private readonly repo: Repository,
    readonly commit: string,
    paths: string[],
    readonly toOther: LineMapping,
  ) {
    for (const path of paths) {
      const base = posix.basename(path);
      for (const name of new Set([base, withoutExtension(base)]))
        entryOf(this.pathsByName, name, () => []).push(path);
    }
  }

  static async open(repo: Repository, commit: string, other: string): Promise<Tree> {
    return new Tree(repo, commit, await repo.files(commit), await mapLines(repo, commit, other));
  }

  /** The files of a site's name that are long enough to have its line. */
  async placesOf(site: string): Promise<SitePlace[]> {
    const { file, line } = parseSite(site);
    const places: SitePlace[] = [];
    for (const path of this.pathsByName.get(posix.basename(file)) ?? []) {
      const isNamed = endsWithName(path, file) || endsWithName(withoutExtension(path), file);
      if (isNamed && line >= 1 && line <= (await this.lengthOf(path))) places.push({ site, path, line });
    }
    return places;
  }
}

/** For each site name, the versions on which it was logged. */
function versionsOfNames({ packets, sites }: EventData): number[][] {
  const isLogged = [STABLE, BETA].map(() => new Uint8Array(sites.names.length));
  for (let entry = 0; entry < sites.site.length; entry++)
    if (sites.count[entry] > 0) isLogged[packets.version[sites.packet[entry]]][sites.site[entry]] = 1;
  return sites.names.map((_, name) => [STABLE, BETA].filter((version) => isLogged[version][name]));
}

function unplaced(site: string, places: SitePlace[]): SiteIdentity {
  if (places.length === 0) return { site, change: 'unknown' };
  return { site, change: 'ambiguous', candidates: places.map(({ path }) => path) };
}

/** Tells which sites of the two versions are one line of the firmware's source. */
export class SiteLines {
  private readonly describe = remembered((commit: string) => this.repo.describe(commit));

  private constructor(
    private readonly repo: Repository,
    /** By version. */
    private readonly trees: Tree[],
  ) {}

  static async open(directory: string, versions: Versions): Promise<SiteLines> {
    const repo = await Repository.open(directory);
    const beta = await commitOfVersion(repo, versions.beta);
    const stable = await commitOfVersion(repo, versions.stable);
    return new SiteLines(repo, [await Tree.open(repo, stable, beta), await Tree.open(repo, beta, stable)]);
  }

  get commits(): Versions {
    return { beta: this.trees[BETA].commit, stable: this.trees[STABLE].commit };
  }

  async group(data: EventData): Promise<SiteGroups> {
    const groups: SiteGroups = { sites: [], siteOf: [[], []] };
    const known = new Map<string, number>();
    for (const [name, versions] of versionsOfNames(data).entries()) {
      const identities = await this.identify(data.sites.names[name], versions);
      for (const [i, identity] of identities.entries()) {
        const { site, change, path, line } = identity;
        const key = JSON.stringify(path ? [parseSite(site).level, change, path, line] : site);
        const place = known.get(key) ?? groups.sites.push(await this.withCommit(identity)) - 1;
        known.set(key, place);
        groups.siteOf[versions[i]][name] = place;
      }
    }
    return groups;
  }

  /** A name that either version can't place is matched by number on both. */
  private async identify(site: string, versions: number[]): Promise<SiteIdentity[]> {
    const identities: SiteIdentity[] = [];
    for (const version of versions) {
      const places = await this.trees[version].placesOf(site);
      if (places.length !== 1) return versions.map(() => unplaced(site, places));
      identities.push(this.follow(places[0], version));
    }
    return identities;
  }

  private follow(here: SitePlace, version: number): SiteIdentity {
    const to = this.trees[version].toOther.follow(here.path, here.line);
    if (!to) return { ...here, change: version === BETA ? 'new' : 'gone' };
    if (to.path === here.path && to.line === here.line) return { ...here, change: 'same' };
    const there = renamed(here, to);
    return version === BETA
      ? { ...here, change: 'moved', from: there }
      : { ...there, change: 'moved', from: here };
  }

  private async withCommit(identity: SiteIdentity): Promise<SiteIdentity> {
    const { change, path, line } = identity;
    if (path === undefined || line === undefined) return identity;
    const lines = await this.trees[change === 'gone' ? STABLE : BETA].linesOf(path);
    return { ...identity, ...(await this.describe(lines[line - 1].commit)) };
  }
}
