import * as z from 'zod/mini';
import { SIGNALS } from '../otlp/signals.js';
import { FAULT_KINDS, SECRET_KINDS } from './fault-kinds.js';
import {
  between,
  choice,
  delay,
  finite,
  flag,
  formula,
  mapOf,
  name,
  optional,
  period,
  required,
  scalar,
  share,
  text,
  value,
  whole,
} from './field-types.js';
import { fleet } from './fleet-schema.js';
import { LIMITS } from './limits.js';
import { entitySpace } from './space-schema.js';
import { SPAN_KINDS } from './span-kinds.js';

// Every key of the format, in the "resource" spelling. The loader and definition.schema.json both follow it.

const SPELLINGS = [
  ['resources', 'entities'],
  ['Resources', 'Entities'],
  ['resource', 'entity'],
  ['Resource', 'Entity'],
];

/** The "entity" spelling of a key. */
export function otherSpelling(key: string): string {
  return SPELLINGS.reduce((spelt, [resource, entity]) => spelt.replace(resource, entity), key);
}

const attributes = optional(mapOf(value), 'Attributes: constants, templates or expressions.');
const copyCount = whole(1, LIMITS.copyCount);
const payloadCount = whole(1);

const item = {
  attributes,
  copyResourceAttributes: optional(z.array(name), 'Entity attributes to repeat on each item.'),
};

const timing = {
  payloadFrequencySeconds: optional(period, 'Seconds from one occurrence to the next. Default 15.'),
  rate: optional(between(LIMITS.leastRate, LIMITS.rate), 'Occurrences a second, in place of a frequency.'),
  payloadCount: optional(payloadCount, 'How many occurrences. By default, until the run ends.'),
};

export const reporting = {
  reportingResources: optional(z.array(name), 'Entity types, all of whose living entities report.'),
  filteredReportingResources: optional(
    mapOf(z.array(text)),
    'For each entity type, the "key=value" filters that its reporting entities all match.',
  ),
};

export const modification = z.strictObject({
  resourceModificationType: required(
    choice('ADD', 'REMOVE', 'CHURN'),
    'ADD starts new entities, REMOVE retires the oldest, CHURN does both.',
  ),
  modificationQuantity: required(whole(1, LIMITS.entities), 'How many entities each step changes.'),
  modificationFrequencyMinutes: required(period, 'Minutes from one step to the next.'),
  startAfterMinutes: optional(delay, 'The first step is one frequency after this. Default 0.'),
  endAfterMinutes: required(delay, 'No step is later than this.'),
});

export const entityType = z.strictObject({
  name: required(name, 'The name by which signals and parents refer to this type.'),
  count: optional(whole(0, LIMITS.entities), 'How many entities are alive at the start. Default 1.'),
  attributes,
  space: entitySpace,
  childrenDistribution: optional(mapOf(formula), 'For each child type, how many children each parent takes.'),
  attributeOperations: optional(z.array(text), 'Calls of copyFromParent and modifyFromParent, run in order.'),
  runtimeModifications: optional(z.array(modification), 'How entities come and go during the run.'),
});

export const metric = z.strictObject({
  name: required(name, "The metric's name."),
  unit: optional(text, 'Its unit, such as ms, By or "{request}".'),
  description: optional(text, 'Its description.'),
  otelType: required(choice('gauge', 'sum', 'summary', 'histogram', 'exponential-histogram'), 'Its type.'),
  valueFunction: optional(value, "Each point's value, or a distribution's measurements."),
  incrementFunction: optional(formula, 'What a sum gains in each period, in place of valueFunction.'),
  aggregationTemporality: optional(choice('delta', 'cumulative'), 'Default cumulative.'),
  isMonotonic: optional(flag, 'Whether a sum only rises. Default false.'),
  isDouble: optional(flag, 'True sends doubles, false truncates to ints. By default the function decides.'),
  quantiles: optional(z.array(between(0, 100)), "A summary's quantiles. Above 1, a percentage."),
  bounds: optional(z.array(finite), "A histogram's bucket bounds."),
  series: optional(
    z.union([z.array(mapOf(value)), mapOf(z.array(value))]),
    'Several series for each entity: a list of attribute maps, or a list of values for each key.',
  ),
  ...reporting,
  ...timing,
  ...item,
});

