import type { Signal } from './signals.js';

export const GRPC_PATHS: Record<Signal, string> = {
  traces: '/opentelemetry.proto.collector.trace.v1.TraceService/Export',
  metrics: '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export',
  logs: '/opentelemetry.proto.collector.logs.v1.LogsService/Export',
};

/** Before each message come a byte that says whether it is compressed, and its length in four. */
export const PREFIX_BYTES = 5;

export function prefixFor(message: Uint8Array, isCompressed: boolean): Buffer {
  const prefix = Buffer.allocUnsafe(PREFIX_BYTES);
  prefix[0] = Number(isCompressed);
  prefix.writeUInt32BE(message.length, 1);
  return prefix;
}

/** The one message in a call's body, or nothing if it holds anything else. */
export function unframe(body: Buffer): { message: Buffer; isCompressed: boolean } | undefined {
  const message = body.subarray(PREFIX_BYTES);
  if (body.length < PREFIX_BYTES || body.readUInt32BE(1) !== message.length) return undefined;
  return { message, isCompressed: body[0] !== 0 };
}
