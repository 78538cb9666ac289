import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { batches, define, endpointDestination, forecast, run, startSink } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { decode } from './support/decode.js';
import { workspace } from './support/verifying.js';

const HOUR = 3600e3;
const START = Date.UTC(2025, 0, 1);
const hoursOf = (text) => (Date.parse(`${text.replace(' ', 'T')}Z`) - START) / HOUR;
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

const firmware = (second = {}) => [{ version: 'old' }, { version: 'new', beta: '2d1h', ...second }];
const STEADY = { usage: 1e6, errorRate: 1000, drift: { day: 0, version: 0 } };
const fleetOf = (fleet = {}) => define({ fleet: { count: 12, beta: 8, firmware: firmware(), ...fleet } });

function rowsOf(definition, options = {}) {
  return [...batches(definition, { duration: '4d', encoding: 'event-log', ...options })]
    .flatMap(({ body }) => Buffer.from(body).toString().split('\n'))
    .map((line) => JSON.parse(line));
}

const packetsOf = (definition, options = {}) =>
  rowsOf(definition, options)
    .filter(({ event }) => event === 'Counters')
    .map(({ device_id: device, timestamp, event_data: { counts, firmwareVersion, startTime, endTime } }) => ({
      device,
      counts,
      version: firmwareVersion,
      from: hoursOf(startTime),
      to: hoursOf(endTime),
      arrived: hoursOf(timestamp),
    }));

const rateOf = (packets) =>
  (1e6 * total(packets.map(({ counts }) => counts.ERROR ?? 0))) /
  total(packets.map(({ counts }) => counts.DEBUG));
const devicesOf = (packets) => [...new Set(packets.map(({ device }) => device))];
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

describe('uploads', () => {
  test('Stable uploads at midnight, and Beta every 2, 4, 8 or 12 hours, whenever the run starts', () => {
    const packets = packetsOf(fleetOf(), { start: '2025-01-01T05:30:00Z', duration: '20h' });
    const ends = (device) => packets.filter((packet) => packet.device === device).map(({ to }) => to);
    expect(['T1', 'T2', 'T3', 'T4', 'T9'].map(ends)).toEqual([
      [6, 8, 10, 12, 14, 16, 18, 20, 22, 24],
      [8, 12, 16, 20, 24],
      [8, 16, 24],
      [12, 24],
      [24],
    ]);
    expect(packets[0].from).toBe(5.5);
  });

  test("a terminal's packets leave no gap and never overlap, and one ends at each upgrade", () => {
    const definition = fleetOf({
      firmware: [...firmware({ stable: '71h55m' }), { version: 'next', beta: '3d3h' }],
    });
    const packets = packetsOf(definition, { duration: '5d' }).sort((a, b) => a.to - b.to);
    for (const device of devicesOf(packets)) {
      const own = packets.filter((packet) => packet.device === device);
      expect(own.map(({ from }) => from)).toEqual([0, ...own.slice(0, -1).map(({ to }) => to)]);
      expect(own.every(({ from, to }) => from < to)).toBe(true);
    }
    const firstOn = (device, version) =>
      packets.find((each) => each.device === device && each.version === version).from;
    expect(firstOn('T3', 'new')).toBeCloseTo(49 + (2 * 2 + 5) / 60);
    expect(firstOn('T3', 'next')).toBeCloseTo(75 + (2 * 2 + 5) / 60);
    expect(firstOn('T9', 'new')).toBe(72);
  });

  test('the server tells one terminal every two minutes, until the pause', () => {
    const told = (fleet) => rowsOf(fleetOf(fleet)).filter(({ event }) => event === 'Upgrade');
    expect(told({}).map(({ timestamp }) => timestamp.slice(11, 16))).toEqual(
      ['00', '02', '04', '06', '08', '10', '12', '14'].map((minute) => `01:${minute}`),
    );
    expect(told({ pauseAt: '2d1h4m', attributes: { note: 'a "b"' } })).toEqual(
      ['T1', 'T2'].map((device, i) => ({
        device_id: device,
        event: 'Upgrade',
        timestamp: `2025-01-03 01:0${2 * i}:00.000`,
        event_data: { firmwareVersion: 'new' },
        attributes: { 'service.name': 'terminal', note: 'a "b"' },
      })),
    );
    const upgraded = packetsOf(fleetOf({ pauseAt: '2d1h4m' })).filter(({ version }) => version === 'new');
    expect(devicesOf(upgraded)).toEqual(['T1', 'T2']);
  });

  test('late and lost uploads come at their shares, and change no counter', () => {
    const size = { count: 1000, beta: 0, firmware: [{ version: 'old' }] };
    const all = packetsOf(fleetOf(size), { duration: '4d12h' });
    const some = packetsOf(fleetOf({ ...size, uploads: { late: 0.2, lost: 0.1 } }), { duration: '4d12h' });
    expect(some.length / all.length).toBeCloseTo(0.9, 1);
    expect(some.filter(({ to, arrived }) => arrived > to).length / some.length).toBeCloseTo(0.2, 1);
    expect(new Set(some.map(({ to, arrived }) => arrived - to))).toEqual(new Set([0, 2, 4, 6]));
    const sent = new Set(sorted(all.map(({ arrived: _, ...packet }) => packet)));
    expect(sorted(some.map(({ arrived: _, ...packet }) => packet)).filter((each) => !sent.has(each))).toEqual(
      [],
    );
  });

  test('a bricked terminal is told to upgrade, and sends nothing after', () => {
    const definition = fleetOf({ firmware: firmware({ bricks: { devices: 3 } }) });
    expect(rowsOf(definition).filter(({ event }) => event === 'Upgrade')).toHaveLength(8);
    expect(devicesOf(packetsOf(definition).filter(({ version }) => version === 'new'))).toHaveLength(5);
    expect(devicesOf(packetsOf(definition).filter(({ to }) => to > 50))).toHaveLength(9);
  });

  test('a share falls silent for good', () => {
    const packets = packetsOf(fleetOf({ count: 1000, silent: { share: 0.2, within: '2d' } }));
    expect(devicesOf(packets.filter(({ to }) => to === 72)).length / 1000).toBeCloseTo(0.8, 1);
  });
});

