import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, describe, expect, test } from 'vitest';
import { openResults } from '../src/analysis/configurations/results-file.js';
import { analyzeConfigurations } from '../src/index.js';
import { defineSpace } from '../src/space/load.js';
import { meltgen } from './support/cli.js';
import { csvOf, PLANTED, plantedRuns } from './support/run-tables.js';

const folder = mkdtempSync(join(tmpdir(), 'meltgen-configurations-'));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function save(text, extension = 'csv') {
  const file = join(folder, `${++files}.${extension}`);
  writeFileSync(file, text);
  return file;
}

const spelt = (column, pass, fail) => csvOf((fails) => ({ [column]: fails ? fail : pass }));
const PLAIN = spelt('outcome', 'pass', 'fail');
const analyze = (...args) => meltgen('analyze', 'configurations', ...args);
const namesOf = ({ options }) => options.map(({ name }) => name);

function expectPlanted(result, failure = 'fail', failures = 12) {
  expect(result.rules).toHaveLength(1);
  expect(result.rules[0]).toMatchObject({ when: PLANTED, failure, failures, runs: failures });
}

describe('the report', () => {
  test('is the one in the manual', async () => {
    const table = csvOf((fails, i) => ({ run: i, outcome: fails ? 'fail' : 'pass' }));
    const { stdout, exitCode } = await analyze(save(table));
    expect(stdout).toContain('fails when protocol = grpc and batch = large: 12 of 12, Wilson 76-100%');
    expect(readFileSync('docs/configurations.md', 'utf8')).toContain(stdout);
    expect(exitCode).toBe(1);
  });

  test.each([
    ['pass', 0, 'No run failed.'],
    ['error', 3, 'nothing to learn from'],
  ])('of runs that all end in %s exits with %i', async (word, code, text) => {
    const { stdout, exitCode } = await analyze(save(spelt('outcome', word, word)));
    expect(stdout).toContain(text);
    expect(exitCode).toBe(code);
  });

  test("spells out a rule's options in its smallest configuration, even at their first values", async () => {
    const table = csvOf((fails) => ({ outcome: fails ? 'fail' : 'pass' }), plantedRuns().reverse());
    expect((await analyze(save(table))).stdout).toContain(
      'smallest: protocol = grpc, batch = large, and any',
    );
  });

  test('tells a flaky failure from a rule', async () => {
    const table = csvOf((fails, i) => ({ outcome: fails || i === 0 ? 'fail' : 'pass' }));
    const { stdout } = await analyze(save(table));
    expect(stdout).toContain('No rule explains 1 failure.');
    expect(stdout).toContain('1 of 3 failed: protocol = http, batch = small, gzip = off, os = linux');
  });

  test("lets no user's text steer the terminal", async () => {
    const table = spelt('outcome', 'pass', 'boom\x1b[2J').replace(/grpc|batch/g, '$&\x1b[2J');
    const { stdout } = await analyze(save(table));
    expect(stdout).toContain(
      'fails (boom\ufffd[2j) when protocol = grpc\ufffd[2J and batch\ufffd[2J = large',
    );
    expect(stdout).not.toContain('\x1b');
  });
});

