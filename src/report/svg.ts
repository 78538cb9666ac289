import { printable } from '../text.js';
import { type Html, html } from './html.js';

/** Coordinates need no more than a tenth of a pixel. */
export const pixels = (value: number): number => Math.round(value * 10) / 10;

/** A user's text, cut to fit, with all of it in a tooltip. */
export function fitted(text: string, most: number): Html {
  const [short, whole] = [printable(text, most), printable(text)];
  return short === whole ? html`${whole}` : html`${short}<title>${whole}</title>`;
}

const COLOURS = 12;

/** The class that sets `color` for a series or a service. Those past the palette, or not in a list, are grey. */
export const colourClass = (index: number): string => (index >= 0 && index < COLOURS ? `c${index}` : 'muted');
