import { v3, validate, version } from 'uuid';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { InputError } from '../src/index.js';
import { column, entitiesOf, generate, range } from './support/items.js';

/** The first values of an expression, as sent in both encodings. */
function sent(body, payloadCount = 1, options = {}) {
  const source = {
    params: { size: 3 },
    entities: [{ name: 'pod', attributes: { zone: 'east', cores: 4 } }],
    logs: [{ name: 'values', reportingEntities: ['pod'], rate: 2, payloadCount, body }],
  };
  return column(generate(source, options).logs, 'body');
}

const listed = (value, count, options = {}) =>
  column(entitiesOf({ entities: [{ name: 'pod', count, attributes: { value } }] }, 'pod', options), 'value');

const cents = (x) => Number(x.toFixed(2));

afterEach(() => vi.unstubAllEnvs());

describe('sequences', () => {
  test.each([
    ['counter("p")', range(101).map((n) => `p${n + 1}`)],
    ['UUIDFromStringCounter("é")', range(12).map((n) => v3(`é${n + 1}`, v3.DNS))],
    [`UUIDFromStringCounter("${'long'.repeat(20)}", "${v3.URL}")`, [v3(`${'long'.repeat(20)}1`, v3.URL)]],
    ['UUIDFromStringCounter("app-pod", "")', ['87261862-3d23-30b9-88c0-a4be3ed6cd3d']],
    ['roundRobin(["a", 1, 2.0, [true]])', ['a', 1n, 2, [true], 'a']],
    ['alphanumericSequence("a8")', ['a8', 'a9', 'aa']],
    ['alphanumericSequence("az")', ['az', 'aA']],
    ['alphanumericSequence("a-Y")', ['a-Y', 'a-Z', 'a00', 'a01']],
    ['alphanumericSequence("ZY")', ['ZY', 'ZZ', '000', '001']],
    ['IPv4Sequence("10.0.255.254")', ['10.0.255.254', '10.0.255.255', '10.1.1.1', '10.1.1.2']],
    ['IPv4Sequence("255.255.255.255")', ['255.255.255.255', '10.10.10.10', '10.10.10.11']],
    ['count()', [1, 2, 3]],
    ['getDouble("count() * 2")', [2, 4]],
    ['getLong("1.5 - count()")', [0n, 0n, -1n]],
    ['getBoolean("count() % 2")', [false, true, false]],
    ['distribution(2, 3, 5)', [2n, 2n, 7n, 2n, 2n, 7n]],
    ['distribution(2, 0, 5)', [2n, 2n, 2n]],
    ['severityDistributionCount(["A", "B", "C"], [2, 0, 1])', ['A', 'A', 'C', 'A']],
  ])('%s', (expression, expected) => {
    expect(sent(expression, expected.length)).toEqual(expected);
    expect(listed(expression, expected.length)).toEqual(expected);
  });

  test('name UUIDs are right for names of every length over three MD5 blocks', () => {
    const prefixes = range(140).map((length) => 'abcdefg'.repeat(20).slice(0, length));
    const calls = prefixes.map((prefix) => `UUIDFromStringCounter("${prefix}")`);
    expect(listed(`[${calls.join(', ')}]`, 12)).toEqual(
      range(12).map((n) => prefixes.map((prefix) => v3(`${prefix}${n + 1}`, v3.DNS))),
    );
  });

  test('text and addresses count as an odometer does, over many carries', () => {
    const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
    function nextText(text) {
      if (text === '') return '0';
      const [head, last] = [text.slice(0, -1), text.at(-1)];
      return last === 'Z' ? `${nextText(head)}0` : head + DIGITS[DIGITS.indexOf(last) + 1];
    }
    const nextAddress = (octets) =>
      octets.at(-1) === 255 ? [...nextAddress(octets.slice(0, -1)), 1] : octets.with(-1, octets.at(-1) + 1);
    function iterate(first, next, count) {
      const values = [first];
      while (values.length < count) values.push(next(values.at(-1)));
      return values;
    }
    for (const first of ['Y', 'Z-X', 'a._Z']) {
      expect(listed(`alphanumericSequence("${first}")`, 9000)).toEqual(iterate(first, nextText, 9000));
    }
    expect(listed('IPv4Sequence("9.255.0.0")', 70_000).join()).toBe(
      iterate([9, 255, 0, 0], nextAddress, 70_000)
        .map((octets) => octets.join('.'))
        .join(),
    );
  });
});

