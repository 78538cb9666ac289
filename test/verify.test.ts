import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  describeVerification,
  endpointDestination,
  parseDefinition,
  startSink,
  verify,
} from '../src/index.js';
import { meltgen } from './support/cli.js';
import { listen, never } from './support/receivers.js';
import { failuresOf, freePort, SHOP, workspace } from './support/verifying.js';

const shop = parseDefinition(SHOP);
const QUICK = { duration: '10s', fast: true, settle: '200ms' };

/** A pipeline in this process. `handle` gets each batch and a way to pass it on, and may return a status. */
async function proxy(handle = (batch, pass) => pass(batch)) {
  let output;
  const pass = async (batch) => void (await output.send(batch, never));
  const server = createServer(async (request, response) => {
    const batch = {
      signal: request.url.split('/')[2],
      items: 1,
      body: Buffer.concat(await request.toArray()),
    };
    response
      .writeHead((await handle(batch, pass)) ?? 200, { 'content-type': 'application/x-protobuf' })
      .end();
  });
  function exportTo(options) {
    output = endpointDestination(options);
    onTestFinished(() => output.close(true));
  }
  return { url: (await listen(server)).url, exportTo };
}

async function through(handle, options = {}, definition = shop) {
  const { url, exportTo } = await proxy(handle);
  return verify(definition, {
    ...QUICK,
    destination: endpointDestination({ endpoint: url }),
    onListening: (listening) => exportTo({ endpoint: listening.url }),
    ...options,
  });
}

