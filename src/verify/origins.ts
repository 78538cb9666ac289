import { entryOf } from '../entry-of.js';
import { decodePart } from '../otlp/decode.js';
import { spellValue } from '../otlp/differences.js';
import type { Item, Origin } from '../otlp/item.js';
import { RECORDS } from '../otlp/paths.js';
import type { Violation } from '../otlp/rules/rule.js';
import type { Signal } from '../otlp/signals.js';
import { asLatin1 } from '../text.js';
import type { ScannedOrigin } from './scan.js';
import { Subsets, type Traits } from './subsets.js';
import { Table } from './table.js';

/** An item, and what was wrong with its encoding. */
export type Decoded = Item & { flaws: Violation[] };

/** The source of an origin that is like none that was sent. */
const NO_SOURCE = -1;

/** A changed origin is compared with the sent ones that share one of its rarest traits, up to these. */
const RAREST_TRAITS = 3;
const MOST_CANDIDATES = 200;

const MOST_DECODED = 10_000;

interface Entry {
  /** Encoded, a character for each byte, as strings take less memory than small buffers. */
  resource: string;
  scope: string;
  /** The number of the sent origin that it stands for. */
  source?: number;
  /** Every source that it may stand for, the likeliest first. */
  sources?: number[];
  /** Itself if it was sent, or else the sent origin from which it differs only by added attributes. */
  original?: number;
}

const unpack = (text: string): Buffer => Buffer.from(text, 'latin1');

/**
 * Numbers the resources and scopes, and finds out which sent one a received one was. Logs and points
 * have no ids, so that is part of what they are known by.
 */
export class Origins {
  private readonly numbers = new Table(0);
  private readonly entries: Entry[] = [];
  private readonly decoded = new Map<number, Origin>();
  private readonly originals = new Subsets();
  private readonly sources = new Subsets();
  private readonly sourcesWith = new Map<string, number[]>();
  /** Sent origins are listed by trait only once something has arrived changed. */
  private unlisted: number[] = [];

  /** Origins that differ only in attributes that are expected to change have one source. */
  constructor(private readonly changingKeys: Set<string>) {}

  get sharesSources(): boolean {
    return this.changingKeys.size > 0;
  }

  sent(origin: ScannedOrigin): number {
    const number = this.numberOf(origin);
    const entry = this.entries[number];
    if (entry.original === number) return number;
    entry.original = number;
    entry.source ??= this.sharesSources ? this.sources.add(this.lastingTraitsOf(number), number) : number;
    this.unlisted.push(number);
    return number;
  }

  received(origin: ScannedOrigin): number {
    const number = this.numberOf(origin);
    this.entries[number].source ??= this.sourcesOf(number)[0];
    return number;
  }

  /** Adding attributes is no fault, so the sources that it holds whole come before one that lost some. */
  sourcesOf(number: number): number[] {
    const entry = this.entries[number];
    if (entry.sources) return entry.sources;
    this.listSent();
    const traits = this.lastingTraitsOf(number);
    entry.sources = [...new Set([...this.sources.within(traits), this.closestSource(traits)])];
    return entry.sources;
  }

  originalOf(number: number): number {
    const entry = this.entries[number];
    if (entry.original !== undefined) return entry.original;
    this.listSent();
    entry.original = this.originals.within(this.traitsOf(number))[0] ?? NO_SOURCE;
    return entry.original;
  }

  sourceOf(number: number): number {
    return this.entries[number].source ?? NO_SOURCE;
  }

  decode(number: number): Origin {
    if (this.decoded.size > MOST_DECODED) this.decoded.clear();
    return entryOf(this.decoded, number, () => ({
      resource: decodePart('Resource', unpack(this.entries[number].resource)),
      scope: decodePart('InstrumentationScope', unpack(this.entries[number].scope)),
    }));
  }

  /** `record` is that of a scanned item, which came with the origin of this number. */
  decodeItem(signal: Signal, record: Uint8Array, number: number): Decoded {
    const { resource, scope } = this.decode(number);
    const flaws: Violation[] = [];
    const decoded = decodePart(RECORDS[signal], record, (rule, message) => flaws.push({ rule, message }));
    return { resource, scope, signal, record: decoded, flaws } as Decoded;
  }

  private numberOf(origin: ScannedOrigin): number {
    const number = this.numbers.rowOf(origin);
    if (number < this.entries.length) return number;
    const { resource, scope } = origin.encoded();
    this.entries.push({ resource: asLatin1(resource), scope: asLatin1(scope) });
    return number;
  }

  private traitsOf(number: number, except?: Set<string>): Traits {
    const { resource, scope } = this.decode(number);
    const traits: Traits = new Map().set('scope.name', scope.name).set('scope.version', scope.version);
    // Of a key that is there twice, the first counts.
    for (const { key, value } of resource.attributes.toReversed())
      if (!except?.has(key)) traits.set(JSON.stringify(key), spellValue(value));
    return traits;
  }

  private lastingTraitsOf(number: number): Traits {
    return this.traitsOf(number, this.changingKeys);
  }

  private listSent(): void {
    for (const number of this.unlisted) {
      if (this.sharesSources) this.originals.add(this.traitsOf(number), number);
      if (this.sourceOf(number) !== number) continue;
      const traits = this.lastingTraitsOf(number);
      this.sources.add(traits, number);
      for (const [key, value] of traits) entryOf(this.sourcesWith, key + value, () => []).push(number);
    }
    this.unlisted = [];
  }

  private closestSource(traits: Traits): number {
    const lists = [...traits]
      .map(([key, value]) => this.sourcesWith.get(key + value) ?? [])
      .filter((list) => list.length > 0);
    let best = { source: NO_SOURCE, lost: Infinity, kept: 0 };
    for (const list of lists.sort((a, b) => a.length - b.length).slice(0, RAREST_TRAITS)) {
      for (const source of list.slice(0, MOST_CANDIDATES)) {
        const own = [...this.lastingTraitsOf(source)];
        const kept = own.filter(([key, value]) => traits.get(key) === value).length;
        const lost = own.length - kept;
        if (kept > best.kept || (kept === best.kept && lost < best.lost)) best = { source, lost, kept };
      }
      if (best.lost === 0 && list.length === 1) break;
    }
    return best.source;
  }
}
