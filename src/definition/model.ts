import type { Position } from '../errors.js';
import type { Scalar, Syntax } from '../expression/syntax.js';
import type { UserFunctions } from '../expression/user-functions.js';
import type { AnyValue } from '../otlp/data.js';
import type { Signal } from '../otlp/signals.js';
import type { FAULT_KINDS, SECRET_KINDS } from './fault-kinds.js';
import type { EntitySpace } from './space-model.js';

/**
 * A checked definition: defaults are filled in, params are applied to counts and rates, names resolve
 * and nothing is cyclic. It is plain data, so that it can be passed to a worker thread.
 * Durations are in nanoseconds.
 */
export interface Definition {
  seed: number;
  params: Map<string, Scalar>;
  /** The one part that isn't plain data: a definition that has any stays on the main thread. */
  functions: UserFunctions;
  /** How the load changes over the run. Without stages it is steady, at the definition's own rates. */
  load: Stage[];
  /** If given, only these are made. The rest still shape them, as spans do their metrics. */
  signals?: Signal[];
  /** Parents' types come before their children's; otherwise in the order written. */
  entities: EntityType[];
  metrics: Metric[];
  logs: Log[];
  rootSpans: RootSpan[];
  childSpans: Span[];
  spanMetrics?: SpanMetrics;
  /** Its terminals are among the entities. */
  fleet?: Fleet;
  incidents: Incident[];
  faults: Fault[];
  expectations: Expectation[];
}

/** A time in which every signal occurs a factor more often, which runs evenly from `from` to `to`. */
export interface Stage {
  /** Only the last may be Infinity, and then it is level. Otherwise the run ends with it. */
  duration: number;
  from: number;
  to: number;
  /** In the first stage, the furthest before the start that a series may begin. By default, a whole period. */
  lead?: number;
}

export interface Expression {
  syntax: Syntax;
  at: Position;
}

export type Attributes = Map<string, Expression>;

export interface EntityType {
  name: string;
  at: Position;
  count: number;
  attributes: Attributes;
  /** Its options are further attributes. */
  space?: EntitySpace;
  /** For each child type, how many children each parent takes. */
  children: Map<string, Expression>;
  operations: AttributeOperation[];
  modifications: Modification[];
}

/** `copyFromParent` is this with `newKey` equal to `key` and no suffix. */
export interface AttributeOperation {
  at: Position;
  parentType: string;
  key: string;
  newKey: string;
  suffix?: Syntax;
}

/** Acts at `startAfter + k * every` for k >= 1, up to and including `endAfter`. */
export interface Modification {
  kind: 'add' | 'remove' | 'churn';
  quantity: number;
  every: number;
  startAfter: number;
  endAfter: number;
}

export interface Timing {
  /** `occurrences` happen in each `period`: 1 in 15 s for a frequency, 3 in 1 s for a rate. */
  occurrences: number;
  period: number;
  /** Infinity when the definition sets no end. */
  payloadCount: number;
}

/** The entities of one type that match every filter. */
export interface Selection {
  type: string;
  filters: { key: string; value: string }[];
  at: Position;
}

/** What every metric, log and span has. */
interface Item {
  at: Position;
  attributes: Attributes;
  copyResourceAttributes: string[];
}

export type MetricType = 'gauge' | 'sum' | 'summary' | 'histogram' | 'exponential-histogram';

export interface Metric extends Item {
  name: string;
  /** Tells apart metrics that share a name: unique among the definition's metrics. */
  key: string;
  unit: string;
  description: string;
  type: MetricType;
  timing: Timing;
  /** At most one for each type. */
  reporters: Selection[];
  value: Expression;
  /** Whether `value` came from `incrementFunction`, which only a sum may have. */
  isIncrement: boolean;
  temporality: 'delta' | 'cumulative';
  isMonotonic: boolean;
  isDouble?: boolean;
  /** Strictly increasing, within [0, 1]. */
  quantiles: number[];
  /** Strictly increasing and finite. */
  bounds: number[];
  /** The further attributes of each of an entity's series. Never empty: by default, one empty set. */
  series: Attributes[];
}

