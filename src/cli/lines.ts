import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { mapLines } from '../analysis/lines/mapping.js';
import { Repository } from '../analysis/lines/repository.js';
import { InputError } from '../errors.js';
import { type Io, toJson } from './io.js';

interface Flags {
  repo: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen lines ids src/gps.c --rev v4.2
  meltgen lines map src/gps.c:259 --from v4.2 --to main`;

/** A folder without links in its path, as git names the root. Its last parts may exist only in history. */
function realFolder(folder: string): string {
  if (existsSync(folder)) return realpathSync(folder);
  return folder === dirname(folder) ? folder : join(realFolder(dirname(folder)), basename(folder));
}

/** The path from the root of a file named from the current folder, or else from `--repo`. */
async function findFile(repo: Repository, dir: string, revision: string, file: string): Promise<string> {
  const paths = [resolve(file), resolve(dir, file)]
    .map((path) => relative(repo.root, join(realFolder(dirname(path)), basename(path))))
    .filter((path) => !isAbsolute(path) && path.split(sep)[0] !== '..')
    .map((path) => path.replaceAll(sep, '/'));
  const files = await repo.files(revision);
  const path = paths.find((candidate) => files.includes(candidate)) ?? paths[0];
  if (path !== undefined) return path;
  throw new InputError(
    `${file} is outside the repository at ${repo.root}`,
    'Name its repository with --repo.',
  );
}

async function showIds(file: string, flags: Flags & { rev: string }, io: Io): Promise<void> {
  const repo = await Repository.open(flags.repo);
  const path = await findFile(repo, flags.repo, flags.rev, file);
  const ids = (await repo.lines(flags.rev, path)).map(({ id }) => id);
  if (flags.json) return void io.stdout.write(toJson(ids));
  const text = await repo.text(flags.rev, path);
  const width = String(ids.length).length;
  io.stdout.write(ids.map((id, n) => `${id}  ${String(n + 1).padStart(width)}  ${text[n]}\n`).join(''));
}

async function showPlace(place: string, flags: Flags & { from: string; to: string }, io: Io): Promise<void> {
  const [, file, digits] = /^(.+):([1-9]\d*)$/s.exec(place) ?? [];
  if (!file) {
    throw new InputError(
      `found ${JSON.stringify(place)}, expected FILE:LINE`,
      'Lines count from 1: src/gps.c:259.',
    );
  }
  const repo = await Repository.open(flags.repo);
  const from = { path: await findFile(repo, flags.repo, flags.from, file), line: Number(digits) };
  const { length } = await repo.text(flags.from, from.path);
  if (from.line > length) {
    throw new InputError(`there is no line ${digits} in ${from.path} at ${flags.from}, which has ${length}`);
  }
  const to = (await mapLines(repo, flags.from, flags.to)).follow(from.path, from.line) ?? null;
  if (flags.json) io.stdout.write(toJson({ version: 1, from, to }));
  else io.stdout.write(to ? `${to.path}:${to.line}\n` : `gone: ${flags.to} does not have this line\n`);
}

export function addLinesCommand(program: Command, io: Io): void {
  const lines = program.command('lines').addHelpText('after', EXAMPLES);
  const subcommand = (name: string) =>
    lines
      .command(name)
      .option('--repo <dir>', 'a folder of the git repository', '.')
      .option('--json', 'print the result as JSON');
  subcommand('ids')
    .description('give each line of a file an id that it keeps as the code moves')
    .argument('<file>', 'a file, by its name at that revision')
    .option('--rev <revision>', 'a branch, tag or commit', 'HEAD')
    .action((file, flags) => showIds(file, flags, io));
  subcommand('map')
    .description('find a line in an earlier or later revision')
    .argument('<file:line>', 'a line at the first revision')
    .requiredOption('--from <revision>', 'the revision that has the line')
    .requiredOption('--to <revision>', 'the revision to find it in')
    .action((place, flags) => showPlace(place, flags, io));
}
