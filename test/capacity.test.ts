import { setMaxListeners } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  decodeRequest,
  define,
  endpointDestination,
  findCapacity,
  groupsOf,
  loadDefinition,
  startSink,
} from '../src/index.js';
import { describeCapacity } from '../src/report/capacity.js';
import { capacityPage } from '../src/report/capacity-page.js';
import { meltgen, startMeltgen } from './support/cli.js';
import { virtualClock } from './support/clock.js';
import { listen } from './support/receivers.js';

vi.setConfig({ testTimeout: 60_000 });

const entities = [{ name: 'pod', count: 2, attributes: { pod: 'counter("pod-")' } }];
const logs = (more = {}) =>
  define({ entities, logs: [{ body: 'ready', rate: 5, reportingEntities: ['pod'], ...more }] });
const accepted = (items, requests = 1) => ({
  accepted: items,
  rejected: 0,
  failed: 0,
  uncertain: 0,
  requests,
});

/** Works through `limit` items a second in order. It answers once the work left fits in its buffer. */
function queue(limit, { latency = 5, buffer = 0 } = {}) {
  let free = 0;
  return async ({ items }, clock, giveUp) => {
    free = Math.max(free, clock.now()) + (items / limit) * 1000;
    await clock.sleep(Math.max(0, free - buffer - clock.now()) + latency, giveUp);
    return giveUp.aborted ? { ...accepted(0), failed: items } : accepted(items);
  };
}

/** A token bucket. What it answers with 429 is sent again a little later. */
function throttle(limit) {
  let [tokens, filled] = [0, 0];
  return async ({ items }, clock, giveUp) => {
    for (let requests = 1; ; requests++) {
      tokens = Math.min(limit / 4, tokens + ((clock.now() - filled) / 1000) * limit);
      filled = clock.now();
      if (tokens >= items) {
        tokens -= items;
        return accepted(items, requests);
      }
      await clock.sleep(200, giveUp);
      if (giveUp.aborted) return { ...accepted(0, requests), failed: items };
    }
  };
}

function find(receive, options = {}, definition = logs()) {
  const clock = virtualClock();
  const send = (batch, giveUp) => {
    setMaxListeners(0, giveUp);
    return receive(batch, clock, giveUp);
  };
  const openDestination = () => ({ name: 'model', encoding: 'protobuf', live: true, send, async close() {} });
  return findCapacity(definition, { clock, openDestination, ...options });
}

function expectFound({ outcome, rate, next, steps }, limit) {
  expect(outcome).toBe('found');
  expect(Math.abs(rate / limit - 1)).toBeLessThan(0.05);
  expect(next.rate / rate).toBeLessThan(1.021);
  expect(steps).toContainEqual(expect.objectContaining({ phase: 'confirm', rate, breaches: [] }));
}

test.each([1300, 5555, 23_000])('finds the limit of a queue that serves %i items a second', async (limit) => {
  expectFound(await find(queue(limit)), limit);
});

test.each([3000, 7000, 11_000])('finds %i for a bursty mix of traces, metrics and logs', async (limit) => {
  // Near the limit these bursts queue for over a second, so the default p99 would rightly give less.
  expectFound(await find(queue(limit), { p99: '3s', maxLag: '3s' }, loadDefinition(['starter'])), limit);
});

test('throttling fails a step, though retries deliver everything', async () => {
  const capacity = await find(throttle(9000));
  expectFound(capacity, 9000);
  expect(capacity.next.breaches).toContain('rejected');
});

test('a slowly growing backlog fails, however wide the limits', async () => {
  const capacity = await find(queue(5000), { p99: '10m', maxLag: '10m' });
  expectFound(capacity, 5000);
  expect(capacity.next.breaches).toEqual(['backlog']);
  expect(capacity.next.achieved / 5000).toBeCloseTo(1, 2);
});

test('the longer hold finds out a buffer that hid overload from the short ones', async () => {
  const capacity = await find(queue(2500, { buffer: 1500 }), { confirm: '90s', rest: '3s' });
  expect(capacity.steps.find(({ phase }) => phase === 'confirm').rate).toBeGreaterThan(2500 * 1.05);
  expectFound(capacity, 2500);
});

