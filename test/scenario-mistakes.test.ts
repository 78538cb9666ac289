import { expect, test } from 'vitest';
import { forecast, InputError, parseDefinition } from '../src/index.js';

const BASE = `entities: [{name: pod, attributes: {id: a}}]
metrics: [{name: heat, otelType: gauge, valueFunction: 1, reportingEntities: [pod]}]
childSpans: [{name: read, reportingEntity: pod}, {name: send, reportingEntity: pod, spanKind: client}]
`;
const root = (keys) => `rootSpans: [{name: get, reportingEntity: pod, ${keys}}]`;
const traffic = (keys) => root(`traffic: {${keys}}`);
const child = (keys) => root(`childSpans: [{${keys}}]`);
const incident = (keys) => `${root('')}\nincidents: [{name: x, start: 1m, duration: 1m, ${keys}}]`;
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join();

function mistakesOf(text, options = {}) {
  try {
    forecast(parseDefinition(BASE + text, options), { duration: '1s' });
  } catch (error) {
    if (error instanceof InputError) return error.mistakes;
    throw error;
  }
  return [];
}

test.each([
  [traffic('daily: {peak: "25:00", low: 0.5}'), '"peak" must be a time of day such as 14:00'],
  [traffic('daily: {peak: 7pm, low: 0.5}'), 'but found "7pm"'],
  [traffic('daily: {}'), 'needs "low"'],
  [traffic('daily: {low: 30}'), 'from 0 to 1, but found 30'],
  [traffic('daily: {low: 30%}'), 'from 0 to 1'],
  [traffic('weekly: {sunday: 0.5}'), 'unknown key "sunday"'],
  [traffic('ramp: {over: 0}'), '"over" must be a number above 0'],
  [traffic('ramp: 5m'), '"ramp" must be a map'],
  [traffic('bursts: {every: 1m}'), 'needs "duration"'],
  [traffic('bursts: {every: 10s, duration: 1m}'), 'longer than "every"'],
  [traffic('poison: true'), 'Did you mean "poisson"'],
  [child('chance: 0.5'), 'a child needs "name" or "calls"'],
  [child('name: raed'), 'Did you mean "read"'],
  [child('name: read, chance: 0.5, weight: 1'), '"chance" and "weight" are both given'],
  [child('name: read, weight: 0'), 'every "weight" is 0'],
  [child('name: read, repeat: 3, repeatUpTo: 2'), 'less than "repeat"'],
  [child('name: read, repeat: 1001'), 'from 0 to 1,000'],
  [child('name: read, messaging: true'), '"messaging" goes only with "calls"'],
  [root(`childSpans: [${many(11, () => '{name: read, repeat: 1000}')}]`), 'limit is 10,000 spans'],
  [child('calls: raed'), 'Did you mean "read"'],
  [child('calls: pods'), 'Did you mean "pod"'],
  [child('calls: get'), 'It is a root span'],
  [child('calls: send'), 'must be SERVER or CONSUMER'],
  [child('calls: read, messaging: true'), 'only with a call of an entity type'],
  [root('exception: {message: oops}'), 'needs "type"'],
  [root('logs: [{timePct: 101}]'), 'from 0 to 100'],
  [root('logs: [{rate: 1}]'), 'unknown key "rate" in a log'],
  ['spanMetrics: often', 'true or false'],
  ['spanMetrics: {aggregationTemporality: total}', 'one of delta, cumulative'],
  [incident(''), 'the incident has no effect'],
  [incident('latency: 200ms'), 'extraLatency'],
  [incident('errorRate: 5'), 'from 0 to 1'],
  [incident('traffic: 1001'), 'from 0 to 1,000'],
  [incident('entities: [pdo], outage: true'), 'unknown entity type "pdo"'],
  [incident('filteredEntities: {pod: [id]}, outage: true'), 'written "key=value"'],
  [incident('spans: [got], latency: 2'), 'Did you mean "get"'],
  [incident('spans: [get], restart: true'), 'a restart is of entities'],
  [incident('metrics: {heap: value * 2}'), 'Did you mean "heat"'],
  [incident('metrics: {heat: valeu * 2}'), 'valeu'],
  [incident('metrics: {heat: uuid()}'), 'number'],
  ['incidents: [{name: x, duration: 1m, outage: true}]', 'an incident needs "start"'],
  [`incidents: [${many(2, () => '{name: x, start: 0, duration: 1, outage: true}')}]`, 'already defined'],
])('%s', (text, expected) => {
  const mistakes = mistakesOf(text);
  expect(mistakes.map(({ message, hint }) => `${message}. ${hint}`)).toEqual([
    expect.stringContaining(expected),
  ]);
  expect(mistakes[0].at.line).toBe(`${BASE}${text}`.split('\n').length);
});

test.each([
  [
    '1,001 incidents, and the limit is 1,000',
    `incidents: [${many(1001, (i) => `{name: x${i}, start: 0, duration: 1, outage: true}`)}]`,
    {},
  ],
  ['the limit is 1,000,000', `${root('')}\nspanMetrics: true`, { counts: { pod: 1_000_001 } }],
  ['2^31 copies', incident('traffic: 3'), { copyCount: 1e9 }],
])('a definition over a limit is refused: %s', (expected, text, options) => {
  expect(mistakesOf(text, options)).toMatchObject([{ message: expect.stringContaining(expected) }]);
});
