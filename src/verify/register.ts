import { type Difference, originDifferences } from '../otlp/differences.js';
import type { Signal } from '../otlp/signals.js';
import type { Expected } from './expected.js';
import type { Fate } from './fate.js';
import { combine } from './fingerprint.js';
import type { Origins } from './origins.js';
import type { Scanned } from './scan.js';
import type { Spool } from './spool.js';
import { Strays } from './strays.js';
import { type Key, Table } from './table.js';
import { Twins } from './twins.js';

/** Equal items share a row. Times are those of the first, and `origin` is the one that it arrived with. */
const ROW = { sent: 0, arrived: 1, retries: 2, seen: 3, origin: 4, sentAt: 5, arrivedAt: 6 };

/** Which items of one signal were sent, and which have arrived. It keeps their hashes, not the items. */
export class Register {
  sent = 0;
  received = 0;
  /** The sent items whose records have arrived unchanged, each counted once. */
  matched = 0;
  readonly strays: Strays;
  private readonly table = new Table(7);
  private readonly twins?: Twins;
  private lastOrigins = { sent: -1, received: -1, differences: [] as Difference[] };

  constructor(
    private readonly signal: Signal,
    private readonly origins: Origins,
    spool: Spool,
  ) {
    this.strays = new Strays(signal, origins, spool);
    if (signal !== 'traces' && origins.sharesSources) this.twins = new Twins(origins);
  }

  /** Whether some arrival could be any of several sent items, so that all must be offered first. */
  needsSurvey(mayBeDropped: boolean): boolean {
    return this.strays.size > 0 || (mayBeDropped && this.twins?.hasSpares === true);
  }

  addSent(item: Scanned, origin: number, time: number): void {
    const row = this.table.rowOf(this.keyOf(item, origin));
    if (this.table.add(row, ROW.sent, 1) === 1) this.table.set(row, ROW.sentAt, time);
    this.twins?.addSent(row, origin, 1);
    this.sent++;
  }

  /** For an item whose request was never accepted, or was sent `retries` times without an answer. */
  amend(item: Scanned, origin: number, hasFailed: boolean, retries: number): void {
    const row = this.table.rowOf(this.keyOf(item, origin));
    this.table.add(row, ROW.retries, retries);
    this.table.add(row, ROW.sent, -Number(hasFailed));
    this.twins?.addSent(row, origin, -Number(hasFailed));
    this.sent -= Number(hasFailed);
  }

  /** Counts an arrival. Says whether it equals a sent item. */
  addReceived(item: Scanned, origin: number, time: number): boolean {
    this.received++;
    const row = this.rowOfReceived(item, origin);
    if (row < 0) return false;
    this.twins?.addReceived(row, origin);
    const arrived = this.table.add(row, ROW.arrived, 1);
    if (arrived <= this.table.get(row, ROW.sent)) this.matched++;
    if (arrived > 1) return true;
    this.table.set(row, ROW.origin, origin);
    this.table.set(row, ROW.arrivedAt, time);
    return true;
  }

  addStray(item: Scanned, origin: number, time: number): void {
    this.strays.add(this.identityOf(item, origin), item, origin, time);
  }

  /** Comes before each walk through the sent items. */
  rewind(): void {
    for (let row = 0; row < this.table.size; row++) this.table.set(row, ROW.seen, 0);
    this.twins?.rewind();
  }

  /** The row of the next item of a walk, or -1 if the run planned it but never delivered it. */
  visit(item: Scanned, origin: number): number {
    const row = this.table.find(this.keyOf(item, origin));
    return row >= 0 && this.table.add(row, ROW.seen, 1) <= this.table.get(row, ROW.sent) ? row : -1;
  }

  /** Shows the item that was visited last to the strays that it may have become. */
  offer(row: number, fate: Fate, expected: Expected): void {
    if (this.twins?.reserve(row, fate.origin, expected) ?? this.arrivalOriginOf(row) !== undefined) return;
    const group = this.strays.groupOf(this.identityOf(fate.scanned, fate.origin));
    if (group >= 0) this.strays.offer(group, fate.sent, expected);
  }

  /** Fills in the fate of the item that was visited last. */
  decide(row: number, fate: Fate, expected: Expected): void {
    const { table, strays } = this;
    const seen = table.get(row, ROW.seen);
    const arrived = table.get(row, ROW.arrived);
    const sentAt = table.get(row, ROW.sentAt);
    const group = strays.size === 0 ? -1 : strays.groupOf(this.identityOf(fate.scanned, fate.origin));
    const origin = this.twins ? this.twins.take(row, fate.origin, expected) : this.arrivalOriginOf(row);
    if (origin !== undefined) {
      fate.arriveWhole(origin, this.changesOf(fate.origin, origin), table.get(row, ROW.arrivedAt) - sentAt);
    } else if (group >= 0) {
      const arrival = strays.take(group, fate.sent, expected);
      if (arrival) fate.arriveChanged(arrival, sentAt);
    }
    if (seen < table.get(row, ROW.sent)) return;
    const surplus = Math.max(0, arrived - seen);
    const retries = table.get(row, ROW.retries);
    fate.retried = Math.min(surplus, retries);
    fate.duplicated = surplus - fate.retried;
    if (group >= 0) strays.noteSent(group, retries - fate.retried);
  }

  /** The origin with which the item that was visited last arrived, if its record came unchanged. */
  private arrivalOriginOf(row: number): number | undefined {
    const { table } = this;
    return table.get(row, ROW.seen) <= table.get(row, ROW.arrived) ? table.get(row, ROW.origin) : undefined;
  }

  /** A resource that has changed may look like several that were sent. The record tells which it was. */
  private rowOfReceived(item: Scanned, origin: number): number {
    const likeliest = this.table.find(this.keyOf(item, origin));
    if (likeliest >= 0 || this.signal === 'traces') return likeliest;
    for (const source of this.origins.sourcesOf(origin)) {
      const row = this.table.find(combine(item, source, 0));
      if (row >= 0) return row;
    }
    return -1;
  }

  private changesOf(sent: number, received: number): Difference[] {
    if (this.lastOrigins.sent !== sent || this.lastOrigins.received !== received) {
      const differences =
        sent === received ? [] : originDifferences(this.origins.decode(sent), this.origins.decode(received));
      this.lastOrigins = { sent, received, differences };
    }
    return this.lastOrigins.differences;
  }

  /** A span's ids tell it apart by themselves, whatever has become of its resource. */
  private withSource(key: Key, origin: number): Key {
    return this.signal === 'traces' ? key : combine(key, this.origins.sourceOf(origin), 0);
  }

  private keyOf(item: Scanned, origin: number): Key {
    return this.withSource(item, origin);
  }

  private identityOf(item: Scanned, origin: number): Key {
    return this.withSource(item.identity, origin);
  }
}
