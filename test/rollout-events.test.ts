import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyzeRollout } from '../src/index.js';
import { meltgen, startMeltgen } from './support/cli.js';
import {
  fileWith,
  fleetFiles,
  folder,
  jsonLines,
  query,
  SHIPPED,
  SHIPPED_FLAGS,
} from './support/rollout-files.js';

const VERSIONS = { beta: "2.0'; --", stable: '1.0' };

const packet = (device, firmwareVersion, day, counts) => ({
  device_id: String(device),
  event: 'Counters',
  timestamp: `2025-01-0${day + 1} 00:00:05.250`,
  event_data: {
    counts,
    firmwareVersion,
    startTime: `2025-01-0${day} 00:00:00.000`,
    endTime: `2025-01-0${day + 1} 00:00:00.000`,
  },
});
const ROWS = [1, 2, 3].flatMap((device) => [
  packet(device, VERSIONS.stable, 1, { ERROR: device, '[E].Gps.1': device, DEBUG: 1000, INFO: 5 }),
  packet(device, VERSIONS.stable, 2, { DEBUG: 1000 }),
  packet(device, VERSIONS.beta, 3, { ERROR: 10, '[E].Gps.1': 10, DEBUG: 500 * device }),
]);
const changed = (row, data) => ({ ...row, event_data: { ...row.event_data, ...data } });
const log = (rows = ROWS) => fileWith('events [1]*.ndjson', jsonLines(rows));
const analyze = (paths, options = {}) => analyzeRollout(paths, { ...VERSIONS, ...options });

function anyValue(value) {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'number') return { intValue: String(value) };
  return { kvlistValue: { values: keyValues(value) } };
}
const keyValues = (object) => Object.entries(object).map(([key, value]) => ({ key, value: anyValue(value) }));
const request = (logRecords, resource = {}) => ({
  resourceLogs: [{ resource, scopeLogs: [{ logRecords }] }],
});
const asRecord = (row) => ({
  observedTimeUnixNano: `${Date.parse(`${row.timestamp}Z`)}000000`,
  attributes: keyValues({ 'event.name': row.event, 'device.id': Number(row.device_id) }),
  body: anyValue(row.event_data),
});

