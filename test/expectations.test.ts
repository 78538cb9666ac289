import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { batches, decodeRequest, define, double, InputError, parseDefinition } from '../src/index.js';
import { groupsOf } from '../src/otlp/walk.js';
import { checkWheres, compileWhere } from '../src/verify/where.js';
import { meltgen } from './support/cli.js';

const ENTITIES = 'entities: [{name: pod, attributes: {service.name: shop, zone: east, code: 1}}]\n';
const BASE = `${ENTITIES}params: {slow: 100}
metrics:
  - {name: heat, otelType: gauge, valueFunction: 7, reportingEntities: [pod], attributes: {tags: [a, b]}}
  - {name: spread, otelType: histogram, valueFunction: 7, reportingEntities: [pod]}
logs:
  - {eventName: alarm, severityOrderFunction: WARN, body: read timeout, reportingEntities: [pod], attributes: {code: "503"}}
rootSpans:
  - {name: get, spanKind: server, reportingEntity: pod, childSpans: [read], duration: 200ms, attributes: {code: 503, hot: true}}
childSpans:
  - {name: read, reportingEntity: pod, duration: 2.5ms, errorRate: 1, attributes: {code: 200.0, hot: false}}
faults: [{name: leak, kind: secret, secret: email, signal: traces, every: 1}]
`;

const expecting = (entries, options = {}) => parseDefinition(`${BASE}expect: [${entries}]`, options);
const first = (keys, options = {}) => expecting(`{${keys}}`, options).expectations[0];

function mistakesOf(text) {
  try {
    checkWheres(parseDefinition(text));
  } catch (error) {
    if (error instanceof InputError) return error.mistakes;
    throw error;
  }
  return [];
}

function expectMistake(keys, words, base = BASE) {
  const mistakes = mistakesOf(`${base}expect: [{${keys}}]`);
  expect(mistakes.map(({ message, hint }) => `${message} ${hint}`)).toEqual([expect.stringContaining(words)]);
  expect(mistakes[0].at.line).toBe(base.split('\n').length);
}

