import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { type Meter, SpanKind, SpanStatusCode, type Tracer } from '@opentelemetry/api';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { waitUpTo } from '../clock.js';
import { InputError, type Mistake } from '../errors.js';
import { SIGNALS, type Signal } from '../otlp/signals.js';
import { isHttpUrl } from '../text.js';
import { VERSION } from '../version.js';
import type { Outcome } from './destination.js';

/** The limit for one export, and for the last ones together. */
const PATIENCE_MILLISECONDS = 1500;
const METRICS_EVERY_MILLISECONDS = 5000;
const MOST_QUEUED_SPANS = 16_384;
const BOUNDS_IN_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

interface SettledBatch {
  signal: Signal;
  items: number;
  bytes: number;
  outcome: Outcome;
  /** In milliseconds. */
  lag: number;
}

/** It holds numbers and statuses only. Addresses and receivers' messages stay out, as they may hold secrets. */
export interface SelfTelemetry {
  record(batch: SettledBatch): void;
  /** Sends what is left, within a time limit, and never throws. `totals` is absent if the run gave no report. */
  close(totals?: Record<Signal, { unsent: number }>): Promise<void>;
}

/** Sends the run's own metrics, and a span for each request, to the OTLP/HTTP receiver at the base URL `url`. */
export function startSelfTelemetry(url: string, onWarning: (warning: Mistake) => void): SelfTelemetry {
  const base = parseBase(url);
  let warned = false;
  const warnOnce = (cause: string): void => {
    if (!warned) onWarning({ message: `self-telemetry to ${base.origin} is incomplete: ${cause}` });
    warned = true;
  };
  const hangUp = new AbortController();
  const { tracing, metering } = withoutEnvironment(() => makeProviders(base, hangUp.signal, warnOnce));
  const tracer = tracing.getTracer('meltgen', VERSION);
  const instruments = makeInstruments(metering.getMeter('meltgen', VERSION));

  return {
    record(batch) {
      count(instruments, batch);
      trace(tracer, batch);
    },
    async close(totals) {
      if (totals)
        for (const signal of SIGNALS)
          instruments.items.add(totals[signal].unsent, { signal, fate: 'unsent' });
      const shutdowns = Promise.allSettled([tracing.shutdown(), metering.shutdown()]);
      if (!(await waitUpTo(PATIENCE_MILLISECONDS, shutdowns))) warnOnce('no answer in time');
      hangUp.abort();
    },
  };
}

function parseBase(url: string): URL {
  if (isHttpUrl(url)) return new URL(url);
  throw new InputError(
    '--self-telemetry is not an http:// or https:// URL',
    'Give the base URL of an OTLP/HTTP receiver, such as http://localhost:4318.',
  );
}

/** The exporters' constructors add the headers and certificates meant for the data's endpoint, and no option stops them. */
function withoutEnvironment<T>(construct: () => T): T {
  const { env } = process;
  process.env = {};
  try {
    return construct();
  } finally {
    process.env = env;
  }
}

function makeProviders(base: URL, signal: AbortSignal, onFailure: (cause: string) => void) {
  // Every socket listens to the signal, so that none outlives the run.
  setMaxListeners(0, signal);
  const httpAgentOptions = { keepAlive: true, signal };
  const optionsFor = (path: string) => {
    const url = new URL(base);
    url.pathname = `${base.pathname.replace(/\/$/, '')}/v1/${path}`;
    return { url: url.href, timeoutMillis: PATIENCE_MILLISECONDS, httpAgentOptions };
  };
  const resource = resourceFromAttributes({
    'service.name': 'meltgen',
    'service.version': VERSION,
    'service.instance.id': randomUUID(),
  });
  const spans = new BatchSpanProcessor({
    exporter: watched(new OTLPTraceExporter(optionsFor('traces')), onFailure),
    maxQueueSize: MOST_QUEUED_SPANS,
    // A full queue is flushed all at once, and the exporter refuses more than 30 requests at a time.
    maxExportBatchSize: MOST_QUEUED_SPANS / 16,
  });
  const metrics = new PeriodicExportingMetricReader({
    exporter: watched(new OTLPMetricExporter(optionsFor('metrics')), onFailure),
    exportIntervalMillis: METRICS_EVERY_MILLISECONDS,
  });
  return {
    tracing: new TracerProvider({ resource, spanProcessors: [spans] }),
    metering: new MeterProvider({ resource, readers: [metrics] }),
  };
}

interface Exporter {
  export(data: never, done: (result: { code: number; error?: Error }) => void): void;
}

/** The SDKs tell only a process-wide logger of a failed export. */
function watched<T extends Exporter>(exporter: T, onFailure: (cause: string) => void): T {
  const send = exporter.export.bind(exporter);
  exporter.export = (data, done) =>
    send(data, (result) => {
      if (result.code !== 0) onFailure(result.error?.message || 'the export failed');
      done(result);
    });
  return exporter;
}

function makeInstruments(meter: Meter) {
  const counter = (name: string, unit: string, description: string) =>
    meter.createCounter(name, { unit, description });
  const timing = (name: string, description: string) =>
    meter.createHistogram(name, {
      unit: 's',
      description,
      advice: { explicitBucketBoundaries: BOUNDS_IN_SECONDS },
    });
  return {
    items: counter('meltgen.items', '{item}', 'Spans, points and records, by their fate'),
    requests: counter('meltgen.requests', '{request}', 'Requests, retries included'),
    retries: counter('meltgen.retries', '{request}', "Requests after a batch's first"),
    bytes: counter('meltgen.bytes', 'By', 'Encoded size, each batch counted once'),
    compressedBytes: counter('meltgen.compressed_bytes', 'By', 'The same after compression'),
    duration: timing('meltgen.request.duration', 'How long each request took'),
    lag: timing('meltgen.lag', 'How long after its scheduled time each batch was started'),
  };
}

function count(
  instruments: ReturnType<typeof makeInstruments>,
  { signal, bytes, outcome, lag }: SettledBatch,
): void {
  for (const fate of ['accepted', 'rejected', 'failed'] as const)
    instruments.items.add(outcome[fate], { signal, fate });
  instruments.retries.add(Math.max(0, outcome.requests - 1), { signal });
  instruments.bytes.add(bytes, { signal });
  instruments.compressedBytes.add(outcome.compressedBytes ?? bytes, { signal });
  instruments.lag.record(lag / 1000, { signal });
  for (const { status, milliseconds } of outcome.records ?? []) {
    instruments.requests.add(1, { signal, status });
    instruments.duration.record(milliseconds / 1000, { signal });
  }
}

function trace(tracer: Tracer, { signal, items, bytes, outcome }: SettledBatch): void {
  const records = outcome.records ?? [];
  for (const [index, { status, began, milliseconds }] of records.entries()) {
    const span = tracer.startSpan(`export ${signal}`, {
      kind: SpanKind.CLIENT,
      root: true,
      startTime: began,
      attributes: { signal, status, items, bytes, attempt: index + 1 },
    });
    if (index < records.length - 1 || outcome.accepted < items)
      span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(began + milliseconds);
  }
}
