import { mix, uniform } from './hash.js';

// Each function turns 32 random bits into a draw. Those that need more bits derive them from the first.

const moreBits = (bits: number): number => mix(bits + 0x6a09e667);

/** The standard normal quantile, by Acklam's rational approximation (relative error below 1.2e-9). */
function normalQuantile(p: number): number {
  const q = p - 0.5;
  if (Math.abs(q) > 0.47575) return tailQuantile(p);
  const r = q * q;
  const top =
    ((((-39.69683028665376 * r + 220.9460984245205) * r - 275.9285104469687) * r + 138.357751867269) * r -
      30.66479806614716) *
      r +
    2.506628277459239;
  const bottom =
    ((((-54.47609879822406 * r + 161.5858368580409) * r - 155.6989798598866) * r + 66.80131188771972) * r -
      13.28068155288572) *
      r +
    1;
  return (top * q) / bottom;
}

function tailQuantile(p: number): number {
  const q = Math.sqrt(-2 * Math.log(Math.min(p, 1 - p)));
  const top =
    ((((-0.007784894002430293 * q - 0.3223964580411365) * q - 2.400758277161838) * q - 2.549732539343734) *
      q +
      4.374664141464968) *
      q +
    2.938163982698783;
  const bottom =
    (((0.007784695709041462 * q + 0.3224671290700398) * q + 2.445134137142996) * q + 3.754408661907416) * q +
    1;
  return p < 0.5 ? top / bottom : -top / bottom;
}

const NORMAL_STEPS = 2048;
const NORMAL_QUANTILES = Float64Array.from({ length: NORMAL_STEPS }, (_, step) =>
  normalQuantile(step / NORMAL_STEPS),
);

/** Reads between the rows of a table, which is good to 0.0002. The outer 1.6% bend too much for that. */
export function standardNormal(bits: number): number {
  const step = bits >>> 21;
  // Without the `+`, V8 would allocate for the usual result too, to give both one type.
  if (step < 16 || step >= NORMAL_STEPS - 16) return +tailQuantileOf(bits);
  const low = NORMAL_QUANTILES[step];
  return low + ((NORMAL_QUANTILES[step + 1] - low) * (bits & 0x1fffff)) / 0x200000;
}

const tailQuantileOf = (bits: number): number => tailQuantile(uniform(bits));

const EXP_STEPS = 16;
const EXP_REACH = 64;
const EXP_TABLE = Float64Array.from({ length: 2 * EXP_REACH * EXP_STEPS }, (_, i) =>
  Math.exp(i / EXP_STEPS - EXP_REACH),
);

/** `Math.exp` to 6 digits, without its call out of the compiled code. */
export function quickExp(x: number): number {
  if (!(Math.abs(x) < EXP_REACH - 1)) return Math.exp(x);
  const step = ((x + EXP_REACH) * EXP_STEPS) | 0;
  const rest = x + EXP_REACH - step / EXP_STEPS;
  return EXP_TABLE[step] * (1 + rest * (1 + rest * (0.5 + rest * (1 / 6))));
}

/** The standard normal's 99th percentile. */
export const Z_99 = 2.3263478740408408;

/** Takes 53 bits, since in a wide range 32 would favour some values or miss others. */
export function uniformInt(high: number, low: number, min: number, max: number): number {
  const share = ((high >>> 0) + (low >>> 11) / 2 ** 21) / 2 ** 32;
  return Math.min(max, min + Math.floor(share * (max - min + 1)));
}

export function poisson(bits: number, mean: number): number {
  if (mean >= 10) return mean === Infinity ? mean : largePoisson(bits, mean);
  let left = uniform(bits);
  let count = 0;
  for (let chance = Math.exp(-mean); mean > 0 && left > chance && chance > 0; chance *= mean / count) {
    left -= chance;
    count++;
  }
  return count;
}

/** Stirling's series, which is within 0.003 at 1 and far closer after. */
function logFactorial(k: number): number {
  return k === 0 ? 0 : (k + 0.5) * Math.log(k) - k + 0.5 * Math.log(2 * Math.PI) + 1 / (12 * k);
}

/** Hörmann's transformed rejection, whose cost doesn't grow with the mean. */
function largePoisson(first: number, mean: number): number {
  const b = 0.931 + 2.53 * Math.sqrt(mean);
  const a = -0.059 + 0.02483 * b;
  for (let attempt = 0, bits = first; ; bits = moreBits(first ^ mix(++attempt))) {
    const u = uniform(bits) - 0.5;
    const v = uniform(moreBits(bits));
    const edge = 0.5 - Math.abs(u);
    const k = Math.floor(((2 * a) / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0) continue;
    const hat = Math.log((v * (1.1239 + 1.1328 / (b - 3.4))) / (a / (edge * edge) + b));
    if (hat <= k * Math.log(mean) - mean - logFactorial(k)) return k;
  }
}

/** V8's `**` takes several times as long, for the sake of the last bit. */
const power = (x: number, y: number): number => Math.exp(y * Math.log(x));

/** Ranks from 1 to n with chances in proportion to rank^-s, by rejection-inversion: no table of n. */
export function zipfSampler(n: number, s: number): (bits: number) => number {
  const area = (x: number): number => (s === 1 ? Math.log(x) : (power(x, 1 - s) - 1) / (1 - s));
  const inverse = (y: number): number => (s === 1 ? Math.exp(y) : power(1 + y * (1 - s), 1 / (1 - s)));
  const low = area(1.5) - 1;
  const high = area(n + 0.5);
  const surelyInside = 2 - inverse(area(2.5) - 2 ** -s);
  return (first) => {
    for (let attempt = 0, bits = first; ; bits = moreBits(first ^ mix(++attempt))) {
      const y = low + uniform(bits) * (high - low);
      const x = inverse(y);
      const rank = Math.max(1, Math.min(n, Math.round(x)));
      if (rank - x <= surelyInside || y >= area(rank + 0.5) - power(rank, -s)) return rank;
    }
  };
}

/** Moves the walk at `slot` by up to 20% within [min, max]. A walk that hasn't begun holds NaN. */
export function walk(state: Float64Array, slot: number, bits: number, min: number, max: number): number {
  const last = state[slot];
  const reach = Math.abs(last) * 0.2;
  const low = Number.isNaN(last) ? min : Math.min(max, Math.max(min, last - reach));
  const high = Number.isNaN(last) ? max : Math.max(min, Math.min(max, last + reach));
  state[slot] = low + uniform(bits) * (high - low);
  return state[slot];
}
