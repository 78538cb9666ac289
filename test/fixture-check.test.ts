import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { checkFixtures, loadDefinition } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { fleetFiles } from './support/rollout-files.js';

const DEFINITION = `
params: { route: /cart, level: 7, logs: 1 }
entities: [{ name: pod, count: 2, attributes: { service.name: web, pod: 'counter("p")' } }]
metrics: [{ name: load, otelType: gauge, valueFunction: 'param("level")', reportingEntities: [pod] }]
logs: [{ body: ready, rate: 1, payloadCount: 'param("logs")', reportingEntities: [pod] }]
rootSpans: [{ name: GET, rate: 1, reportingEntity: pod, attributes: { http.route: 'param("route")' } }]`;

let folder: string;
const out = () => join(folder, 'fixtures');
const run = (...flags: string[]) =>
  meltgen('run', join(folder, 'shop.yaml'), '--duration', '30s', '--out', out(), ...flags);
const contents = () => readdirSync(out()).map((name) => [name, readFileSync(join(out(), name), 'hex')]);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'meltgen-'));
  writeFileSync(join(folder, 'shop.yaml'), DEFINITION);
});
afterEach(() => rmSync(folder, { recursive: true }));

test.each([[[]], [['--format', 'protobuf']], [['--shard', '2/3']]])(
  'the files of the same command pass: %j',
  async (flags) => {
    await run(...flags);
    expect(await run(...flags, '--check')).toMatchObject({ exitCode: 0, stderr: '' });
  },
);

test.each(['json', 'protobuf'])('a changed value is shown, and no file is touched: %s', async (format) => {
  await run('--format', format);
  const before = contents();
  const { exitCode, stdout } = await run(
    '--format',
    format,
    '--check',
    '--set',
    'route=/pay',
    '--set',
    'level=8',
  );
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /~ span "GET" from "web" \(trace [\da-f]{32}.*"http.route"\] went from "\/cart" to "\/pay"/,
  );
  expect(stdout).toMatch(/~ point of "load".*asInt went from 7 to 8/);
  expect(stdout).toMatch(/✓ .*logs/);
  expect(contents()).toEqual(before);
});

test('added and removed items are counted and shown', async () => {
  await run('--set', 'logs=2');
  const more = await run('--check', '--set', 'logs=3');
  expect(more.stdout).toContain('no longer makes 0; it makes 2 records that the file lacks');
  expect(more.stdout).toContain('+ log "ready" from "web" at 2025-01-01T00:00:02.000000000Z');
  expect((await run('--check')).stdout).toContain(
    '- log "ready" from "web" at 2025-01-01T00:00:01.000000000Z',
  );
});

test('other batch limits fail, and are told from other data', async () => {
  await run();
  const { exitCode, stdout } = await run('--check', '--batch-items', '5');
  expect(exitCode).toBe(1);
  expect(stdout).toContain('it has the same spans, but in another order, other requests or other bytes');
});

test('a checkout with Windows line ends passes', async () => {
  await run();
  for (const name of readdirSync(out()))
    writeFileSync(join(out(), name), readFileSync(join(out(), name), 'utf8').replaceAll('\n', '\r\n'));
  expect((await run('--check')).exitCode).toBe(0);
});

test('a missing file fails, and so does one that the run no longer makes', async () => {
  expect(await run('--check')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('there is no such file'),
  });
  await run();
  writeFileSync(join(folder, 'shop.yaml'), DEFINITION.replace(/^rootSpans.*/m, ''));
  const { passed, checks } = await checkFixtures(loadDefinition([join(folder, 'shop.yaml')]), {
    directory: out(),
    duration: '30s',
  });
  expect([passed, ...checks.map((check) => check.passed)]).toEqual([false, false, true, true]);
  expect(checks[0].observed).toContain('of its 30 spans, the run no longer makes 30');
});

test('a forgotten --format is named', async () => {
  await run('--format', 'protobuf');
  expect((await run('--check')).stdout).toContain('The folder has them as --format protobuf');
});

test('a line that is no request is named', async () => {
  await run();
  writeFileSync(join(out(), 'logs.jsonl'), '<<<<<<< HEAD\n', { flag: 'a' });
  const { exitCode, stderr } = await run('--check');
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/logs.jsonl:2:1: found "<<<<<<< HEAD", expected an OTLP request/);
});

test('--check needs a folder', async () => {
  expect((await meltgen('run', 'starter', '--check')).stderr).toContain('--out');
});

test('a row that an event log lacks is the only one named', async () => {
  const directory = await fleetFiles('rollout-good', 'event-log');
  const file = join(directory, 'event_log.ndjson');
  const rows = readFileSync(file, 'utf8').split('\n');
  writeFileSync(file, rows.toSpliced(99, 1).join('\n'));
  const { checks } = await checkFixtures(loadDefinition(['rollout-good']), {
    directory,
    format: 'event-log',
    duration: '11d',
  });
  expect(checks).toMatchObject([{ passed: false, examples: [`+ ${rows[99]}`] }]);
});
