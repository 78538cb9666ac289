import type { Auth } from '../definition/target.js';
import type { Signal } from '../otlp/signals.js';
import type { Destination } from './destination.js';

export const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** How to reach a receiver. It is plain data, so that each worker thread can make its own connections. */
export interface Connection {
  /** The default is `http/protobuf`. */
  protocol?: Protocol;
  /**
   * For HTTP, a base URL to which `v1/traces` and so on are added. For gRPC, a URL or `host:port`.
   * The scheme picks TLS. The default is `http://localhost:4318`, or 4317 for gRPC.
   */
  endpoint?: string;
  /** An HTTP URL that is used as it is, in place of `endpoint` and its added path. */
  url?: string;
  /** Whether an endpoint without a scheme is reached without TLS. */
  insecure?: boolean;
  headers?: Record<string, string>;
  auth?: Auth;
  compression?: 'gzip' | 'none';
  /** From 1, the default and the fastest, to 9. */
  gzipLevel?: number;
  /** Milliseconds for each request, connecting included; 0 for no limit. The default is 10,000. */
  timeout?: number;
  /** PEM text: the certificate authority to trust, and the client's pair for mutual TLS. */
  ca?: string;
  clientCertificate?: string;
  clientKey?: string;
}

export interface EndpointOptions extends Connection {
  /** What differs for one signal. Each field that is given replaces the common one. */
  signals?: Partial<Record<Signal, Connection>>;
  /** For how many milliseconds a batch is retried. The default is 60,000. */
  retryFor?: number;
  /** The same, until the endpoint first answers, when a wrong address is likelier. The default is 2,000. */
  waitFor?: number;
}

/** What each endpoint destination was made from. One that a program has wrapped isn't here, so isn't bypassed. */
export const ENDPOINTS = new WeakMap<Destination, EndpointOptions>();

/** When each signal's receiver first answered, or 0. The memory is shared, so that one answer tells all threads. */
export const FIRST_ANSWERS = new WeakMap<Destination, Float64Array>();
