import type { Claim } from '../definition/model.js';
import type { Position } from '../errors.js';
import type { Signal } from '../otlp/signals.js';
import type { Timings } from '../run/timings.js';

/** One tick or cross. */
export interface Check {
  /** What should hold. */
  name: string;
  passed: boolean;
  /** What was seen, with its figures. */
  observed: string;
  /** A few of the items at fault, with their ids. */
  examples: string[];
  /** Where the definition asks for it. The checks that every run gets have none. */
  at?: Position;
  /** The kind of claim, for an expectation. */
  claim?: Claim['kind'];
}

/** Spans, points or records. The last four leave out what an expectation allows. */
export interface Counts {
  sent: number;
  received: number;
  /** Duplicates that meltgen's own retries explain. */
  retried: number;
  missing: number;
  duplicated: number;
  altered: number;
  unexpected: number;
}

export interface Judgement {
  checks: Check[];
  signals: Record<Signal, Counts>;
  /** From when an item's request began to when the item first arrived. Files give none. */
  delay?: Timings;
}
