/** `x % m` for whole numbers that aren't negative. V8's `%` is a slow library call past 31 bits. */
export function remainder(x: number, m: number): number {
  return x < 2 ** 31 && m < 2 ** 31 ? (x | 0) % (m | 0) : x - Math.floor(x / m) * m;
}

/** How many of the sorted values are at most `x`. No jump depends on `x`, so none is mispredicted. */
export function countUpTo(sorted: ArrayLike<number>, x: number): number {
  let count = 0;
  for (let left = sorted.length | 0; left > 0; ) {
    const half = left >> 1;
    count = (count + ((left - half) & -Number(sorted[count + half] <= x))) | 0;
    left = half;
  }
  return count;
}

export function runningTotals(values: number[]): Float64Array {
  let total = 0;
  return Float64Array.from(values, (value) => {
    total += value;
    return total;
  });
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** Rounds the double's exact value to two decimals, half to even. */
export function roundToCents(x: number): number {
  const scaled = x * 100;
  const nearest = Math.floor(scaled + 0.5);
  return nearest - scaled !== 0.5 && Math.abs(scaled) < 2 ** 51 ? nearest / 100 : +roundNearTie(x);
}

/** Scaling may have made a tie of what wasn't one. Only odd eighths are true ties. */
function roundNearTie(x: number): number {
  if (Math.abs((x * 8) % 2) !== 1) return Number(x.toFixed(2));
  return (2 * Math.round((x * 100) / 2)) / 100;
}

/** A whole number as OTLP can hold it: NaN is 0, and the rest stops at the ends of 64 bits. */
export function toInt64(x: number): bigint {
  if (Number.isNaN(x)) return 0n;
  if (x >= 2 ** 63) return 2n ** 63n - 1n;
  return BigInt(Math.trunc(Math.max(x, -(2 ** 63))));
}

/** The upper 26 bits of a double. Such halves multiply without rounding. */
function upperHalf(x: number): number {
  const spread = x * (2 ** 27 + 1);
  return spread - (spread - x);
}

/** What the double `a * b` lacks of the true product, by Dekker's method. */
export function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}
