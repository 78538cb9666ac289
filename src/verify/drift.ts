import { hash } from 'node:crypto';
import { InputError } from '../errors.js';
import { describeItem, differences } from '../otlp/differences.js';
import type { Item } from '../otlp/item.js';
import { toProtobuf } from '../otlp/rewrite.js';
import { type Encoding, NAMES, type Signal } from '../otlp/signals.js';
import { counted, grouped } from '../words.js';
import { describeChanged } from './findings.js';
import { combine } from './fingerprint.js';
import { Origins } from './origins.js';
import { type ScannedGroup, scan } from './scan.js';
import { type Key, Table } from './table.js';

/** How a file differs from what a run makes now: in all, and in its first items. */
type Drift = [observed: string, examples: string[]];

export type Bodies = () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** The items or rows that only one side has: how many, and the first of them. */
interface Surplus<T> {
  count: number;
  first: T[];
}

/** Goes through one side, giving each item's hash and a way to keep it. */
type Side<T> = (visit: (key: Key, keep: () => T) => void) => Promise<void>;

interface Found {
  identity: number;
  item: Item;
}

const MOST_PAIRED = 1000;
const MOST_SHOWN = 10;
const MOST_ROWS_SHOWN = 2;

/** A request that can't be read has no items. A definition can ask for those. */
function groupsIn(signal: Signal, format: Encoding, body: Uint8Array): ScannedGroup[] {
  try {
    return scan(signal, toProtobuf(signal, format, body));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

const [STORED, GENERATED] = [0, 1];

async function compare<T>(
  things: string,
  stored: Side<T>,
  generated: Side<T>,
  describe: (removed: Surplus<T>, added: Surplus<T>) => string[],
): Promise<Drift> {
  const counts = new Table(2);

  /** Counts a side's items, and gathers those that the other side, if counted already, has fewer of. */
  async function count(walk: Side<T>, side: number): Promise<Surplus<T>> {
    const surplus: Surplus<T> = { count: 0, first: [] };
    for (let row = 0; row < counts.size; row++) counts.set(row, side, 0);
    await walk((key, keep) => {
      const row = counts.rowOf(key);
      if (counts.add(row, side, 1) > counts.get(row, 1 - side) && surplus.count++ < MOST_PAIRED)
        surplus.first.push(keep());
    });
    return surplus;
  }

  const { count: total } = await count(stored, STORED);
  const [added, removed] = [await count(generated, GENERATED), await count(stored, STORED)];
  if (added.count + removed.count === 0)
    return [`it has the same ${things}, but in another order, other requests or other bytes`, []];
  const observed =
    `of its ${counted(total, things)}, the run no longer makes ${grouped(removed.count)}; ` +
    `it makes ${counted(added.count, things)} that the file lacks`;
  return [observed, describe(removed, added)];
}

export function explainItems(
  signal: Signal,
  format: Encoding,
  stored: Bodies,
  generated: Bodies,
): Promise<Drift> {
  const origins = new Origins(new Set());
  const itemsOf =
    (bodies: Bodies): Side<Found> =>
    async (visit) => {
      for await (const body of bodies()) {
        for (const { origin, items } of groupsIn(signal, format, body)) {
          for (const scanned of items)
            visit(combine(scanned, origin.a, origin.b), () => ({
              identity: scanned.identity.a,
              item: origins.decodeItem(signal, scanned.record(), origins.sent(origin)),
            }));
        }
      }
    };
  return compare(NAMES[signal].items, itemsOf(stored), itemsOf(generated), describeChanges);
}

/** Pairs items that have the same ids, or the same name and time, and shows what changed in them. */
function describeChanges(removed: Surplus<Found>, added: Surplus<Found>): string[] {
  const unpaired = new Set(added.first);
  const lines = removed.first.slice(0, MOST_SHOWN).map(({ identity, item }) => {
    const [closest] = [...unpaired]
      .filter((other) => other.identity === identity)
      .map((other) => ({ other, changes: differences(item, other.item) }))
      .sort((a, b) => a.changes.length - b.changes.length);
    if (!closest) return `- ${describeItem(item)}`;
    unpaired.delete(closest.other);
    return `~ ${describeChanged(item, closest.changes)}`;
  });
  const known = new Set(removed.first.map(({ identity }) => identity));
  const fresh = [...unpaired].filter(({ identity }) => removed.count <= MOST_SHOWN || !known.has(identity));
  return [...lines, ...fresh.slice(0, MOST_SHOWN / 2).map(({ item }) => `+ ${describeItem(item)}`)];
}

/** For an event log. A body holds one row or more. */
export function explainRows(stored: Bodies, generated: Bodies): Promise<Drift> {
  const rowsOf =
    (bodies: Bodies): Side<string> =>
    async (visit) => {
      for await (const body of bodies()) {
        for (const row of Buffer.from(body).toString().split('\n')) {
          const digest = hash('sha1', row, 'buffer');
          visit({ a: digest.readInt32LE(0), b: digest.readInt32LE(4) }, () => row);
        }
      }
    };
  const shown = (sign: string, { first }: Surplus<string>) =>
    first.slice(0, MOST_ROWS_SHOWN).map((row) => `${sign} ${row}`);
  return compare('rows', rowsOf(stored), rowsOf(generated), (removed, added) => [
    ...shown('-', removed),
    ...shown('+', added),
  ]);
}
