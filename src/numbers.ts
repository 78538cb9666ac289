export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

// Spreading a long list into Math.min or Math.max would overflow the stack.
export const least = (values: number[], start = Infinity): number =>
  values.reduce((a, b) => Math.min(a, b), start);
export const greatest = (values: number[], start = -Infinity): number =>
  values.reduce((a, b) => Math.max(a, b), start);

/** The last whole number for which `holds`, by bisection. It is taken to hold at `low`, and not at `high`. */
export function lastWhere(low: number, high: number, holds: (value: number) => boolean): number {
  let [yes, no] = [low, high];
  while (no - yes > 1) {
    const middle = Math.floor((yes + no) / 2);
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}