describe('metric functions', () => {
  const CURVES = [
    ['arithmeticSequence', '1.5, -2, ', (n) => 1.5 - 2 * n],
    ['geometricSequence', '3, 1.1, ', (n) => 3 * 1.1 ** n],
    ['exponentialSequence', '3, 0.2, ', (n) => 3 * Math.exp(0.2 * n)],
    ['logarithmicSequence', '3, 2, ', (n) => 3 + 2 * Math.log(n + 1)],
    ['absoluteSineSequence', '', (n) => Math.abs(Math.sin(n + 1))],
    ['absoluteCosineSequence', '', (n) => Math.abs(Math.cos(n + 1))],
    ['absoluteTangentSequence', '', (n) => Math.abs(Math.tan(n + 1))],
  ];

  test.each(CURVES)('%s and its Summary follow the formula, then the suffix', (name, args, at) => {
    const value = (n) => cents(at(n) * 7 + 1);
    expect(sent(`${name}(${args}"*7+1")`, 30)).toEqual(range(30).map(value));
    expect(sent(`${name}Summary(${args}"*7+1", 3)`, 2)).toEqual([[0, 1, 2].map(value), [1, 2, 3].map(value)]);
  });

  test('a last argument sets the first angle', () => {
    expect(sent('absoluteSineSequence("*100", 0)', 2)).toEqual([0, 84.15]);
  });

  // 2.675 and 1.005 lie just below the half as doubles, and 0.125 and 0.375 exactly on it.
  test.each([
    [0.125, 0.12],
    [0.375, 0.38],
    [-0.125, -0.12],
    [2.675, 2.67],
    [1.005, 1],
    [8.345, 8.35],
  ])('%f rounds to %f', (exact, rounded) =>
    expect(sent(`arithmeticSequence(${exact}, 0)`)).toEqual([rounded]),
  );

  test('controlledRandom moves by up to 20% within its range, whatever the suffix', () => {
    const walk = (valueFunction) => {
      const metric = {
        name: 'm',
        otelType: 'gauge',
        valueFunction,
        reportingEntities: ['pod'],
        payloadCount: 500,
      };
      return column(generate({ entities: [{ name: 'pod' }], metrics: [metric] }).metrics, 'value');
    };
    const values = walk('controlledRandom(1000, 3000, "+5000")').map((x) => x - 5000);
    const moves = values.slice(1).map((x, i) => x / values[i] - 1);
    expect(values.filter((x) => x < 1000 || x > 3000)).toEqual([]);
    expect(Math.max(...moves)).toBeCloseTo(0.2, 1);
    expect(Math.min(...moves)).toBeCloseTo(-0.2, 1);
    expect(Math.max(...moves.map(Math.abs))).toBeLessThan(0.2001);
  });
});

