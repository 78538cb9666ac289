import { hash } from 'node:crypto';
import type { DataPoint, ExportRequest, KeyValue, LogRecord, Metric, Resource, Scope, Span } from './data.js';
import { METRIC_TYPES } from './paths.js';

/** The records of one resource and scope. Two of the three lists are empty. */
export interface Group {
  resource: Resource;
  scope: Scope;
  spans: Span[];
  metrics: Metric[];
  logRecords: LogRecord[];
}

type ScopePart = Pick<Group, 'scope'> & Partial<Group>;

/** Flattens a request of any signal. */
export function groupsOf(request: ExportRequest): Group[] {
  const group = (resource: Resource, parts: ScopePart[]): Group[] =>
    parts.map(({ scope, spans = [], metrics = [], logRecords = [] }) => ({
      resource,
      scope,
      spans,
      metrics,
      logRecords,
    }));
  if ('resourceSpans' in request)
    return request.resourceSpans.flatMap((r) => group(r.resource, r.scopeSpans));
  if ('resourceLogs' in request) return request.resourceLogs.flatMap((r) => group(r.resource, r.scopeLogs));
  return request.resourceMetrics.flatMap((r) => group(r.resource, r.scopeMetrics));
}

/** A valid metric has exactly one. */
export function typesOf(metric: Metric): (typeof METRIC_TYPES)[number][] {
  return METRIC_TYPES.filter((type) => metric[type]);
}

export function pointsOf({ gauge, sum, histogram, exponentialHistogram, summary }: Metric): DataPoint[] {
  return (gauge ?? sum ?? histogram ?? exponentialHistogram ?? summary)?.dataPoints ?? [];
}

/** Equal for equal sets of attributes, in any order, under equal prefixes. Its size is fixed. */
export function identityOf(attributes: KeyValue[], prefix = ''): string {
  return hash('sha1', prefix + attributes.map(spellPair).sort().join(), 'base64');
}

/** Lengths keep the parts apart. The usual kinds of value are spared JSON, which is slow with a replacer. */
function spellPair({ key, value }: KeyValue): string {
  const { stringValue, intValue } = value;
  const named = `${key.length}:${key}`;
  if (stringValue !== undefined) return `${named}${stringValue.length}:${stringValue}`;
  return named + (intValue === undefined ? JSON.stringify(value, spellNumbers) : `=${intValue}`);
}

/** JSON has no bigint, and would merge NaN with the infinities. */
export function spellNumbers(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' || typeof value === 'number' ? String(value) : value;
}
