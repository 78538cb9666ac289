import { isIPv4 } from 'node:net';
import { sum } from '../../numbers.js';
import type { BuiltIn, Call } from '../call.js';
import { type Code, code } from '../code.js';
import { placeInCycle } from '../inline.js';
import { countUpTo, greatestCommonDivisor, runningTotals } from '../numbers.js';
import { addressFormat, alphanumericFormat, nameUuidFormat } from '../sequence-formats.js';
import { choice, constant, double, formatted, int, join, type Value } from '../value.js';

const DNS_NAMESPACE = '6ba7b810-9dad-11d1-80b4-00c04fd430c8';

const fromOne = (call: Call): Code => code`(${call.step()} + 1)`;
const turnOf = (call: Call, length: number): Code => code`(${placeInCycle(call.step(), length)} | 0)`;

function alphanumeric(call: Call, first: string): Value {
  const { head, tail } = alphanumericFormat(first);
  return join([constant(head), formatted(tail, call.step())]);
}

export const SEQUENCES: BuiltIn[] = [
  {
    signature: 'counter(prefix)',
    gives: 'The prefix followed by 1, 2, 3, ...',
    compile: (call) => join([call.value(0), int(fromOne(call))]),
  },
  {
    signature: 'UUIDFromStringCounter(prefix, namespace?)',
    gives:
      'The version 3 UUIDs of those texts, in the DNS namespace or the one given. The namespace `""` ' +
      "hashes the text alone, as Java's `UUID.nameUUIDFromBytes` does.",
    compile(call) {
      const namespace = call.count > 1 ? call.text(1) : DNS_NAMESPACE;
      const hex = namespace.replaceAll('-', '');
      if (!/^([0-9a-f]{32})?$/i.test(hex)) call.wrong(1, 'a UUID or ""');
      return formatted(nameUuidFormat(call.text(0), Buffer.from(hex, 'hex')), fromOne(call));
    },
  },
  {
    signature: 'roundRobin(list)',
    gives: 'Each item in turn.',
    compile: (call) => choice(turnOf(call, call.list(0).length), call.list(0)),
  },
  {
    signature: 'alphanumericSequence(first)',
    gives:
      '`first`, then counting in 0-9, a-z, A-Z. A carry turns any other character into `0` and stops ' +
      '(`a-Z`, `a00`). Text that is all `Z` grows (`ZZ`, `000`).',
    compile: (call) => alphanumeric(call, call.text(0)),
  },
  {
    signature: 'alphanumericSequenceFromEnv()',
    gives: 'The same, from the variable `ENV_ALPHANUMERIC`, or else from `default`.',
    compile: (call) => alphanumeric(call, process.env.ENV_ALPHANUMERIC || 'default'),
  },
  {
    signature: 'IPv4Sequence(first)',
    gives:
      '`first`, then counting. After 255 an octet carries and restarts at 1. After 255.255.255.255 comes ' +
      '10.10.10.10.',
    compile(call) {
      if (!isIPv4(call.text(0))) call.wrong(0, 'an IPv4 address such as "10.0.0.1"');
      return formatted(addressFormat(call.text(0).split('.').map(Number)), call.step());
    },
  },
  { signature: 'count()', gives: '1.0, 2.0, 3.0, ...', compile: (call) => double(fromOne(call)) },
  {
    signature: 'distribution(base, every, more)',
    gives: '`base`, plus `more` on each `every`-th step, counting from 1. Never, if `every` is 0.',
    compile(call) {
      const isTurn = code`${fromOne(call)} % ${call.number(1, 0)} === 0`;
      const amount = code`(${call.number(0)} + (${isTurn} ? ${call.number(2)} : 0))`;
      return call.areInts(0, 2) ? int(amount) : double(amount);
    },
  },
];

const LONGEST_TABLE = 4096;

function inCycle(call: Call, cycle: Uint32Array): Value {
  return choice(code`${cycle}[${turnOf(call, cycle.length)}]`, call.list(0));
}

function inRuns(call: Call, counts: number[]): Value {
  const [length, totals] = [sum(counts), runningTotals(counts)];
  if (length <= LONGEST_TABLE) {
    const cycle = Uint32Array.from({ length }, (_, place) => countUpTo(totals, place));
    return inCycle(call, cycle);
  }
  return choice(code`${countUpTo}(${totals}, ${placeInCycle(call.step(), length)})`, call.list(0));
}

/** Whole parts of `total` in proportion to the shares, by largest remainder. */
function apportion(shares: number[], total: number): number[] {
  const whole = sum(shares);
  const exact = shares.map((share) => (share * total) / whole);
  const counts = exact.map(Math.floor);
  const byRemainder = [...exact.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const i of byRemainder.slice(0, total - sum(counts))) counts[i]++;
  return counts;
}

/** The shortest cycle that has the shares, to four decimals of a percent, each spread evenly through it. */
function interleave(shares: number[]): Uint32Array {
  const fine = shares.every(Number.isInteger) && sum(shares) <= 1e6 ? shares : apportion(shares, 1e6);
  const divisor = fine.reduce(greatestCommonDivisor);
  const turns = fine.flatMap((share, option) => {
    const count = share / divisor;
    return Array.from({ length: count }, (_, k) => ({ option, place: (k + 0.5) / count }));
  });
  return Uint32Array.from(
    turns.sort((a, b) => a.place - b.place),
    (turn) => turn.option,
  );
}

export const SEVERITIES: BuiltIn[] = [
  {
    signature: 'severityDistributionCount(names, counts)',
    gives: 'Each name as many times as its count, over and over.',
    compile(call) {
      const counts = call.weights(call.list(1), call.list(0).length);
      if (!counts.every(Number.isInteger)) call.fail("a count isn't a whole number");
      return inRuns(call, counts);
    },
  },
  {
    signature: 'severityDistributionPercentage(names, shares)',
    gives:
      "Each name for its share of the log's `payloadCount`, rounded by largest remainder. Without a " +
      '`payloadCount`, the names are interleaved evenly. The shares are scaled to total 100.',
    compile(call) {
      const shares = call.weights(call.list(1), call.list(0).length);
      const { payloadCount } = call.scope;
      if (payloadCount < Infinity) return inRuns(call, apportion(shares, Math.max(1, payloadCount)));
      return inCycle(call, interleave(shares));
    },
  },
];
