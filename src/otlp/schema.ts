/** The OTLP messages (opentelemetry-proto 1.11). The encoders and the decoder all read this table. */

export type ScalarType =
  | 'string'
  | 'bytes'
  /** Bytes that JSON spells in hex rather than base64. */
  | 'id'
  | 'bool'
  | 'double'
  | 'enum'
  | 'uint32'
  | 'sint32'
  | 'fixed32'
  | 'int64'
  | 'uint64'
  | 'fixed64'
  | 'sfixed64';

export interface Field {
  number: number;
  /** A scalar type, or the name of a message. */
  type: ScalarType | (string & {});
  /** Repeated numbers are packed. */
  repeated?: true;
  /** An optional field or a member of a oneof: zero and absent differ. */
  presence?: true;
}

/** The values of enums and flags that have a meaning here. */
export const STATUS_ERROR = 2;
export const [DELTA, CUMULATIVE] = [1, 2];
export const NO_RECORDED_VALUE = 1;

/** How protobuf tells the length of a field's value. */
export const WIRE_TYPES = { VARINT: 0, FIXED64: 1, DELIMITED: 2, FIXED32: 5 };

const one = (number: number, type: Field['type']): Field => ({ number, type });
const many = (number: number, type: Field['type']): Field => ({ number, type, repeated: true });
const maybe = (number: number, type: Field['type']): Field => ({ number, type, presence: true });

const pointTimes = { startTimeUnixNano: one(2, 'fixed64'), timeUnixNano: one(3, 'fixed64') };
const resource = one(1, 'Resource');
const scope = one(1, 'InstrumentationScope');
const schemaUrl = one(3, 'string');
const errorMessage = one(2, 'string');
const aggregationTemporality = one(2, 'enum');