describe('sending through a pipeline', () => {
  test('passes when everything arrives, with the counts, the delay and the report', async () => {
    const result = await through(undefined, { settle: '1h' });
    expect(failuresOf(result)).toEqual({});
    expect(result).toMatchObject({
      version: 1,
      passed: true,
      signals: { traces: { sent: 100, received: 100 }, logs: { sent: 20, received: 20 } },
      delay: { count: 120 },
      start: result.report.start,
      report: { workers: 1, signals: { traces: { accepted: 100 } } },
    });
    expect(describeVerification(result)).toMatch(/traces \(spans\) +100 +100\n.*Delay: median.*Passed all/s);
  });

  test.each([
    [{ fast: false, duration: '1s', batchAge: '100ms' }, 10],
    [{ fast: false, start: '2025-03-01', skip: '1m', shard: '1/2', batchItems: 7, batchBytes: 2000 }, 50],
  ])('judges the run that %o describes', async (options, spans) => {
    const result = await through(undefined, options);
    expect(failuresOf(result)).toEqual({});
    expect(result.signals.traces).toMatchObject({ sent: spans, received: spans });
  });

  test('takes compressed gRPC', async () => {
    const { url, exportTo } = await proxy();
    const result = await verify(shop, {
      ...QUICK,
      destination: endpointDestination({ endpoint: url }),
      onListening: ({ grpcUrl }) => exportTo({ endpoint: grpcUrl, protocol: 'grpc', compression: 'gzip' }),
    });
    expect(result).toMatchObject({ passed: true, signals: { traces: { received: 100 } } });
  });

  test('waits for a gRPC endpoint, and sends to it', async () => {
    const sink = await startSink({ grpcPort: 0 });
    onTestFinished(() => sink.close());
    const destination = endpointDestination({ endpoint: sink.grpcUrl, protocol: 'grpc' });
    const { checks } = await verify(shop, { ...QUICK, destination });
    expect(checks[0]).toMatchObject({ name: 'the pipeline starts', passed: true });
    expect(sink.summary().signals.traces.items).toBe(100);
  });

  test('waits for data that the pipeline holds', async () => {
    const result = await through((batch, pass) => void setTimeout(() => pass(batch), 1500), {
      settle: '30s',
    });
    expect(failuresOf(result)).toEqual({});
  });

  test('does not hint at --settle for a failure that waiting would not mend', async () => {
    const definition = parseDefinition(
      `${SHOP}expect: [{ signal: logs, dropped: true }, { signal: traces, present: [team] }]`,
    );
    const result = await through(
      (batch, pass) => (batch.signal === 'logs' ? undefined : pass(batch)),
      {},
      definition,
    );
    expect(Object.keys(failuresOf(result))).toEqual(['traces: "team" present']);
    expect(result.hints).toEqual([]);
  });

  test('hints at --settle when items are missing', async () => {
    const result = await through((batch, pass) => (batch.signal === 'logs' ? undefined : pass(batch)));
    expect(Object.keys(failuresOf(result))).toEqual(['nothing is missing']);
    expect(describeVerification(result)).toMatch(
      /✗ nothing is missing: 20 records.*raise --settle.*Failed 1 of/s,
    );
  });

  test('fails when the pipeline refuses data, and says why', async () => {
    const result = await through((batch, pass) => (batch.signal === 'logs' ? 400 : pass(batch)), {
      keepGoing: true,
    });
    expect(failuresOf(result)).toEqual({
      'everything is delivered to the pipeline': '100 items accepted, 20 failed',
    });
    expect(result.checks.find(({ passed }) => !passed).examples.join()).toContain('400');
  });

  test('fails when the pipeline sends what cannot be read', async () => {
    const result = await through(async (batch, pass) => {
      await pass(batch);
      await pass({ ...batch, body: batch.body.subarray(0, 20) });
    });
    expect(failuresOf(result)).toEqual({ 'all is valid OTLP': expect.stringContaining('could not be read') });
  });

  test('passes on nothing only with allowEmpty', async () => {
    const silent = parseDefinition(SHOP.replace(/rate: \d+/g, '$&, payloadCount: 1'));
    expect(failuresOf(await through(undefined, { skip: '1m' }, silent))).toEqual({
      'something arrives': 'nothing arrived',
    });
    expect((await through(undefined, { skip: '1m', allowEmpty: true }, silent)).passed).toBe(true);
  });

  test('fails when nothing listens at the endpoint', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const destination = endpointDestination({ endpoint: `http://${address}` });
    const result = await verify(shop, { ...QUICK, destination, timeout: '200ms' });
    expect(failuresOf(result)).toEqual({
      'the pipeline starts': `${address} accepted no connection within 200ms`,
    });
  });

  test('fails when it is interrupted', async () => {
    const stop = new AbortController();
    const result = await through(() => stop.abort(), { fast: false, duration: '1h', signal: stop.signal });
    expect(Object.keys(failuresOf(result))).toEqual(['the verification finishes']);
  });

  test.each(['PORT', ':PORT', '127.0.0.1:PORT', 'http://127.0.0.1:PORT/'])('listens at %s', async (form) => {
    const { url, exportTo } = await proxy();
    const port = await freePort();
    exportTo({ endpoint: `http://127.0.0.1:${port}` });
    const { stdout, stderr, exitCode } = await meltgen(
      ...['verify', workspace().definition, '--duration', '10s', '--fast', '--settle', '200ms', '--json'],
      ...['--endpoint', url, '--listen', form.replace('PORT', port)],
    );
    expect(stderr).toContain(`OTLP/HTTP at http://127.0.0.1:${port} `);
    expect(JSON.parse(stdout)).toMatchObject({ version: 1, passed: true, seed: expect.any(Number) });
    expect(exitCode).toBe(0);
  });
});

