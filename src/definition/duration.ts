import { InputError } from '../errors.js';
import { quote } from '../text.js';
import { LIMITS } from './limits.js';

export const MILLISECOND = 1e6;
export const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const DAY_IN_MILLISECONDS = DAY / MILLISECOND;
export const LONGEST = LIMITS.years * 365 * DAY;

/** Largest first, each with its usual spelling first. */
const UNITS: [nanoseconds: number, spellings: string[]][] = [
  [7 * DAY, ['w', 'wk', 'week', 'weeks']],
  [DAY, ['d', 'day', 'days']],
  [HOUR, ['h', 'hr', 'hrs', 'hour', 'hours']],
  [MINUTE, ['m', 'min', 'mins', 'minute', 'minutes']],
  [SECOND, ['s', 'sec', 'secs', 'second', 'seconds']],
  [MILLISECOND, ['ms', 'msec', 'millis', 'millisecond', 'milliseconds']],
  [1e3, ['us', 'µs', 'μs', 'microsecond', 'microseconds']],
  [1, ['ns', 'nanosecond', 'nanoseconds']],
];
const NANOSECONDS = new Map(UNITS.flatMap(([size, spellings]) => spellings.map((unit) => [unit, size])));
const TERM = /(\d+(?:\.\d+)?|\.\d+)\s*(\p{L}+)\s*/guy;
const EXAMPLES = 'Write it like 250ms, 15s, 10m, 1h30m, 7d or 2w.';

/** Reads `250ms`, `1h30m` or `10 min` as nanoseconds. */
export function parseDuration(text: string): number {
  const written = text.trim();
  if (/^\d+(\.\d+)?$/.test(written)) {
    if (Number(written) === 0) return 0;
    throw new InputError(
      `the duration ${quote(written)} has no unit`,
      `Write ${written}s for seconds or ${written}m for minutes.`,
    );
  }
  let total = 0;
  let length = 0;
  for (const [term, amount, unit] of written.matchAll(TERM)) {
    // A capital M means months in some tools and minutes in others.
    const size = unit === 'M' ? undefined : NANOSECONDS.get(unit.toLowerCase());
    if (!size)
      throw new InputError(`unknown unit ${quote(unit)} in the duration ${quote(written)}`, EXAMPLES);
    total += Math.round(Number(amount) * size);
    length += term.length;
  }
  if (length === 0 || length < written.length)
    throw new InputError(`${quote(written)} is not a duration`, EXAMPLES);
  if (total > LONGEST) {
    throw new InputError(`the duration ${quote(written)} is longer than the limit of ${LIMITS.years} years`);
  }
  return total;
}

/** Writes nanoseconds as `parseDuration` reads them: `1h30m`, `1.5s`, `250ms`. */
export function formatDuration(nanoseconds: number): string {
  let rest = nanoseconds;
  let text = '';
  for (const [size, [unit]] of UNITS.slice(1)) {
    if (rest < size) continue;
    if (size <= SECOND) return `${text}${rest / size}${unit}`;
    text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || '0s';
}

/** Tells `1h30m`, right or wrong, from a number or an expression. */
export function looksLikeDuration(text: string): boolean {
  return /^\s*[\d.]+\s*\p{L}[\p{L}\d.\s]*$/u.test(text) && Number.isNaN(Number(text));
}

/** The nanoseconds since midnight in UTC, at a time in milliseconds since 1970. */
export const timeOfDay = (time: number): number => (time % DAY_IN_MILLISECONDS) * MILLISECOND;
