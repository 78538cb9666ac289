import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { protobufType } from '../otlp/protobuf.js';
import { CONTENT_TYPES, type Encoding, encodingOfType, SIGNALS } from '../otlp/signals.js';
import { quote } from '../text.js';
import { checkSize, Refusal, readBytes, statusOf, uncompress } from './body.js';
import type { Intake } from './listen.js';

/** The OTLP/HTTP side of the sink. */
export function createHttpServer(intake: Intake, maxRequestBytes: number): Server {
  // Closing an idle connection can race with a sender's next request, which is then late or lost.
  return createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const encoding = encodingOfType(request.headers['content-type']);
    try {
      const signal = routeOf(request);
      if (!encoding) {
        const found = quote(request.headers['content-type'] ?? '');
        throw new Refusal(
          415,
          `the content type is ${found}, expected ${Object.values(CONTENT_TYPES).join(' or ')}`,
        );
      }
      intake.receive(signal, encoding, await readBody(request, maxRequestBytes));
      response
        .writeHead(200, { 'content-type': CONTENT_TYPES[encoding] })
        .end(encoding === 'json' ? '{}' : '');
    } catch (error) {
      const { message } = error as Error;
      const status = statusOf(error);
      // A stray GET, such as a browser's or a health check's, lost no data.
      if (request.method === 'POST') intake.noteRefusal(`${status}: ${message}`);
      refuse(response, status, message, encoding ?? 'json');
    }
  });
}

function routeOf({ url = '', method }: IncomingMessage) {
  const [path] = url.split('?');
  const signal = SIGNALS.find((name) => path === `/v1/${name}`);
  if (!signal)
    throw new Refusal(404, `the path is ${quote(path)}, expected /v1/traces, /v1/metrics or /v1/logs`);
  if (method !== 'POST') throw new Refusal(405, `the method is ${method}, expected POST`);
  return signal;
}

async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  checkSize(Number(request.headers['content-length']), limit);
  const compression = request.headers['content-encoding']?.toLowerCase() || 'identity';
  return uncompress(await readBytes(request, limit), compression, limit);
}

function refuse(response: ServerResponse, status: number, message: string, encoding: Encoding): void {
  response.req.resume();
  response.writeHead(status, {
    'content-type': CONTENT_TYPES[encoding],
    ...(status === 405 && { allow: 'POST' }),
  });
  // The body is a google.rpc.Status. Like a span's Status, it has its message in field 2.
  response.end(
    encoding === 'json' ? JSON.stringify({ message }) : protobufType('Status').encode({ message }).finish(),
  );
}
