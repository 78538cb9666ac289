import { grouped } from '../words.js';

// Written without Intl, whose first use costs more than the rest of a short command.

/** Rounds to a whole number and groups its digits: 1,234,567. */
export function formatCount(count: number): string {
  return grouped(Math.round(count));
}

export const formatShare = (share: number): string => `${Number((share * 100).toPrecision(2))}%`;

export const formatTime = (milliseconds: number): string =>
  milliseconds < 1000 ? `${Number(milliseconds.toPrecision(3))} ms` : `${(milliseconds / 1000).toFixed(2)} s`;

export const indented = (text: string): string => text.replace(/^/gm, '  ');

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

/** In powers of 1,000: 512 B, 1.5 MB. */
export function formatBytes(bytes: number): string {
  let size = bytes;
  let unit = 0;
  while (size >= (unit === 0 ? 999.5 : 999.95) && unit < BYTE_UNITS.length - 1) {
    size /= 1000;
    unit++;
  }
  return `${size.toFixed(unit === 0 ? 0 : 1)} ${BYTE_UNITS[unit]}`;
}

const QUANTITY = /^(about )?-?[\d,]+(\.\d+)?( ?[a-zA-Z%/]{1,4})?$/;

/** Lines up the cells, without a final newline. Columns of quantities below the first row align right. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  const holdsText: boolean[] = [];
  rows.forEach((row, line) => {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
      if (line > 0 && cell !== '' && !QUANTITY.test(cell)) holdsText[column] = true;
    });
  });
  const pad = (cell: string, column: number) =>
    holdsText[column] ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
