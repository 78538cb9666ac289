import { NAMES, type Signal } from '../otlp/signals.js';
import { grouped } from '../words.js';

// Written without Intl, whose first use costs more than the rest of a short command.

/** Rounds to a whole number and groups its digits: 1,234,567. */
export function formatCount(count: number): string {
  return grouped(Math.round(count));
}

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

const SCALES: [number, string][] = [
  [1e12, 'T'],
  [1e9, 'G'],
  [1e6, 'M'],
  [1e3, 'k'],
];

/** Three digits: 0.0123, 45.6, 7.89k. */
export function formatNumber(value: number): string {
  const rounded = Number(value.toPrecision(3));
  const magnitude = Math.abs(rounded);
  if (magnitude >= 1e15 || (magnitude > 0 && magnitude < 1e-3)) return rounded.toExponential();
  const [size, suffix] = SCALES.find(([least]) => magnitude >= least) ?? [1, ''];
  return `${Number((rounded / size).toPrecision(3))}${suffix}`;
}

/** Rounded down, so that 100% means all. */
export const percentDown = (share: number): string => `${(Math.floor(1000 * share + 1e-9) / 10).toFixed(1)}%`;

/** To as many figures as R prints. */
export const formatFigure = (value: number, digits: number): string =>
  value !== 0 && Math.abs(value) < 1e-4
    ? Number(value.toPrecision(digits)).toExponential()
    : String(Number(value.toPrecision(digits)));

export const formatP = (p: number): string => (p < 1e-9 ? '< 1e-9' : formatFigure(p, 4));
export const pClause = (p: number): string => `p ${formatP(p).replace(/^(?!<)/, '= ')}`;

/** Names a row of a table, such as `traces (spans)`. */
export const signalLabel = (signal: Signal): string => `${signal} (${NAMES[signal].items})`;

/** Where the signal's name is not beside them, records need it. */
export const itemsLabel = (signal: Signal): string =>
  signal === 'logs' ? 'log records' : NAMES[signal].items;