/** What share of a signal's occurrences happen at each time. Its rate is the peak. */
export interface Traffic {
  /** `peak` is the time of day in UTC, and `low` the share twelve hours from it. */
  daily?: { peak: number; low: number };
  /** A share for each day in UTC, from Monday. */
  weekly?: number[];
  /** Rises evenly from the share `from` at the run's start. */
  ramp?: { from: number; over: number };
  /** In full for `duration` at the start of `every`, and at the share `between` otherwise. */
  bursts?: { every: number; duration: number; between: number };
  /** Arrivals are random: the timing has this many times the occurrences, and each happens by chance. */
  poissonGrid?: number;
}

/** What is in a log record, whether or not it is inside a span. */
export interface LogContent extends Item {
  severity: Expression;
  body?: Expression;
  eventName?: string;
}

export interface Log extends LogContent {
  /** The log's name, or else a stand-in for it: unique among the definition's logs. */
  key: string;
  timing: Timing;
  traffic?: Traffic;
  /** At most one for each type. `most` is Infinity when all of the selection report. */
  reporters: (Selection & { most: number })[];
  copyCount: number;
}

export interface SpanLog extends LogContent {
  /** When it is written, from 0 (the span's start) to 100 (its end). */
  timePct: number;
  onError: boolean;
}

/** One place among a span's children. A repeated child has one for each time that it can occur. */
export interface Child {
  span: Span;
  /** It occurs if the parent's uniform draw named `draw` is from `from` up to `to`. Without this, always. */
  chance?: { draw: string; from: number; to: number };
}

export interface Span extends Item {
  name: string;
  /** OTLP's SpanKind, from 1 (INTERNAL) to 5 (CONSUMER). */
  kind: number;
  entityType: string;
  children: Child[];
  /** Whether it is the calling side that `calls` made, which has the name of the span that it calls. */
  isCall: boolean;
  /** Whether it fails when a child does. By default, as its root says. */
  propagatesErrors?: boolean;
  parallel: boolean;
  /** The span's own time, in milliseconds. */
  duration: Expression;
  /** Its place in the root's duration, from `spanStartTimePct` and `spanEndTimePct`. */
  percent?: { start: number; end: number };
  /** 0 for never. */
  errorFrequency: number;
  errorRate?: Expression;
  statusMessage?: Expression;
  events: SpanEvent[];
  links: SpanLink[];
  logs: SpanLog[];
}

export interface SpanEvent {
  name: string;
  /** When it happens, from 0 (the span's start) to 100 (its end). */
  timePct: number;
  /** Whether only failed spans have it. */
  onError: boolean;
  attributes: Attributes;
}

/** A link to the root span of the latest trace of `rootSpan` that started before this span's trace. */
export interface SpanLink {
  rootSpan: string;
  attributes: Attributes;
}

export interface RootSpan extends Span {
  timing: Timing;
  traffic?: Traffic;
  copyCount: number;
  errorEndsTrace: boolean;
  /** At least 1, and at most the number of spans in the tree. */
  payloadParts: number;
  /** The most time from the first part to the last: `traceCompletionTimeoutSecs`, or Infinity. */
  completionTimeout: number;
}

/** Counts and durations that are worked out from the generated spans. */
export interface SpanMetrics {
  at: Position;
  period: number;
  temporality: 'delta' | 'cumulative';
  /** In milliseconds. */
  bounds: number[];
}

