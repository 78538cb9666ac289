import { unlessAborted } from '../clock.js';
import type { Encoding, Format, Signal } from '../otlp/signals.js';

/** One encoded OTLP export request. */
export interface Batch {
  signal: Signal;
  /** How many spans, points or records it holds. */
  items: number;
  /** The buffer is used again once `send` has settled: copy what you keep. */
  body: Uint8Array;
}

/** One request, as the report and self-telemetry show it. */
export interface RequestRecord {
  /** Such as `200`, `503`, `OK`, `UNAVAILABLE`, `unanswered` or `unreachable`. */
  status: string;
  /** In milliseconds since 1970, on the destination's clock. */
  began: number;
  milliseconds: number;
}

/** What became of a batch. `accepted + rejected + failed` is the batch's `items`. */
export interface Outcome {
  accepted: number;
  /** Refused through partial success. */
  rejected: number;
  /** Refused in any other way, or given up on. */
  failed: number;
  /** The items of each attempt that got no answer, and so may have arrived. */
  uncertain: number;
  /** Attempts, the first included. */
  requests: number;
  /** One for each attempt, from a destination that makes requests. */
  records?: RequestRecord[];
  /** The body's size after compression, if it was compressed. */
  compressedBytes?: number;
  /** Why items were rejected or failed, or a receiver's warning, in words for the user. */
  problem?: string;
}

/** Where a run's batches go. */
export interface Destination {
  /** Names it for the user, without secrets. */
  readonly name: string;
  /** The origins that it connects to. `verify` waits until one accepts a connection. */
  readonly origins?: string[];
  readonly encoding: Format | Record<Signal, Encoding>;
  /** A live destination gets data when its time has come. Any other gets it at once, in order. */
  readonly live: boolean;
  /** Whether `send` compresses each batch, which makes a run worth more threads. */
  readonly compresses?: boolean;
  /** Called before any `send` if the run is one shard, numbered from 1. */
  setShard?(number: number, count: number): void;
  /**
   * Delivers a batch, retries included, and never throws for a failed delivery.
   * Once `giveUp` fires, it settles at once with what is known.
   */
  send(batch: Batch, giveUp: AbortSignal): Promise<Outcome>;
  /** Called once, after every `send` has settled. `complete` is false if the run failed or was cut short. */
  close(complete: boolean): Promise<void>;
}

export function written(items: number): Outcome {
  return { accepted: items, rejected: 0, failed: 0, uncertain: 0, requests: 1 };
}

export function notWritten(items: number, problem: string): Outcome {
  return { ...written(0), failed: items, problem };
}

/** For a destination that can't take a batch back once `deliver` has begun. `stopped` says what was given up on. */
export async function untilGivenUp(
  items: number,
  giveUp: AbortSignal,
  stopped: string,
  deliver: () => Promise<Outcome>,
): Promise<Outcome> {
  if (giveUp.aborted) return { ...notWritten(items, stopped), requests: 0 };
  return (await unlessAborted(deliver(), giveUp)) ?? { ...notWritten(items, stopped), uncertain: items };
}