describe('judging files', () => {
  async function written(flags = [], text = SHOP) {
    const { folder, definition } = workspace(text);
    const out = join(folder, 'out');
    await meltgen('run', definition, '--duration', '10s', '--out', out, ...flags);
    const judge = (...more) => meltgen('verify', definition, '--duration', '10s', '--received', out, ...more);
    return { folder, out, judge };
  }

  test.each(['json', 'protobuf'])('passes the fixtures of the same run, in %s', async (format) => {
    const { stdout, exitCode } = await (await written(['--format', format])).judge('--json');
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({ start: '2025-01-01T00:00:00.000Z', signals: { logs: { received: 20 } } });
    expect(result).not.toHaveProperty('delay');
    expect(exitCode).toBe(0);
  });

  test.each([
    ['--start', '2025-06-01'],
    ['--seed', '77'],
  ])('needs the same %s, and says so', async (...flags) => {
    const { judge } = await written(flags);
    expect(await judge()).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('--start and --seed'),
    });
    expect((await judge(...flags)).exitCode).toBe(0);
  });

  test('names the line that cannot be read', async () => {
    const { out, judge } = await written();
    const file = join(out, 'logs.jsonl');
    const line = readFileSync(file, 'utf8').split('\n').length;
    appendFileSync(file, '{"resourceLogs":[{\n');
    expect(await judge()).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining(`${file}:${line}:1: `),
    });
  });

  test('refuses a limit on delay', async () => {
    const { judge } = await written([], `${SHOP}expect: [{ name: prompt, maxDelay: 1s }]`);
    const { stderr, exitCode } = await judge();
    expect(stderr).toMatch(/shop\.yaml:5:\d+: maxDelay cannot be judged with --received/);
    expect(exitCode).toBe(2);
  });

  test("writes JUnit with a case for each check, in which a user's text stays text", async () => {
    const name = `<b>&"]]>\u001b\uffff`;
    const { folder, out, judge } = await written(
      [],
      `${SHOP}expect: [{ name: ${JSON.stringify(name).replace('\uffff', '\\uffff')}, kept: true }]`,
    );
    rmSync(join(out, 'logs.jsonl'));
    const file = join(folder, 'reports/verify.xml');
    const { checks } = JSON.parse((await judge('--junit', file, '--json')).stdout);
    const xml = readFileSync(file, 'utf8');
    expect(XMLValidator.validate(xml)).toBe(true);
    const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true });
    const { testsuite } = parser.parse(xml).testsuites;
    expect(testsuite).toMatchObject({ tests: String(checks.length), failures: '1' });
    expect(testsuite.testcase.map(({ failure }) => !failure)).toEqual(checks.map(({ passed }) => passed));
    expect(testsuite.testcase.find(({ failure }) => failure)).toMatchObject({
      name: expect.stringContaining('<b>&"]]>\ufffd\ufffd'),
      failure: { message: checks.find(({ passed }) => !passed).observed },
    });
    expect((await judge()).stdout).not.toContain('\u001b');
  });
});

describe('bad usage', () => {
  test.each([
    ['--listen 0', 'the run has no end'],
    ['--duration 200d --listen 0', 'at most 100,000,000 can be verified'],
    ['--duration 1s', "nothing says where the pipeline's output is"],
    ['--duration 1s --listen 70000', '--listen is "70000"'],
    ['--duration 1s --listen-grpc https://127.0.0.1:0', '--listen-grpc is "https://127.0.0.1:0"'],
    ['--duration 1s --listen PORT', 'is where meltgen itself listens'],
    ['--duration 1s --listen 0 --settle 5', '--settle: the duration "5" has no unit'],
    ['--duration 1s --listen 0 --timeout soon', '--timeout: "soon" is not a duration'],
    ['--duration 1s --listen 0 --timeout 0', 'expected a time above 0'],
    ['--duration 1s --exec=', '--exec is empty'],
    ['--duration 1s --received out', 'cannot be used with'],
    ['--duration 1s --listen 0 --junit .', 'it is a folder'],
  ])('%s', async (flags, message) => {
    const port = await freePort();
    const args = ['--endpoint', `http://127.0.0.1:${port}`, ...flags.replace('PORT', port).split(' ')];
    expect(await meltgen('verify', workspace().definition, ...args)).toMatchObject({
      stderr: expect.stringContaining(message),
      stdout: '',
      exitCode: 2,
    });
  });

  test('the library needs a destination or files, and not both', async () => {
    await expect(verify(shop, { duration: '1s' })).rejects.toThrow('there is nothing to verify');
    await expect(verify(shop, { received: 'out', exec: 'true' })).rejects.toThrow('"exec" is given too');
  });
});

test('--received refuses a pipe, whose first bytes it would lose', async () => {
  const { folder, definition } = workspace();
  const pipe = join(folder, 'traces.jsonl');
  execFileSync('mkfifo', [pipe]);
  expect(await meltgen('verify', definition, '--duration', '1s', '--received', pipe)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is a pipe'),
  });
});
