import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError, NotThereYet, type Position } from '../errors.js';
import { headOf, inspect, linesOf } from '../input-files.js';
import { quote } from '../text.js';
import { type Encoding, type Format, NAMES, SIGNALS, type Signal } from './signals.js';

// The files that meltgen and the Collector's file exporter write: requests as lines of JSON, or as
// protobuf, each after its length in four bytes.

export interface StoredRequest {
  signal: Signal;
  encoding: Encoding;
  body: Uint8Array;
  /** In a protobuf file, the line is 0. */
  at: Position;
}

const EXTENSIONS: Record<Format, string> = { json: 'jsonl', protobuf: 'pb', 'event-log': 'ndjson' };
const STORED = /^[^.].*\.(jsonl?|ndjson|pb|binpb|proto)$/i;

const CHUNK_BYTES = 4 * 2 ** 20;

/** The first byte of the length of a request of 64 MiB. No text begins with one so low. */
const HIGHEST_LENGTH_BYTE = 4;

export const signalsIn = (format: Format): readonly Signal[] => (format === 'event-log' ? ['logs'] : SIGNALS);

/** A shard is numbered from 1. */
export function fileNameOf(
  signal: Signal,
  format: Format,
  shard?: { number: number; count: number },
): string {
  const part = shard ? `.${shard.number}-of-${shard.count}` : '';
  return `${format === 'event-log' ? 'event_log' : signal}${part}.${EXTENSIONS[format]}`;
}

const NEWLINE = Buffer.from('\n');

/** A request as the Collector's file exporter stores it: a line of JSON, or a length and protobuf. */
export function frame(body: Uint8Array, format: Format): [Uint8Array, Uint8Array] {
  if (format !== 'protobuf') return [body, NEWLINE];
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return [length, body];
}

/** The file itself, or a folder's files that may hold requests, in the order of their names. */
export async function storedFiles(path: string): Promise<string[]> {
  if (!(await inspect(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => STORED.test(name)).sort();
  if (names.length > 0) return names.map((name) => join(path, name));
  throw new NotThereYet(`the folder ${path} has no .jsonl, .json, .ndjson or .pb files`);
}

/** The requests in a file, or in a folder's files. A folder may also hold other JSON, such as reports. */
export async function* readRequests(path: string): AsyncIterable<StoredRequest> {
  for (const file of await storedFiles(path)) {
    const head = await headOf(file);
    if (head[0] <= HIGHEST_LENGTH_BYTE) yield* protobufRequests(file);
    else if (file === path || !/\.json$/i.test(file) || signalOf(head)) yield* jsonRequests(file);
  }
}

/** The signal of a JSON request, from its first key. */
export function signalOf(json: Buffer): Signal | undefined {
  const key = /^\s*\{\s*"(\w+)"/.exec(json.toString('utf8', 0, 256))?.[1];
  return SIGNALS.find((signal) => NAMES[signal].resources === key);
}

async function* jsonRequests(file: string): AsyncIterable<StoredRequest> {
  let line = 0;
  for await (const body of linesOf(file)) {
    const at = { file, line: ++line, column: 1 };
    const signal = signalOf(body);
    if (signal) yield { signal, encoding: 'json', body, at };
    else if (!/^(\{\s*\})?$/.test(body.toString().trim())) {
      const message = `found ${quote(body.toString('utf8', 0, 200))}, expected an OTLP request`;
      const hint =
        'Each line must be a whole request, which begins {"resourceSpans", "resourceMetrics" or "resourceLogs".';
      throw new InputError([{ at, message, hint }]);
    }
  }
}

function signalInName(file: string): Signal {
  const named = SIGNALS.filter((signal) => basename(file).toLowerCase().includes(signal.slice(0, -1)));
  if (named.length === 1) return named[0];
  throw new InputError(
    `${file} holds protobuf, which doesn't say what signal it is`,
    'Write each signal to a file of its own, with traces, metrics or logs in its name.',
  );
}

async function* protobufRequests(file: string): AsyncIterable<StoredRequest> {
  const [signal, at] = [signalInName(file), { file, line: 0, column: 0 }];
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4 && rest[0] <= HIGHEST_LENGTH_BYTE && rest.length >= 4 + rest.readUInt32BE()) {
      const end = 4 + rest.readUInt32BE();
      yield { signal, encoding: 'protobuf', body: rest.subarray(4, end), at };
      rest = rest.subarray(end);
    }
    if (rest[0] > HIGHEST_LENGTH_BYTE)
      throw new InputError([
        { at, message: 'the file is damaged: no request is as long as it says that the next one is' },
      ]);
  }
  if (rest.length > 0)
    throw new NotThereYet([{ at, message: 'the file is damaged, or ends within a request' }]);
}
