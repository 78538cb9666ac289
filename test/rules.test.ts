import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeRequest } from '../src/otlp/decode.js';
import { Validator } from '../src/otlp/rules/validator.js';

const decode = (signal, json) => decodeRequest(signal, 'json', Buffer.from(JSON.stringify(json)));
const text = (key, stringValue = 'x') => ({ key, value: { stringValue } });
const traceId = 'ab'.repeat(16);
const id = (n) => String(n).padStart(16, '0');

function span(fields = {}) {
  const spans = [
    { traceId, spanId: id(1), name: 'pay', startTimeUnixNano: 5, endTimeUnixNano: 9, ...fields },
  ];
  return decode('traces', { resourceSpans: [{ scopeSpans: [{ spans }] }] });
}

function log(fields) {
  const logRecords = [{ observedTimeUnixNano: 1, ...fields }];
  return decode('logs', { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
}

function metric(fields, attributes = []) {
  const scopeMetrics = [{ metrics: [{ name: 'load', ...fields }] }];
  return decode('metrics', { resourceMetrics: [{ resource: { attributes }, scopeMetrics }] });
}

const at = (start, time, fields = {}) => ({ startTimeUnixNano: start, timeUnixNano: time, ...fields });
const gauge = (time, fields = {}, resource = []) =>
  metric({ gauge: { dataPoints: [at(0, time, { asInt: 0, ...fields })] } }, resource);
const sum =
  (aggregationTemporality, isMonotonic = true) =>
  (start, time, asDouble) =>
    metric({ sum: { aggregationTemporality, isMonotonic, dataPoints: [at(start, time, { asDouble })] } });
const [delta, cumulative, upDown] = [sum(1), sum(2), sum(2, false)];
const distribution = (type, valid) => (fields) =>
  metric({ [type]: { aggregationTemporality: 2, dataPoints: [at(1, 2, { ...valid, ...fields })] } });
const totals = { count: 3, sum: 9, min: 1, max: 5 };
const histogram = distribution('histogram', { ...totals, explicitBounds: [1, 4], bucketCounts: [1, 1, 1] });
const exponential = distribution('exponentialHistogram', {
  ...totals,
  positive: { offset: -1, bucketCounts: [1, 0, 1, 1] },
});
const summary = distribution('summary', { count: 1, sum: 1 });

function violations(requests, validator = new Validator()) {
  return [...requests.flatMap((request) => validator.check(request)), ...validator.atEnd()];
}

test.each([
  ['a child before its parent', [span({ spanId: id(2), parentSpanId: id(1) }), span()]],
  ['one span id in two traces', [span(), span({ traceId: 'cd'.repeat(16) })]],
  ['a failed span', [span({ status: { code: 2, message: 'no' }, flags: 0x303, kind: 5 })]],
  ['a log with a trace id alone', [log({ traceId, severityNumber: 24 })]],
  ['deltas that abut or leave gaps', [delta(1, 2, 5), delta(2, 3, 0), delta(7, 8, 1)]],
  ['a cumulative reset', [cumulative(1, 2, 5), cumulative(1, 3, 5), cumulative(3, 4, 1)]],
  ['a falling up-down counter', [upDown(1, 2, 5), upDown(1, 3, -5)]],
  ['different resources', [gauge(1, {}, [text('host', 'a')]), gauge(1, {}, [text('host', 'b')])]],
  [
    'attributes that differ in type',
    [
      gauge(1, { attributes: [text('a', '1')] }),
      gauge(1, { attributes: [{ key: 'a', value: { intValue: 1 } }] }),
    ],
  ],
  ['a stale point', [gauge(1, { asInt: null, flags: 1 })]],
  ['distributions', [histogram({}), exponential({}), summary({})]],
  ['a histogram without buckets', [histogram({ explicitBounds: [], bucketCounts: [] })]],
  [
    'negative measurements',
    [exponential({ count: 5, sum: null, min: -3, zeroCount: 1, negative: { offset: 1, bucketCounts: [1] } })],
  ],
])('valid: %s', (_, requests) => {
  expect(violations(requests)).toEqual([]);
});

const [a, b] = [text('a'), text('b')];
const BROKEN = [
  ['attribute-key-empty', [gauge(1, {}, [text('')])]],
  ['attribute-key-duplicate', [span({ attributes: [a, a] })]],
  [
    'attribute-key-duplicate',
    [span({ attributes: [...'abcdefghijklmnopqrstuvwxyza'].map((key) => text(key)) })],
  ],
  [
    'attribute-key-duplicate',
    [log({ body: { arrayValue: { values: [{ kvlistValue: { values: [a, a] } }] } } })],
  ],
  ['value-ambiguous', [log({ body: { intValue: 1, boolValue: false } })]],
  ['trace-id', [span({ traceId: '00'.repeat(16) })]],
  ['trace-id', [log({ spanId: id(1) })]],
  ['span-id', [span({ links: [{ traceId, spanId: 'ab' }] })]],
  ['flags', [span({ flags: 0x400 })]],
  ['name-empty', [span({ name: '' })]],
  ['time-missing', [log({ observedTimeUnixNano: 0 })]],
  ['time-missing', [gauge(0)]],
  ['time-reversed', [span({ endTimeUnixNano: 4 })]],
  ['time-reversed', [delta(3, 2, 1)]],
  ['span-kind', [span({ kind: 6 })]],
  ['span-status', [span({ status: { code: 1, message: 'fine' } })]],
  ['span-exception', [span({ events: [{ name: 'exception', timeUnixNano: 6 }] })]],
  ['span-duplicate', [span(), span()]],
  ['span-parent-missing', [span({ parentSpanId: id(2) }), span({ traceId: 'cd'.repeat(16), spanId: id(2) })]],
  ['log-severity', [log({ severityNumber: 25 })]],
  ['metric-type', [metric({})]],
  ['metric-temporality', [sum(0)(1, 2, 3)]],
  ['point-value', [gauge(1, { asDouble: 1 })]],
  ['point-value', [gauge(1, { exemplars: [{}] })]],
  ['sum-negative', [delta(1, 2, -1)]],
  ['histogram-bounds', [histogram({ explicitBounds: [4, 4] })]],
  ['histogram-buckets', [histogram({ bucketCounts: [1, 2] })]],
  ['histogram-count', [histogram({ count: 4 })]],
  ['histogram-count', [exponential({ count: 4 })]],
  ['histogram-sum', [histogram({ count: 0, bucketCounts: [0, 0, 0] })]],
  ['histogram-sum', [histogram({ sum: 16 })]],
  ['histogram-sum', [histogram({ min: -1 })]],
  ['histogram-range', [histogram({ max: 4 })]],
  ['histogram-range', [exponential({ max: 9 })]],
  ['summary-quantiles', [summary({ quantileValues: [{ quantile: 50 }] })]],
  ['summary-quantiles', [summary({ quantileValues: [{ quantile: 0.5 }, { quantile: 0.5 }] })]],
  ['summary-sum', [summary({ count: 0 })]],
  ['series-duplicate', [gauge(1, { attributes: [a, b] }, [a, b]), gauge(1, { attributes: [b, a] }, [b, a])]],
  ['series-order', [gauge(2), gauge(1), gauge(3)]],
  ['delta-overlap', [delta(1, 3, 1), delta(2, 4, 1)]],
  ['cumulative-start', [cumulative(1, 3, 1), cumulative(2, 4, 2)]],
  ['cumulative-decrease', [cumulative(1, 2, 5), cumulative(1, 3, 4)]],
  ['cumulative-decrease', [summary({ count: 2 }), summary({ timeUnixNano: 3 })]],
];

test.each(BROKEN)('breaks %s and nothing else (%#)', (rule, requests) => {
  expect(violations(requests).map((violation) => violation.rule)).toEqual([rule]);
});

test('the manual lists every rule', () => {
  const manual = readFileSync(new URL('../docs/sink.md', import.meta.url), 'utf8');
  for (const [rule] of BROKEN) expect(manual).toContain(`\`${rule}\``);
});

test('a message names the item', () => {
  expect(violations([span({ endTimeUnixNano: 2 })])[0].message).toBe(
    `span "pay" (${traceId}/${id(1)}): it ends 3 ns before it starts`,
  );
});

test('a full memory raises no false alarm, and says what it skipped', () => {
  const validator = new Validator({ spans: 1, series: 1 });
  const child = span({ spanId: id(2), parentSpanId: id(1) });
  const requests = [child, span(), span({ spanId: id(3), parentSpanId: id(1) }), child];
  const found = violations([...requests, gauge(1), gauge(1, {}, [a]), gauge(1)], validator);
  expect(found.map(({ rule }) => rule)).toEqual(['span-duplicate', 'series-duplicate']);
  expect(validator.unchecked).toEqual({ spans: 2, points: 1 });
});
