import type { Buckets, DistributionPoint, ExponentialHistogramPoint, HistogramPoint } from '../data.js';
import type { Flag } from './rule.js';

/** Sums and exponential bounds are computed in floating point, so they are compared this loosely. */
const TOLERANCE = 1e-9;

type Range = [lower: number, upper: number];

const total = (counts: bigint[]): bigint => counts.reduce((sum, count) => sum + count, 0n);

function outside(value: number, [lower, upper]: Range): boolean {
  return value < lower - Math.abs(lower) * TOLERANCE || value > upper + Math.abs(upper) * TOLERANCE;
}

/** The first and the last bucket that hold something, which is where min and max belong. */
function outermost(counts: bigint[]): number[] {
  const first = counts.findIndex((count) => count > 0n);
  return first < 0 ? [] : [first, counts.findLastIndex((count) => count > 0n)];
}

export function checkHistogram(point: HistogramPoint, flag: Flag): void {
  const { explicitBounds: bounds, bucketCounts: counts } = point;
  checkCounts(point, counts.length === bounds.length + 1 ? total(counts) : point.count, flag);
  const unordered = bounds.findIndex((bound, i) => Number.isNaN(bound) || (i > 0 && bound <= bounds[i - 1]));
  if (unordered >= 0) {
    flag('histogram-bounds', `the bounds stop increasing at ${bounds[unordered]}`);
  } else if (counts.length === bounds.length + 1) {
    const occupied = outermost(counts).map((i): Range => [bounds[i - 1] ?? -Infinity, bounds[i] ?? Infinity]);
    checkExtremes(point, occupied, (value, [lower, upper]) => value <= lower || value > upper, flag);
  } else if (counts.length + bounds.length > 0) {
    flag(
      'histogram-buckets',
      `${bounds.length} bounds need ${bounds.length + 1} buckets, found ${counts.length}`,
    );
  }
}

export function checkExponentialHistogram(point: ExponentialHistogramPoint, flag: Flag): void {
  const { positive, negative, zeroCount, zeroThreshold, scale } = point;
  checkCounts(point, zeroCount + total(positive.bucketCounts) + total(negative.bucketCounts), flag);
  if (!(zeroThreshold >= 0)) flag('histogram-bounds', `the zero threshold is ${zeroThreshold}`);
  const below = magnitudes(negative, scale).map(([lower, upper]): Range => [-upper, -lower]);
  const zero: Range[] = zeroCount > 0n ? [[-zeroThreshold, zeroThreshold]] : [];
  checkExtremes(point, [...below.reverse(), ...zero, ...magnitudes(positive, scale)], outside, flag);
}

/** The ranges of the outermost buckets that hold something, from the smallest. */
function magnitudes({ offset, bucketCounts }: Buckets, scale: number): Range[] {
  const bound = (index: number) => 2 ** (index * 2 ** -scale);
  return outermost(bucketCounts).map((i) => [bound(offset + i), bound(offset + i + 1)]);
}

/** The sum is judged by the count, and so only if that is right. */
function checkCounts(point: DistributionPoint, inBuckets: bigint, flag: Flag): void {
  if (point.count === inBuckets) checkTotals(point, flag);
  else flag('histogram-count', `the count is ${point.count}, but the buckets hold ${inBuckets}`);
}

function checkTotals({ count, sum, min = NaN, max = NaN }: DistributionPoint, flag: Flag): void {
  if (count === 0n) {
    if (sum) flag('histogram-sum', `the count is 0, but the sum is ${sum}`);
  } else if (min > max) {
    flag('histogram-range', `min ${min} is above max ${max}`);
  } else if (sum !== undefined && min < 0) {
    flag(
      'histogram-sum',
      `it has a sum, which must be left out after a negative measurement (min is ${min})`,
    );
  } else if (sum !== undefined && outside(sum / Number(count), [min, max])) {
    flag('histogram-sum', `${count} values from ${min} to ${max} cannot add up to ${sum}`);
  }
}

function checkExtremes(
  { min, max }: DistributionPoint,
  occupied: Range[],
  misses: (value: number, range: Range) => boolean,
  flag: Flag,
): void {
  if (occupied.length === 0) return;
  const check = (label: string, value: number | undefined, range: Range) => {
    if (value !== undefined && misses(value, range)) {
      flag('histogram-range', `${label} is ${value}, but the buckets put it between ${range.join(' and ')}`);
    }
  };
  check('min', min, occupied[0]);
  check('max', max, occupied[occupied.length - 1]);
}
