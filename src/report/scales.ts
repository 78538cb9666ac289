export type Scale = (value: number) => number;

export function linear(from: number, to: number, start: number, end: number): Scale {
  return (value) => Math.round(100 * (start + (end - start) * ((value - from) / (to - from || 1)))) / 100;
}

export function logarithmic(from: number, to: number, start: number, end: number): Scale {
  const place = linear(Math.log10(from), Math.log10(to), start, end);
  return (value) => place(Math.log10(Math.max(from, Math.min(to, value))));
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
export function roundStep(least: number): number {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((multiple) => decade * multiple >= least) ?? 10);
}
