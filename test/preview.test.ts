import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { batches, decodeRequest, define, groupsOf, loadDefinition, pointsOf, preview } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { definitionNamed, NAMED } from './support/markup.js';

const folder = mkdtempSync(join(tmpdir(), 'meltgen-preview-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(definition) {
  const file = join(folder, 'definition.json');
  writeFileSync(file, JSON.stringify(definition));
  return file;
}

const START = BigInt(Date.UTC(2025, 0, 1)) * 1_000_000n;
const secondsOf = (unixNano) => Number(unixNano - START) / 1e9;
const attribute = ({ attributes }, name) => attributes.find(({ key }) => key === name)?.value.stringValue;
const wholeRun = (definition, options) =>
  [...batches(definition, options)].flatMap(({ signal, body }) =>
    groupsOf(decodeRequest(signal, 'protobuf', body)),
  );
const valuesOf = (line, from = 0, to = Infinity) =>
  line.points.filter(([time]) => time >= from && time < to).map(([, value]) => value);

const pods = (count = 1) => [{ name: 'pod', count, attributes: { id: 'counter("pod-")' } }];
const metric = (more) => ({ name: 'm', reportingEntities: ['pod'], payloadFrequencySeconds: 10, ...more });
const oneLog = (more = {}) => ({
  entities: pods(),
  logs: [{ reportingEntities: ['pod'], rate: 1, ...more }],
});

test.each([
  ['text', { 'service.name': 'cart' }, 'cart'],
  ['missing', {}, 'pod'],
  ['a number', { 'service.name': 7 }, 'pod'],
])('names a service whose service.name is %s', (_, attributes, name) => {
  const definition = define({
    entities: [{ name: 'pod', count: 1, attributes: { id: 'a', ...attributes } }],
    rootSpans: [{ name: 'work', reportingEntity: 'pod', rate: 1 }],
  });
  expect(preview(definition, { duration: '1m' }).services).toMatchObject([{ name }]);
});

describe('against the whole run of the shop', () => {
  const shop = loadDefinition(['shop']);
  const window = { skip: '18m', duration: '4m' };
  const result = preview(shop, window);
  const groups = wholeRun(shop, window);
  const spans = groups.flatMap((group) =>
    group.spans.map((span) => ({ ...span, service: attribute(group.resource, 'service.name') })),
  );

  test("services' rates and errors are exact when every span is counted", () => {
    expect(result.services).toHaveLength(10);
    for (const { name, rate, errorShare } of result.services) {
      const own = spans.filter(({ service }) => service === name);
      expect(rate * 240).toBeCloseTo(own.length, 6);
      expect(errorShare * own.length).toBeCloseTo(own.filter(({ status }) => status.code === 2).length, 6);
    }
  });

  test("the calls are the run's, at about their rates", () => {
    const byId = new Map(spans.map((span) => [span.traceId + span.spanId, span]));
    const counts = {};
    for (const span of spans) {
      const parent = byId.get(span.traceId + span.parentSpanId);
      if (![3, 4].includes(parent?.kind) || parent.service === span.service) continue;
      const call = `${parent.service}>${span.service}`;
      counts[call] = (counts[call] ?? 0) + 1;
    }
    expect(result.calls.map(({ from, to }) => `${from}>${to}`).sort()).toEqual(Object.keys(counts).sort());
    for (const { from, to, rate } of result.calls)
      expect(Math.abs((rate * 240) / counts[`${from}>${to}`] - 1)).toBeLessThan(0.2);
  });

  test('each trace shown is in the run, whole', () => {
    expect(result.traces.map(({ why }) => why)).toEqual(['usual', 'usual', 'failed', 'incident']);
    for (const { traceId, spans: shown } of result.traces) {
      const real = spans
        .filter((span) => span.traceId === traceId)
        .map(({ service, name, startTimeUnixNano, endTimeUnixNano, status }) =>
          [service, name, Number(endTimeUnixNano - startTimeUnixNano) / 1e6, status.code === 2].join(),
        );
      const listed = shown.map(({ service, name, duration, failed }) =>
        [service, name, duration, failed].join(),
      );
      expect(listed.sort()).toEqual(real.sort());
    }
    const [usual, , failed, inside] = result.traces;
    expect(usual.time).toBeLessThan(1200);
    expect(failed.spans.some((span) => span.failed)).toBe(true);
    expect(inside.time).toBeGreaterThanOrEqual(1200);
  });

  test("each log shown is in the run, and the incident's are among them", () => {
    const real = groups.flatMap(({ logRecords }) =>
      logRecords.map((log) => [secondsOf(log.timeUnixNano), log.severityText, log.body.stringValue].join()),
    );
    for (const { time, severity, body } of result.logs) expect(real).toContain([time, severity, body].join());
    expect(result.logs.some(({ severity }) => severity === 'WARN')).toBe(true);
  });
});

describe('metrics', () => {
  test("a few series of many have the whole run's values, after a skip", () => {
    const series = Array.from({ length: 8 }, (_, core) => ({ core: `c${core}` }));
    const walk = metric({ otelType: 'gauge', valueFunction: 'controlledRandom(0, 100)', series });
    const definition = define({ entities: pods(20), metrics: [walk] });
    const window = { skip: '10m', duration: '5m' };
    const groups = wholeRun(definition, window);
    const [{ lines }] = preview(definition, window).metricCharts;
    expect(lines).toHaveLength(6);
    for (const { label, points } of lines) {
      const [, entity, core] = /^pod (\d+) (\w+)$/.exec(label);
      const real = groups
        .filter(({ resource }) => attribute(resource, 'id') === `pod-${Number(entity) + 1}`)
        .flatMap(({ metrics }) => metrics.flatMap(pointsOf))
        .filter((point) => attribute(point, 'core') === core)
        .map((point) => [secondsOf(point.timeUnixNano), point.asDouble]);
      expect(points).toEqual(real);
    }
  });

  test.each([
    [{ otelType: 'sum', aggregationTemporality: 'cumulative', isMonotonic: true, incrementFunction: 50 }, 5],
    [{ otelType: 'sum', aggregationTemporality: 'delta', isMonotonic: true, valueFunction: 50 }, 5],
    [{ otelType: 'sum', isMonotonic: false, valueFunction: 50 }, 50],
    [
      { otelType: 'histogram', aggregationTemporality: 'cumulative', bounds: [5], valueFunction: '[2, 4]' },
      3,
    ],
    [{ otelType: 'summary', quantiles: [0.5], valueFunction: '[2, 4]' }, 3],
  ])('%j is charted as %d, and doubles in an incident', (keys, usual) => {
    const incidents = [{ name: 'i', start: '20m', duration: '10m', metrics: { m: 'value * 2' } }];
    const [chart] = preview(define({ entities: pods(), metrics: [metric(keys)], incidents })).metricCharts;
    const distinct = (from, to) => [...new Set(valuesOf(chart.lines[0], from, to))];
    expect([distinct(1, 1200), distinct(1200, 1800), distinct(1800)]).toEqual([
      [usual],
      [usual * 2],
      [usual],
    ]);
  });

  test('with churn, each line follows an entity for as long as it lives', () => {
    const runtimeModifications = [
      {
        resourceModificationType: 'churn',
        modificationFrequencyMinutes: 1,
        modificationQuantity: 1,
        endAfterMinutes: 1440,
      },
    ];
    const definition = define({
      entities: [{ name: 'pod', count: 5, runtimeModifications }],
      metrics: [metric({ otelType: 'gauge', valueFunction: 'index()' })],
    });
    const [{ lines }] = preview(definition, { duration: '1d' }).metricCharts;
    expect(lines.map(({ points }) => [points.length, points[0]])).toEqual([
      [30, [0, 4]],
      [30, [8 * 3600, 484]],
      [30, [16 * 3600, 964]],
    ]);
  });

  test('a restart is a gap, and no negative rate follows it', () => {
    const counter = metric({
      otelType: 'sum',
      aggregationTemporality: 'cumulative',
      isMonotonic: true,
      incrementFunction: 50,
    });
    const incidents = [{ name: 'i', start: '20m', duration: '10m', restart: true }];
    const [chart] = preview(define({ entities: pods(), metrics: [counter], incidents })).metricCharts;
    expect(valuesOf(chart.lines[0], 1200, 1800).filter((value) => value !== null)).toEqual([]);
    expect(new Set(valuesOf(chart.lines[0], 1800))).toEqual(new Set([null, 5]));
  });
});

test('a week of a million entities and 100,000 spans a second is sampled, and a short incident shows', () => {
  const definition = define({
    entities: pods(1_000_000),
    metrics: [metric({ otelType: 'gauge', valueFunction: 'controlledRandom(1, 2)' })],
    rootSpans: [{ name: 'get', reportingEntity: 'pod', rate: 100_000, duration: 10, errorFrequency: 50 }],
    incidents: [
      { name: 'slow', start: '3d', duration: '1m', latency: 7 },
      {
        name: 'one pod',
        start: '4d',
        duration: '1m',
        filteredEntities: { pod: ['id=pod-654322'] },
        metrics: { m: 99 },
      },
    ],
  });
  const { services, spanCharts, metricCharts, notes } = preview(definition, { duration: '7d' });
  expect(services[0].rate).toBeCloseTo(100_000, 3);
  expect(services[0].errorShare).toBeCloseTo(0.02, 2);
  expect(Math.max(...valuesOf(spanCharts[2].lines[0]))).toBeCloseTo(70);
  expect(valuesOf(metricCharts[0].lines.find(({ label }) => label === 'pod 654321'))).toContain(99);
  expect(notes.join()).toMatch(/estimated from [\d,]+ spans/);
});

describe('the window', () => {
  test.each([
    ['an hour', oneLog(), 3600],
    ["the definition's end", oneLog({ payloadCount: 90 }), 90],
    [
      'past the last incident',
      { ...oneLog(), incidents: [{ name: 'i', start: '4h', duration: '1h', traffic: 2 }] },
      21_600,
    ],
  ])('is by default %s', (_, definition, to) => {
    expect(preview(define(definition)).window).toEqual({ from: 0, to });
  });

  test('is refused when it is empty', async () => {
    const { exitCode, stderr } = await meltgen(
      'preview',
      saved(oneLog({ payloadCount: 90 })),
      '--skip',
      '1h',
    );
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('the definition ends at 1m30s')]);
  });
});

