import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import {
  define,
  forecast,
  listEntities,
  loadDefinition,
  parseDefinition,
  parseSpace,
  Space,
} from '../src/index.js';
import { meltgen } from './support/cli.js';

const folder = mkdtempSync(join(tmpdir(), 'meltgen-space-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const EXAMPLE = /```yaml\n(.*?)```/s.exec(readFileSync('docs/spaces.md', 'utf8'))[1];
const example = save('space.yaml', EXAMPLE);

describe('a space file', () => {
  test('gives its command, timeout and failures, from a map or a list', () => {
    const failures = [{ name: 'big', exitCode: 1, pattern: 'too (big)' }];
    for (const written of ['{big: {exitCode: 1, pattern: too (big)}}', JSON.stringify(failures)]) {
      const text = `options: {a: [1]}\nrun: echo $a\ntimeout: 2m\nfailures: ${written}`;
      expect(parseSpace(text, { file: example })).toMatchObject({
        run: 'echo $a',
        timeout: 120e9,
        failures,
        directory: folder,
      });
    }
  });

  test('keeps the spelling of each value', () => {
    const written = [
      '1.10',
      '1.1',
      'yes',
      'off',
      '007',
      '0x10',
      '1e3',
      'True',
      'true',
      '12345678901234567890',
      '.inf',
      '5',
    ];
    const [{ values }] = parseSpace(`options: {v: [${written}]}`).options;
    expect(values.map(String)).toEqual(written);
    expect(values.filter((value) => typeof value !== 'string')).toEqual([1.1, true, 5]);
  });

  test.each([
    ['[0.5, 1.0, 2.0]', 'v * 2 > 1', 2n],
    ['[0.5, 1.0, 2.0]', 'v == 1', 1n],
    ['[1.9, 1.10]', 'v == "1.10"', 1n],
    ['[1.1, 1.10, 2]', 'v != "1.10"', 2n],
    ['[off, 10, 100]', 'v == "off" || v > 10', 2n],
    ['[true, false]', '!v', 1n],
    ['[a, b, c]', 'v in ["a", "c"]', 2n],
  ])('of %s, %s leaves %s', (values, constraint, size) => {
    expect(new Space(parseSpace(`options: {v: ${values}}\nconstraints: ['${constraint}']`)).size).toBe(size);
  });

  const constrained = (text) =>
    `options: {protocol: [grpc, http], v: [1.1, 1.10]}\nconstraints:\n  - ${text}`;
  test.each([
    ['', 'space:1:1: the file is empty'],
    ['[a]', 'must be a map'],
    ['options: {}', 'needs an option'],
    ['option: {a: [1]}', 'Did you mean "options"?'],
    ['options: {batch-size: [1]}', '1:11: "batch-size" cannot be the name'],
    ['options: {a: []}', 'a has no values'],
    ['options: {a: 1}', 'must be a list'],
    ['options: {a: [1, "1"]}', '1:18: a has the value "1" twice'],
    ['options: {a: [null]}', 'Put quotes around "null"'],
    [`options: {a: [${Array.from({ length: 1001 }, (_, i) => i)}]}`, 'the limit is 1,000'],
    [constrained('protocol != "gprc"'), '3:5: protocol is never "gprc"\n  Did you mean "grpc"?'],
    [constrained('protocol in ["grpc", "htp"]'), 'Did you mean "http"?'],
    [constrained('protocol == grpc'), 'Put a value in quotes: "grpc"'],
    [constrained('protcol == "grpc"'), 'Did you mean "protocol"?'],
    [constrained('v == 1.10'), 'several values of v equal 1.1'],
    [constrained('protocol'), 'expected true or false'],
    [constrained('random(0, 1) > 0.5'), 'means nothing in a constraint'],
    [constrained('!(protocol == "grpc")'), 'single quotes'],
    [constrained('protocol == "grpc" ? v == "1.1" : true'), 'single quotes'],
    [constrained('1 > 2'), '3:5: no configuration meets the constraint 1 > 2'],
    ['options: {a: [1]}\nfailures: {x: {pattern: "("}}', '2:25: Invalid regular expression'],
    ['options: {a: [1]}\nfailures: {x: {}}', 'needs "exitCode" or "pattern"'],
    ['options: {a: [1]}\nfailures: {x: {exitCode: 125}}', 'a test error'],
  ])('mistake %# is explained', (text, message) => {
    expect(() => new Space(parseSpace(text))).toThrow(message);
  });
});

describe('meltgen space', () => {
  const json = async (...args) => JSON.parse((await meltgen('space', example, '--json', ...args)).stdout);

  test('counts', async () => {
    expect((await meltgen('space', example)).stdout).toBe('30 of 36 configurations are valid\n');
    expect(await json()).toEqual({ version: 1, options: 4, combinations: 36, count: 30 });
  });

  test('gives the same rows for the same seed, as a table or as JSON', async () => {
    const { rows } = await json('--sample', '5', '--seed', '3');
    const { stdout } = await meltgen('space', example, '--sample', '5', '--seed', '3');
    const cells = stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split(/ +/));
    expect(rows).toHaveLength(5);
    expect(cells).toEqual([Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(String))]);
    expect((await json('--sample', '5')).rows).not.toEqual(rows);
    expect((await json('--sample', '99')).rows).toHaveLength(30);
    expect((await json('--cover', '2')).rows.length).toBeLessThan((await json('--cover', '3')).rows.length);
  });

  test('warns of an unused value, and refuses a contradiction', async () => {
    const text = 'options: {a: [1, 2], b: [1, 2]}\nconstraints:\n  - a < b\n  - a + b > 0\n';
    expect((await meltgen('space', save('x.txt', text))).stderr).toMatch(
      /warning: .*:3:5: no valid .* a = 2/,
    );
    const refused = await meltgen('space', save('x.txt', `${text}  - b == 1`));
    expect(refused).toMatchObject({ exitCode: 2, stdout: '' });
    expect(refused.stderr).toContain('valid:\n    line 3: a < b\n    line 5: b == 1\n');
  });
});

