import { unescape as percentDecode } from 'node:querystring';
import { unframe } from '../otlp/grpc.js';
import { LARGEST_REPLY, type NoReply, type Reply } from './exchange.js';
import { judgeRefusal } from './http-attempt.js';
import {
  type Asked,
  CREDENTIALS_HINT,
  describeRefusal,
  judgeResponse,
  NOT_FOUND_HINT,
  OVERSIZE_HINT,
  readStatus,
  saysOversize,
  unreadable,
} from './responses.js';
import type { Attempt } from './retry.js';
import { judgeSilence } from './silence.js';

/** In the order of their codes, from 0. */
const STATUSES = [
  'OK',
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
] as const;
type Status = (typeof STATUSES)[number];

const RETRYABLE_STATUSES: Status[] = [
  'CANCELLED',
  'DEADLINE_EXCEEDED',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNAVAILABLE',
  'DATA_LOSS',
];

const STATUS_HINTS: Partial<Record<Status, string>> = {
  UNAUTHENTICATED: CREDENTIALS_HINT,
  PERMISSION_DENIED: CREDENTIALS_HINT,
  UNIMPLEMENTED: NOT_FOUND_HINT,
};

/** Nothing, unless the body is one readable message. */
function messageIn(body: Buffer): Buffer | undefined {
  const { message, isCompressed } = unframe(body) ?? {};
  if (!isCompressed || !message?.length) return message;
  try {
    return process.getBuiltinModule('node:zlib').gunzipSync(message, { maxOutputLength: LARGEST_REPLY });
  } catch {
    return undefined;
  }
}

async function judgeFailure(asked: Asked, status: Status, { headers }: Reply): Promise<Attempt> {
  const message = percentDecode(String(headers['grpc-message'] ?? ''));
  const details = Buffer.from(String(headers['grpc-status-details-bin'] ?? ''), 'base64');
  const { retryAfter } = await readStatus(details);
  const isOversize = saysOversize(message);
  const willRecover = status === 'RESOURCE_EXHAUSTED' && retryAfter !== undefined;
  return {
    // A deadline can pass after the work is done.
    result: status === 'DEADLINE_EXCEEDED' ? 'unanswered' : 'refused',
    status,
    retryable: RETRYABLE_STATUSES.includes(status) || (willRecover && !isOversize),
    retryAfter,
    unauthenticated: status === 'UNAUTHENTICATED',
    problem: describeRefusal(asked, status, message, isOversize ? OVERSIZE_HINT : STATUS_HINTS[status]),
  };
}

export async function judgeGrpc(asked: Asked, reply: Reply | NoReply, now: number): Promise<Attempt> {
  if ('error' in reply) return judgeSilence(asked.url, reply);
  const code = reply.headers['grpc-status'];
  // Without a gRPC status, the reply is from a proxy or an HTTP server.
  if (!code) return reply.status === 200 ? unreadable(asked, '200') : judgeRefusal(asked, reply, now);
  const status = STATUSES[Number(code)] ?? 'UNKNOWN';
  if (status !== 'OK') return judgeFailure(asked, status, reply);
  const message = reply.body.length === 0 ? reply.body : messageIn(reply.body);
  return message ? judgeResponse(asked, status, 'protobuf', message) : unreadable(asked, status);
}
