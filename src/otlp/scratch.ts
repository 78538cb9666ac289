import { workerData } from 'node:worker_threads';
import { MAX_REQUEST_BYTES } from './signals.js';

/** Where times that many records share are encoded once, clear of any request. */
export const STAMP_AREA = MAX_REQUEST_BYTES + 1024;

/** Where text is put together when an expression needs it as a string. */
export const TEXT_AREA = STAMP_AREA + 1024;

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

/** Where requests of a usual size are written and stay while they are sent, so that they need no copy. */
const OUTBOX_AREA = TEXT_AREA + MAX_TEXT_BYTES;
const OUTBOXES = 32;
const OUTBOX_BYTES = 1024 * 1024;

/** Writers may spoil a few bytes past the end of what they write. */
const OUTBOX_MARGIN = 1024;

// Untouched pages cost no memory. Shared memory is slower to copy into, so only a worker that needs it has it.
const memory = new (workerData?.sharesScratch ? SharedArrayBuffer : ArrayBuffer)(
  OUTBOX_AREA + OUTBOXES * OUTBOX_BYTES,
);

/**
 * The one buffer in which a thread writes every request. Writing is synchronous, so nothing else sees it
 * half done. A buffer that never changes lets V8 compile its address and length into each store, provided
 * that the writer holds it in a `const` of its own file.
 */
export const scratch = { view: new DataView(memory), bytes: Buffer.from(memory) };

/** Lends the outboxes of one thread's scratch buffer. */
export class Outboxes {
  /** The one given back last is lent first, since it is the likeliest to be in the processor's cache. */
  private readonly free: Buffer[];

  constructor(scratchMemory: ArrayBufferLike) {
    this.free = Array.from({ length: OUTBOXES }, (_, i) =>
      Buffer.from(scratchMemory, OUTBOX_AREA + i * OUTBOX_BYTES, OUTBOX_BYTES),
    );
  }

  /** Gives nothing if none is free, or if `bytes` wouldn't fit. */
  borrow(bytes: number): Buffer | undefined {
    return bytes <= OUTBOX_BYTES - OUTBOX_MARGIN ? this.free.pop() : undefined;
  }

  giveBack(outbox: Buffer): void {
    this.free.push(outbox);
  }
}

export const ownOutboxes = new Outboxes(memory);