describe('counters', () => {
  test('follow usage and the error rate, and the sites add up to ERROR', () => {
    const packets = packetsOf(
      fleetOf({ ...STEADY, firmware: [{ version: 'old', sites: { 'A.1': 3, 'B.2': 1 } }] }),
    );
    const sum = (key) => total(packets.map(({ counts }) => counts[key] ?? 0));
    expect(sum('DEBUG') / total(packets.map(({ from, to }) => (to - from) / 24)) / 1e6).toBeCloseTo(1, 2);
    expect(rateOf(packets) / 1000).toBeCloseTo(1, 1);
    expect(sum('[E].A.1') / sum('ERROR')).toBeCloseTo(0.75, 1);
    for (const { counts } of packets) expect(counts['[E].A.1'] + counts['[E].B.2']).toBe(counts.ERROR);
  });

  test('a weak signal shows in the buckets', () => {
    const sum = (signal, key) => total(packetsOf(fleetOf({ signal })).map(({ counts }) => counts[key] ?? 0));
    expect(sum(3, 'CSQ.SignalStrength.0-5')).toBeGreaterThan(50 * (1 + sum(27, 'CSQ.SignalStrength.0-5')));
    expect(sum(3, 'GPRS.TimeToConnect.0-20')).toBeLessThan(sum(27, 'GPRS.TimeToConnect.0-20'));
  });

  test.each([
    [{}, 8],
    [{ devices: 3 }, 3],
    [{ share: 0 }, 0],
    [{ where: 'attr("modem") == "b"' }, 4],
    [{ where: 'attr("modem") == "b"', devices: 1 }, 1],
  ])('a regression hits the terminals that it selects: %j', (selection, hit) => {
    const regressions = [{ factor: 10, site: 'New.7', ...selection }];
    const attributes = { modem: 'roundRobin(["a", "b"])' };
    const packets = packetsOf(fleetOf({ ...STEADY, attributes, firmware: firmware({ regressions }) }));
    const rates = devicesOf(packets.filter(({ version }) => version === 'new')).map((device) =>
      Math.round(rateOf(packets.filter((each) => each.device === device && each.version === 'new')) / 1000),
    );
    expect(rates.sort((a, b) => b - a)).toEqual(Array.from({ length: 8 }, (_, i) => (i < hit ? 10 : 1)));
    expect(devicesOf(packets.filter(({ counts }) => counts['[E].New.7']))).toHaveLength(hit);
  });

  test('a regression changes nothing on the version before', () => {
    const before = (second) =>
      packetsOf(fleetOf({ firmware: firmware(second) })).filter(({ version }) => version === 'old');
    expect(sorted(before({ regressions: [{ factor: 9, site: 'A.1' }] }))).toEqual(sorted(before({})));
  });

  test('a bad day hits the whole fleet', () => {
    const packets = packetsOf(fleetOf({ ...STEADY, badDays: [{ day: 2, factor: 3 }] }));
    const days = [0, 1, 2].map((day) => packets.filter(({ from }) => Math.floor(from / 24) === day));
    expect(days.map((day) => Math.round(rateOf(day) / 1000))).toEqual([1, 3, 1]);
  });
});