test('the result says what its rate is made of, as the receiver counts it', async () => {
  let seen;
  const receive = async ({ signal, items, body }) => {
    seen[signal] += items;
    seen.bytes += body.length;
    seen.requests++;
    return accepted(items);
  };
  const fresh = () => ({ traces: 0, metrics: 0, logs: 0, bytes: 0, requests: 0 });
  const counts = [];
  seen = fresh();
  const onStep = () => {
    counts.push(seen);
    seen = fresh();
  };
  const capacity = await find(receive, { from: 4000, max: 4000, onStep }, loadDefinition(['starter']));
  const { items, bytes, requests } = capacity.steps[1].offered;
  // The confirming step lasts 32 s.
  for (const [key, count] of Object.entries({ ...items, bytes, requests }))
    expect((count * 32) / counts[1][key], key).toBeCloseTo(1, 1);
  expect(describeCapacity(capacity)).toMatch(
    /that is \S+ spans, \S+ points and \S+ records: .*B in \d+ requests/,
  );
});

test('a result far below a step that passed comes with a warning, and a steady one does not', async () => {
  const [fast, slow] = [queue(9000), queue(3000)];
  let serve = fast;
  const onStep = ({ phase }) => {
    if (phase === 'bisect') serve = slow;
  };
  const disturbed = await find((...request) => serve(...request), { onStep });
  expect(describeCapacity(disturbed)).toContain('An earlier step passed at 8,000/s');
  expect(describeCapacity(await find(queue(3000)))).not.toMatch(/earlier step|this machine/);
});

test('a single stall does not cap the search', async () => {
  const serve = queue(9000);
  let batches = 0;
  const capacity = await find(async (batch, clock, giveUp) => {
    if (++batches >= 200 && batches < 205) await clock.sleep(3000, giveUp);
    return serve(batch, clock, giveUp);
  });
  expect(capacity.steps[1]).toMatchObject({ rate: 2000, gaveWay: 'receiver' });
  expectFound(capacity, 9000);
});

test('a distant receiver is not capped by the requests in flight', async () => {
  expectFound(await find(queue(6000, { latency: 800 }), { batchItems: 100, hold: '4s' }), 6000);
});

test('a cap by the requests in flight is not put down to the receiver', async () => {
  const capacity = await find(queue(1e6, { latency: 200 }), { batchItems: 200, inFlight: 4 });
  expect(capacity).toMatchObject({ outcome: 'inconclusive', next: { gaveWay: 'waiting' } });
  expect(describeCapacity(capacity)).toContain('--in-flight (it was 4)');
});

test('a hopeless step is cut short, and what it never sent counts against it', async () => {
  let received = 0;
  const serve = queue(1000);
  const counting = (batch, ...rest) => {
    received += batch.items;
    return serve(batch, ...rest);
  };
  const { outcome, rate, steps } = await find(counting, { from: 10_000, hold: '1m' });
  expect([outcome, rate, steps.length]).toEqual(['none', undefined, 2]);
  expect(steps[0]).toMatchObject({ cutShort: true, breaches: expect.arrayContaining(['p99']) });
  expect(steps[0].unsent).toBeGreaterThan(0);
  expect(received).toBeLessThan(60_000 * steps.length);
});

test('a receiver that dies of overload ends the search with what is known', async () => {
  let isDead = false;
  const capacity = await find(async ({ items }, clock, giveUp) => {
    isDead ||= items > 300;
    if (!isDead) return accepted(items);
    await clock.sleep(30_000, giveUp);
    return { ...accepted(0), failed: items, problem: 'no answer' };
  });
  expect(capacity).toMatchObject({ outcome: 'unreachable', rate: 2000, problems: ['no answer'] });
  expect(capacity.next.breaches).toContain('silence');
});

test('steps send their whole rate, past any payloadCount, and time never goes back', async () => {
  const [times, warnings] = [[], []];
  const record = async ({ body, items }) => {
    const records = groupsOf(decodeRequest('logs', 'protobuf', body)).flatMap((group) => group.logRecords);
    times.push(records.map(({ timeUnixNano }) => timeUnixNano).sort());
    return accepted(items);
  };
  const options = { from: 100, max: 200, onWarning: ({ message }) => warnings.push(message) };
  const capacity = await find(record, options, logs({ payloadCount: 3 }));
  expect(capacity).toMatchObject({ outcome: 'inconclusive', rate: 200, next: undefined });
  expect(warnings).toEqual([expect.stringContaining('payloadCount')]);
  // A probe, two steps of 12 s and one of 32 s.
  expect(times.flat().length).toBe(2 + 100 * 12 + 200 * 12 + 200 * 32);
  expect(times.slice(1).every((batch, i) => batch[0] > times[i].at(-1))).toBe(true);
});

test('an interrupted search keeps its finished steps', async () => {
  const stop = new AbortController();
  const receive = async ({ items }) => {
    if (items > 300) stop.abort();
    return accepted(items);
  };
  const capacity = await find(receive, { signal: stop.signal });
  expect(capacity).toMatchObject({ outcome: 'interrupted', rate: 2000, steps: [{}, {}] });
});

