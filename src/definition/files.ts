import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.js';
import { suggest } from '../suggest.js';
import { decodeUtf8 } from '../text.js';
import { grouped } from '../words.js';
import { LIMITS } from './limits.js';
import { isTarget, parseTarget, type Target } from './target.js';

const SHIPPED = fileURLToPath(new URL('../../definitions/', import.meta.url));
const shippedFile = (name: string): string => join(SHIPPED, `${name}.yaml`);

export interface DefinitionFile {
  file: string;
  /** Whether it was found in a folder, rather than named. */
  inFolder: boolean;
}

/** The names of the definitions that come with the package. */
export function shippedDefinitions(): string[] {
  return filesIn(SHIPPED).map((name) => basename(name, '.yaml'));
}

/** Each shipped definition, described by the comment on its first line. */
export function describeShipped(): { name: string; description: string; file: string }[] {
  return shippedDefinitions().map((name) => {
    const file = shippedFile(name);
    return { name, description: /^# *(.*)/.exec(readText(file))?.[1] ?? '', file };
  });
}

/** The files that a path stands for: itself, those of a folder, or a shipped definition. */
export function findFiles(path: string): DefinitionFile[] {
  if (!existsSync(path)) {
    const shipped = shippedDefinitions();
    if (shipped.includes(path)) return [{ file: shippedFile(path), inFolder: false }];
    const neighbours = filesIn(dirname(path)).map((name) => join(dirname(path), name));
    throw new InputError(
      `there is no file, folder or shipped definition called "${path}"`,
      slashHint(path) ?? suggest(path, [...neighbours, ...shipped]),
    );
  }
  if (!statSync(path).isDirectory()) return [{ file: path, inFolder: false }];
  const names = filesIn(path);
  if (names.length === 0) {
    throw new InputError(
      `the folder ${path} has no .yaml, .yml or .json file`,
      'Subfolders are not searched.',
    );
  }
  return names.map((name) => ({ file: join(path, name), inFolder: true }));
}

/** Drops the repeats of a file that is reached twice, such as by its folder and by its name. */
export function withoutRepeats(files: DefinitionFile[]): DefinitionFile[] {
  return [...new Map(files.map((found) => [resolve(found.file), found])).values()];
}

/** The target files in those of `paths` that are folders. */
export function findTargetFiles(paths: string[]): string[] {
  const files = paths.flatMap((path) =>
    filesIn(path).map((name) => ({ file: join(path, name), inFolder: true })),
  );
  return withoutRepeats(files)
    .map(({ file }) => file)
    .filter((file) => isTarget(readText(file)));
}

export function loadTarget(file: string): Target {
  return parseTarget(file, readText(file));
}

function filesIn(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return reading(folder, () => readdirSync(folder, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.(ya?ml|json)$/i.test(entry.name))
    .map((entry) => entry.name)
    .sort();
}

export function readText(file: string): string {
  const stats = reading(file, () => statSync(file));
  if (stats.isCharacterDevice()) throw new InputError(`${file} is a device, not a file`);
  checkSize(file, stats.size);
  return decodeUtf8(
    file,
    reading(file, () => readFileSync(file)),
  );
}

export function checkSize(file: string, bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  throw new InputError(
    `${file} has ${grouped(bytes)} bytes, and the limit for a definition file is ${grouped(LIMITS.fileBytes)}`,
  );
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${(error as Error).message}`, slashHint(path));
  }
}

function slashHint(path: string): string | undefined {
  return sep === '/' && path.includes('\\')
    ? 'Put / between folders, which works on Windows too.'
    : undefined;
}
