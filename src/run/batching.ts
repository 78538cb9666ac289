import { parseDuration } from '../definition/duration.js';
import { checkWhole } from '../errors.js';
import { MAX_REQUEST_BYTES } from '../otlp/signals.js';
import type { BatchLimits } from '../signals/stream.js';

export interface BatchOptions {
  /** The most spans, points or records in a request. The default is 8192. */
  batchItems?: number;
  /** The most bytes in a request, before compression. The default is 1,000,000. */
  batchBytes?: number;
  /** The longest that an item whose time has come waits for its batch to fill. The default is `1s`. */
  batchAge?: string;
}

export interface Batching extends BatchLimits {
  age: number;
}

/**
 * Under the 1 MiB at which the Collector breaks the lines of a file, and far under gRPC's usual 4 MiB.
 * Larger batches are slower too, because they fall out of the processor's cache before they are sent.
 */
const DEFAULT_BYTES = 1_000_000;

export function resolveBatching(options: BatchOptions): Batching {
  const bytes = options.batchBytes ?? DEFAULT_BYTES;
  return {
    items: checkWhole('the most items in a batch', options.batchItems ?? 8192, 1, 1e7),
    bytes: checkWhole('the most bytes in a batch', bytes, 100, MAX_REQUEST_BYTES),
    age: parseDuration(options.batchAge ?? '1s'),
  };
}
