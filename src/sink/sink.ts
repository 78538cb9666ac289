import { checkWhole, InputError } from '../errors.js';
import { MAX_REQUEST_BYTES } from '../otlp/signals.js';
import { Receiver, type ReceiverOptions } from './receiver.js';
import { type Servers, startServers } from './servers.js';
import type { SinkSummary } from './summary.js';

export type { Received } from './receiver.js';
export type { SinkSummary } from './summary.js';

export interface SinkOptions extends ReceiverOptions {
  /** For HTTP. By default, any free port. */
  port?: number;
  /** The sink takes gRPC only if this is given. 0 is any free port. */
  grpcPort?: number;
  /** By default 127.0.0.1, which other machines can't reach. */
  host?: string;
  /** Both as sent and uncompressed. By default OTLP's limit, 64 MiB. */
  maxRequestBytes?: number;
}

export interface Sink extends Servers {
  summary(): SinkSummary;
}

/** Starts an OTLP receiver that decodes, counts and checks all that it is sent. */
export function startSink(options: SinkOptions & { grpcPort: number }): Promise<Required<Sink>>;
export function startSink(options?: SinkOptions): Promise<Sink>;
export async function startSink(options: SinkOptions = {}): Promise<Sink> {
  const { port = 0, grpcPort, host = '127.0.0.1', maxRequestBytes = MAX_REQUEST_BYTES } = options;
  // Node would take an empty host, such as an unset shell variable, to mean every interface.
  if (host === '') throw new InputError('the host is empty', 'Leave it out for loopback, or give 0.0.0.0.');
  checkWhole('maxRequestBytes', maxRequestBytes, 1, 2 ** 30);
  const receiver = new Receiver(options);
  const http = { host, port, flag: '--port' };
  const grpc = grpcPort === undefined ? undefined : { host, port: grpcPort, flag: '--grpc-port' };
  const servers = await startServers(receiver, { http, grpc }, maxRequestBytes);
  return { ...servers, summary: () => receiver.summary() };
}
