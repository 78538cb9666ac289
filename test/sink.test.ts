import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import {
  JsonLogsSerializer,
  JsonMetricsSerializer,
  JsonTraceSerializer,
  ProtobufLogsSerializer,
  ProtobufMetricsSerializer,
  ProtobufTraceSerializer,
} from '@opentelemetry/otlp-transformer';
import { Command } from 'commander';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addSinkCommand } from '../src/cli/sink.js';
import { decodeRequest } from '../src/otlp/decode.js';
import { toJsonLine } from '../src/otlp/rewrite.js';
import { CONTENT_TYPES } from '../src/otlp/signals.js';
import { describeSink } from '../src/report/sink-summary.js';
import { startSink } from '../src/sink/sink.js';
import { meltgen } from './support/cli.js';
import { context, SDK_DATA } from './support/sdk-data.js';

const SERIALIZERS = {
  traces: { protobuf: ProtobufTraceSerializer, json: JsonTraceSerializer },
  metrics: { protobuf: ProtobufMetricsSerializer, json: JsonMetricsSerializer },
  logs: { protobuf: ProtobufLogsSerializer, json: JsonLogsSerializer },
};
const serialize = (signal, encoding) => SERIALIZERS[signal][encoding].serializeRequest(SDK_DATA[signal]);

const logJson = (fields) => `{"resourceLogs":[{"scopeLogs":[{"logRecords":[${fields}]}]}]}`;
const decodeLogs = (json) => decodeRequest('logs', 'json', Buffer.from(json));
const firstLog = (request) => request.resourceLogs[0].scopeLogs[0].logRecords[0];
/** A length-delimited field whose length is padded to four bytes. */
const padded = (number, bytes) => [
  (number << 3) | 2,
  (bytes.length & 127) | 128,
  (bytes.length >> 7) | 128,
  128,
  0,
  ...bytes,
];
const logProtobuf = (bytes) => new Uint8Array(padded(1, padded(2, padded(2, bytes))));

