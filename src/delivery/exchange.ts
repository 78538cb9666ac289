import { getEventListeners } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { LONGEST_TIMER } from '../clock.js';

export interface Reply {
  status: number;
  /** For gRPC, the trailers too. */
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface NoReply {
  error: NodeJS.ErrnoException;
  /** Whether any of the request may have been taken in. */
  sent: boolean;
}

/** The OTLP specification's limit. */
export const LARGEST_REPLY = 4 * 2 ** 20;

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

export const codedError = (code: string, message: string): Error =>
  Object.assign(new Error(message), { code });

export const connectionClosed = (): Error => codedError('ECONNRESET', 'the connection closed');

/** Gathers a reply's body, up to the limit. */
export function collect(stream: NodeJS.ReadableStream, fail: (error: Error) => void): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > LARGEST_REPLY) fail(codedError('REPLY_LIMIT', 'the reply is larger than 4 MiB'));
    else chunks.push(chunk);
  });
  return () => Buffer.concat(chunks);
}

/** Node's signals are slow to make and outlive minor garbage collections, so idle ones are used again. */
const unfired: AbortController[] = [];

/** Gives `exchange` a signal that fires, with the reason, at `timeout` milliseconds (0 is never) or on `giveUp`. */
export async function withinLimit<T>(
  timeout: number,
  giveUp: AbortSignal,
  exchange: (stop: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = unfired.pop() ?? new AbortController();
  const abandon = () => stop.abort(new Error('the run stopped waiting'));
  const expire = () => stop.abort(codedError('TIME_LIMIT', `timed out after ${timeout / 1000} s`));
  const timer = timeout > 0 ? setTimeout(expire, Math.min(timeout, LONGEST_TIMER)) : undefined;
  if (giveUp.aborted) abandon();
  giveUp.addEventListener('abort', abandon);
  try {
    return await exchange(stop.signal);
  } finally {
    clearTimeout(timer);
    giveUp.removeEventListener('abort', abandon);
    if (!stop.signal.aborted && getEventListeners(stop.signal, 'abort').length === 0) unfired.push(stop);
  }
}