describe('events', () => {
  test("add up to each device's counts", async () => {
    const { devices, sites } = await analyze(log());
    expect(devices[1]).toMatchObject({
      device: '2',
      stable: { errors: 2, debugs: 2000, rate: 1000 },
      beta: { errors: 10, debugs: 1000, rate: 10_000 },
    });
    expect(sites).toMatchObject([{ site: '[E].Gps.1', stable: { errors: 6 }, beta: { errors: 30 } }]);
  });

  test.each([
    [
      'as BigQuery exports them',
      jsonLines(
        ROWS.map((row) => ({
          ...row,
          timestamp: `${row.timestamp} UTC`,
          event_data: JSON.stringify(row.event_data),
        })),
      ),
    ],
    ['with numeric ids', jsonLines(ROWS.map((row) => ({ ...row, device_id: Number(row.device_id) })))],
    ['with ISO times in a zone', jsonLines(ROWS).replace(/ 00:(00:\d\d\.\d+)/g, 'T02:$1+02:00')],
    ['from Windows, with blank lines', `\ufeff${jsonLines(ROWS).replaceAll('\n', '\r\n\r\n').trimEnd()}`],
    ['with a name in another case', jsonLines(ROWS).replace('Counters', 'counters ')],
    ['reversed and twice', jsonLines([...ROWS, ...ROWS].reverse())],
    ['among other events', jsonLines([{ event: 'Boot', event_data: 'cold' }, ...ROWS])],
    [
      'as OTLP with maps, among plain logs',
      jsonLines([{ resourceSpans: [] }, request([{ body: anyValue('hello') }, ...ROWS.map(asRecord)])]),
    ],
  ])('read the same %s', async (_, text) => {
    expect(await analyze(fileWith('other.json', text))).toEqual(await analyze(log()));
  });

  test('need no timestamp, though an Upgrade without one is noted', async () => {
    const upgrade = { device_id: 1, event: 'Upgrade', event_data: { firmwareVersion: VERSIONS.beta } };
    const { devices, notes } = await analyze(log([upgrade, ...ROWS.map(({ timestamp, ...row }) => row)]));
    expect(devices).toEqual((await analyze(log())).devices);
    expect(notes.join()).toContain('Upgrade events without a timestamp');
  });

  test.each([
    ['{"device_id":', 'the line is not JSON'],
    [{ ...ROWS[0], device_id: undefined }, 'device_id is missing'],
    [{ ...ROWS[0], device_id: 2 ** 60 }, 'may have lost digits'],
    [{ ...ROWS[0], event: undefined }, 'event is missing'],
    [{ ...ROWS[0], event_data: '{"counts' }, 'event_data is not JSON'],
    [{ ...ROWS[0], timestamp: '01/02/2025' }, 'timestamp is "01/02/2025"'],
    [changed(ROWS[0], { startTime: '2024-02-30 00:00:00' }), 'startTime is "2024-02-30'],
    [changed(ROWS[0], { endTime: '2024-01-01 00:00:00' }), 'no earlier than the startTime'],
    [changed(ROWS[0], { counts: { ERROR: -1 } }), 'the count "ERROR" is -1'],
    [changed(ROWS[0], { counts: { '[E].A.1': 'many' } }), 'the count "[E].A.1" is "many"'],
    [changed(ROWS[0], { counts: undefined }), 'counts is missing'],
    [
      changed(ROWS[0], { counts: { ...ROWS[0].event_data.counts, INFO: 6 } }),
      'bad.ndjson:1:1, with other counts',
    ],
    [changed(ROWS[0], { firmwareVersion: '3' }), 'with another version'],
    [
      request([{}, { eventName: 'Counters', body: anyValue('{}') }]),
      'record 2: the attribute device.id is missing',
    ],
    [{ resourceLogs: [{ scopeLogs: 3 }] }, 'scopeLogs is 3'],
  ])('name the line of bad row %#', async (row, cause) => {
    const file = fileWith(
      'bad.ndjson',
      `${jsonLines(ROWS)}\n${typeof row === 'string' ? row : JSON.stringify(row)}`,
    );
    const { message } = await analyze(file).catch((error) => error);
    expect(message).toContain(`${file}:11:1: `);
    expect(message).toContain(cause);
  });

  test('stop being read after 20 bad rows', async () => {
    const { mistakes } = await analyze(log([request(Array(50).fill({ eventName: 'Counters' }))])).catch(
      (error) => error,
    );
    expect(mistakes).toHaveLength(21);
  });

  test('list their versions when one is missing', async () => {
    await expect(analyze(log(), { beta: '2' })).rejects.toThrow(
      `no Beta version "2"\n  It has "1.0", "2.0'; --".`,
    );
  });

  test('give one result by every route, and by all at once', async () => {
    const folders = [];
    for (const format of ['event-log', 'json', 'protobuf'])
      folders.push(await fleetFiles('rollout-bad', format));
    fileWith('report.json', '{"signals": {}}', folders[1]);
    const expected = await analyzeRollout(folders[0], SHIPPED);
    expect(expected.verdict).toBe('halt');
    for (const paths of [folders[1], folders[2], folders])
      expect(await analyzeRollout(paths, SHIPPED)).toEqual(expected);
  });

  test('give the same result and lines when threads share a large file', async () => {
    const small = join(await fleetFiles('rollout-bad', 'event-log'), 'event_log.ndjson');
    const lines = readFileSync(small, 'utf8').trimEnd().split('\n');
    const large = fileWith('large.ndjson', lines.map((line) => `${line.padEnd(16_000)}\n`).join(''));
    const built = () =>
      spawnSync(
        process.execPath,
        ['dist/cli/bin.js', 'analyze', 'rollout', large, ...SHIPPED_FLAGS, '--json'],
        { encoding: 'utf8' },
      );
    expect(lines.length * 16_000).toBeGreaterThan(48 * 2 ** 20);
    expect(JSON.parse(built().stdout)).toEqual(await analyzeRollout(small, SHIPPED));
    appendFileSync(large, `${lines.at(-1).replace('"DEBUG":', '"DEBUG":1')}\n`);
    expect(built().stderr).toMatch(new RegExp(`:${lines.length + 1}:1: .* is also at .*:${lines.length}:1`));
    appendFileSync(large, 'oops\n');
    expect(built().stderr).toContain(`:${lines.length + 2}:1: the line is not JSON`);
  }, 60_000);
});

