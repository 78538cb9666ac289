import { sum } from '../numbers.js';
import { tQuantile, tTail } from './distributions.js';
import type { Interval } from './proportions.js';

/** Two-sided, with a 95% interval. */
export interface TTest {
  t: number;
  df: number;
  p: number;
  ci: Interval;
  /** Of two samples, the first mean less the second. */
  mean: number;
  standardError: number;
}

/** The mean, and the square of its standard error. */
function momentsOf(values: readonly number[]): { mean: number; variance: number } {
  const count = values.length;
  const mean = sum(values) / count;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  return { mean, variance: squares / (count - 1) / count };
}

/** A spread no larger than the rounding error in numbers of this `size` is none. */
function tTest(mean: number, variance: number, df: number, size: number): TTest | undefined {
  const standardError = Math.sqrt(variance);
  if (!(standardError > 10 * Number.EPSILON * size)) return undefined;
  const t = mean / standardError;
  const reach = tQuantile(0.975, df) * standardError;
  return { t, df, p: 2 * tTail(Math.abs(t), df), ci: [mean - reach, mean + reach], mean, standardError };
}

/** Whether the mean is 0. It needs two values that differ. */
export function oneSampleT(values: readonly number[]): TTest | undefined {
  const { mean, variance } = momentsOf(values);
  return tTest(mean, variance, values.length - 1, Math.abs(mean));
}

/** Whether two means are equal, whatever the variances. Each sample needs two values, and one some spread. */
export function welch(first: readonly number[], second: readonly number[]): TTest | undefined {
  const [a, b] = [momentsOf(first), momentsOf(second)];
  const variance = a.variance + b.variance;
  const df = variance ** 2 / (a.variance ** 2 / (first.length - 1) + b.variance ** 2 / (second.length - 1));
  return tTest(a.mean - b.mean, variance, df, Math.max(Math.abs(a.mean), Math.abs(b.mean)));
}