describe('random draws', () => {
  const DRAWS = 20_000;
  const draws = (expression) => listed(expression, DRAWS).map(Number);
  const mean = (values) => values.reduce((sum, x) => sum + x) / values.length;
  const harmonic = (n, s) => range(n).reduce((sum, k) => sum + (k + 1) ** -s, 0);

  test.each([
    [
      'random(10, 20)',
      [
        [9.99, 0],
        [12.5, 0.25],
        [19, 0.9],
        [20, 1],
      ],
    ],
    [
      'randomInt(-1, 2)',
      [
        [-2, 0],
        [-1, 0.25],
        [1, 0.75],
        [2, 1],
      ],
    ],
    [
      'randomInt(0, 1000000000000)',
      [
        [-1, 0],
        [1e11, 0.1],
        [9e11, 0.9],
        [1e12, 1],
      ],
    ],
    [
      'normal(50, 10)',
      [
        [20, 0.00135],
        [40, 0.158655],
        [50, 0.5],
        [70, 0.97725],
      ],
    ],
    [
      'logNormal(20, 400)',
      [
        [0, 0],
        [20, 0.5],
        [400, 0.99],
      ],
    ],
    [
      'exponential(8)',
      [
        [0, 0],
        [8 * Math.LN2, 0.5],
        [24, 1 - Math.exp(-3)],
      ],
    ],
    [
      'poisson(2)',
      [
        [-1, 0],
        [0, Math.exp(-2)],
        [2, 5 * Math.exp(-2)],
      ],
    ],
    ['zipf(100, 1.2)', [0, 1, 2, 10, 100].map((k) => [k, harmonic(k, 1.2) / harmonic(100, 1.2)])],
    ['zipf(100000, 1)', [0, 1, 5000, 100_000].map((k) => [k, harmonic(k, 1) / harmonic(100_000, 1)])],
    [
      'weighted([1, 2, 3], [9, 0, 1])',
      [
        [1, 0.9],
        [2, 0.9],
        [3, 1],
      ],
    ],
    [
      'weighted({"1": 1, "2": 3})',
      [
        [1, 0.25],
        [2, 1],
      ],
    ],
  ])('%s has its quantiles, within four standard errors', (expression, quantiles) => {
    const values = draws(expression);
    for (const [x, p] of quantiles) {
      const share = values.filter((value) => value <= x).length / DRAWS;
      expect(Math.abs(share - p), `at ${x}`).toBeLessThanOrEqual(4 * Math.sqrt((p * (1 - p)) / DRAWS));
    }
  });

  // A constant mean is drawn from a table, and one that may vary is not.
  const means = [0.5, 12, 40, 1e6].flatMap((mean) => [
    [mean, ''],
    [mean, ' + 0 * copy()'],
  ]);

  test.each(means)('poisson(%f%s) has that mean and variance', (expected, more) => {
    const values = draws(`poisson(${expected}${more})`);
    expect(Math.abs(mean(values) - expected)).toBeLessThan(4 * Math.sqrt(expected / DRAWS));
    expect(mean(values.map((x) => (x - expected) ** 2)) / expected).toBeCloseTo(1, 1);
  });

  test('neighbours, identical calls and the items of a sample are uncorrelated', () => {
    const single = draws('normal(0, 1)');
    for (const pairs of [
      single.slice(1).map((x, i) => [x, single[i]]),
      listed('[normal(0, 1), normal(0, 1)]', DRAWS),
      listed('sample(2, normal(0, 1))', DRAWS),
    ]) {
      expect(Math.abs(mean(pairs.map(([x, y]) => x * y)))).toBeLessThan(4 / Math.sqrt(DRAWS));
    }
  });

  test('uuid() gives distinct version 4 UUIDs, and others for another seed or start', () => {
    const ids = [{}, { seed: 1 }, { start: '2025-06-01' }].flatMap((options) => sent('uuid()', 200, options));
    expect(ids.filter((id) => !validate(id) || version(id) !== 4)).toEqual([]);
    expect(new Set(ids).size).toBe(600);
  });
});

