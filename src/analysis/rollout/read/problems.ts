import { InputError, type Mistake, NotThereYet, type Position } from '../../../errors.js';
import { quote } from '../../../text.js';
import type { Versions } from '../data.js';

const MOST_MISTAKES = 20;
const MOST_VERSIONS_LISTED = 20;

/** Gathers bad rows, and gives up once there are more than anyone would read. */
export class BadRows {
  private readonly found: Mistake[] = [];

  add(at: Position, error: unknown): void {
    if (!(error instanceof InputError) || this.found.length >= MOST_MISTAKES) throw error;
    for (const mistake of error.mistakes) this.found.push({ ...mistake, at });
    if (this.found.length < MOST_MISTAKES) return;
    throw new InputError([...this.found, { message: `stopped after ${MOST_MISTAKES} bad rows` }]);
  }

  throwIfAny(): void {
    if (this.found.length > 0) throw new InputError(this.found);
  }
}

export function unexpected(name: string, value: unknown, expected: string, hint?: string): InputError {
  return new InputError(`${name} is ${describe(value)}, expected ${expected}`, hint);
}

function describe(value: unknown): string {
  if (value === undefined) return 'missing';
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export function checkVersions(found: Iterable<string>, { beta, stable }: Versions): void {
  const versions = [...found].sort();
  const missing = Object.entries({ Beta: beta, Stable: stable }).filter(
    ([, name]) => !versions.includes(name),
  );
  if (missing.length === 0) return;
  const names = missing.map(([channel, name]) => `${channel} version ${quote(name)}`).join(' and no ');
  const more = versions.length - MOST_VERSIONS_LISTED;
  const list =
    versions.slice(-MOST_VERSIONS_LISTED).map(quote).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const hint = list ? `It has ${list}.` : 'It has no Counters events, and no rows of a table.';
  throw new NotThereYet(`the data has no ${names}`, hint);
}