describe('on the engine', () => {
  const FULL = {
    count: 150,
    uploads: { late: 0.3, lost: 0.1 },
    metrics: true,
    firmware: firmware({ stable: '3d' }),
  };

  test('shards and windows add up to the whole, and the forecast is exact', () => {
    const whole = sorted(rowsOf(fleetOf(FULL)));
    expect(sorted(['1/3', '2/3', '3/3'].flatMap((shard) => rowsOf(fleetOf(FULL), { shard })))).toEqual(whole);
    const windows = [{ duration: '49h7m' }, { skip: '49h7m', duration: '46h53m' }];
    expect(sorted(windows.flatMap((window) => rowsOf(fleetOf(FULL), window)))).toEqual(whole);
    expect(forecast(fleetOf(FULL), { duration: '4d' }).signals.logs).toMatchObject({
      items: whole.length,
      exact: true,
    });
  });

  test.each(['json', 'protobuf'] as const)(
    'OTLP %s holds the same events, and metrics the same counts',
    (encoding) => {
      const definition = fleetOf({
        ...FULL,
        uploads: { lost: 0.1 },
        firmware: firmware({ version: 'né "2"' }),
      });
      const requests = [...batches(definition, { duration: '3d1s', encoding })].map(({ signal, body }) =>
        decode(signal, encoding, body),
      );
      const events = requests
        .flatMap(({ resourceLogs = [] }) => resourceLogs)
        .map(
          ({
            resource,
            scopeLogs: [
              {
                logRecords: [log],
              },
            ],
          }) => [resource.attributes[1].value.stringValue, log.eventName, JSON.parse(log.body.stringValue)],
        );
      const rows = rowsOf(definition, { duration: '3d1s' });
      expect(sorted(events)).toEqual(sorted(rows.map((row) => [row.device_id, row.event, row.event_data])));
      const points = requests
        .flatMap(({ resourceMetrics = [] }) => resourceMetrics)
        .flatMap(({ scopeMetrics }) => scopeMetrics[0].metrics.flatMap(({ sum }) => sum.dataPoints));
      expect(total(points.map(({ asInt }) => Number(asInt)))).toBe(
        total(rows.flatMap(({ event_data: { counts = {} } }) => Object.values(counts))),
      );
    },
  );

  test('it is valid OTLP, with every series in order', async () => {
    const sink = await startSink();
    const destination = endpointDestination({ endpoint: sink.url });
    const report = await run(fleetOf(FULL), { destination, start: '2025-01-01', duration: '4d1h' }).finally(
      sink.close,
    );
    expect(sink.summary().violations).toEqual([]);
    expect(sink.summary().signals.metrics.items).toBe(report.signals.metrics.planned);
    expect(report.signals.metrics.planned).toBeGreaterThan(10_000);
  });

  test('an event log is written beside other files, and checked for drift', async () => {
    const { folder } = workspace();
    const write = (...flags) => meltgen('run', 'rollout-good', '--duration', '2d', '--out', folder, ...flags);
    await write();
    await write('--format', 'event-log');
    expect(readdirSync(folder).sort()).toEqual(['event_log.ndjson', 'logs.jsonl', 'shop.yaml']);
    expect(readFileSync(join(folder, 'event_log.ndjson'), 'utf8')).toMatch(/^(\{.*\}\n)+$/);
    expect((await write('--format', 'event-log', '--check')).exitCode).toBe(0);
    expect(await write('--format', 'event-log', '--check', '--seed', '1')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/rows that the file lacks\n( +- \{.*\n)+ +\+ \{/),
    });
  });
});

test.each([
  [
    {
      badDays: [
        { day: 2, factor: 3 },
        { day: 2, factor: 1 },
      ],
    },
    /the bad day "2" is already defined/,
  ],
  [{ beta: 13 }, /"beta" is 13, and the fleet has only 12/],
  [{ beta: 0 }, /no terminal is on the Beta channel/],
  [{ firmware: [] }, /needs a firmware version/],
  [{ firmware: [{ version: 'a', beta: '1d' }] }, /starts on the first version/],
  [{ firmware: [{ version: 'a' }, { version: 'b' }] }, /never rolled out/],
  [{ firmware: [...firmware(), { version: 'next', beta: '1d' }] }, /must begin after that of new/],
  [{ firmware: firmware({ sites: { GPSManager: 1 } }) }, /expected a file and a line/],
  [{ firmware: firmware({ bricks: { devices: 9 } }) }, /only 8 Beta terminals/],
  [{ firmware: firmware({ bricks: { where: 'attr("modme") == "a"' } }) }, /no attribute "modme"/],
  [{ firmware: firmware({ bricks: { where: 'index()' } }) }, /expected true or false/],
  [{ uploads: { beta: ['5h'] } }, /divide a day/],
])('a mistake is named: %j', (fleet, message) => {
  expect(() => rowsOf(fleetOf(fleet))).toThrow(message);
});

test('an event log needs a fleet, and a fleet needs a duration', async () => {
  const { folder } = workspace();
  const starter = await meltgen(
    'run',
    'starter',
    '--duration',
    '1m',
    '--out',
    folder,
    '--format',
    'event-log',
  );
  expect(starter.stderr).toContain('the definition has no "fleet"');
  expect((await meltgen('run', 'rollout-good', '--out', folder)).stderr).toContain('--duration 12d');
});