export const MESSAGES: Record<string, Record<string, Field>> = {
  AnyValue: {
    stringValue: maybe(1, 'string'),
    boolValue: maybe(2, 'bool'),
    intValue: maybe(3, 'int64'),
    doubleValue: maybe(4, 'double'),
    arrayValue: maybe(5, 'ArrayValue'),
    kvlistValue: maybe(6, 'KeyValueList'),
    bytesValue: maybe(7, 'bytes'),
  },
  ArrayValue: { values: many(1, 'AnyValue') },
  KeyValueList: { values: many(1, 'KeyValue') },
  KeyValue: { key: one(1, 'string'), value: one(2, 'AnyValue') },
  InstrumentationScope: {
    name: one(1, 'string'),
    version: one(2, 'string'),
    attributes: many(3, 'KeyValue'),
    droppedAttributesCount: one(4, 'uint32'),
  },
  Resource: { attributes: many(1, 'KeyValue'), droppedAttributesCount: one(2, 'uint32') },

  ExportTraceServiceRequest: { resourceSpans: many(1, 'ResourceSpans') },
  ExportTraceServiceResponse: { partialSuccess: one(1, 'ExportTracePartialSuccess') },
  ExportTracePartialSuccess: { rejectedSpans: one(1, 'int64'), errorMessage },
  ResourceSpans: { resource, scopeSpans: many(2, 'ScopeSpans'), schemaUrl },
  ScopeSpans: { scope, spans: many(2, 'Span'), schemaUrl },
  Span: {
    traceId: one(1, 'id'),
    spanId: one(2, 'id'),
    traceState: one(3, 'string'),
    parentSpanId: one(4, 'id'),
    name: one(5, 'string'),
    kind: one(6, 'enum'),
    startTimeUnixNano: one(7, 'fixed64'),
    endTimeUnixNano: one(8, 'fixed64'),
    attributes: many(9, 'KeyValue'),
    droppedAttributesCount: one(10, 'uint32'),
    events: many(11, 'Event'),
    droppedEventsCount: one(12, 'uint32'),
    links: many(13, 'Link'),
    droppedLinksCount: one(14, 'uint32'),
    status: one(15, 'Status'),
    flags: one(16, 'fixed32'),
  },
  Event: {
    timeUnixNano: one(1, 'fixed64'),
    name: one(2, 'string'),
    attributes: many(3, 'KeyValue'),
    droppedAttributesCount: one(4, 'uint32'),
  },
  Link: {
    traceId: one(1, 'id'),
    spanId: one(2, 'id'),
    traceState: one(3, 'string'),
    attributes: many(4, 'KeyValue'),
    droppedAttributesCount: one(5, 'uint32'),
    flags: one(6, 'fixed32'),
  },
  Status: { message: one(2, 'string'), code: one(3, 'enum') },

  ExportMetricsServiceRequest: { resourceMetrics: many(1, 'ResourceMetrics') },
  ExportMetricsServiceResponse: { partialSuccess: one(1, 'ExportMetricsPartialSuccess') },
  ExportMetricsPartialSuccess: { rejectedDataPoints: one(1, 'int64'), errorMessage },
  ResourceMetrics: { resource, scopeMetrics: many(2, 'ScopeMetrics'), schemaUrl },
  ScopeMetrics: { scope, metrics: many(2, 'Metric'), schemaUrl },
  Metric: {
    name: one(1, 'string'),
    description: one(2, 'string'),
    unit: one(3, 'string'),
    gauge: maybe(5, 'Gauge'),
    sum: maybe(7, 'Sum'),
    histogram: maybe(9, 'Histogram'),
    exponentialHistogram: maybe(10, 'ExponentialHistogram'),
    summary: maybe(11, 'Summary'),
    metadata: many(12, 'KeyValue'),
  },
  Gauge: { dataPoints: many(1, 'NumberDataPoint') },
  Sum: { dataPoints: many(1, 'NumberDataPoint'), aggregationTemporality, isMonotonic: one(3, 'bool') },
  Histogram: { dataPoints: many(1, 'HistogramDataPoint'), aggregationTemporality },
  ExponentialHistogram: { dataPoints: many(1, 'ExponentialHistogramDataPoint'), aggregationTemporality },
  Summary: { dataPoints: many(1, 'SummaryDataPoint') },
  NumberDataPoint: {
    ...pointTimes,
    asDouble: maybe(4, 'double'),
    exemplars: many(5, 'Exemplar'),
    asInt: maybe(6, 'sfixed64'),
    attributes: many(7, 'KeyValue'),
    flags: one(8, 'uint32'),
  },
  HistogramDataPoint: {
    ...pointTimes,
    count: one(4, 'fixed64'),
    sum: maybe(5, 'double'),
    bucketCounts: many(6, 'fixed64'),
    explicitBounds: many(7, 'double'),
    exemplars: many(8, 'Exemplar'),
    attributes: many(9, 'KeyValue'),
    flags: one(10, 'uint32'),
    min: maybe(11, 'double'),
    max: maybe(12, 'double'),
  },
  ExponentialHistogramDataPoint: {
    attributes: many(1, 'KeyValue'),
    ...pointTimes,
    count: one(4, 'fixed64'),
    sum: maybe(5, 'double'),
    scale: one(6, 'sint32'),
    zeroCount: one(7, 'fixed64'),
    positive: one(8, 'Buckets'),
    negative: one(9, 'Buckets'),
    flags: one(10, 'uint32'),
    exemplars: many(11, 'Exemplar'),
    min: maybe(12, 'double'),
    max: maybe(13, 'double'),
    zeroThreshold: one(14, 'double'),
  },
  Buckets: { offset: one(1, 'sint32'), bucketCounts: many(2, 'uint64') },
  SummaryDataPoint: {
    ...pointTimes,
    count: one(4, 'fixed64'),
    sum: one(5, 'double'),
    quantileValues: many(6, 'ValueAtQuantile'),
    attributes: many(7, 'KeyValue'),
    flags: one(8, 'uint32'),
  },
  ValueAtQuantile: { quantile: one(1, 'double'), value: one(2, 'double') },
  Exemplar: {
    timeUnixNano: one(2, 'fixed64'),
    asDouble: maybe(3, 'double'),
    spanId: one(4, 'id'),
    traceId: one(5, 'id'),
    asInt: maybe(6, 'sfixed64'),
    filteredAttributes: many(7, 'KeyValue'),
  },

  ExportLogsServiceRequest: { resourceLogs: many(1, 'ResourceLogs') },
  ExportLogsServiceResponse: { partialSuccess: one(1, 'ExportLogsPartialSuccess') },
  ExportLogsPartialSuccess: { rejectedLogRecords: one(1, 'int64'), errorMessage },
  ResourceLogs: { resource, scopeLogs: many(2, 'ScopeLogs'), schemaUrl },
  ScopeLogs: { scope, logRecords: many(2, 'LogRecord'), schemaUrl },
  LogRecord: {
    timeUnixNano: one(1, 'fixed64'),
    severityNumber: one(2, 'enum'),
    severityText: one(3, 'string'),
    body: one(5, 'AnyValue'),
    attributes: many(6, 'KeyValue'),
    droppedAttributesCount: one(7, 'uint32'),
    flags: one(8, 'fixed32'),
    traceId: one(9, 'id'),
    spanId: one(10, 'id'),
    observedTimeUnixNano: one(11, 'fixed64'),
    eventName: one(12, 'string'),
  },
};
