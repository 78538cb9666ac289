import { type Html, html } from './html.js';

// Plots have a fixed height in pixels and their width in percent, so text keeps its size on any screen.

/** At most `most` of the items, evenly spaced, with the first and the last. */
export function thinned<Item>(items: Item[], most: number): Item[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))]);
}

export function plot(label: string, height: number, marks: Html): Html {
  return html`<div class="plot"><svg height="${height}" role="img" aria-label="${label}">${marks}</svg></div>`;
}

/** A path takes no percentages, so it gets a frame that is 100 wide and is stretched. */
export function stretched(height: number, paths: Html): Html {
  return html`<svg height="${height}" viewBox="0 0 100 ${height}" preserveAspectRatio="none">${paths}</svg>`;
}

export function segment(style: string, [x1, y1]: number[], [x2, y2]: number[]): Html {
  return html`<line class="${style}" x1="${x1}%" y1="${y1}" x2="${x2}%" y2="${y2}"/>`;
}

/** A level across the plot, named at its left. */
export function level(y: number, name: string): Html {
  return html`${segment('grid', [0, y], [100, y])}<text class="muted" x="-6" y="${y + 4}" text-anchor="end">${name}</text>\n`;
}

/** A rule down the plot, named at its foot. */
export function tick(x: number, top: number, bottom: number, name: string): Html {
  return html`${segment('grid', [x, top], [x, bottom + 4])}
<text class="muted" x="${x}%" y="${bottom + 17}" text-anchor="middle">${name}</text>\n`;
}
