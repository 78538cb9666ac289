import { expect, test } from 'vitest';
import { forecast } from '../src/index.js';
import { column, define, generate, range, SECOND, sortedBy } from './support/items.js';

const source = (load?) => ({
  load,
  entities: [{ name: 'pod' }],
  logs: [{ rate: 10, reportingEntities: ['pod'], body: 'occurrence()' }],
  metrics: [
    {
      name: 'hits',
      otelType: 'sum',
      aggregationTemporality: 'delta',
      reportingEntities: ['pod'],
      valueFunction: 1,
      rate: 1,
    },
  ],
});

const eachSecond = (items, seconds) =>
  range(seconds).map((second) => items.filter(({ time }) => time / SECOND === BigInt(second)).length);

test('steps and pauses change the rate, and the run ends with the last stage', () => {
  const load = [
    { duration: '2s', factor: 1 },
    { duration: '1s', factor: 0 },
    { duration: 2, factor: 2.5 },
  ];
  const { logs } = generate(source(load));
  expect(eachSecond(logs, 6)).toEqual([10, 10, 0, 25, 25, 0]);
  expect(column(sortedBy(logs, 'time'), 'body')).toEqual(range(70).map(BigInt));
});

test('a ramp goes evenly from the stage before it', () => {
  const load = [
    { duration: '4s', rampTo: 8 },
    { duration: '2s', rampTo: 0 },
  ];
  expect(eachSecond(generate(source(load)).logs, 6)).toEqual([10, 30, 50, 70, 60, 20]);
  expect(forecast(define(source(load))).signals.logs.items).toBe(240);
});

test("a delta's windows still abut", () => {
  const points = sortedBy(generate(source(), { load: '5s:1..9,3s:0,2s:4' }).metrics, 'time');
  expect(points).toHaveLength(33);
  expect(column(points, 'start').slice(1)).toEqual(column(points, 'time').slice(0, -1));
});

test('the option replaces the stages, and a window of them equals that part of the whole', () => {
  const options = { load: '4s:0..8, 3' };
  const whole = generate(source([{ factor: 100 }]), { ...options, duration: '6s' }).logs;
  expect(eachSecond(whole, 6)).toEqual([10, 30, 50, 70, 30, 30]);
  const part = generate(source(), { ...options, skip: '3s', duration: '3s' }).logs;
  expect(part).toEqual(whole.filter(({ time }) => time >= 3n * SECOND));
});

test.each([
  [[{ rampTo: 5 }], undefined, /needs a duration/],
  [[{ factor: 1 }, { factor: 2 }], undefined, /never ends/],
  [[{ duration: '1s' }], undefined, /needs a "factor"/],
  [[{ duration: '1s', factor: 0 }], undefined, /factor 0/],
  [undefined, '1m:ten', /cannot read "1m:ten"/],
  [undefined, '1e9', /times a second/],
])('the load %j %s is refused', (stages, load, message) => {
  expect(() => define(source(stages), { load })).toThrow(message);
});

test('a mistake in one stage is not blamed on the next as well', () => {
  const load = [{ factor: 1 }, { duration: '1s', factor: 2 }, { duration: '1s', factor: 3 }];
  expect(() => define(source(load))).toThrow(/^[^\n]*never ends$/);
});
