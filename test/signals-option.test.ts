import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { customDestination, loadDefinition, startSink, verify } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { folderOf } from './support/trials.js';
import { SHOP as SMALL_SHOP, workspace } from './support/verifying.js';

const SHOP = ['shop', '--duration', '1m', '--set', 'rate=2'];

/** Every resource that a run writes under `key`, whatever request it is in. */
async function resources(key, ...flags) {
  const { stdout } = await meltgen('run', ...SHOP, '--out', '-', ...flags);
  const requests = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return requests
    .flatMap((request) => request[key] ?? [])
    .map((each) => JSON.stringify(each))
    .sort();
}

test.each([
  ['metrics', 'resourceMetrics', 'resourceSpans'],
  ['logs', 'resourceLogs', 'resourceSpans'],
  ['Traces, logs', 'resourceSpans', 'resourceMetrics'],
])('--signals %s makes that part of the whole run, and no other', async (signals, kept, dropped) => {
  const whole = await resources(kept);
  expect(whole.length).toBeGreaterThan(0);
  expect(await resources(kept, '--signals', signals)).toEqual(whole);
  expect(await resources(dropped, '--signals', signals)).toEqual([]);
});

test('validate counts only the chosen signals', async () => {
  const counts = async (...flags) =>
    JSON.parse((await meltgen('validate', ...SHOP, '--json', ...flags)).stdout).signals;
  expect(await counts('--signals', 'metrics')).toMatchObject({
    metrics: (await counts()).metrics,
    traces: { items: 0 },
    logs: { items: 0 },
  });
});

test('a gated fleet is rehearsed with its events, even if only its metrics are wanted', async () => {
  const flags = ['--gate', '--signals', 'metrics', '--duration', '1d', '--out', '-'];
  const { stderr } = await meltgen('run', 'rollout-bad', ...flags);
  expect(stderr).toContain('is halted');
});

test.each([
  ['spans', '"spans" is not a signal, expected traces, metrics or logs'],
  ['traces', 'the run makes no traces'],
])('--signals %s is refused for a definition without traces', async (signals, message) => {
  expect(
    await meltgen('run', 'kubernetes', '--duration', '1m', '--out', '-', '--signals', signals),
  ).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('the library checks the names too', () => {
  expect(() => loadDefinition(['shop'], { signals: ['metric'] })).toThrow('"metric" is not a signal');
});

test('verify judges only the chosen signals', async () => {
  const directory = folderOf();
  await meltgen('run', ...SHOP, '--out', directory, '--signals', 'logs');
  const expectations = join(
    folderOf({ 'expect.yaml': 'expect: [{ signal: traces, kept: true }]' }),
    'expect.yaml',
  );
  const verified = (...flags) => meltgen('verify', expectations, ...SHOP, '--received', directory, ...flags);
  expect((await verified()).exitCode).toBe(1);
  expect((await verified('--signals', 'logs')).exitCode).toBe(0);
});

test('capacity offers only the chosen signals', async () => {
  const sink = await startSink({ port: 0 });
  onTestFinished(() => sink.close());
  const quick = ['--hold', '1s', '--confirm', '1s', '--warm-up', '0', '--rest', '0', '--max', '1000'];
  await meltgen('capacity', 'starter', '--endpoint', sink.url, '--signals', 'logs', ...quick);
  const { traces, metrics, logs } = sink.summary().signals;
  expect([traces.items, metrics.items]).toEqual([0, 0]);
  expect(logs.items).toBeGreaterThan(900);
});

test('secrets in a signal that is left out or refused get no tick', async () => {
  const { folder, definition } = workspace(`${SMALL_SHOP}
faults: [{ name: leak, kind: secret, secret: email, signal: logs, every: 2 }]
expect: [{ noSecrets: true }]`);
  await meltgen('run', definition, '--duration', '5s', '--out', join(folder, 'out'), '--signals', 'traces');
  const flags = ['--duration', '5s', '--received', join(folder, 'out'), '--signals', 'traces'];
  expect(await meltgen('verify', definition, ...flags)).toMatchObject({
    exitCode: 0,
    stdout: expect.not.stringContaining('secret'),
  });

  const destination = customDestination(({ signal }) => {
    if (signal === 'logs') throw new Error('no logs here');
  });
  const { checks } = await verify(loadDefinition([definition]), {
    destination,
    duration: '5s',
    keepGoing: true,
    settle: '50ms',
  });
  expect(checks.find(({ claim }) => claim === 'noSecrets')).toMatchObject({ passed: false });
});