test('faults are left out, and a note says so', () => {
  const clean = preview(define(oneLog({ body: 'ready' })));
  const faulty = preview(
    define({
      ...oneLog({ body: 'ready' }),
      faults: [{ name: 'f', kind: 'truncated', signal: 'logs', every: 2 }],
    }),
  );
  expect(faulty).toEqual({ ...clean, notes: [expect.stringContaining('faults are left out')] });
});

describe('the command', () => {
  test('shows the tree, a waterfall, sparklines with the incident under them, and logs', async () => {
    const file = saved({
      entities: [{ name: 'node', childrenDistribution: { pod: 2 } }, ...pods(2)],
      rootSpans: [{ name: 'get', reportingEntity: 'pod', rate: 1, duration: 10 }],
      metrics: [metric({ otelType: 'gauge', valueFunction: 1 })],
      logs: [{ reportingEntities: ['pod'], rate: 1, body: 'ready' }],
      incidents: [{ name: 'hot', start: '30m', duration: '15m', metrics: { m: 9 } }],
    });
    const { stdout } = await meltgen('preview', file);
    expect(stdout).toMatch(/node +1\n +└ pod +2 +id=pod-1/);
    expect(stdout).toMatch(/get +pod +█{40} +10 ms/);
    const lines = stdout.slice(stdout.indexOf('Metrics')).split('\n');
    expect(lines[1]).toMatch(/m +pod 0 +▁{20}█{10}▁{10} +1 to 9/);
    expect(lines[3].indexOf('^'.repeat(10))).toBe(lines[1].indexOf('█'));
    expect(stdout).toMatch(/INFO +pod +ready/);
  });

  test("--json prints the library's result", async () => {
    const { stdout } = await meltgen('preview', 'starter', '--duration', '5m', '--json');
    expect(JSON.parse(stdout)).toEqual(preview(loadDefinition(['starter']), { duration: '5m' }));
  });

  test("users' control characters don't reach the terminal", async () => {
    const file = saved(definitionNamed((what) => `${what}\u001b[2J\u009b\u202e\r`));
    const { stdout, stderr } = await meltgen('preview', file);
    for (const what of NAMED) expect(stdout).toContain(`${what}\ufffd[2J`);
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('--html draws services that call each other, and extreme values', async () => {
    const page = join(folder, 'new', 'page.html');
    const file = saved({
      entities: [{ name: 'pod' }, { name: 'peer' }],
      rootSpans: [
        { name: 'ask', reportingEntity: 'pod', rate: 1, duration: 0, childSpans: [{ calls: 'there' }] },
      ],
      childSpans: [{ name: 'there', reportingEntity: 'peer', childSpans: [{ calls: 'pod', name: 'back' }] }],
      metrics: ['random(1, 2) / 0.0', 'random(-1, 1) * 1.7e308', '5e-324'].map((valueFunction, i) =>
        metric({ name: `m${i}`, otelType: 'gauge', valueFunction }),
      ),
    });
    expect((await meltgen('preview', file, '--html', page)).exitCode).toBe(0);
    const text = readFileSync(page, 'utf8');
    expect(text).toContain('pod calls peer');
    expect(text).toContain('peer calls pod');
    expect(text).not.toMatch(/NaN|Infinity|undefined/);
  });

  test('--html refuses a folder before it does anything', async () => {
    expect(await meltgen('preview', 'starter', '--html', folder)).toMatchObject({ exitCode: 2, stdout: '' });
  });
});
