// Numbers as messages spell them.

/** `toLocaleString` would add its loading time to every start. */
export const grouped = (count: number | bigint): string =>
  String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+(\.|$))/g, ',');

/** `things` is a plural that ends in s. */
export const counted = (count: number, things: string): string =>
  `${grouped(count)} ${count === 1 ? things.slice(0, -1) : things}`;

/** Precise enough that one item in millions doesn't read as none or as all. */
export function percent(share: number): string {
  const digits = share > 0.5 && share < 1 ? 2 - Math.floor(Math.log10(1 - share)) : 3;
  return `${Number((share * 100).toPrecision(Math.max(3, digits)))}%`;
}

/** Such as `a, b and c`. */
export const listed = (parts: string[]): string =>
  [parts.slice(0, -1).join(', '), parts.at(-1)].filter(Boolean).join(' and ');

/** The first few, such as `a, b and 3 more`. */
export function firstFew(names: string[], most: number): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${grouped(names.length - most)} more` : shown;
}

/** A ratio, such as `1.25x`. */
export const timesText = (ratio: number): string =>
  `${ratio >= 1000 && ratio < 1e9 ? grouped(Math.round(ratio)) : Number(ratio.toPrecision(3))}x`;