describe('entities', () => {
  const space = {
    options: { 'device.model': ['a', 'b', 'c'], cores: [1, 2, 4], fast: [true, false] },
    constraints: ['device.model == "a" || cores == 1'],
  };
  const devices = (count, seed = 0) => {
    const entities = [{ name: 'device', count, space, attributes: { threads: 'attr("cores") * 2' } }];
    return [...listEntities(structuredClone(define({ seed, entities }))).get('device')];
  };

  test('have valid configurations, uniformly, with typed values that attr() reads', () => {
    const counts = new Map();
    for (const device of devices(10_000)) {
      const key = [device['device.model'], device.cores, device.fast, device.threads].join();
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    const valid = [
      ['a', 1],
      ['a', 2],
      ['a', 4],
      ['b', 1],
      ['c', 1],
    ].flatMap(([model, cores]) =>
      [false, true].map((fast) => [model, cores, fast, 2 * Number(cores)].join()),
    );
    expect([...counts.keys()].sort()).toEqual(valid);
    // The 99.9th percentile of chi-squared with 9 degrees of freedom.
    expect([...counts.values()].reduce((sum, seen) => sum + (seen - 1000) ** 2 / 1000, 0)).toBeLessThan(27.9);
    expect(devices(1)[0]).toMatchObject({ cores: expect.any(BigInt), fast: expect.any(Boolean) });
  });

  test('depend on the seed, and not on the count', () => {
    expect(devices(500).slice(0, 50)).toEqual(devices(50));
    expect(devices(50, 1)).not.toEqual(devices(50));
  });

  test('take a space file from beside the definition, also when given its folder', () => {
    const file = save('definition.yaml', 'entities: [{name: sender, count: 3, space: space.yaml}]');
    for (const path of [file, folder]) {
      const [first] = listEntities(loadDefinition([path])).get('sender');
      expect(Object.keys(first)).toEqual(['protocol', 'compression', 'batch', 'tls']);
    }
  });

  test.each([
    ['space: missing.yaml', '1:29: cannot read missing.yaml'],
    ['space: {options: {a: [1]}}, attributes: {a: 1}', 'both an attribute and an option'],
    ['space: {options: {a: [1, 2]}, constraints: [a > 1, a < 2]}', 'contradict each other'],
  ])('%s is a mistake', (keys, message) => {
    expect(() => forecast(parseDefinition(`entities: [{name: e, ${keys}}]`))).toThrow(message);
  });

  test("rollout-modems' errors come from exactly the Beta terminals with its combination", async () => {
    const terminals = [...listEntities(loadDefinition(['rollout-modems'])).get('terminal')];
    const planted = terminals
      .slice(0, 120)
      .filter(({ modem, carrier }) => modem === 'm95' && carrier === 'coast');
    const out = join(folder, 'fleet');
    await meltgen('run', 'rollout-modems', '--skip', '9d', '--duration', '2d', '--out', out);
    const flooded = readFileSync(join(out, 'logs.jsonl'), 'utf8')
      .trimEnd()
      .split('\n')
      .flatMap((line) => JSON.parse(line).resourceLogs)
      .filter(({ scopeLogs }) => JSON.stringify(scopeLogs).includes('ModemManager'))
      .map(({ resource }) => resource.attributes.find(({ key }) => key === 'device.id').value.stringValue);
    expect(planted.length).toBeGreaterThan(9);
    expect(new Set(flooded)).toEqual(new Set(planted.map((terminal) => terminal['device.id'])));
  });
});

test('a failure cannot be named pass', () => {
  expect(() => parseSpace('options: {a: [1, 2]}\nfailures: {pass: {exitCode: 3}}')).toThrow(
    'would be counted as a pass',
  );
});
