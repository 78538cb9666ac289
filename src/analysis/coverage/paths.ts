import { posix } from 'node:path';
import { entryOf } from '../../entry-of.js';
import { greatest } from '../../numbers.js';

/** One way to read a report's path as a file of the repository. */
interface Reading {
  file: string;
  /** What the path has before the file's: the checkout's place on another machine. */
  checkout: string;
  /** What the path lacks: the subfolder in which the tests ran. */
  subfolder: string;
}

const ABSOLUTE = /^([a-z]:)?\//i;
const originOf = ({ checkout, subfolder }: Reading) => `${checkout}\0${subfolder}`;

/** Where each of a path's names starts. */
const startsOf = (path: string) => [0, ...Array.from(path.matchAll(/\//g), ({ index }) => index + 1)];

/** a/b/c, b/c and c. */
const suffixesOf = (path: string) => startsOf(path).map((start) => path.slice(start));

/** Matches the paths of reports to the files of one commit. */
export class PathMatcher {
  private readonly files: Set<string>;
  private readonly bySuffix = new Map<string, string[]>();

  constructor(files: string[]) {
    this.files = new Set(files);
    for (const file of files) {
      for (const suffix of suffixesOf(file).slice(1)) entryOf(this.bySuffix, suffix, () => []).push(file);
    }
  }

  /**
   * The files that each path of one report may mean: none, one, or several if it is ambiguous.
   * A report's paths mostly share an origin, so each reading is backed by the paths that it explains.
   */
  match(paths: string[]): Map<string, string[]> {
    const readings = paths.map((path) => this.readingsOf(path));
    const backing = new Map<string, number>();
    for (const origin of readings.flat().map(originOf)) backing.set(origin, (backing.get(origin) ?? 0) + 1);
    const most = greatest([...backing.values()], 0);
    const backingOf = (reading: Reading) => backing.get(originOf(reading)) ?? 0;

    // Neither /usr/include/util.h nor CHECKOUT/node_modules/x/index.js is the repository's file of that name.
    const isStranger = (reading: Reading, path: string) => {
      const isNameAlone = !(reading.subfolder ? path : reading.file).includes('/');
      if (isNameAlone && originOf(reading) !== '\0' && backingOf(reading) === 1 && most > 1) return true;
      return enclosing(reading.checkout).some(
        (checkout) => backingOf({ ...reading, checkout }) > backingOf(reading),
      );
    };

    return new Map(
      paths.map((path, index) => {
        const likely = readings[index].filter((reading) => !isStranger(reading, path));
        const best = greatest(likely.map(backingOf), 0);
        const tied = likely.filter((reading) => backingOf(reading) === best);
        // Among equals, a path that is whole, or else one that holds a file's whole path, needs no guess.
        const plain = tied.find(({ subfolder }) => subfolder === '');
        const isClear = plain && (plain.checkout === '' || tied.every(({ subfolder }) => subfolder === ''));
        return [path, (isClear ? [plain] : tied).map(({ file }) => file)];
      }),
    );
  }

  /** The longest match comes first. */
  private readingsOf(written: string): Reading[] {
    const path = this.files.has(written)
      ? written
      : posix.normalize(written.replaceAll('\\', '/')).replace(/^(\.\.\/)+/, '');
    const whole = suffixesOf(path)
      .filter((file) => this.files.has(file))
      .map((file) => ({ file, checkout: path.slice(0, -file.length), subfolder: '' }));
    const partial = (this.bySuffix.get(path) ?? []).map((file) => ({
      file,
      checkout: '',
      subfolder: file.slice(0, -path.length),
    }));
    return [...whole, ...partial];
  }
}

/** The folders that hold one. For a relative folder, they include the empty path. */
function enclosing(folder: string): string[] {
  const folders = startsOf(folder)
    .slice(0, -1)
    .map((end) => folder.slice(0, end));
  return ABSOLUTE.test(folder) ? folders.slice(1) : folders;
}
