import {
  createServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
  type Http2Session,
} from 'node:http2';
import { GRPC_PATHS, PREFIX_BYTES, unframe } from '../otlp/grpc.js';
import { SIGNALS } from '../otlp/signals.js';
import { quote } from '../text.js';
import { Refusal, readBytes, statusOf, uncompress } from './body.js';
import { type Address, type Intake, type Listener, listen } from './listen.js';

/** gRPC's code for each of the sink's HTTP statuses. */
const CODES: Record<number, [code: number, name: string]> = {
  400: [3, 'INVALID_ARGUMENT'],
  404: [12, 'UNIMPLEMENTED'],
  413: [8, 'RESOURCE_EXHAUSTED'],
  415: [12, 'UNIMPLEMENTED'],
  500: [13, 'INTERNAL'],
};

/** Clients limit the size of headers. */
const LONGEST_MESSAGE = 500;
const HEADERS = { 'content-type': 'application/grpc', 'grpc-accept-encoding': 'gzip' };

/**
 * The OTLP/gRPC side of the sink. It needs only unary calls, and is on `node:http2` because @grpc/grpc-js
 * brings an install script, about which npm warns every user.
 */
export async function listenForGrpc(
  intake: Intake,
  maxRequestBytes: number,
  address: Address,
): Promise<Listener> {
  const server = createServer((request, response) => answer(request, response, intake, maxRequestBytes));
  const sessions = new Set<Http2Session>();
  server.on('session', (session) => {
    sessions.add(session.once('close', () => sessions.delete(session)));
  });
  const { url, close } = await listen(server, address);
  return {
    url,
    close() {
      for (const session of sessions) session.close();
      return close();
    },
  };
}

async function answer(
  request: Http2ServerRequest,
  response: Http2ServerResponse,
  intake: Intake,
  limit: number,
): Promise<void> {
  try {
    const signal = SIGNALS.find((name) => GRPC_PATHS[name] === request.url);
    if (!signal) throw new Refusal(404, `the method is ${quote(request.url)}, expected one of OTLP's Export`);
    intake.receive(signal, 'protobuf', await readMessage(request, limit));
    response.addTrailers({ 'grpc-status': 0 });
    response.writeHead(200, HEADERS).end(Buffer.alloc(PREFIX_BYTES));
  } catch (error) {
    const { message } = error as Error;
    const [code, name] = CODES[statusOf(error)];
    // A call to another service, such as health or reflection, lost no data.
    if (request.url.startsWith('/opentelemetry.')) intake.noteRefusal(`${name}: ${message}`);
    // Through a buffer, since encodeURIComponent throws on half a surrogate pair.
    const text = encodeURIComponent(Buffer.from(message.slice(0, LONGEST_MESSAGE)).toString());
    request.resume();
    response.addTrailers({ 'grpc-status': code, 'grpc-message': text });
    response.writeHead(200, HEADERS).end(Buffer.alloc(0));
  }
}

async function readMessage(request: Http2ServerRequest, limit: number): Promise<Buffer> {
  const framed = unframe(await readBytes(request, limit, PREFIX_BYTES));
  if (!framed) throw new Refusal(400, 'the call does not hold exactly one whole gRPC message');
  const compression = framed.isCompressed ? String(request.headers['grpc-encoding'] ?? '') : 'identity';
  return uncompress(framed.message, compression, limit);
}
