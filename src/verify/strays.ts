import { entryOf } from '../entry-of.js';
import { type Difference, differences, isAddition } from '../otlp/differences.js';
import type { Item } from '../otlp/item.js';
import type { Signal } from '../otlp/signals.js';
import type { Expected } from './expected.js';
import type { Decoded, Origins } from './origins.js';
import type { Scanned } from './scan.js';
import type { Spool } from './spool.js';
import { type Key, Rows, Table } from './table.js';

export interface Arrival {
  item: Decoded;
  differences: Difference[];
  time: number;
}

export interface Leftover {
  item: Decoded;
  /** `retried` is a duplicate that one of meltgen's retries explains. */
  kind: 'retried' | 'duplicated' | 'unexpected';
}

// Links between strays hold a row's number plus one.
const STRAY = { hash: 0, origin: 1, time: 2, gigabyte: 3, offset: 4, length: 5, next: 6, closest: 7 };
const GROUP = { first: 0, last: 1, wasSent: 2, retries: 3, waiting: 4, unreserved: 5 };

/** What `closest` holds before any sent item has been compared with the stray, and after one has taken it. */
const [UNSEEN, TAKEN] = [2 ** 31 - 1, -1];

/** Added to the distance of an item that should not arrive, so that it loses a tie. */
const DROPPED = 1;

const GIGABYTE = 2 ** 30;

/** Keeps the work for one item bounded, however many share its identity. */
const MOST_CANDIDATES = 1000;

/** The received items of one signal that equal no sent item, in groups by their identity. */
export class Strays {
  private readonly rows = new Rows(8);
  private readonly groups = new Table(6);
  /** The points of a group are looked for one after another, so its strays stay decoded. */
  private recent = { group: -1, items: new Map<number, Decoded>() };

  constructor(
    private readonly signal: Signal,
    private readonly origins: Origins,
    private readonly spool: Spool,
  ) {}

  get size(): number {
    return this.rows.size;
  }

  add(identity: Key, item: Scanned, origin: number, time: number): void {
    const { rows, groups } = this;
    const record = item.record();
    const position = this.spool.append(record);
    const row = rows.append();
    rows.set(row, STRAY.hash, item.a);
    rows.set(row, STRAY.origin, origin);
    rows.set(row, STRAY.time, time);
    rows.set(row, STRAY.gigabyte, Math.floor(position / GIGABYTE));
    rows.set(row, STRAY.offset, position % GIGABYTE);
    rows.set(row, STRAY.length, record.length);
    rows.set(row, STRAY.closest, UNSEEN);
    const group = groups.rowOf(identity);
    const last = groups.get(group, GROUP.last);
    if (last > 0) rows.set(last - 1, STRAY.next, row + 1);
    else for (const column of [GROUP.first, GROUP.waiting]) groups.set(group, column, row + 1);
    groups.set(group, GROUP.last, row + 1);
    groups.add(group, GROUP.unreserved, 1);
  }

  /** Gives -1 if no stray has the identity. */
  groupOf(identity: Key): number {
    return this.groups.find(identity);
  }

  /** Lets each stray learn how close its closest sent item is, so that a farther one can't take it. */
  offer(group: number, sent: Item, expected: Expected): void {
    if (!expected.isDropped) this.groups.add(group, GROUP.unreserved, -1);
    for (const row of this.candidates(group)) {
      const distance = distanceOf(this.signal, differences(sent, this.decode(group, row)), expected);
      if (distance < this.rows.get(row, STRAY.closest)) this.rows.set(row, STRAY.closest, distance);
    }
  }

  /** Pairs a sent item with the stray that it most likely became. */
  take(group: number, sent: Item, expected: Expected): Arrival | undefined {
    // If there are more strays than items that should arrive, one that should not may take a tied one.
    const leeway = expected.isDropped && this.groups.get(group, GROUP.unreserved) > 0 ? DROPPED : 0;
    let best: (Arrival & { row: number; distance: number }) | undefined;
    for (const row of this.candidates(group)) {
      const item = this.decode(group, row);
      const found = differences(sent, item);
      const distance = distanceOf(this.signal, found, expected) - leeway;
      if (distance > this.rows.get(row, STRAY.closest) || (best && distance >= best.distance)) continue;
      best = { item, differences: found, time: this.rows.get(row, STRAY.time), row, distance };
      if (distance + leeway === this.rows.get(row, STRAY.closest) && found.every(isAddition)) break;
    }
    if (best) this.rows.set(best.row, STRAY.closest, TAKEN);
    if (best && expected.isDropped) this.groups.add(group, GROUP.unreserved, -1);
    return best;
  }

  /** `retries` is how many more times an item of this identity may have reached the pipeline. */
  noteSent(group: number, retries: number): void {
    this.groups.set(group, GROUP.wasSent, 1);
    this.groups.add(group, GROUP.retries, retries);
  }

  /** The strays that no sent item took. */
  *leftovers(): Iterable<Leftover> {
    const { rows, groups } = this;
    for (let group = 0; group < groups.size; group++) {
      const all = [...this.chain(groups.get(group, GROUP.first))];
      const rest = all.filter((row) => !this.isTaken(row));
      if (rest.length === 0) continue;
      const taken = new Set(all.filter((row) => this.isTaken(row)).map((row) => rows.get(row, STRAY.hash)));
      const hasSentIds = this.signal === 'traces' && groups.get(group, GROUP.wasSent) > 0;
      for (const row of rest) {
        const item = this.decode(group, row);
        if (!hasSentIds && !taken.has(rows.get(row, STRAY.hash))) yield { item, kind: 'unexpected' };
        else yield { item, kind: groups.add(group, GROUP.retries, -1) >= 0 ? 'retried' : 'duplicated' };
      }
    }
  }

  private isTaken(row: number): boolean {
    return this.rows.get(row, STRAY.closest) === TAKEN;
  }

  private *chain(link: number): Iterable<number> {
    for (let row = link - 1; row >= 0; row = this.rows.get(row, STRAY.next) - 1) yield row;
  }

  private candidates(group: number): number[] {
    const found: number[] = [];
    for (const row of this.chain(this.groups.get(group, GROUP.waiting))) {
      if (!this.isTaken(row) && found.push(row) === MOST_CANDIDATES) break;
    }
    this.groups.set(group, GROUP.waiting, (found[0] ?? -1) + 1);
    return found;
  }

  private decode(group: number, row: number): Decoded {
    if (this.recent.group !== group || this.recent.items.size > 2 * MOST_CANDIDATES)
      this.recent = { group, items: new Map() };
    const { rows } = this;
    return entryOf(this.recent.items, row, () => {
      const position = rows.get(row, STRAY.gigabyte) * GIGABYTE + rows.get(row, STRAY.offset);
      const record = this.spool.read(position, rows.get(row, STRAY.length));
      return this.origins.decodeItem(this.signal, record, rows.get(row, STRAY.origin));
    });
  }
}

/**
 * Attributes tell series apart, so in a point they count for more than a value. A log is told by its body
 * and severity, so there they count for less. Allowed changes and added attributes only break ties, as
 * between a log and another that has its attributes and more.
 */
function distanceOf(signal: Signal, found: Difference[], expected: Expected): number {
  const [field, attribute] = signal === 'logs' ? [2 ** 16, 2 ** 13] : [2 ** 13, 2 ** 16];
  let distance = expected.isDropped ? DROPPED : 0;
  for (const difference of found) {
    if (isAddition(difference)) distance += 2;
    else if (expected.allows(difference)) distance += 2 ** 7;
    else distance += difference.attribute === undefined ? field : attribute;
  }
  return distance;
}