describe('--db', () => {
  const boot = { device_id: '1', event: 'Boot', event_data: { cold: true } };
  const everything = (db) => query(db, 'FROM event_log ORDER BY ALL');

  test('adds to what it holds, each event once, and can be the input', async () => {
    const db = join(folder(), "it's [a]*.duckdb");
    const late = { ...ROWS[0], timestamp: '2025-01-09 00:00:00' };
    await analyze(log([boot, late, ...ROWS.slice(1, 6)]), { db });
    const expected = await analyze(log());
    expect(await analyze(log([boot, boot, ROWS[0], ...ROWS.slice(4)]), { db })).toEqual(expected);
    expect(await analyze(db)).toEqual(expected);
    expect(await analyze(db, { db })).toEqual(expected);
    const rows = await everything(db);
    expect(rows).toHaveLength(ROWS.length + 1);
    expect(rows[0]).toMatchObject({ event: 'Boot', timestamp: null, event_data: '{"cold":true}' });
    expect(rows[1]).toMatchObject({ event: 'Counters', timestamp: new Date('2025-01-02T00:00:05.250Z') });
    expect(await query(db, "FROM firmware_error_rates WHERE device_id = '2'")).toEqual([
      {
        firmware_version: VERSIONS.beta,
        device_id: '2',
        critcals: null,
        errors: 10n,
        debugs: 1000n,
        error_rate: 10_000,
      },
      {
        firmware_version: '1.0',
        device_id: '2',
        critcals: null,
        errors: 2n,
        debugs: 2000n,
        error_rate: 1000,
      },
    ]);
  });

  test('is unchanged by a load that fails', async () => {
    const db = join(folder(), 'fleet.duckdb');
    await expect(analyze(log([...ROWS, { device_id: 1 }]), { db })).rejects.toThrow('event is missing');
    expect(existsSync(db)).toBe(false);
    await analyze(log(), { db });
    const before = await everything(db);
    const conflicting = log([boot, packet(9, '1.0', 1, {}), changed(ROWS[1], { counts: { DEBUG: 1 } })]);
    await expect(analyze(conflicting, { db })).rejects.toThrow(`is also at ${db}:`);
    expect(await everything(db)).toEqual(before);
  });

  test('refuses a later format, and files that are not its own', async () => {
    const [later, foreign] = [join(folder(), 'later.duckdb'), join(folder(), 'foreign.duckdb')];
    await analyze(log(), { db: later });
    await query(later, 'UPDATE meltgen_format SET version = 2');
    await query(foreign, 'CREATE TABLE event_log (id INTEGER)');
    await expect(analyze(log(), { db: later })).rejects.toThrow('format version 2, expected 1');
    await expect(analyze(log(), { db: foreign })).rejects.toThrow('was not written by --db');
    await expect(analyze(log(), { db: log() })).rejects.toThrow('is not a DuckDB database');
  });
});

