import { lastWhere } from '../../numbers.js';
import type { Hunk } from './changes.js';

/** The lines from `start` up to, and without, `end`. */
export interface Range {
  start: number;
  end: number;
}

/**
 * Neighbouring lines that were born together: line n was line n + `shift` of `origin`. A file is a list
 * of runs in order. The last one never ends, so that no file has to be read for its length, and what
 * lies beyond the last line stands for the file itself.
 */
export interface Run extends Range {
  origin: string;
  shift: number;
}

export const WHOLE_FILE: Range = { start: 1, end: Number.POSITIVE_INFINITY };

export function originOf(commit: string, path: string): string {
  return `${commit}:${path}`;
}

export function splitOrigin(origin: string): { commit: string; path: string } {
  const colon = origin.indexOf(':');
  return { commit: origin.slice(0, colon), path: origin.slice(colon + 1) };
}

export function byStart(a: Range, b: Range): number {
  return a.start - b.start;
}

/** A run's lines as they were numbered at birth. */
export function atBirth({ start, end, shift }: Run): Range {
  return { start: start + shift, end: end + shift };
}

/** The index of the first range that ends after `line`. Here and below, ranges are in order and apart. */
export function seek(ranges: Range[], line: number): number {
  return lastWhere(-1, ranges.length, (index) => ranges[index].end <= line) + 1;
}

/** The parts of `ranges` that lie within a window. */
export function within<T extends Range>(ranges: T[], { start, end }: Range): T[] {
  const parts: T[] = [];
  for (let index = seek(ranges, start); start < end && index < ranges.length; index++) {
    const range = ranges[index] as T;
    if (range.start >= end) break;
    const isWhole = range.start >= start && range.end <= end;
    parts.push(
      isWhole ? range : { ...range, start: Math.max(start, range.start), end: Math.min(end, range.end) },
    );
  }
  return parts;
}

/** The parts of a window that `ranges` leave free. */
export function gaps(ranges: Range[], window: Range): Range[] {
  const free: Range[] = [];
  let start = window.start;
  for (const range of within(ranges, window)) {
    if (range.start > start) free.push({ start, end: range.start });
    start = range.end;
  }
  return start < window.end ? [...free, { start, end: window.end }] : free;
}

/** The parts of a run whose lines, as numbered at birth, are not among `taken`. */
export function without(run: Run, taken: Range[]): Run[] {
  return gaps(taken, atBirth(run)).map(({ start, end }) => ({
    ...run,
    start: start - run.shift,
    end: end - run.shift,
  }));
}

/** The lines that outlive a diff, at their new places. */
export function survivors(runs: Run[], hunks: Hunk[]): Run[] {
  const kept: Run[] = [];
  let start = 1;
  let moved = 0;
  for (const { after, removed, added } of [...hunks, { after: WHOLE_FILE.end, removed: 0, added: 0 }]) {
    for (const run of within(runs, { start, end: after + 1 })) {
      kept.push({
        start: run.start + moved,
        end: run.end + moved,
        origin: run.origin,
        shift: run.shift - moved,
      });
    }
    start = after + removed + 1;
    moved += added - removed;
  }
  return kept;
}

/** A whole file: the inherited lines, and between them lines born at `origin`. */
export function withNewborn(inherited: Run[], origin: string): Run[] {
  const born = gaps(inherited, WHOLE_FILE).map(({ start, end }) => ({ start, end, origin, shift: 0 }));
  return [...inherited, ...born].sort(byStart);
}