describe('a table', () => {
  test.each([
    ['Result', 'OK', 'FAILED', 'fail', {}],
    ['outcome', 'ｐａｓｓ', 'Failed.', 'fail', {}],
    ['status', 'Pass', 'Timeout', 'timeout', {}],
    ['result', 'TRUE', 'FALSE', 'fail', {}],
    ['result', '0', '137', 'exit 137', {}],
    ['passed', '1', '0', 'fail', {}],
    ['failed', '0', '1', 'fail', {}],
    ['Failed?', 'no', 'yes', 'fail', {}],
    ['Exit Code', '0', '1', 'exit 1', {}],
    ['how', 'pass', 'fail', 'fail', { outcome: 'How' }],
    ['result', '1', '0', 'fail', { pass: '1' }],
    ['status', '200', '503', '503', { pass: '200' }],
    ['light', 'Green', 'red', 'red', { outcome: 'light', pass: 'green' }],
  ])('with %s as %s or %s gives the rule', async (column, pass, fail, failure, options) => {
    expectPlanted(await analyzeConfigurations(save(spelt(column, pass, fail)), options), failure);
  });

  test.each([
    [spelt('result', '0', '1'), [], /"0", which could be a pass or a failure\n.*--pass/],
    [spelt('crashed', 'false', 'true'), ['--outcome', 'crashed'], /could be a pass or a failure/],
    [spelt('status', 'green', 'red'), [], /"green", "red", but no "pass"/],
    [PLAIN, ['--pass', 'good'], /but no "good"/],
    [spelt('how', 'pass', 'fail'), [], /no column with a name such as outcome.*\n.*--outcome/],
    [spelt('how', 'good', 'bad'), [], /expected a header with .*--outcome/],
    [csvOf(() => ({ status: 'done', result: 'pass' })), [], /could be "status" or "result"/],
    [PLAIN, ['--options', 'protocl'], /no option "protocl"\n.*protocol/],
    [PLAIN.replace('gzip', 'os'), [], /two columns named "os"/],
    [`${PLAIN}http,small\n`, [], /:74:1: found 2 cells/],
    [csvOf((_, i) => ({ result: `e${i}` }), plantedRuns(11)), [], /over 256 different outcomes/],
    ['os,outcome\n', [], /has no runs/],
    ['id,outcome\n1,pass\n2,fail\n3,pass\n', [], /no options. Left out.*: id/],
  ])('that is unclear gets a message: %#', async (table, flags, message) => {
    const { stdout, stderr, exitCode } = await analyze(save(table), ...flags);
    expect(stderr).toMatch(message);
    expect([stdout, exitCode]).toEqual(['', 2]);
  });

  test('loses only the columns that are no options, and says which', async () => {
    const table = csvOf((fails, i) => ({
      id: `r${i}`,
      day: `2025-01-0${1 + (i % 2)}`,
      suite: 'nightly',
      exit_code: Number(fails),
      result: fails ? 'fail' : 'pass',
    }));
    const result = await analyzeConfigurations(save(table), { outcome: 'result' });
    expectPlanted(result);
    expect(namesOf(result)).toEqual(['protocol', 'batch', 'gzip', 'os']);
    expect(result.notes.map((note) => note.split(': ')[1])).toEqual(['exit_code.', 'id.', 'day.', 'suite.']);
    const chosen = await analyze(save(table), '--outcome', 'result', '--options', 'batch, day', '--json');
    expect(namesOf(JSON.parse(chosen.stdout))).toEqual(['batch', 'day']);
  });

  test('counts test errors apart, and leaves out skipped rows and a repeated header', async () => {
    const more = 'grpc,large,on,mac,error\ngrpc,large,on,mac,skipped\ngrpc,large,on,mac,\n';
    const result = await analyzeConfigurations(save(PLAIN + more + PLAIN));
    expectPlanted(result, 'fail', 24);
    expect(result).toMatchObject({ runs: 145, errors: 1, notes: [expect.stringContaining('2 of the rows')] });
  });

  test('gives the same from a spreadsheet and from Parquet', async () => {
    const [table, parquet] = [save(spelt('passed', 'true', 'false')), join(folder, 'runs.parquet')];
    const connection = await (await DuckDBInstance.create()).connect();
    await connection.run(`COPY (FROM '${table}') TO '${parquet}'`);
    connection.closeSync();
    const sheet = `\ufeffNightly;;;;\r\n\r\n${PLAIN.replaceAll(',', ';').replaceAll('\n', '\r\n')};;;;\r\n`;
    const expected = await analyzeConfigurations(save(PLAIN));
    expect(await analyzeConfigurations(parquet)).toEqual(expected);
    expect(await analyzeConfigurations(save(sheet))).toEqual(expected);
  });
});

test("spans are runs, and their resources' attributes are the options", async () => {
  const attributesOf = (all) =>
    Object.entries(all).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const lines = plantedRuns().map(({ fails, ...options }, i) => {
    const id = (i + 1).toString(16);
    const span = {
      traceId: id.padStart(32, '0'),
      spanId: id.padStart(16, '0'),
      status: { code: fails ? 2 : 0 },
    };
    const attributes = attributesOf({ ...options, 'service.name': 'ci', 'host.id': `h${i}` });
    return JSON.stringify({ resourceSpans: [{ resource: { attributes }, scopeSpans: [{ spans: [span] }] }] });
  });
  const result = await analyzeConfigurations(save([...lines, lines.at(-1)].join('\n'), 'jsonl'));
  expectPlanted(result);
  expect(namesOf(result)).toEqual(['protocol', 'batch', 'gzip', 'os']);
  expect(result.notes.join()).toMatch(/1 repeats of spans.*service\.name.*host\.id/);
});

test("explore's results are read with their space, and can be pooled with a table", async () => {
  const file = join(folder, 'results.jsonl');
  const options = {
    protocol: ['http', 'grpc'],
    batch: ['small', 'medium', 'large', 'unused'],
    gzip: ['off', 'on'],
    os: ['linux', 'mac'],
  };
  const results = openResults(file, defineSpace({ options }));
  for (const [i, { fails, ...options }] of plantedRuns().entries()) {
    const outcome = fails ? { kind: 'fail', failure: 'fail' } : { kind: 'pass' };
    results.append({
      id: `${i}`,
      options,
      outcome,
      reason: '',
      time: '',
      milliseconds: 1,
      ending: '',
      output: '',
    });
  }
  const alone = await analyzeConfigurations(file);
  expect(alone.options[1].values).toEqual(options.batch);
  expect(alone).toMatchObject({ runs: 72, failures: 12, unexplained: 0 });
  expectPlanted(await analyzeConfigurations([file, save(PLAIN)]), 'fail', 24);
});

describe('cells that hold no outcome', () => {
  test.each(['None', '\\N'])('%s, as Python and databases export it, leaves the row out', async (missing) => {
    const [, row] = PLAIN.split('\n');
    const result = await analyzeConfigurations(
      save(`${PLAIN.trimEnd()}\n${row.replace(/pass|fail/, missing)}\n`),
    );
    expectPlanted(result);
    expect(result).toMatchObject({
      failures: 12,
      notes: [expect.stringContaining('without an outcome: 1 of')],
    });
  });

  test('"none" can be the pass, and is asked about where nothing else is one', async () => {
    const file = save(spelt('result', 'none', 'fail'));
    await expect(analyzeConfigurations(file)).rejects.toThrow('--pass');
    expectPlanted(await analyzeConfigurations(file, { pass: 'none' }));
  });

  test('the exit code of a command that was not found is a test error', async () => {
    expect(await analyzeConfigurations(save(spelt('exit_code', 0, 127)))).toMatchObject({
      failures: 0,
      errors: 12,
    });
  });
});