describe('arithmetic and context', () => {
  test.each([
    ['[5, 2*3, 7%2, 7//2, 1+2*3]', [5n, 6n, 1n, 3n, 7n]],
    ['[5.0, 1e3, 4/2, 1+0.5]', [5, 1000, 2, 1.5]],
    ['[1 < 2 && !false, "a" == "b", 2 in [1, 2], 1 > 2 ? "x" : 3]', [true, false, true, 3n]],
    ['[abs(-2), min(3, 1, 2), max(1, 2.5), clamp(9, 0, 5)]', [2n, 1n, 2.5, 5n]],
    ['[floor(-1.5), ceil(1.2), round(2.5), round(1.256, 2)]', [-2n, 2n, 3n, 1.26]],
    ['[sqrt(9), pow(2, 10), exp(0), log(1), log2(8), log10(100)]', [3, 1024, 1, 0, 3, 2]],
    ['[sin(0), cos(0), tan(0), pi()]', [0, 1, 0, Math.PI]],
    ['[1 / occurrence(), -1 / occurrence(), 0 / occurrence()]', [Infinity, -Infinity, Number.NaN]],
    ['concat("a", 1, true).concat(2.5)', 'a1true2.5'],
    ['[attr("zone"), attr("cores") * 2, param("size") + 1]', ['east', 8n, 4n]],
  ])('%s', (expression, expected) => {
    expect(sent(expression)).toEqual([expected]);
  });

  test('index, occurrence, copy and elapsed tell where an item is', () => {
    const places = sent('[index(), occurrence(), copy(), elapsed()]', 4, {
      counts: { pod: 2 },
      copyCount: 3,
    });
    expect(places).toHaveLength(24);
    expect(places).toContainEqual([1n, 3n, 2n, 1.5]);
  });

  test("env reads a variable as its default's type", () => {
    vi.stubEnv('MELTGEN_NUMBER', '12');
    vi.stubEnv('ENV_ALPHANUMERIC', '');
    const expression = '[env("MELTGEN_NUMBER", 1), env("MELTGEN_NUMBER"), env("MELTGEN_UNSET", "none")]';
    expect(sent(expression)).toEqual([[12n, '12', 'none']]);
    expect(sent('alphanumericSequenceFromEnv()', 2)).toEqual(['default', 'defaulu']);
    vi.stubEnv('MELTGEN_NUMBER', '12 ');
    expect(sent('env("MELTGEN_NUMBER", 1)')).toEqual([12n]);
    vi.stubEnv('MELTGEN_NUMBER', ' ');
    expect(() => sent('env("MELTGEN_NUMBER", 1)')).toThrow("isn't a number");
    vi.stubEnv('ENV_ALPHANUMERIC', 'run9');
    expect(sent('alphanumericSequenceFromEnv()', 2)).toEqual(['run9', 'runa']);
  });
});

describe("users' functions", () => {
  const functions = {
    square: { returns: 'int', call: (x) => x * x },
    half: { returns: 'double', call: (x) => x / 2 },
    isOdd: { returns: 'bool', call: (x) => x % 2 === 1 },
    repeat: { returns: 'text', maxLength: 8, call: (text, times) => text.repeat(times) },
  };

  test('take any arguments and give their declared types', () => {
    const expression =
      '[square(count()), half(occurrence() + 1), isOdd(occurrence() + 1), attr("zone").repeat(occurrence() + 1)]';
    expect(sent(expression, 2, { functions })).toEqual([
      [1n, 0.5, true, 'east'],
      [4n, 1, false, 'easteast'],
    ]);
  });

  test('text over the declared length is an error that names the function', () => {
    expect(() => sent('repeat("east", count())', 3, { functions })).toThrow(/repeat/);
  });
});

describe("users' text", () => {
  const TEXTS = ['"', "'", '`', '*/', '\n', '\u2028', '\\'].map(
    (end) => `a${end};globalThis.wasRun=1;//${end}`,
  );

  test.each([...TEXTS, '__proto__', 'constructor'])('%j stays text in every place', (text) => {
    const quoted = JSON.stringify(text);
    const attributes = { [text]: `roundRobin([${quoted}, "b"]).concat(counter(${quoted}))` };
    const item = { name: text, payloadCount: 1, attributes };
    const { metrics, logs, traces } = generate({
      entities: [{ name: text, attributes }],
      metrics: [{ ...item, unit: text, otelType: 'gauge', valueFunction: 1, reportingEntities: [text] }],
      logs: [{ ...item, body: `attr(${quoted})`, eventName: text, reportingEntities: [text] }],
      rootSpans: [{ ...item, reportingEntity: text, events: [{ name: text }] }],
    });
    const value = `${text}${text}1`;
    for (const [{ resource, attributes }] of [metrics, logs, traces]) {
      expect([resource, attributes].map(Object.entries)).toEqual([[[text, value]], [[text, value]]]);
    }
    expect([metrics[0].name, metrics[0].unit, logs[0].eventName, traces[0].events[0].name]).toEqual(
      Array(4).fill(text),
    );
    expect(logs[0].body).toBe(value);
    expect(globalThis.wasRun).toBeUndefined();
  });

  test.each([
    'constructor("1")',
    'toString()',
    '[process]',
    '"a".valueOf()',
    'count().constructor',
    'random(0, 1, "+globalThis")',
  ])('%s reaches nothing of JavaScript', (expression) => expect(() => sent(expression)).toThrow(InputError));
});
