import type { Clock } from '../clock.js';
import { GRPC_PATHS, prefixFor } from '../otlp/grpc.js';
import { withinLimit } from './exchange.js';
import { judgeGrpc } from './grpc-attempt.js';
import { GrpcClient } from './grpc-client.js';
import type { Transport } from './retry.js';
import type { Target } from './target.js';

/** The header has room for eight digits. */
const LONGEST_DEADLINE = 99_999_999;

export function grpcTransport(target: Target, clock: Clock): Transport {
  const { url, timeout, secrets } = target;
  const { host = url.host, ...metadata } = target.headers;
  const isCompressed = target.gzipLevel !== undefined;
  const client = new GrpcClient(target);
  const name = `${url.origin} (gRPC)`;
  const common = {
    ...metadata,
    ':method': 'POST',
    ':authority': host,
    te: 'trailers',
    'content-type': 'application/grpc',
    'grpc-accept-encoding': 'gzip',
    ...(isCompressed && { 'grpc-encoding': 'gzip' }),
    ...(timeout > 0 && timeout <= LONGEST_DEADLINE && { 'grpc-timeout': `${Math.ceil(timeout)}m` }),
  };

  return {
    name,
    encoding: 'protobuf',
    async attempt({ signal, body, headers }, giveUp) {
      const request = { ...common, ...headers, ':path': GRPC_PATHS[signal] };
      const reply = await withinLimit(timeout, giveUp, (stop) =>
        client.call(request, [prefixFor(body, isCompressed), body], stop),
      );
      return judgeGrpc({ url: `${url.origin} (gRPC ${signal})`, signal, secrets }, reply, clock.now());
    },
    close: () => client.close(),
  };
}
