import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryOf } from '../../entry-of.js';
import { InputError, type Mistake } from '../../errors.js';
import { quote } from '../../text.js';
import { addHits, type Hits } from './hits.js';
import type { Coverage } from './result.js';

const LONGEST_PATH = 4096;
const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
const RECORD = /^([A-Z]{2,8}):(.*)$/s;
/** A line, a count and perhaps a checksum. Some tools print a large count as 1e+06. */
const LINE_DATA = /^\s*(\d+)\s*,\s*(-?\d+(?:\.\d+)?(?:[eE]\+?\d+)?)\s*(?:,[^,:]*)?$/;
const CUT_SHORT = 'The file was probably cut short. Write it again, once the tests have ended.';

export interface Lcov {
  /** By the path as it is written. */
  sources: Map<string, Hits>;
  warnings: Mistake[];
}

/** Keeps the line records. Those of functions, branches and totals are passed over. */
export function parseLcov(text: string, file: string): Lcov {
  const sources = new Map<string, Hits>();
  const warnings: Mistake[] = [];
  let section: Hits | undefined;
  let line = 0;
  const here = (message: string, hint: string) => ({ message, hint, at: { file, line, column: 1 } });
  const refuse = (message: string, hint: string) => new InputError([here(message, hint)]);

  function open(path: string): Hits {
    if (section) throw refuse('found SF:, expected end_of_record first', CUT_SHORT);
    if (path === '' || path.length > LONGEST_PATH) {
      throw refuse(`found SF:${quote(path)}, expected a path`, `A path has 1 to ${LONGEST_PATH} characters.`);
    }
    return entryOf(sources, path, () => new Map());
  }

  function count(data: string): void {
    if (!section) throw refuse('found DA: outside a section', 'An SF: line with the path comes first.');
    const [, number, hits] = LINE_DATA.exec(data) ?? [];
    if (!hits) throw refuse(`found ${quote(`DA:${data}`)}, expected DA:LINE,COUNT`, CUT_SHORT);
    if (Number(hits) < 0 && warnings.length === 0) {
      const hint = 'Threads that race on a counter cause this. With GCC, use -fprofile-update=atomic.';
      warnings.push(here('negative counts, of which this is the first, are read as 0', hint));
    }
    // Compilers put code that has no source on line 0.
    if (Number(number) > 0) addHits(section, Number(number), Math.max(0, Math.ceil(Number(hits))));
  }

  for (const [, written] of text.matchAll(LINE)) {
    line++;
    const content = written.trim();
    const [, kind, data] = RECORD.exec(content) ?? [];
    if (kind === 'DA') count(data);
    else if (kind === 'SF') section = open(data.trim());
    else if (content === 'end_of_record') section = undefined;
    else if (!kind && content !== '' && !content.startsWith('#')) {
      throw refuse(
        `found ${quote(content)}, expected an LCOV record such as SF:PATH or DA:LINE,COUNT`,
        'Give an LCOV file in UTF-8, usually named lcov.info.',
      );
    }
  }
  if (section) throw new InputError(`${file} ends before its last end_of_record`, CUT_SHORT);
  if (sources.size === 0) {
    throw new InputError(`${file} has no SF: record`, 'Check that the tests ran with coverage turned on.');
  }
  return { sources, warnings };
}

export async function readLcov(file: string): Promise<Lcov> {
  const text = await readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    const hint =
      error.code === 'EISDIR' ? `Name a file in it, such as ${join(file, 'lcov.info')}.` : undefined;
    throw new InputError(`cannot read ${file}: ${error.message}`, hint);
  });
  return parseLcov(text, file);
}

/** The known lines as LCOV, with paths from the repository's root. It has no way to say "unknown". */
export function toLcov({ files }: Coverage): string {
  const sections = files
    .filter(({ coverable }) => coverable > 0)
    .map(({ path, hits, covered, coverable }) => {
      if (/[\r\n]/.test(path)) throw new InputError(`LCOV can't name ${quote(path)}, which has a line break`);
      const lines = hits.map(([line, count]) => `DA:${line},${count}\n`).join('');
      return `TN:\nSF:${path}\n${lines}LF:${coverable}\nLH:${covered}\nend_of_record\n`;
    });
  return sections.join('');
}