export const daily = z.strictObject({
  peak: optional(text, 'The busiest time of day in UTC, such as "14:00", the default.'),
  low: required(share, 'The share of the rate that is left twelve hours later.'),
});

const day = optional(share, 'The share of the rate on this day in UTC. Default 1.');

export const weekly = z.strictObject({
  mon: day,
  tue: day,
  wed: day,
  thu: day,
  fri: day,
  sat: day,
  sun: day,
});

export const ramp = z.strictObject({
  from: optional(share, "The share of the rate at the run's start. Default 0."),
  over: required(period, 'How long it takes to reach the full rate.'),
});

export const bursts = z.strictObject({
  every: required(period, 'The time from one burst to the next.'),
  duration: required(period, 'How long each is at the full rate.'),
  between: optional(share, 'The share of the rate between bursts. Default 0.'),
});

export const traffic = z.strictObject({
  daily: optional(daily, 'A daily cycle.'),
  weekly: optional(weekly, 'A weekly cycle.'),
  ramp: optional(ramp, 'A slow start.'),
  bursts: optional(bursts, 'Regular bursts.'),
  poisson: optional(flag, 'Whether arrivals are random rather than evenly spaced. Default false.'),
});

const shaped = {
  traffic: optional(traffic, 'What share of the rate, which is the peak, occurs at each time.'),
};

export const log = z.strictObject({
  name: optional(name, 'A name for messages and for the seed. It is not sent.'),
  severityOrderFunction: optional(text, 'The severity text, or an expression for it. Default INFO.'),
  body: optional(value, 'Any value. By default, a log4j-style line that fits the severity.'),
  eventName: optional(name, 'Makes the records events of this name.'),
  copyCount: optional(copyCount, 'Records for each entity in each occurrence. Default 1.'),
  reportingResourcesCounts: optional(mapOf(whole(0)), 'For each entity type, how many report at a time.'),
  ...reporting,
  ...timing,
  ...shaped,
  ...item,
});

export const spanEvent = z.strictObject({
  name: required(name, "The event's name."),
  timePct: optional(between(0, 100), "From 0, the span's start, to 100, its end. Default 50."),
  onError: optional(flag, 'Whether only failed spans have it. Default false.'),
  attributes,
});

export const spanLink = z.strictObject({
  rootSpan: required(name, 'Links to the latest earlier trace of this root span.'),
  attributes,
});

export const spanLog = z.strictObject({
  severityOrderFunction: log.shape.severityOrderFunction,
  body: log.shape.body,
  eventName: log.shape.eventName,
  timePct: spanEvent.shape.timePct,
  onError: spanEvent.shape.onError,
  ...item,
});

export const exception = z.strictObject({
  type: required(text, 'Its exception.type.'),
  message: optional(text, "Its exception.message, and by default the span's status message."),
  stacktrace: optional(text, 'Its exception.stacktrace.'),
});

export const child = z.strictObject({
  name: optional(
    name,
    'A span from the top-level childSpans. Beside `calls` of an entity type, what to name the spans.',
  ),
  calls: optional(name, 'A child span or an entity type, reached through a CLIENT or PRODUCER span.'),
  messaging: optional(
    flag,
    'Whether a call of an entity type is a PRODUCER and CONSUMER pair. Default false.',
  ),
  chance: optional(share, 'The chance that it occurs. Default 1.'),
  weight: optional(between(0, 1e9), 'Of the children that have a weight, exactly one occurs.'),
  repeat: optional(whole(0, LIMITS.repeat), 'How many times it occurs. Default 1.'),
  repeatUpTo: optional(
    whole(0, LIMITS.repeat),
    'With this, a random number of times from `repeat` up to it.',
  ),
});

