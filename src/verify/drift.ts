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
import { Table } from './table.js';

/** How a file differs from what a run makes now: in all, and in its first items. */
type Drift = [observed: string, examples: string[]];

export type Bodies = () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** The items that only one side has: how many, and the first of them. */
interface Surplus {
  count: number;
  first: { identity: number; item: Item }[];
}

const MOST_PAIRED = 1000;
const MOST_SHOWN = 10;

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

export async function explainItems(
  signal: Signal,
  format: Encoding,
  stored: Bodies,
  generated: Bodies,
): Promise<Drift> {
  const counts = new Table(2);
  const origins = new Origins(new Set());

  /** Counts a side's items, and gathers those that the other side, if counted already, has fewer of. */
  async function count(bodies: Bodies, side: number): Promise<Surplus> {
    const surplus: Surplus = { count: 0, first: [] };
    for (let row = 0; row < counts.size; row++) counts.set(row, side, 0);
    for await (const body of bodies()) {
      for (const { origin, items } of groupsIn(signal, format, body)) {
        for (const scanned of items) {
          const row = counts.rowOf(combine(scanned, origin.a, origin.b));
          if (counts.add(row, side, 1) <= counts.get(row, 1 - side) || surplus.count++ >= MOST_PAIRED)
            continue;
          const item = origins.decodeItem(signal, scanned.record(), origins.sent(origin));
          surplus.first.push({ identity: scanned.identity.a, item });
        }
      }
    }
    return surplus;
  }

  const { count: total } = await count(stored, STORED);
  const [added, removed] = [await count(generated, GENERATED), await count(stored, STORED)];
  const { items } = NAMES[signal];
  if (added.count + removed.count === 0)
    return [`it has the same ${items}, but in another order, other requests or other bytes`, []];
  const observed =
    `of its ${counted(total, items)}, the run no longer makes ${grouped(removed.count)}; ` +
    `it makes ${counted(added.count, items)} that the file lacks`;
  return [observed, describeChanges(removed, added)];
}

/** Pairs items that have the same ids, or the same name and time, and shows what changed in them. */
function describeChanges(removed: Surplus, added: Surplus): string[] {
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

function* rowsOf(batches: Iterable<Uint8Array>): Generator<string> {
  for (const batch of batches) yield* Buffer.from(batch).toString().split('\n');
}

/** For an event log, the first row that differs. */
export async function explainRows(
  stored: AsyncIterable<Uint8Array>,
  generated: Iterable<Uint8Array>,
): Promise<Drift> {
  const rows = rowsOf(generated);
  let line = 1;
  for await (const bytes of stored) {
    const [old, fresh] = [Buffer.from(bytes).toString(), rows.next()];
    if (fresh.done) return [`the run makes no rows from line ${line} on`, [`- ${old}`]];
    if (old !== fresh.value) return [`it differs from line ${line} on`, [`- ${old}`, `+ ${fresh.value}`]];
    line++;
  }
  return [`the run makes more than its ${counted(line - 1, 'rows')}`, [`+ ${rows.next().value}`]];
}
