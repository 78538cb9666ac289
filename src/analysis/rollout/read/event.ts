import { parseTime } from '../../../definition/time.js';
import { InputError } from '../../../errors.js';
import { harmless, jsonOrNothing } from '../../../text.js';
import { columnKey } from '../../table.js';
import { unexpected } from './problems.js';

export type Fields = Record<string, unknown>;

/** A row of an event log, by whichever route it came. What `data` must hold depends on the name. */
export interface Event {
  device: string | undefined;
  name: string;
  time: number | undefined;
  data: unknown;
  attributes: Record<string, string> | undefined;
}

export const [COUNTERS, UPGRADE] = ['Counters', 'Upgrade'];

const MOST_TIMES_KEPT = 4096;

/** A fleet's packets share a few times, such as midnight. */
const knownTimes = new Map<unknown, number>();

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function fieldsOf(name: string, value: unknown): Fields {
  if (isFields(value)) return value;
  throw unexpected(name, value, 'a JSON object');
}

export function parseJson(name: string, text: string, hint?: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${name} is not JSON: ${harmless((error as Error).message)}`, hint);
  }
}

/** A device or a version, which an export may have made a number. */
export function nameOf(field: string, value: unknown): string {
  if (typeof value === 'string' && value.trim() !== '') return value.trim();
  if (Number.isSafeInteger(value) || typeof value === 'bigint') return String(value);
  const hint =
    typeof value === 'number' ? 'As a number it may have lost digits: put it in quotes.' : undefined;
  throw unexpected(field, value, 'text or a whole number', hint);
}

/** An event named `counters` would otherwise be ignored without a word. */
export function eventNameOf(written: string): string {
  if (written === COUNTERS) return written;
  const key = columnKey(written.normalize('NFKC'));
  return [COUNTERS, UPGRADE].find((name) => name.toLowerCase() === key) ?? written;
}

/** In milliseconds. A time without a zone is in UTC. */
export function timeOf(field: string, value: unknown): number {
  const known = knownTimes.get(value);
  if (known !== undefined) return known;
  // A bare date has lost its time of day.
  const time = typeof value === 'string' && value.includes(':') ? parseTime(value) : Number.NaN;
  if (Number.isNaN(time))
    throw unexpected(field, value, 'a time such as "2025-01-31 23:59:00.000" or "2025-01-31T23:59:00Z"');
  if (knownTimes.size === MOST_TIMES_KEPT) knownTimes.clear();
  knownTimes.set(value, time);
  return time;
}

/** BigQuery exports 64-bit integers as text. */
export function countOf(key: string, value: unknown): number {
  const count = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : (value ?? 0);
  if (Number.isSafeInteger(count) && (count as number) >= 0) return count as number;
  throw unexpected(`the count ${JSON.stringify(key)}`, value, 'a whole number, 0 or more');
}

/** BigQuery exports JSON as text. The data of an event that we ignore may be any text. */
export function dataOf(event: string, field: string, value: unknown): unknown {
  if (event === COUNTERS || event === UPGRADE)
    return fieldsOf(field, typeof value === 'string' ? parseJson(field, value) : value);
  const parsed = typeof value === 'string' ? jsonOrNothing(value) : undefined;
  return parsed === undefined ? value : parsed;
}

export function deviceOf(event: string, field: string, value: unknown): string | undefined {
  return event === COUNTERS || event === UPGRADE || (value ?? '') !== '' ? nameOf(field, value) : undefined;
}

/** Lists and maps are left out. */
export function attributesOf(entries: [string, unknown][]): Record<string, string> {
  const scalars = entries.filter(([, value]) => value !== undefined && typeof value !== 'object');
  return Object.fromEntries(scalars.map(([key, value]) => [key, String(value)]));
}

export function eventOfRow(row: Fields): Event {
  const { event, timestamp, attributes } = row;
  if (typeof event !== 'string' || event === '') {
    const hint = 'A row of an event log has device_id, event and event_data.';
    throw unexpected('event', event, 'a name such as "Counters"', hint);
  }
  const name = eventNameOf(event);
  const labels = attributes ? dataOf(name, 'attributes', attributes) : undefined;
  return {
    device: deviceOf(name, 'device_id', row.device_id),
    name,
    time: (timestamp ?? '') === '' ? undefined : timeOf('timestamp', timestamp),
    data: dataOf(name, 'event_data', row.event_data),
    attributes: isFields(labels) ? attributesOf(Object.entries(labels)) : undefined,
  };
}
