import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { customDestination, parseDefinition, verify } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { listen } from './support/receivers.js';
import { failuresOf, freePort, SHOP, workspace } from './support/verifying.js';

/** A process that has ended, but that nobody has reaped, is not. */
function isRunning(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The command is wrapped so that the shell stays: the pipeline is its child, and has a child that ignores SIGTERM. */
async function pipeline(behaviour, wrap = (command) => `${command}; exit $?`) {
  const { folder, definition } = workspace();
  const pidFile = join(folder, 'pids');
  const exec = wrap(`"${process.execPath}" test/support/pipeline.js ${behaviour} "${pidFile}"`);
  const address = `127.0.0.1:${await freePort()}`;
  const args = ['verify', definition, '--endpoint', `http://${address}`, '--exec', exec, '--settle', '300ms'];
  const pids = () => (existsSync(pidFile) ? readFileSync(pidFile, 'utf8').match(/\d+/g) : null) ?? [];
  return {
    args,
    address,
    pids,
    verify: (...more) => meltgen(...args, '--duration', '10s', '--fast', ...more),
    async expectNoProcess() {
      expect(pids()).toHaveLength(2);
      await expect.poll(() => pids().filter(isRunning), { timeout: 5000 }).toEqual([]);
    },
  };
}

describe('a pipeline that works', () => {
  test('is started, passes, and is stopped with its children', async () => {
    const { verify, expectNoProcess } = await pipeline('forwarding');
    const { stdout, exitCode } = await verify();
    expect(stdout).toContain('✓ the pipeline stays up');
    expect(stdout).toContain('✓ something arrives: 120 items arrived');
    expect(stdout).not.toMatch(/✗|behaving as/);
    expect(exitCode).toBe(0);
    await expectNoProcess();
  });

  test.each([
    ['kept', undefined],
    ['redirected', (command) => `${command} >/dev/null 2>&1; exit $?`],
  ])('is judged with what it flushes as it stops, when its output is %s', async (_how, wrap) => {
    const { verify, expectNoProcess } = await pipeline('flushing', wrap);
    const result = JSON.parse((await verify('--json')).stdout);
    expect(result).toMatchObject({ passed: true, signals: { traces: { received: 100 } } });
    await expectNoProcess();
  });

  test('is killed if it ignores SIGTERM', async () => {
    const { verify, expectNoProcess } = await pipeline('stubborn');
    expect((await verify('--timeout', '3s')).exitCode).toBe(0);
    await expectNoProcess();
  });

  test('is told where to receive and where to export', async () => {
    const { verify, address } = await pipeline(
      '',
      () => 'echo $MELTGEN_ENDPOINT $MELTGEN_LISTEN $MELTGEN_LISTEN_GRPC',
    );
    const { stdout, stderr } = await verify('--json');
    const [, url, grpcUrl] = /HTTP at (\S+) and OTLP\/gRPC at (\S+)/.exec(stderr);
    expect(JSON.parse(stdout).pipelineOutput).toBe(`${address} ${url} ${grpcUrl}`);
  });
});

describe('a pipeline that does not', () => {
  test('never starts: it exits', async () => {
    const { verify, address, expectNoProcess } = await pipeline('crashing');
    const { stdout, exitCode } = await verify('--timeout', '1h');
    expect(stdout).toContain(`✗ the pipeline starts: it exited with code 3 before ${address} accepted`);
    expect(stdout).toContain('  | bad config <here>\ufffd\n');
    expect(stdout).not.toContain('✓');
    expect(exitCode).toBe(1);
    await expectNoProcess();
  });

  test('never starts: there is no such program', async () => {
    const { verify } = await pipeline('', () => './no-such-collector --config c.yaml');
    const { stdout, exitCode } = await verify();
    expect(stdout).toMatch(/exited with code 127.*no-such-collector/s);
    expect(exitCode).toBe(1);
  });

  test('never starts: it does not listen', async () => {
    const { verify, address, expectNoProcess } = await pipeline('deaf');
    const { stdout, exitCode } = await verify('--timeout', '2s');
    expect(stdout).toContain(`✗ the pipeline starts: ${address} accepted no connection within 2s`);
    expect(stdout).toContain('  | behaving as deaf');
    expect(stdout).toContain('give that as --endpoint');
    expect(exitCode).toBe(1);
    await expectNoProcess();
  });

  test('dies midway, and neither the run nor its retries are waited for', async () => {
    const { args, expectNoProcess } = await pipeline('dying');
    const live = ['--duration', '1h', '--batch-age', '100ms', '--timeout', '1h', '--json'];
    const { stdout, exitCode } = await meltgen(...args, ...live);
    const result = JSON.parse(stdout);
    expect(failuresOf(result)).toMatchObject({
      'the pipeline stays up': 'it exited with code 7',
      'everything is delivered to the pipeline': expect.stringContaining('cut short'),
    });
    expect(result).toMatchObject({ report: { ended: 'failed' }, hints: [] });
    expect(result.pipelineOutput).toContain('out of memory');
    expect(exitCode).toBe(1);
    await expectNoProcess();
  });

  test('never settles', async () => {
    const { verify, expectNoProcess } = await pipeline('repeating');
    const { stdout, exitCode } = await verify('--timeout', '3s', '--settle', '1s');
    expect(stdout).toContain('✗ the pipeline settles: items were still arriving 3s after the last was sent');
    expect(stdout).toContain('  | behaving as repeating');
    expect(exitCode).toBe(1);
    await expectNoProcess();
  });

  test('exports nothing', async () => {
    const { verify } = await pipeline('swallowing');
    const { stdout, exitCode } = await verify();
    expect(stdout).toMatch(/✗ something arrives: nothing arrived.*behaving as swallowing.*raise --settle/s);
    expect(stdout).toMatch(/must export OTLP\/HTTP to http:\/\/127.0.0.1:\d+, or OTLP\/gRPC/);
    expect(exitCode).toBe(1);
  });

  test('has only the end of a flood of output shown', async () => {
    const { verify } = await pipeline('', () => 'seq 200000');
    const lines = JSON.parse((await verify('--json')).stdout).pipelineOutput.split('\n');
    expect(lines).toEqual(Array.from({ length: 20 }, (_, index) => String(199_981 + index)));
  });
});

test('a command is not started when something else has its endpoint', async () => {
  const stale = await listen(createServer());
  const { verify, pids } = await pipeline('forwarding');
  const { stderr, exitCode } = await verify('--endpoint', stale.url);
  expect(stderr).toContain(`something already accepts connections at ${new URL(stale.url).host}`);
  expect(exitCode).toBe(2);
  expect(pids()).toEqual([]);
});

test.each([
  ['SIGINT', 'forwarding', 130],
  ['SIGTERM', 'stubborn', 130],
  ['SIGINT', 'deaf', 130],
  ['SIGKILL', 'stubborn', null],
])('%s leaves no process of a %s pipeline behind', async (signal, behaviour, expected) => {
  const { args, pids, expectNoProcess } = await pipeline(behaviour);
  const child = spawn(process.execPath, ['dist/cli/bin.js', ...args, '--duration', '1h']);
  onTestFinished(() => child.kill());
  const stdout = child.stdout.toArray();
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  const isUnderWay = () => pids().length === 2 && (behaviour === 'deaf' || stderr.includes('Sending\n'));
  await expect.poll(isUnderWay, { timeout: 30_000 }).toBe(true);
  child.kill(signal);
  const [code] = await once(child, 'close');
  expect(code).toBe(expected);
  if (expected) expect((await stdout).join('')).toContain('✗ the verification finishes: it was interrupted');
  await expectNoProcess();
});

test("a program's own destination is not dialled for having a URL as its name", async () => {
  let listening;
  const post = ({ signal, body }) =>
    fetch(`${listening.url}/v1/${signal}`, {
      method: 'POST',
      headers: { 'content-type': 'application/x-protobuf' },
      body,
    });
  const verification = await verify(parseDefinition(SHOP), {
    destination: customDestination(post, { name: `http://127.0.0.1:${await freePort()}` }),
    duration: '10s',
    timeout: '5s',
    settle: '200ms',
    onListening: (addresses) => (listening = addresses),
  });
  expect(failuresOf(verification)).toEqual({});
});

test('an --exec command without its quotes gets a hint', async () => {
  expect(await meltgen('verify', 'starter', '--exec', 'otelcol', '--config', 'c.yaml')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('in quotes'),
  });
});
