import { InputError } from '../errors.js';

export const SIGNALS = ['traces', 'metrics', 'logs'] as const;
export type Signal = (typeof SIGNALS)[number];

export type Encoding = 'protobuf' | 'json';

/** What files can hold: OTLP, or a fleet's events as rows of JSON. */
export type Format = Encoding | 'event-log';

export const CONTENT_TYPES: Record<Encoding, string> = {
  protobuf: 'application/x-protobuf',
  json: 'application/json',
};

/** The largest request that OTLP allows. */
export const MAX_REQUEST_BYTES = 64 * 1024 * 1024;

/** A Content-Type header without its parameters. */
export const mediaTypeOf = (header = ''): string => header.split(';')[0].trim().toLowerCase();

export const encodingOfType = (header?: string): Encoding | undefined =>
  (['protobuf', 'json'] as const).find((encoding) => CONTENT_TYPES[encoding] === mediaTypeOf(header));

/** A run has one format for all signals, or an encoding for each. */
export const formatOf = (formats: Format | Record<Signal, Encoding>, signal: Signal): Format =>
  typeof formats === 'string' ? formats : formats[signal];

/** What a signal's parts are called in the schema, from the request down to its records. */
export interface SignalNames {
  request: string;
  response: string;
  resources: string;
  scopes: string;
  records: string;
  /** What is counted, in words. */
  items: string;
}

export const NAMES: Record<Signal, SignalNames> = {
  traces: {
    request: 'ExportTraceServiceRequest',
    response: 'ExportTraceServiceResponse',
    resources: 'resourceSpans',
    scopes: 'scopeSpans',
    records: 'spans',
    items: 'spans',
  },
  metrics: {
    request: 'ExportMetricsServiceRequest',
    response: 'ExportMetricsServiceResponse',
    resources: 'resourceMetrics',
    scopes: 'scopeMetrics',
    records: 'metrics',
    items: 'points',
  },
  logs: {
    request: 'ExportLogsServiceRequest',
    response: 'ExportLogsServiceResponse',
    resources: 'resourceLogs',
    scopes: 'scopeLogs',
    records: 'logRecords',
    items: 'records',
  },
};

export function bySignal<T>(make: (signal: Signal) => T): Record<Signal, T> {
  return { traces: make('traces'), metrics: make('metrics'), logs: make('logs') };
}

/** The named signals in their usual order, so that a list means the same however it is written. */
export function checkSignals(names: string[]): Signal[] {
  const unknown = names.find((name) => !SIGNALS.some((signal) => signal === name));
  if (unknown === undefined) return SIGNALS.filter((signal) => names.includes(signal));
  throw new InputError(`"${unknown}" is not a signal, expected traces, metrics or logs`);
}
