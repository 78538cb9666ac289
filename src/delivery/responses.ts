import { type Encoding, NAMES, type Signal } from '../otlp/signals.js';
import type { Attempt } from './retry.js';
import type { Secrets } from './secrets.js';

/** What is needed to put a reply into words. */
export interface Asked {
  /** Where the request went, without secrets. */
  url: string;
  signal: Signal;
  secrets: Secrets;
}

const RESPONSES = {
  traces: { serializer: 'ProtobufTraceSerializer', count: 'rejectedSpans' },
  metrics: { serializer: 'ProtobufMetricsSerializer', count: 'rejectedDataPoints' },
  logs: { serializer: 'ProtobufLogsSerializer', count: 'rejectedLogRecords' },
} as const;

/** Throws if `body` is not an export response. */
async function readPartialSuccess(signal: Signal, encoding: Encoding, body: Buffer) {
  const { serializer, count } = RESPONSES[signal];
  // The library's JSON reader is JSON.parse, except that it passes malformed text off as full success.
  const { partialSuccess } =
    encoding === 'json'
      ? JSON.parse(body.toString())
      : (await import('@opentelemetry/otlp-transformer'))[serializer].deserializeResponse(body);
  const rejected = Number(partialSuccess?.[count] ?? 0);
  if (!Number.isInteger(rejected) || rejected < 0) throw new Error(`${count} is not a count`);
  return { rejected, message: String(partialSuccess?.errorMessage ?? '') };
}

/** Something said yes, but it may not have been a receiver. */
export function unreadable({ url }: Asked, status: string): Attempt {
  const problem = `${url} answered ${status}, but not with an OTLP response`;
  return { result: 'unanswered', status, retryable: false, problem };
}

/** Reads the body that came with a successful `status`. */
export async function judgeResponse(
  asked: Asked,
  status: string,
  encoding: Encoding,
  body: Buffer,
): Promise<Attempt> {
  const delivered = { result: 'delivered', status, rejected: 0 } as const;
  // Full success from the Collector, which sends an empty partial success. It is not worth loading a decoder.
  if (body.length === 0 || (body.length === 2 && body[0] === 0x0a && body[1] === 0)) return delivered;
  const { url, signal, secrets } = asked;
  try {
    const { rejected, message } = await readPartialSuccess(signal, encoding, body);
    if (rejected === 0 && message === '') return delivered;
    const verb = rejected > 0 ? `rejected ${NAMES[signal].items}` : 'warned';
    return { ...delivered, rejected, problem: `${url} ${verb}${secrets.quote(message)}` };
  } catch {
    return unreadable(asked, status);
  }
}

const STATUS_SCHEMA = `
  syntax = "proto3";
  message Status { string message = 2; repeated Any details = 3; }
  message Any { string type_url = 1; bytes value = 2; }
  message RetryInfo { Duration retry_delay = 1; }
  message Duration { int64 seconds = 1; int32 nanos = 2; }
`;

/** A `google.rpc.Status`, with the wait that its RetryInfo asks for in milliseconds. Empty if `body` is not one. */
export async function readStatus(body: Buffer): Promise<{ message?: string; retryAfter?: number }> {
  if (body.length === 0) return {};
  const { root } = (await import('protobufjs')).default.parse(STATUS_SCHEMA);
  const decode = (name: string, bytes: Uint8Array) => {
    const type = root.lookupType(name);
    return type.toObject(type.decode(bytes), { longs: Number, defaults: true });
  };
  try {
    const { message, details } = decode('Status', body);
    const info = details.find(({ typeUrl }: { typeUrl: string }) =>
      typeUrl.endsWith('/google.rpc.RetryInfo'),
    );
    if (!info) return { message };
    const { seconds = 0, nanos = 0 } = decode('RetryInfo', info.value).retryDelay ?? {};
    return { message, retryAfter: Math.max(0, seconds * 1000 + nanos / 1e6) };
  } catch {
    return {};
  }
}

export const OVERSIZE_HINT = 'try a lower --batch-bytes';
export const NOT_FOUND_HINT =
  'is this an OTLP receiver for this --protocol? If it takes only some signals, name them with --signals';
export const CREDENTIALS_HINT = 'check the credentials';

/** Receivers have no status for this alone: the Collector says it with 400, and gRPC shares one with overload. */
export const saysOversize = (message: string): boolean => /too large|larger than max/i.test(message);

export function describeRefusal(
  { url, secrets }: Asked,
  title: string,
  message: string,
  hint?: string,
): string {
  return `${url} answered ${title}${secrets.quote(message)}${hint ? ` (${hint})` : ''}`;
}
