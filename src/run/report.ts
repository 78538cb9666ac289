import type { Outcome } from '../delivery/destination.js';
import { sum } from '../numbers.js';
import { SIGNALS, type Signal } from '../otlp/signals.js';
import type { Timings } from './timings.js';

/** Counts of spans, points or records. `planned = accepted + rejected + failed + unsent`, always. */
export interface Tally {
  /** What fell due before the run stopped. */
  planned: number;
  accepted: number;
  /** Refused through partial success. */
  rejected: number;
  /** Refused in any other way, or given up on. */
  failed: number;
  unsent: number;
  /** The items of each attempt that got no answer: the receiver has at most `accepted + uncertain`. */
  uncertain: number;
  /** Attempts, retries included. */
  requests: number;
  retries: number;
  /** Encoded size, each batch counted once. */
  bytes: number;
  /** The same after compression. Without compression, it equals `bytes`. */
  compressedBytes: number;
}

export interface Report {
  /** The version of this format. */
  version: 1;
  seed: number;
  /** The run clock's zero, in ISO 8601. Ids repeat only for the same seed and start. */
  start: string;
  /** The part of the run's clock that was asked for, in seconds. */
  window: { skip: number; duration?: number };
  /** Differs with the definition, its params, counts and load, and with meltgen's release. */
  definitionHash: string;
  /** Such as `3/8`, if the run was one shard. */
  shard?: string;
  destination: string;
  /** The threads that generated, the main one included. */
  workers: number;
  /** Wall time taken. */
  seconds: number;
  /** `failed` means that a request failed for good and stopped the run. */
  ended: 'complete' | 'interrupted' | 'failed';
  /** The distinct reasons for which items were rejected or failed. */
  problems: string[];
  signals: Record<Signal, Tally>;
  /** For each status, such as `200` or `UNAVAILABLE`, the requests that ended in it and the items in them. */
  statuses: Record<string, { requests: number; items: number }>;
  /** How long each request took. */
  latency: Timings;
  /** How long after its scheduled time each batch was started. A backfill's batches have no such time. */
  lag: Timings;
  /** The seconds in which data was overdue, by what was the slower. All of a backfill is overdue. */
  heldBack: { generator: number; receiver: number };
}

export interface Progress {
  signals: Record<Signal, Tally>;
  seconds: number;
  latency: Timings;
  /** Items accepted a second, over the last few seconds. */
  rate: number;
  /** Items a second that the definition asks for at present, if the destination is live. */
  targetRate?: number;
  /** The time up to which data has been generated, in milliseconds since 1970. */
  reached: number;
  /** The share of the run that is done, if it has an end. */
  share?: number;
}

/** A batch whose fate is settled. */
export interface SentBatch {
  signal: Signal;
  items: number;
  bytes: number;
  outcome: Outcome;
  /** When its generation began, and when its fate was known, in milliseconds since 1970. */
  started: number;
  ended: number;
  /** Milliseconds from when it was scheduled until it was started. In a backfill, 0. */
  lag: number;
}

/** One count, over all three signals. */
export function totalOf<Field extends string>(
  { signals }: { signals: Record<Signal, Record<Field, number>> },
  field: Field,
): number {
  return sum(SIGNALS.map((signal) => signals[signal][field]));
}
