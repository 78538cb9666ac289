import { STATUS_CODES } from 'node:http';
import { type Encoding, encodingOfType, mediaTypeOf } from '../otlp/signals.js';
import { jsonOrNothing } from '../text.js';
import { isSuccess, type NoReply, type Reply } from './exchange.js';
import { prometheusHint } from './prometheus.js';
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

const RETRYABLE_STATUSES = [429, 502, 503, 504];

const STATUS_HINTS: Record<number, string> = {
  401: CREDENTIALS_HINT,
  403: CREDENTIALS_HINT,
  404: NOT_FOUND_HINT,
  413: OVERSIZE_HINT,
  415: 'try another --protocol',
};

const mediaType = ({ headers }: Reply): string => mediaTypeOf(headers['content-type']);

const encodingOf = ({ headers }: Reply): Encoding | undefined => encodingOfType(headers['content-type']);

async function judgeSuccess(asked: Asked, reply: Reply): Promise<Attempt> {
  const status = String(reply.status);
  // A gRPC server says 200 to what it refuses.
  if (mediaType(reply).startsWith('application/grpc')) {
    const problem = `${asked.url} answered as a gRPC server (use --protocol grpc)`;
    return { result: 'refused', status, retryable: false, problem };
  }
  const encoding = encodingOf(reply);
  if (encoding || reply.body.length === 0)
    return judgeResponse(asked, status, encoding ?? 'json', reply.body);
  // A simple receiver may just say "ok". A web page means that something else has the address.
  const doubtful = unreadable(asked, status);
  if (mediaType(reply) === 'text/html') return doubtful;
  return { result: 'delivered', status, rejected: 0, problem: doubtful.problem };
}

/** `Retry-After` holds seconds or a date. */
export function retryAfter({ headers }: Reply, now: number): number | undefined {
  const text = headers['retry-after'] ?? '';
  const wait = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now;
  return wait > 0 ? wait : undefined;
}

async function reasonIn(reply: Reply): Promise<string> {
  if (encodingOf(reply) === 'protobuf') return (await readStatus(reply.body)).message ?? '';
  // Prometheus repeats a line for each sample that it refuses.
  const text = [...new Set(reply.body.toString().split('\n'))].join('\n');
  return String(Object(jsonOrNothing(reply.body.toString())).message ?? text);
}

function hintFor({ url, signal }: Asked, { status, headers }: Reply, message: string): string | undefined {
  if (headers.location) return 'only a few redirects, with 307 or 308 and within one origin, are followed';
  if (status === 400 && /HTTPS (server|port)/.test(message)) return 'for a TLS port, write https://';
  if (saysOversize(message)) return OVERSIZE_HINT;
  return prometheusHint(url, signal, status, message) ?? STATUS_HINTS[status];
}

export const statusTitle = (status: number): string => `${status} ${STATUS_CODES[status] ?? ''}`.trim();

export async function judgeRefusal(asked: Asked, reply: Reply, now: number): Promise<Attempt> {
  const { status } = reply;
  const message = await reasonIn(reply);
  return {
    result: 'refused',
    status: String(status),
    retryable: RETRYABLE_STATUSES.includes(status),
    retryAfter: retryAfter(reply, now),
    unauthenticated: status === 401,
    problem: describeRefusal(asked, statusTitle(status), message, hintFor(asked, reply, message)),
  };
}

export async function judgeHttp(asked: Asked, reply: Reply | NoReply, now: number): Promise<Attempt> {
  if ('error' in reply) return judgeSilence(asked.url, reply);
  return isSuccess(reply.status) ? judgeSuccess(asked, reply) : judgeRefusal(asked, reply, now);
}