test('a rate too low for the size of a burst is refused', async () => {
  await expect(find(queue(1), { from: 100 }, logs({ copyCount: 5000 }))).rejects.toThrow('rates from 10000');
});

test("the page keeps a receiver's words as text, and marks every step", async () => {
  const serve = queue(1500);
  const problem = '<script>alert(1)</script>';
  const capacity = await find(async (...request) => ({ ...(await serve(...request)), problem }));
  const page = capacityPage(capacity);
  expect(page).toContain('alert(1)');
  expect(page).not.toMatch(/<script|NaN|src=|href=/);
  expect(page.match(/class="(pass|fail)"/g)).toHaveLength(capacity.steps.length);
});

const QUICK = ['--hold', '1s', '--confirm', '1s', '--warm-up', '300ms', '--rest', '0'];
async function answering(status) {
  const server = createServer((request, response) => {
    request.resume().on('end', () => response.writeHead(status).end());
  });
  return (await listen(server)).url;
}

test('the command blames the generator for a rate that it cannot make', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'meltgen-capacity-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const page = join(folder, 'new', 'capacity.html');
  const flags = ['--endpoint', await answering(200), '--from', '1e9', '--workers', '1', ...QUICK];
  const { stdout, exitCode } = await meltgen('capacity', 'starter', ...flags, '--html', page, '--json');
  expect(JSON.parse(stdout)).toMatchObject({ version: 1, next: { gaveWay: 'generator', cutShort: true } });
  expect(exitCode).toBe(3);
  expect(readFileSync(page, 'utf8')).toContain('The generator gave way');
});

test('the command exits 1 for an endpoint that takes nothing', async () => {
  const { stdout, exitCode } = await meltgen('capacity', 'starter', '--endpoint', await answering(404));
  expect(stdout).toMatch(/not taking data\n.*404/);
  expect(exitCode).toBe(1);
});

test('Ctrl-C prints the steps so far', async () => {
  const flags = ['--endpoint', await answering(200), '--p99', '30s', '--max-lag', '30s', ...QUICK];
  const command = startMeltgen(['capacity', 'starter', ...flags]);
  await vi.waitFor(() => expect(command.output().stderr).toContain('climb 1,000/s'), 30_000);
  command.interrupt();
  const { stdout, exitCode } = await command.finished;
  expect(stdout).toMatch(/climb +1,000\/s/);
  expect(stdout).toMatch(/as protobuf, with seed.*The endpoint is on this machine/s);
  expect(exitCode).toBe(130);
});

test.each([
  [['--max-rejected', '0.5'], 'such as 0.5%'],
  [['--precision', '0'], 'the precision is 0%'],
  [['--hold', '10'], 'has no unit'],
  [['--from', '5000', '--max', '100'], 'the lowest rate is 5000/s'],
])('%j is refused', async (flags, message) => {
  const { stderr, exitCode } = await meltgen(
    'capacity',
    'starter',
    '--endpoint',
    await answering(200),
    ...flags,
  );
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
});

test("a step's series do not reach back over the points of the one before", async () => {
  const sink = await startSink();
  onTestFinished(() => sink.close());
  const sum = { otelType: 'sum', incrementFunction: 1, isMonotonic: true, reportingEntities: ['pod'] };
  const metrics = ['cumulative', 'delta'].map((name) => ({ ...sum, name, aggregationTemporality: name }));
  const { steps } = await findCapacity(define({ entities, metrics }), {
    openDestination: () => endpointDestination({ endpoint: sink.url }),
    from: 200,
    max: 400,
    hold: '300ms',
    confirm: '300ms',
    warmUp: '0',
    rest: '0',
    p99: '30s',
    maxLag: '30s',
  });
  expect(steps.length).toBeGreaterThan(1);
  expect(sink.summary().violations).toEqual([]);
});

test('span metrics keep pace with the load, so that no step waits for their period', async () => {
  const rootSpans = [{ name: 'get', reportingEntity: 'pod', rate: 10 }];
  const definition = define({ entities, rootSpans, spanMetrics: { payloadFrequencySeconds: '1m' } });
  const { steps } = await find(
    ({ items }) => accepted(items),
    { from: 1010, max: 1010, hold: '10s' },
    definition,
  );
  // Each minute of the definition has 600 spans, and 3 points for each of 2 pods.
  expect(steps[0].offered.items).toMatchObject({ traces: 1000, metrics: 10 });
  expect(Date.parse(steps[1].start) - Date.parse(steps[0].start)).toBeLessThan(15_000);
});
