import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { InputError } from '../errors.js';
import { quote } from '../text.js';

/** Why a request is not taken, with the HTTP status that says so. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function statusOf(error: unknown): number {
  if (error instanceof Refusal) return error.status;
  return error instanceof InputError ? 400 : 500;
}

export function checkSize(bytes: number, limit: number): void {
  if (bytes > limit) throw new Refusal(413, `the request is larger than the limit of ${limit} bytes`);
}

/** `framing` is how many of the bytes are not the request's own. */
export async function readBytes(stream: Readable, limit: number, framing = 0): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The connection must outlive a refusal, or the sender would see a reset and try again.
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    checkSize(size - framing, limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** Stops as soon as the result passes the limit. */
export async function uncompress(body: Buffer, compression: string, limit: number): Promise<Buffer> {
  if (compression === 'identity') return body;
  if (compression !== 'gzip') {
    throw new Refusal(415, `the compression is ${quote(compression)}, expected gzip or none`);
  }
  try {
    return await promisify(gunzip)(body, { maxOutputLength: limit });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'ERR_BUFFER_TOO_LARGE') throw new Refusal(400, `the body is not valid gzip: ${message}`);
    throw new Refusal(413, `once uncompressed, the request is larger than the limit of ${limit} bytes`);
  }
}