/** What goes wrong from `from` up to `to` on the run's clock. */
export interface Incident {
  name: string;
  at: Position;
  from: number;
  to: number;
  /** At most one for each type. None selects every entity. */
  entities: Selection[];
  /** With these, it touches only those spans, the logs inside them, and the metrics that it names. */
  spans: string[];
  /** A factor on a span's own time, and then nanoseconds more. */
  latency: number;
  extraLatency: number;
  errorRate: number;
  /** A factor on the rate of root spans and logs. */
  traffic: number;
  /** By metric name, what becomes of `value`. */
  metrics: Map<string, Expression>;
  severity?: Expression;
  /** A restart is an outage too. */
  outage: boolean;
  restart: boolean;
}

/** Bad data, on purpose. An item gets the first fault that chooses it. */
export interface Fault {
  name: string;
  at: Position;
  kind: (typeof FAULT_KINDS)[number];
  signal: Signal;
  /** Of spans, metrics, or logs and the spans that hold logs. None selects all. */
  names: string[];
  /** Without this, `share` applies. */
  every?: number;
  share: number;
  /** From the record to the field that it changes: one for each type of metric that has the field. */
  paths: string[][];
  attribute?: string;
  /** What it adds to times. */
  shift: number;
  bytes: number;
  secret?: (typeof SECRET_KINDS)[number];
}

/** What `verify` asks of a pipeline, for the items that `where` selects. */
export interface Expectation {
  name: string;
  at: Position;
  signals: Signal[];
  where?: Expression;
  /** Whether it selects every span of a trace in which some span matches. */
  perTrace: boolean;
  /** At least one. Each gets its own tick or cross. */
  claims: Claim[];
}

/** A `key` is an attribute's. For `changed` and `mayChange` it can also be a field, such as `body`. */
export type Claim =
  | { kind: 'kept' }
  | { kind: 'dropped' }
  | { kind: 'sampled'; share: number; confidence: number }
  | { kind: 'maxLoss'; share: number }
  | { kind: 'whole' }
  | { kind: 'maxDelay'; nanoseconds: number }
  | { kind: 'present' | 'absent' | 'changed' | 'mayChange'; key: string }
  | { kind: 'equal'; key: string; value: AnyValue }
  | { kind: 'noSecrets' }
  /** The names of the metrics that count spans and that time them. */
  | { kind: 'spanMetrics'; calls: string; duration: string }
  | { kind: 'extra' };

export type Channel = 'beta' | 'stable';

/** Terminals that upload counters, and the firmware that is rolled out to them. */
export interface Fleet {
  at: Position;
  /** The first so many terminals are on the Beta channel. */
  beta: number;
  /** Each is worked out once for a terminal: debug lines a day, errors for each million of them, and CSQ. */
  usage: Expression;
  errorRate: Expression;
  signal: Expression;
  /** Standard deviations of the log of the error rate. */
  drift: { day: number; version: number; fleet: number };
  /** Factors on every error rate, by the day in UTC from 0. */
  badDays: Map<number, number>;
  /** Beta terminals take the periods in `beta` in turn. Each divides a day. */
  uploads: { beta: number[]; late: number; lateBy: number; lost: number };
  silent: { share: number; within: number };
  firmware: Firmware[];
  rollOutEvery: number;
  pauseAt: number;
  metrics: boolean;
}

export interface Firmware {
  version: string;
  /** When each channel's roll-out begins, which is after that of any earlier version. */
  starts: Partial<Record<Channel, number>>;
  /** A weight for each `File.line`. */
  sites: Map<string, number>;
  regressions: (Affected & { factor: number; site?: string })[];
  bricks?: Affected;
}

/** Of the terminals for which `where` holds, a share, or exactly so many `devices` of the Beta channel. */
export interface Affected {
  at: Position;
  where?: Expression;
  share: number;
  devices?: number;
}

export const timedSignals = ({ metrics, logs, rootSpans }: Definition): (Metric | Log | RootSpan)[] => [
  ...metrics,
  ...logs,
  ...rootSpans,
];

export const stepsOf = ({ every, startAfter, endAfter }: Modification): number =>
  Math.floor((endAfter - startAfter) / every);
