import type { Definition, EntityType } from '../definition/model.js';
import { entryOf } from '../entry-of.js';
import { keyOf, uniform } from '../expression/hash.js';
import type { Syntax } from '../expression/syntax.js';
import { decodeRequest } from '../otlp/decode.js';
import type { Signal } from '../otlp/signals.js';
import { type Group, groupsOf } from '../otlp/walk.js';
import { resolveBatching } from '../run/batching.js';
import { serviceReader } from '../run/recorder.js';
import { Generator, type Piece } from '../signals/generator.js';
import { WHOLE } from '../signals/grid.js';
import type { Stream } from '../signals/stream.js';
import type { TraceStream } from '../signals/traces/stream.js';
import type { Interval } from './result.js';
import { attributeText } from './text.js';
import { overlap } from './window.js';

// Added to every entity, to tell whose a decoded record is and to select one. No other value changes with them.
const TYPE_KEY = 'meltgen.preview.type';
export const INDEX_KEY = 'meltgen.preview.index';

/** Decoded records, and the entity that reported them. */
export interface Reported extends Group {
  type: string;
  entity: number;
  service: string;
}

/** Pieces of a run, each of whose items stands for `weight` of the run's. */
export interface Sample {
  pieces: Piece[];
  weight: number;
}

/** An item that takes this many bytes costs about as much as two small ones. */
const BYTES_AS_ITEM = 2000;
const MOST_PLACES = 100;
/** However few of a stream's units occur, no more than the inverse of this are tried for each one wanted. */
const LEAST_SHARE = 0.01;

function marked(type: EntityType): EntityType {
  const marks: [string, Syntax][] = [
    [TYPE_KEY, { kind: 'literal', value: type.name }],
    [INDEX_KEY, { kind: 'call', name: 'index', args: [] }],
  ];
  const attributes = new Map(type.attributes);
  for (const [key, syntax] of marks) attributes.set(key, { syntax, at: type.at });
  return { ...type, attributes };
}

/** Generates chosen parts of a run, which are what the whole run has in those places. */
export class Sampler {
  readonly generator: Generator;
  private readonly services: Map<string, (entity: number) => string>;

  constructor(definition: Definition, start: number) {
    const copy = { ...definition, entities: definition.entities.map(marked) };
    const limits = resolveBatching({});
    // The marks need room too.
    limits.bytes *= 2;
    this.generator = new Generator(copy, start, { encoding: 'protobuf', limits, shard: WHOLE });
    this.services = new Map(
      [...this.generator.populations].map(([type, all]) => [type, serviceReader(all, type)]),
    );
  }

  serviceOf(type: string, entity: number): string {
    return this.services.get(type)?.(entity) ?? type;
  }

  /** The numbers of a signal's streams, in sets that share their units, as the slices of a large trace do. */
  sources(signal: Signal): number[][] {
    const byGrid = new Map<Stream['grid'], number[]>();
    this.generator.streams.forEach((stream, index) => {
      if (stream.signal === signal) entryOf(byGrid, stream.grid, () => []).push(index);
    });
    return [...byGrid.values()];
  }

  /** All of a source's items in a time, or about `items` of them from places spread over it. */
  sample(source: number[], time: Interval, items: number): Sample {
    const streams = source.map((index) => this.generator.streams[index]);
    const [{ grid, lifetime = time }] = streams;

    const lived = overlap(time, lifetime);
    const first = grid.unitsBeforeTime(lived.from);
    const units = Math.max(0, grid.unitsBeforeTime(lived.to) - first);
    const cost = streams.reduce((all, each) => all + each.unitItems + each.maxBytes(1) / BYTES_AS_ITEM, 0);
    const wanted = Math.ceil(items / cost);
    const tried = wanted / Math.max(LEAST_SHARE, grid.sieve?.peakShare ?? 1);
    if (units <= tried) return { pieces: this.cut(source, first, first + units), weight: 1 };

    const places = Math.min(wanted, MOST_PLACES);
    const length = Math.floor(tried / places);
    const pieces = Array.from({ length: places }).flatMap((_, place) => {
      const [from, to] = [place, place + 1].map((edge) => first + Math.floor((units * edge) / places));
      // Even steps would keep in time with a definition's own cycles, such as errorFrequency.
      const begin = from + Math.floor(uniform(keyOf(from, source[0])) * (to - from - length + 1));
      return this.cut(source, begin, begin + length);
    });
    return { pieces, weight: units / (places * length) };
  }

  /** For pieces of traces. It is many times cheaper than reading them. */
  forEachSpan(pieces: Piece[], visit: Parameters<TraceStream['forEachSpan']>[2]): void {
    for (const { stream, from, to } of pieces)
      (this.generator.streams[stream] as TraceStream).forEachSpan(from, to, visit);
  }

  read(pieces: Piece[]): Reported[] {
    return pieces.flatMap((piece) => {
      const encoded = this.generator.encode([piece], Infinity);
      if (!('body' in encoded)) return [];
      const { signal } = this.generator.streams[piece.stream];
      return groupsOf(decodeRequest(signal, 'protobuf', encoded.body)).map((group) => {
        const type = attributeText(group.resource.attributes, TYPE_KEY) as string;
        const entity = Number(attributeText(group.resource.attributes, INDEX_KEY));
        return { ...group, type, entity, service: this.serviceOf(type, entity) };
      });
    });
  }

  /** A range of units, in pieces that each fit a request. */
  private cut(source: number[], first: number, end: number): Piece[] {
    return source.flatMap((index) => {
      const stream = this.generator.streams[index];
      const fitting = Math.floor(this.generator.limits(stream.signal).bytes / stream.maxBytes(1));
      const pieces: Piece[] = [];
      for (let from = first; from < end; ) {
        const { to, units } = stream.grid.take(from, end, Math.max(1, Math.min(fitting, stream.mostUnits)));
        if (units > 0) pieces.push({ stream: index, from, to });
        from = to;
      }
      return pieces;
    });
  }
}
