import { InputError, type Position } from '../errors.js';
import type { Signal } from '../otlp/signals.js';
import type { Grid, Pattern } from './grid.js';

/** What the streams of one batch have written so far. */
export interface Written {
  items: number;
  /** The run-clock time at which the last span ends. */
  ends: number;
  /** If `ends` passes this, the batch can't be sent yet, and streams need not write it. */
  now: number;
}

/**
 * A source of records that can be cut anywhere between two units. A unit is one log record, one trace
 * (or a slice of a large one), or the points of one entity at one time.
 */
export interface Stream {
  signal: Signal;
  /** Streams share a batch only if they have the same part: see `payloadParts`. */
  part: number;
  grid: Grid;
  pattern: Pattern;
  /** Outside these times it has no items, if that is known. */
  lifetime?: { from: number; to: number };
  /** How long after its occurrence a unit usually falls due. */
  delay: number;
  /** The most items in a unit. */
  unitItems: number;
  /** The series in a unit, where faults can make the items more. */
  unitSeries?: number;
  /** Whether each of its items is sent alone, in a request that is cut short. Only `pattern` says which. */
  isCut?: boolean;
  /** The most units that one `write` takes. */
  mostUnits: number;
  maxBytes(units: number): number;
  /** Writes the units as resources at a position in the scratch buffer, and returns the next position. */
  write(at: number, from: number, to: number, written: Written): number;
}

export interface BatchLimits {
  items: number;
  bytes: number;
}

/** Cuts the pieces of a unit, such as a trace's spans, into runs that each fit a batch. */
export function sliceToFit<Piece>(
  pieces: Piece[],
  limits: BatchLimits,
  measure: (piece: Piece) => BatchLimits & { name: string; at: Position },
): Piece[][] {
  const slices: Piece[][] = [];
  let room = { items: 0, bytes: 0 };
  for (const piece of pieces) {
    const { items, bytes, name, at } = measure(piece);
    if (bytes > limits.bytes) {
      const message = `${name} can take ${bytes} bytes with its resource, and a batch has room for ${limits.bytes}`;
      throw new InputError([{ at, message, hint: 'Make it smaller, or raise --batch-bytes.' }]);
    }
    if (items > limits.items) {
      throw new InputError([
        { at, message: `for ${name}, batches need room for ${items} items`, hint: 'Raise --batch-items.' },
      ]);
    }
    if (items > room.items || bytes > room.bytes) {
      slices.push([]);
      room = { ...limits };
    }
    slices[slices.length - 1].push(piece);
    room.items -= items;
    room.bytes -= bytes;
  }
  return slices;
}

/** For streams whose units can't be cut. `name` is what a message calls a unit. */
export function checkUnitsFit(streams: Stream[], limits: BatchLimits, name: string, at: Position): void {
  sliceToFit(streams, limits, (stream) => ({ items: stream.unitItems, bytes: stream.maxBytes(1), name, at }));
}
