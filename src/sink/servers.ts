import { MAX_REQUEST_BYTES } from '../otlp/signals.js';
import { createHttpServer } from './http.js';
import { type Address, type Intake, type Listener, listen } from './listen.js';

export interface Servers {
  /** The base URL, to which senders add /v1/traces and so on. */
  url: string;
  /** Present if gRPC was asked for. */
  grpcUrl?: string;
  /** Stops listening, and gives the requests under way two seconds to finish. */
  close(): Promise<void>;
}

/** Listens for OTLP over HTTP, and over gRPC if it has an address for that. */
export async function startServers(
  intake: Intake,
  addresses: { http: Address; grpc?: Address },
  maxRequestBytes = MAX_REQUEST_BYTES,
): Promise<Servers> {
  const http = await listen(createHttpServer(intake, maxRequestBytes), addresses.http);
  let grpc: Listener | undefined;
  try {
    if (addresses.grpc) {
      const { listenForGrpc } = await import('./grpc.js');
      grpc = await listenForGrpc(intake, maxRequestBytes, addresses.grpc);
    }
  } catch (error) {
    await http.close();
    throw error;
  }
  return {
    url: http.url,
    grpcUrl: grpc?.url,
    async close() {
      await Promise.all([http.close(), grpc?.close()]);
    },
  };
}