export const span = z.strictObject({
  name: required(name, "The span's name."),
  spanKind: optional(
    choice(...SPAN_KINDS, ...SPAN_KINDS.map((kind) => `SPAN_KIND_${kind}`)),
    'Default INTERNAL.',
  ),
  reportingResource: required(name, 'The entity type that reports the span.'),
  childSpans: optional(
    z.array(z.union([name, child])),
    'Names from the top-level childSpans, or maps that say more.',
  ),
  parallel: optional(flag, 'Whether the children run together. Default false.'),
  duration: optional(formula, "The span's own time: a duration, or milliseconds. Default 5ms."),
  spanStartTimePct: optional(
    between(0, LIMITS.spanPercent),
    "Its start, as a percentage of the root's duration.",
  ),
  spanEndTimePct: optional(
    between(0, LIMITS.spanPercent),
    "Its end, as a percentage of the root's duration.",
  ),
  errorFrequency: optional(whole(0), 'It fails in every k-th occurrence. Default 0, never.'),
  errorRate: optional(formula, 'The chance that it fails, from 0 to 1.'),
  statusMessage: optional(text, 'The status message of a failed span.'),
  propagateErrors: optional(
    flag,
    "Whether it fails when a child does. A root's is the default for its tree.",
  ),
  exception: optional(exception, 'The exception event of a failed span.'),
  logs: optional(z.array(spanLog), 'Log records that are written inside the span, with its ids.'),
  events: optional(z.array(spanEvent), "The span's events."),
  links: optional(z.array(spanLink), "The span's links."),
  ...item,
});

export const rootSpan = z.strictObject({
  ...span.shape,
  ...timing,
  ...shaped,
  copyCount: optional(copyCount, 'Traces in each occurrence. Default 1.'),
  spanErrorEndsTrace: optional(flag, 'Whether the first failure fails its ancestors and ends the trace.'),
  payloadParts: optional(whole(1), 'Over how many payloads each trace is sent. Default 1.'),
});

export const spanMetrics = z.strictObject({
  payloadFrequencySeconds: timing.payloadFrequencySeconds,
  aggregationTemporality: metric.shape.aggregationTemporality,
  bounds: optional(z.array(finite), "The duration histogram's bucket bounds, in milliseconds."),
});

export const incident = z.strictObject({
  name: required(name, 'Its name in the answer key.'),
  start: required(delay, "When it begins on the run's clock."),
  duration: required(period, 'How long it lasts.'),
  resources: optional(z.array(name), 'The entity types that it touches. By default, all.'),
  filteredResources: optional(
    mapOf(z.array(text)),
    'For each entity type, the "key=value" filters that select.',
  ),
  spans: optional(z.array(name), 'The spans that it touches. By default, all of the selected entities.'),
  latency: optional(between(0, 1e6), "A factor on each span's own time."),
  extraLatency: optional(delay, "A time that is added to each span's own, such as 200ms."),
  errorRate: optional(share, 'A further chance that a span fails.'),
  traffic: optional(between(0, LIMITS.incidentTraffic), 'A factor on the rate of root spans and logs.'),
  metrics: optional(mapOf(formula), 'For each metric, an expression of `value`, such as "value * 3".'),
  severityOrderFunction: optional(text, 'What replaces the severity of logs.'),
  outage: optional(flag, 'Whether the entities report nothing, and calls of them fail.'),
  restart: optional(flag, 'An outage that marks series stale, and after which counters start again.'),
});

export const fault = z.strictObject({
  name: required(name, 'Its name in the answer key.'),
  kind: required(choice(...FAULT_KINDS), 'What is wrong with the items that get it.'),
  signal: required(choice(...SIGNALS), 'The signal whose items get it.'),
  names: optional(z.array(name), 'The spans, metrics or logs that can get it. By default, all.'),
  every: optional(whole(1), 'One item in so many gets it, in turn.'),
  share: optional(share, 'The chance that an item gets it, in place of `every`.'),
  field: optional(name, 'The field, by its OTLP/JSON name or path, such as status.code.'),
  attribute: optional(name, "The attribute for the text. By default a log's body, or else the fault's name."),
  by: optional(period, 'How far times are moved back.'),
  ahead: optional(flag, 'Whether a skewed clock is ahead instead. Default false.'),
  bytes: optional(whole(1, LIMITS.hugeValue), 'The size of a huge value. Default 100000.'),
  secret: optional(choice(...SECRET_KINDS), 'The kind of fake secret.'),
});

