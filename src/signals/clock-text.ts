import { DAY_IN_MILLISECONDS } from '../definition/duration.js';
import { type Code, code } from '../expression/code.js';
import { type Format, writeThreeDigits } from '../expression/formats.js';
import { formatted, type Value } from '../expression/value.js';
import { scratch } from '../otlp/scratch.js';

const { view } = scratch;

const POINT = 46;
const shown = { day: -1, date: new DataView(new ArrayBuffer(12)) };

/** Each pair of digits is written as three, and its leading zero then gives way to the separator. */
function writePair(at: number, separator: string, value: number): void {
  writeThreeDigits(at, value);
  view.setUint8(at, separator.charCodeAt(0));
}

/** `2025-01-01 00:00:00.000`, in UTC. */
function writeClock(at: number, day: number, millisecond: number): number {
  if (day !== shown.day) {
    shown.day = day;
    Buffer.from(shown.date.buffer).write(new Date(day * DAY_IN_MILLISECONDS).toISOString());
  }
  for (let i = 0; i < 12; i += 4) view.setInt32(at + i, shown.date.getInt32(i, true), true);
  const second = (millisecond / 1000) | 0;
  writePair(at + 10, ' ', (second / 3600) | 0);
  writePair(at + 13, ':', ((second / 60) | 0) % 60);
  writePair(at + 16, ':', second % 60);
  view.setUint8(at + 19, POINT);
  return writeThreeDigits(at + 20, millisecond % 1000);
}

const CLOCK: Format = { minBytes: 23, maxBytes: 23, plain: true, write: writeClock };

export function clockText(start: number, time: Code): Value {
  const milliseconds = code`(${start} + Math.floor(${time} / 1e6))`;
  const day = code`Math.floor(${milliseconds} / ${DAY_IN_MILLISECONDS})`;
  return formatted(CLOCK, code`${day} | 0`, code`${milliseconds} - ${day} * ${DAY_IN_MILLISECONDS} | 0`);
}