describe('loading', () => {
  test.each([
    ['kept: true', { name: 'all items', signals: ['traces', 'metrics', 'logs'], perTrace: false }],
    ['signal: Logs, dropped: yes', { name: 'logs', signals: ['logs'], claims: [{ kind: 'dropped' }] }],
    ['where: duration > 5, maxLoss: 0', { name: 'duration > 5', claims: [{ kind: 'maxLoss', share: 0 }] }],
    ['whole: true', { name: 'traces', signals: ['traces'], perTrace: true, claims: [{ kind: 'whole' }] }],
    ['sampled: 0.1', { claims: [{ kind: 'sampled', share: 0.1, confidence: 0.999 }] }],
    [
      'per: trace, sampled: 1/4, confidence: 0.9',
      { claims: [{ share: 0.25, confidence: 0.9 }, { kind: 'whole' }] },
    ],
    ['maxDelay: 2s', { claims: [{ kind: 'maxDelay', nanoseconds: 2e9 }] }],
    ['absent: [a, b]', { claims: ['a', 'b'].map((key) => ({ kind: 'absent', key })) }],
    ['spanMetrics: true', { claims: [{ calls: 'traces.span.metrics.calls' }] }],
    ['spanMetrics: {namespace: s, calls: n}', { claims: [{ calls: 'n', duration: 's.duration' }] }],
    ['spanMetrics: {namespace: ""}', { claims: [{ calls: 'calls', duration: 'duration' }] }],
  ])('%s', (keys, expected) => {
    expect(first(keys)).toMatchObject(expected);
  });

  test('equal keeps types, and reads params', () => {
    const keys = `equal: {a: 1, b: 1.0, c: "1", d: [true], e: {f: 'param("slow")'}}`;
    expect(first(keys, { params: { slow: 9 } }).claims.map(({ value }) => value)).toEqual([
      { intValue: 1n },
      { doubleValue: 1 },
      { stringValue: '1' },
      { arrayValue: { values: [{ boolValue: true }] } },
      { kvlistValue: { values: [{ key: 'f', value: { intValue: 9n } }] } },
    ]);
  });

  test('objects can have expectations', () => {
    const { expectations } = define({ entities: [{ name: 'pod' }], expect: [{ equal: { a: double(2) } }] });
    expect(expectations[0].claims).toEqual([{ kind: 'equal', key: 'a', value: { doubleValue: 2 } }]);
  });

  test.each([
    ['name: idle', 'claims nothing'],
    ['present: []', 'claims nothing'],
    ['droped: true', 'Did you mean "dropped"'],
    ['kept: false', 'Write "dropped: true"'],
    ['spanMetrics: false', '"spanMetrics: false" claims nothing'],
    ['kept: true, sampled: 0.5', '"kept" and "sampled" are both given'],
    ['dropped: true, maxLoss: 0.5', '"dropped" and "maxLoss" are both given'],
    ['sampled: 10%', 'from 0 to 1, but found "10%"'],
    ['sampled: 1', 'Write "kept: true"'],
    ['sampled: 0.1, confidence: 99', '"confidence" must be a number from 0.5 to 0.999999'],
    ['kept: true, confidence: 0.9', 'nothing without "sampled"'],
    ['maxDelay: soon', '"maxDelay" must be a number above 0, or a duration'],
    ['signal: spans, kept: true', 'one of traces, metrics, logs'],
    ['signal: logs, per: trace, kept: true', '"per: trace" is about traces, not logs'],
    ['signal: logs, whole: true', '"whole" is about traces, not logs'],
    ['per: item, whole: true', 'not items'],
    ['present: user.id', 'Put it between [ and ]'],
    ['equal: {id: uuid()}', 'expected a constant'],
    ['noSecrets: true, signal: logs', `can't have "signal" beside it`],
    ['spanMetrics: true, where: isRoot', `can't have "where" beside it`],
    ['spanMetrics: {call: n}', 'Did you mean "calls"'],
    ['spanMetrics: true}, {spanMetrics: true', 'another expectation has "spanMetrics"'],
    ['extra: true, kept: true', `can't have "kept" beside it`],
    [Array(101).fill('kept: true').join('}, {'), '101 expectations, and the limit is 100'],
  ])('mistake %#', (keys, words) => expectMistake(keys, words));

  test('a claim needs something to be about', () => {
    expectMistake('noSecrets: true', 'none is planted', ENTITIES);
    expectMistake('spanMetrics: true', 'needs spans', ENTITIES);
  });

  test('the examples in docs/expectations.md load', () => {
    const examples = [...readFileSync('docs/expectations.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
    const definition = parseDefinition(
      [BASE.replace('leak', 'mail'), ...examples.map(([, text]) => text)].join('---\n'),
    );
    checkWheres(definition);
    expect(definition.expectations).toHaveLength(7);
  });
});

/** Each metric here has one point. */
const itemsOf = (request) =>
  groupsOf(request).flatMap(({ resource, scope, spans, logRecords, metrics }) =>
    Object.entries({ traces: spans, logs: logRecords, metrics }).flatMap(([signal, records]) =>
      records.map((record) => ({ resource, scope, signal, record })),
    ),
  );

describe('where', () => {
  const items = [...batches(parseDefinition(BASE), { duration: '1s' })].flatMap(({ signal, body }) =>
    itemsOf(decodeRequest(signal, 'protobuf', body)),
  );

  function selected(where, options = {}) {
    const definition = expecting(`{where: '${where}', kept: true}`, options);
    const matching = items.filter(compileWhere(definition.expectations[0], definition));
    return matching.map(({ record }) => record.name ?? record.eventName).sort();
  }

  test.each([
    ['signal == "metrics"', 'heat spread'],
    ['name in ["get", "alarm", "heat"]', 'alarm get heat'],
    ['service == "shop"', 'alarm get heat read spread'],
    ['kind == "SERVER"', 'get'],
    ['status == "ERROR"', 'read'],
    ['status != "ERROR"', 'alarm get heat spread'],
    ['duration == 2.5', 'read'],
    ['duration > param("slow")', 'get'],
    ['duration <= 100', 'read'],
    ['isRoot', 'get'],
    ['!isRoot', 'alarm heat read spread'],
    ['severity == "WARN" && severityNumber == 13', 'alarm'],
    ['"timeout" in body', 'alarm'],
    ['value == 7', 'heat'],
    ['attr("zone") == "east"', 'alarm get heat read spread'],
    ['attr("code") == 1', 'heat spread'],
    ['attr("code") == 200', 'read'],
    ['attr("code") >= 500', 'get'],
    ['attr("code") == "503"', 'alarm'],
    ['attr("code") != 503', 'alarm heat read spread'],
    ['attr("code") in [200, "503"]', 'alarm read'],
    ['floor(attr("code") / 100) == 5', 'get'],
    ['max(attr("code"), 0) > 300', 'get'],
    ['"50" in attr("code")', 'alarm'],
    ['"\\"b\\"" in attr("tags")', 'heat'],
    ['attr("hot")', 'get'],
    ['attr("hot") == false', 'read'],
    ['attr("hot") > 0', ''],
    ['has("hot")', 'get read'],
    ['attr("no") == attr("nor") || attr("no") < 1 || attr("no") == "" || "a" in attr("no")', ''],
    ['attr("no") != 0', 'alarm get heat read spread'],
    ['name + attr("hot") in ["gettrue", "heat"]', 'get heat'],
  ])('%s', (where, names) => {
    expect(selected(where).join(' ')).toBe(names);
  });

  test("it can call a program's functions", () => {
    const functions = { isShort: { returns: 'bool', call: (text) => text.length < 4 } };
    expect(selected('isShort(name)', { functions })).toEqual(['get']);
  });

  test.each([
    ['status = "ERROR"', 'unexpected = at character 8'],
    ['duration > 500ms', 'Write it like'],
    ['durration > 5', 'Did you mean "duration"'],
    ['http.route == "/"', 'attr("http.route")'],
    ['status == ERROR', 'Write "ERROR" for text'],
    ['isRoot && status != "error"', 'Did you mean "ERROR"'],
    ['kind in ["SERVER", "client"]', 'kind is never "client"'],
    ['duration', '"where" is a double, expected true or false'],
    ['duration > "5"', "can't compare"],
    ['has()', 'It is called as has(key)'],
    ['random(0, 1) < 0.5', 'random() makes values'],
    ['index() == 0', 'index() makes values'],
    ['getLong("count()") == 1', 'count() makes values'],
  ])('the mistake %s', (where, words) => expectMistake(`where: '${where}', kept: true`, words));

  test("another signal's name is a mistake", () => {
    expectMistake('signal: logs, where: duration > 5, kept: true', 'unknown name duration');
  });

  test('validate reports each mistake at its place', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'meltgen-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'bad.yaml');
    writeFileSync(file, `expect:\n  - {where: isRot, kept: true}\n  - {where: name, kept: true}\n${BASE}`);
    const { exitCode, stderr } = await meltgen('validate', file);
    expect(exitCode).toBe(2);
    expect(stderr).toContain('bad.yaml:2:13: unknown name isRot');
    expect(stderr).toContain('bad.yaml:3:13: "where" is text');
  });
});