export const derivedNames = z.strictObject({
  namespace: optional(text, 'What comes before ".calls" and ".duration". Default traces.span.metrics.'),
  calls: optional(name, 'The whole name of the metric that counts spans.'),
  duration: optional(name, 'The whole name of the histogram that times them.'),
});

export const expectation = z.strictObject({
  name: optional(name, 'Its name in the result. By default, its `where` or its signal.'),
  signal: optional(choice(...SIGNALS), 'The signal whose items it selects. By default, all three.'),
  where: optional(text, 'A test that selects items, such as status == "ERROR". By default, all.'),
  per: optional(choice('item', 'trace'), 'With trace, it selects each trace in which some span matches.'),
  kept: optional(flag, 'Every item arrives.'),
  dropped: optional(flag, 'No item arrives.'),
  sampled: optional(share, 'The share of the items or traces that arrives, by chance.'),
  confidence: optional(between(0.5, 0.999999), 'How often a true sampler passes. Default 0.999.'),
  maxLoss: optional(share, 'The greatest share of the items that may be missing.'),
  whole: optional(flag, 'Each trace arrives whole or not at all.'),
  maxDelay: optional(period, 'The longest that an item may take to arrive.'),
  present: optional(z.array(name), 'Attributes that each item arrives with.'),
  absent: optional(z.array(name), 'Attributes that are sent, and that no item arrives with.'),
  changed: optional(z.array(name), 'Attributes or fields that arrive changed.'),
  mayChange: optional(z.array(name), 'Attributes or fields that the pipeline is free to change.'),
  equal: optional(mapOf(value), 'Attributes that each item arrives with, and their values.'),
  noSecrets: optional(flag, 'No secret that a fault plants arrives.'),
  spanMetrics: optional(
    z.union([flag, derivedNames]),
    'The metrics that the pipeline derives from spans equal the answer key.',
  ),
  extra: optional(flag, 'The pipeline makes such items itself.'),
});

const loadFactor = between(0, LIMITS.loadFactor);

export const stage = z.strictObject({
  duration: optional(period, 'How long the stage lasts. The last may leave it out, and then lasts for good.'),
  factor: optional(loadFactor, 'How many times as often every signal occurs.'),
  rampTo: optional(
    loadFactor,
    'The factor at its end, reached evenly from `factor`, or else from the stage before.',
  ),
});

export const definitionFile = z.strictObject({
  $schema: optional(text, 'Where an editor finds this schema.'),
  seed: optional(whole(0), 'Decides every random value. Default 0.'),
  params: optional(mapOf(scalar), 'Defaults for param("name"), which --set name=value replaces.'),
  load: optional(z.array(stage), 'Steps and ramps of load, one after another.'),
  resources: optional(z.array(entityType), 'The types of entity that report signals.'),
  metrics: optional(z.array(metric), 'Metrics.'),
  logs: optional(z.array(log), 'Logs and events.'),
  rootSpans: optional(z.array(rootSpan), 'The spans that start traces.'),
  childSpans: optional(z.array(span), 'The spans that other spans name as children.'),
  spanMetrics: optional(
    z.union([flag, spanMetrics]),
    'Request counts, errors and durations, from the spans.',
  ),
  fleet: optional(fleet, 'Terminals that upload counters, and the firmware that is rolled out to them.'),
  incidents: optional(z.array(incident), 'What goes wrong, and when.'),
  faults: optional(z.array(fault), 'Bad data and fake secrets, for negative tests.'),
  expect: optional(z.array(expectation), 'What "meltgen verify" asks of a pipeline.'),
  payloadFrequencySeconds: optional(period, "The default frequency of this file's metrics."),
  payloadCount: optional(payloadCount, "The default payloadCount of this file's metrics."),
  globalPayloadFrequencySeconds: optional(period, "The default frequency of this file's logs."),
  traceCompletionTimeoutSecs: optional(
    period,
    "The most time that the payloadParts of this file's traces take.",
  ),
});

/** Top-level keys that are the user's own, such as to hold anchors. */
export const EXTENSION_KEY = /^x-/;
