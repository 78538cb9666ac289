import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyzeTrials } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { countsOf, folderOf } from './support/trials.js';

const readReport = (xml, options?) => analyzeTrials(join(folderOf({ 'a.xml': xml }), 'a.xml'), options);

describe('JUnit XML', () => {
  const PYTEST = `<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" timestamp="2025-01-04T14:43:55.271636+00:00">
    <testcase classname="test_tuner" name="test_zap[1-2]" />
    <testcase classname="test_tuner" name="test_zap[2-2]"><failure message="a&#10;1 &lt; 0">E   1 &lt; 0</failure></testcase>
    <testcase classname="test_tuner" name="test_guide"><error message="failed on setup">E   OSError</error></testcase>
    <testcase classname="test_tuner" name="test_caf&#233;"><skipped type="pytest.xfail" message="" /></testcase>
  </testsuite></testsuites>`;

  test("pytest's three outcomes, and its repeats", async () => {
    expect(Object.keys(countsOf(await readReport(PYTEST)))).toHaveLength(4);
    expect(countsOf(await readReport(PYTEST, { ignoreParams: true }))).toEqual({
      'test_tuner > test_zap': [1, 2, 0, 0],
      'test_tuner > test_guide': [0, 0, 1, 0],
      'test_tuner > test_café': [0, 0, 0, 1],
    });
  });

  test('a report saved on Windows reads the same', async () => {
    const saved = `\ufeff${PYTEST.replaceAll('\n', '\r\n')}`;
    expect(countsOf(await readReport(saved))).toEqual(countsOf(await readReport(PYTEST)));
  });

  test("each of Surefire's attempts is a trial", async () => {
    const trace = '<stackTrace><![CDATA[at <init> </failure> <testcase name="quoted"/>]]></stackTrace>';
    const result = await readReport(`<testsuite name="TunerTest" tests="3" failures="1">
      <testcase name="flaky" classname="TunerTest">
        <flakyFailure>${trace}</flakyFailure><flakyError>${trace}</flakyError><flakyFailure>${trace}</flakyFailure>
      </testcase>
      <testcase name="broken" classname="TunerTest">
        <failure><![CDATA[</failure>]]></failure><rerunFailure>${trace}</rerunFailure><rerunError/>
      </testcase>
      <testcase name="loud" classname="TunerTest"><system-out><![CDATA[<failure/>]]></system-out></testcase>
    </testsuite>`);
    expect(countsOf(result)).toEqual({
      'TunerTest > flaky': [2, 3, 1, 0],
      'TunerTest > broken': [2, 2, 1, 0],
      'TunerTest > loud': [0, 1, 0, 0],
    });
  });

  test('tests of one name are told apart by their class, or else by their suites', async () => {
    const result = await readReport(`<testsuites>
      <testsuite name="a">
        <testsuite name="b"><testcase name="x" classname="test"><failure/></testcase></testsuite>
        <testcase name="x"/>
      </testsuite>
      <testsuite name="run 20250104"><testcase classname="a.test.js" name="tuner &gt; x"/></testsuite>
      <testcase name="007" status="notrun"/>
    </testsuites>`);
    expect(countsOf(result)).toEqual({
      'a > b > x': [1, 1, 0, 0],
      'a > x': [0, 1, 0, 0],
      'a.test.js > tuner > x': [0, 1, 0, 0],
      '007': [0, 0, 0, 1],
    });
  });

  test('a folder is searched, and its versions and times are looked at', async () => {
    const report = (hour) => `<testsuite timestamp="2025-01-04T${String(hour).padStart(2, '0')}:00:00">
      <properties><property name="java.version" value="17"/><property name="version" value="${hour < 20 ? '1.0' : '1.1'}"/></properties>
      <testcase name="zap">${hour >= 6 && hour < 12 ? '<failure/>' : ''}</testcase></testsuite>`;
    const runs = Array.from({ length: 24 }, (_, hour) => [`run-${(hour * 7) % 24}/junit.xml`, report(hour)]);
    const result = await analyzeTrials(folderOf({ ...Object.fromEntries(runs), 'pom.xml': '<project/>' }));
    expect(countsOf(result)).toEqual({ zap: [6, 24, 0, 0] });
    expect(result.sources[0]).toMatch(/^24 JUnit reports in/);
    expect(result.warnings).toEqual([
      expect.stringContaining('mix the versions "1.0", "1.1"'),
      expect.stringContaining(
        '6 of 6 are in 6 of the 24 runs, from 2025-01-04T06:00:00Z to 2025-01-04T11:00:00Z',
      ),
    ]);
  });

  test.each([
    [
      'cut short',
      PYTEST.slice(0, PYTEST.indexOf('</testsuite>')),
      /a\.xml:\d+:\d+: this is not well-formed XML/,
    ],
    ['empty', '', /a\.xml:1:1: this is not well-formed XML/],
    ['without tests', '<testsuites/>', /has no test cases/],
    ['of another kind', '<coverage/>', /has no JUnit report/],
    ['in UTF-16', Buffer.from(PYTEST, 'utf16le'), /not UTF-8/],
    ['too deep', `${'<testsuite>'.repeat(500)}${'</testsuite>'.repeat(500)}`, /cannot read .* nested/],
  ])('a report that is %s is refused', async (_, xml, message) => {
    await expect(readReport(xml)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  test("a test's name can't steer the terminal", async () => {
    const folder = folderOf({ 'a.xml': '<testsuite><testcase name="a\u009b2Jb"/></testsuite>' });
    expect((await meltgen('analyze', 'trials', folder)).stdout).toContain('a\ufffd2Jb');
  });
});

describe('spans', () => {
  const attributesOf = (pairs) =>
    Object.entries(pairs).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const span = (id, name, code, attributes = {}) => ({
    traceId: 'ab'.repeat(16),
    spanId: String(id).padStart(16, '0'),
    name,
    status: { code },
    attributes: attributesOf(attributes),
  });
  const readSpans = (...spans) =>
    analyzeTrials(
      folderOf({ 'traces.jsonl': JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }) }),
    );

  async function simulate(...args) {
    const folder = folderOf();
    await meltgen('run', 'flaky', '--duration', '4h', '--out', folder, ...args);
    return folder;
  }

  test('plain spans fail by their status, and one sent twice counts once', async () => {
    const result = await readSpans(
      span(1, 'a', 2),
      span(2, 'a', 1),
      span(3, 'a', 0),
      span(4, 'b', 0),
      span(1, 'a', 2),
    );
    expect(countsOf(result)).toEqual({ a: [1, 3, 0, 0], b: [0, 1, 0, 0] });
    expect(result.warnings).toEqual([expect.stringContaining('repeats')]);
  });

  test("a test's result beats its status, and its steps are no trials", async () => {
    const zap = (id, code, result?) =>
      span(id, 'run', code, {
        'test.case.name': 'zap',
        ...(result && { 'test.case.result.status': result }),
      });
    const tests = [zap(2, 2), zap(3, 0, 'fail'), zap(4, 2, 'error'), zap(5, 0, 'skipped'), zap(6, 2, 'pass')];
    expect(countsOf(await readSpans(span(1, 'GET', 2), ...tests, span(7, 'GET', 2)))).toEqual({
      zap: [2, 3, 1, 1],
    });
    await expect(readSpans(zap(1, 0, 'flaky'))).rejects.toThrow(
      /traces\.jsonl:1:1: .*"flaky", expected pass/,
    );
  });

  test('the shipped definition gives the rates of its params, in either encoding', async () => {
    const folder = await simulate('--set', 'failureRate=0.1');
    const text = readFileSync(join(folder, 'traces.jsonl'), 'utf8');
    const [pass, fail, error, skipped] = ['pass', 'fail', 'error', 'skipped'].map(
      (result) => text.split(`"stringValue":"${result}"`).length - 1,
    );
    const result = await analyzeTrials(folder);
    expect(countsOf(result)).toEqual({ 'change channel': [fail, pass + fail, error, skipped] });
    // Each count is within three standard deviations of what its param says.
    for (const [count, expected] of [
      [fail, 0.1 * (pass + fail)],
      [error, 0.03 * 7200],
      [skipped, 0.01 * 7200],
    ])
      expect(Math.abs(count - expected)).toBeLessThan(3 * Math.sqrt(expected));
    expect(result.warnings).toEqual([]);
    const binary = await analyzeTrials(await simulate('--set', 'failureRate=0.1', '--format', 'protobuf'));
    expect(binary.samples).toEqual(result.samples);
  });

  test.each([
    [0, 'fixed'],
    [0.005, 'improved'],
    [0.02, 'not shown'],
    [0.05, 'worse'],
  ])('a rate that goes from 0.02 to %d is %s', async (rate, verdict) => {
    const after = await simulate('--seed', '2', '--set', `failureRate=${rate}`);
    expect((await analyzeTrials([await simulate(), after])).verdict).toBe(verdict);
  });

  test('a bad version among the runs is pointed out', async () => {
    const bad = await simulate(
      '--start',
      '2025-01-02T00:00:00Z',
      '--set',
      'failureRate=0.2',
      '--set',
      'version=2.0',
    );
    const [first, second] = [await simulate(), bad].map((folder) =>
      readFileSync(join(folder, 'traces.jsonl')),
    );
    const { warnings } = await analyzeTrials(folderOf({ 'a.jsonl': first, 'b.jsonl': second }));
    expect(warnings).toEqual([
      expect.stringContaining('mix the versions "1.0.0", "2.0"'),
      expect.stringMatching(/cluster in time.* from 2025-01-02T/),
    ]);
  });

  test('a folder without trials is refused', async () => {
    await expect(analyzeTrials(folderOf({ 'notes.txt': '' }))).rejects.toThrow(
      'no .xml reports and no OTLP files',
    );
    await expect(analyzeTrials(folderOf({ 'logs.jsonl': '{"resourceLogs":[]}' }))).rejects.toThrow(
      'no test cases',
    );
  });
});

test('a report in Latin-1 is refused, since its names would run together', async () => {
  const xml =
    '<testsuite><testcase name="caf\xe9"/><testcase name="caf\xe8"><failure/></testcase></testsuite>';
  await expect(readReport(Buffer.from(xml, 'latin1'))).rejects.toThrow('is not UTF-8');
});

test('a timestamp that cannot be read gets a warning', async () => {
  const { warnings } = await readReport(
    '<testsuite timestamp="04/01/2025 14:43"><testcase name="a"/></testsuite>',
  );
  expect(warnings).toEqual([expect.stringContaining('"04/01/2025 14:43"')]);
});

test('a command that is not found tests nothing, and so makes nothing worse', async () => {
  const { verdict, samples } = await analyzeTrials('14/1000', { run: 'meltgen-no-such-command', times: 3 });
  expect(verdict).toBe('not shown');
  expect(samples[1]).toMatchObject({ failures: 0, errors: 3 });
});