describe('decoding', () => {
  test.each(['traces', 'metrics', 'logs'])(
    '%s are the same in protobuf, JSON and a written line',
    (signal) => {
      const decoded = decodeRequest(signal, 'protobuf', serialize(signal, 'protobuf'));
      expect(decodeRequest(signal, 'json', serialize(signal, 'json'))).toStrictEqual(decoded);
      expect(decodeRequest(signal, 'json', Buffer.from(toJsonLine(signal, decoded)))).toStrictEqual(decoded);
    },
  );

  test('gives exact times, hex ids, defaults and typed zeros', () => {
    const { resourceSpans } = decodeRequest('traces', 'protobuf', serialize('traces', 'protobuf'));
    const [span] = resourceSpans[0].scopeSpans[0].spans;
    expect(span).toMatchObject({
      traceId: context.traceId,
      parentSpanId: '',
      endTimeUnixNano: 1735689601999999999n,
    });
    expect(span.attributes.slice(0, 5).map(({ value }) => value)).toEqual([
      { stringValue: 'é😀' },
      { intValue: -5n },
      { intValue: 0n },
      { doubleValue: 1.5 },
      { boolValue: false },
    ]);
  });

  test('takes padded lengths, fields in any order and unknown fields', () => {
    const bytes = logProtobuf([...padded(5, padded(1, [])), ...padded(15, [1]), ...padded(3, [65]), 16, 9]);
    expect(firstLog(decodeRequest('logs', 'protobuf', bytes))).toMatchObject({
      body: { stringValue: '' },
      severityText: 'A',
      severityNumber: 9,
    });
  });

  test('merges a message that comes twice, and keeps the last of a number that does', () => {
    const item = (text) => padded(5, padded(5, padded(1, padded(1, [text]))));
    const bytes = logProtobuf([...item(65), 16, 9, ...item(66), 16, 13]);
    expect(firstLog(decodeRequest('logs', 'protobuf', bytes))).toMatchObject({
      body: { arrayValue: { values: [{ stringValue: 'A' }, { stringValue: 'B' }] } },
      severityNumber: 13,
    });
  });

  test('tells apart texts of one length that begin and end alike', () => {
    for (const text of ['a1-1z', 'a2-2z', 'aé-z', 'a1-1z']) {
      const bytes = logProtobuf(padded(3, [...Buffer.from(text)]));
      expect(firstLog(decodeRequest('logs', 'protobuf', bytes)).severityText).toBe(text);
    }
  });

  test('refuses a field that runs past the end of its own message', () => {
    const bytes = logProtobuf([...padded(5, [10, 3, 65]), 16, 9]);
    expect(() => decodeRequest('logs', 'protobuf', bytes)).toThrow('out of range');
  });

  test('takes bare 64-bit numbers, capital hex, null, NaN and unknown keys', () => {
    const request = decodeLogs(
      logJson(`{"timeUnixNano": 1735689600000000001, "spanId": "AB", "flags": null, "new": 1,
        "severityText": "\\":1735689600000000001", "body": {"doubleValue": "NaN"}}`),
    );
    expect(firstLog(request)).toMatchObject({
      timeUnixNano: 1735689600000000001n,
      spanId: 'ab',
      flags: 0,
      severityText: '":1735689600000000001',
      body: { doubleValue: NaN },
    });
    expect(toJsonLine('logs', request)).toContain('"body":{"doubleValue":"NaN"}');
  });

  test.each([
    ['{"traceId": "q6urq6urq6urq6urq6urqw=="}', /logRecords\.0\.traceId: found "q6u.*hex/],
    ['{"severityNumber": "SEVERITY_NUMBER_INFO"}', /names of enum values/],
    ['{"timeUnixNano": "-1"}', /unsigned 64-bit/],
    ['{"body": {"intValue": 1.5}}', /64-bit integer/],
    ['{"attributes": {}}', /found an object, expected a list/],
    ['null', /found null/],
    ['{', /cannot decode logs as OTLP\/JSON/],
  ])('refuses %s', (fields, message) => {
    expect(() => decodeLogs(logJson(fields))).toThrow(message);
  });

  test('refuses protobuf that is cut short or not UTF-8', () => {
    for (const bytes of [serialize('logs', 'protobuf').subarray(0, 40), logProtobuf(padded(3, [0xff]))]) {
      expect(() => decodeRequest('logs', 'protobuf', bytes)).toThrow('cannot decode logs as OTLP protobuf');
    }
  });

  test('limits nesting alike in both encodings', () => {
    const json = (depth) =>
      logJson(`{"body":${'{"arrayValue":{"values":['.repeat(depth)}{}${']}}'.repeat(depth)}}`);
    const list = (depth) => (depth === 0 ? [] : padded(5, padded(1, list(depth - 1))));
    const binary = (depth) => decodeRequest('logs', 'protobuf', logProtobuf(padded(5, list(depth))));
    expect(binary(48)).toEqual(decodeLogs(json(48)));
    expect(() => binary(49)).toThrow('max depth');
    expect(() => decodeLogs(json(49))).toThrow('max depth');
  });
});

async function openSink(options = {}) {
  const sink = await startSink(options);
  onTestFinished(() => sink.close());
  return sink;
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'meltgen-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const GZIP = { 'content-encoding': 'gzip' };

function post(url, signal, encoding, body = serialize(signal, encoding), headers = {}) {
  return fetch(`${url}/v1/${signal}`, {
    method: 'POST',
    headers: { 'content-type': CONTENT_TYPES[encoding], ...headers },
    body,
    duplex: 'half',
  });
}

describe('the sink', () => {
  test.each(['protobuf', 'json'])('counts, stores and acknowledges %s', async (encoding) => {
    const out = join(temporaryFolder(), 'new');
    const received = [];
    const sink = await openSink({ out, onRequest: (one) => received.push(one) });
    expect(sink.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    for (const signal of ['traces', 'metrics', 'logs', 'logs']) {
      const response = await post(sink.url, signal, encoding);
      expect([response.status, response.headers.get('content-type')]).toEqual([200, CONTENT_TYPES[encoding]]);
      expect(await response.text()).toBe(encoding === 'json' ? '{}' : '');
    }
    expect(sink.summary()).toMatchObject({
      violations: [],
      signals: {
        traces: { items: 1, bytes: serialize('traces', encoding).length },
        metrics: { items: 3, requests: 1 },
        logs: { items: 2, requests: 2, resources: 1, names: [{ name: 'WARN', items: 2 }] },
      },
    });
    expect(describeSink(sink.summary())).toMatch(/points +3 .*Spans by name\n +1 +checkout.*No violations/s);
    const lines = readFileSync(join(out, 'logs.jsonl'), 'utf8').trimEnd().split('\n');
    expect(lines.map(decodeLogs)).toEqual([received[2].request, received[3].request]);
  });

  test('refuses what it cannot take, says why, and carries on', async () => {
    const sink = await openSink({ maxRequestBytes: 1000 });
    const large = Buffer.alloc(300_000);
    for (const [send, status, reason] of [
      [() => post(sink.url, 'logs', 'json', '[1]'), 400, 'found a list'],
      [() => post(sink.url, 'logs', 'protobuf', 'hello'), 400, 'cannot decode'],
      [() => post(sink.url, 'spans', 'json', '{}'), 404, '/v1/traces'],
      [() => fetch(`${sink.url}/v1/logs`), 405, 'POST'],
      [() => post(sink.url, 'logs', 'json', large), 413, '1000 bytes'],
      [() => post(sink.url, 'logs', 'json', Readable.from([large, large])), 413, '1000 bytes'],
      [() => post(sink.url, 'logs', 'json', '{}', { 'content-type': 'text/plain' }), 415, 'text/plain'],
      [() => post(sink.url, 'logs', 'json', '{}', { 'content-encoding': 'zstd' }), 415, 'zstd'],
      [() => post(sink.url, 'logs', 'json', '{}', GZIP), 400, 'not valid gzip'],
      [() => post(sink.url, 'logs', 'json', gzipSync(large), GZIP), 413, 'once uncompressed'],
      [() => post(sink.url, 'logs', 'protobuf', ''), 200, ''],
    ]) {
      const response = await send();
      expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(reason)]);
    }
    expect(sink.summary().violations).toMatchObject([{ rule: 'request-refused', count: 9 }]);
    expect(sink.summary().signals.logs).toMatchObject({ requests: 1, items: 0 });
  });

  test('does not acknowledge what it could not store', async () => {
    const out = temporaryFolder();
    mkdirSync(join(out, 'logs.jsonl'));
    const sink = await openSink({ out });
    expect((await post(sink.url, 'logs', 'json')).status).toBe(500);
    expect(sink.summary().signals.logs.items).toBe(0);
  });

  test('counts items beyond its limit on names, and prints no control characters', async () => {
    const sink = await openSink();
    const records = Array.from({ length: 1001 }, (_, n) => JSON.stringify({ eventName: `\x1b[2J${n}` }));
    await post(sink.url, 'logs', 'json', logJson(records.join()));
    expect(sink.summary().signals.logs).toMatchObject({
      items: 1001,
      truncated: true,
      names: { length: 1000 },
    });
    expect(describeSink(sink.summary())).not.toContain('\x1b');
  });
});

describe('meltgen sink', () => {
  function command(...flags) {
    const listeners = new Set();
    const io = {
      stdout: new PassThrough({ encoding: 'utf8' }),
      stderr: new PassThrough({ encoding: 'utf8' }),
      exitCode: 0,
      onInterrupt(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    };
    const program = new Command();
    addSinkCommand(program, io);
    return {
      io,
      listeners,
      done: program.parseAsync(['sink', '--grpc-port', '0', ...flags], { from: 'user' }),
    };
  }

  test('prints the summary at Ctrl-C, and exits 1 after a violation', async () => {
    const { io, listeners, done } = command('--port', '0', '--json');
    const url = await new Promise((resolve) =>
      io.stderr.once('data', (text) => resolve(/http:\S+/.exec(text)[0])),
    );
    await post(url, 'traces', 'protobuf');
    await post(url, 'traces', 'json');
    for (const interrupt of listeners) interrupt();
    await done;
    expect(JSON.parse(io.stdout.read()).violations).toMatchObject([{ rule: 'span-duplicate', count: 1 }]);
    expect(io.exitCode).toBe(1);
  });

  test('stops after --duration', async () => {
    const { io, done } = command('--port', '0', '--duration', '1ms');
    await done;
    expect([io.stdout.read(), io.exitCode]).toEqual(['Nothing arrived.\n', 0]);
  });

  test('explains a bad or busy port', async () => {
    const { port } = new URL((await openSink()).url);
    await expect(command('--port', port).done).rejects.toThrow('the port is in use');
    await expect(command('--port', '0', '--grpc-port', port).done).rejects.toThrow('another --grpc-port');
    expect(await meltgen('sink', '--port', '70000')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('0 to 65535'),
    });
  });
});

test('a small request of millions of empty spans is refused, and the sink goes on', async () => {
  const delimited = (tag, body) =>
    Buffer.concat([
      Buffer.from([tag, ...[0, 7, 14].map((shift) => (body.length >> shift) | 128), body.length >> 21]),
      body,
    ]);
  const emptySpans = (count) =>
    delimited(0x0a, delimited(0x12, Buffer.alloc(count * 2, Buffer.from([0x12, 0]))));
  const sink = await startSink();
  onTestFinished(sink.close);
  const post = (body) =>
    fetch(`${sink.url}/v1/traces`, {
      method: 'POST',
      headers: { 'content-type': CONTENT_TYPES.protobuf },
      body,
    });
  const refused = await post(emptySpans(5e6));
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining('too many items')]);
  expect((await post(emptySpans(20_000))).status).toBe(200);
  expect(sink.summary().violations).toContainEqual(
    expect.objectContaining({ rule: 'name-empty', count: 20_000 }),
  );
});