describe('the command', () => {
  const command = (...args) => ['analyze', 'rollout', ...SHIPPED_FLAGS, ...args];
  const printed = (watcher, text) =>
    expect.poll(() => watcher.output().stderr, { timeout: 15_000 }).toContain(text);

  test('exits with the verdict, and writes JSON and a page', async () => {
    const [bad, good] = [
      await fleetFiles('rollout-bad', 'event-log'),
      await fleetFiles('rollout-good', 'event-log'),
    ];
    const page = join(folder(), 'rollout.html');
    const halt = await meltgen(...command(bad, '--json', '--html', page, '--looks', '36h,2d'));
    expect(halt.exitCode).toBe(1);
    expect(JSON.parse(halt.stdout)).toMatchObject({ verdict: 'halt', looks: [{ hours: 36 }] });
    expect(readFileSync(page, 'utf8')).toContain(SHIPPED.beta);
    expect((await meltgen(...command(good))).exitCode).toBe(0);
    expect((await meltgen(...command(good, '--looks', '30d'))).exitCode).toBe(3);
    expect(await meltgen(...command(good, '--looks', '24'))).toMatchObject({ exitCode: 2, stdout: '' });
  });

  test('--watch waits for the file, for Beta and for the end of a line, then halts', async () => {
    const whole = readFileSync(
      join(await fleetFiles('rollout-bad', 'event-log'), 'event_log.ndjson'),
      'utf8',
    );
    const file = join(folder(), 'growing.ndjson');
    const watcher = startMeltgen(command(file, '--watch', '--json'));
    await printed(watcher, 'there is no file');
    const cut = whole.indexOf(SHIPPED.beta);
    writeFileSync(file, whole.slice(0, cut));
    await printed(watcher, 'the data has no Beta version');
    appendFileSync(file, whole.slice(cut));
    const { exitCode, stdout, stderr } = await watcher.finished;
    expect(exitCode).toBe(1);
    expect(stderr.match(/look at .*?\./g)).toEqual(['look at 24h: halt.']);
    expect(JSON.parse(stdout).verdict).toBe('halt');
  }, 40_000);

  test('--watch prints a look, and ends at Ctrl-C with what it has', async () => {
    const good = await fleetFiles('rollout-good', 'protobuf');
    appendFileSync(join(good, 'logs.pb'), Buffer.from([0, 0, 1, 0, 10]));
    const watcher = startMeltgen(command(good, '--watch', '--json', '--looks', '1h,30d'));
    await printed(watcher, 'look at 1h: inconclusive');
    watcher.interrupt();
    const { exitCode, stdout } = await watcher.finished;
    expect(exitCode).toBe(130);
    expect(JSON.parse(stdout)).toMatchObject({ verdict: 'inconclusive', isOpen: true });
  }, 40_000);

  describe('--watch on several files', () => {
    /** A good release, whose Beta devices have a file of their own that stops four hours in. */
    async function splitFleet() {
      const text = readFileSync(
        join(await fleetFiles('rollout-good', 'event-log'), 'event_log.ndjson'),
        'utf8',
      );
      const rows = text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      const told = new Set(rows.filter(({ event }) => event === 'Upgrade').map((row) => row.device_id));
      const [beta, others] = [true, false].map((isTold) =>
        rows.filter((row) => told.has(row.device_id) === isTold),
      );
      const [early, late] = [true, false].map((isEarly) =>
        beta.filter((row) => row.timestamp < '2025-01-08 13' === isEarly),
      );
      const directory = folder();
      fileWith('others.ndjson', jsonLines(others), directory);
      const lagging = fileWith('beta.ndjson', jsonLines(early), directory);
      return { directory, lagging, late };
    }

    test('waits for one that lags, whose devices are not silent', async () => {
      const { directory, lagging, late } = await splitFleet();

      const watcher = startMeltgen(command(directory, '--watch', '--json'));
      await printed(watcher, 'beta.ndjson is still growing');
      appendFileSync(lagging, jsonLines(late));
      const { stdout } = await watcher.finished;
      expect(JSON.parse(stdout).looks).toEqual((await analyzeRollout(directory, SHIPPED)).looks);
      expect(JSON.parse(stdout).verdict).toBe('promote');
    }, 40_000);

    test('does not wait for one that has ended, whose devices are', async () => {
      const { directory, lagging } = await splitFleet();
      const minuteAgo = new Date(Date.now() - 60_000);
      utimesSync(lagging, minuteAgo, minuteAgo);
      expect(await meltgen(...command(directory, '--watch'))).toMatchObject({
        exitCode: 1,
        stdout: expect.stringContaining('went silent'),
      });
    }, 40_000);
  });

  test('--watch does not take a damaged protobuf file for a growing one', async () => {
    const good = await fleetFiles('rollout-good', 'protobuf');
    appendFileSync(join(good, 'logs.pb'), 'garbage');
    expect(await meltgen(...command(good, '--watch'))).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('is damaged'),
    });
  }, 40_000);

  test('--watch still names a bad line that is finished', async () => {
    const { exitCode, stderr } = await meltgen(...command(fileWith('bad.ndjson', '{"a\n'), '--watch'));
    expect(exitCode).toBe(2);
    expect(stderr).toContain('bad.ndjson:1:1: the line is not JSON');
  });
});

test('versions that are given the wrong way round get a note', async () => {
  const files = await fleetFiles('rollout-good', 'event-log');
  const asks = async (versions) => (await analyzeRollout(files, versions)).notes.join().includes('swapped');
  expect([await asks(SHIPPED), await asks({ beta: SHIPPED.stable, stable: SHIPPED.beta })]).toEqual([
    false,
    true,
  ]);
});
