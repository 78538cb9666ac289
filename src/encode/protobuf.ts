import { type Code, code, lines, variable } from '../expression/code.js';
import { lowBits } from '../expression/inline.js';
import { toInt64 } from '../expression/numbers.js';
import type { Scalar } from '../expression/syntax.js';
import { toCode } from '../expression/to-code.js';
import { constant, type Value } from '../expression/value.js';
import { type Field, MESSAGES, WIRE_TYPES } from '../otlp/schema.js';
import { scratch } from '../otlp/scratch.js';
import type { Content } from './shape.js';
import {
  bytes,
  call,
  copyStampWord,
  fixed,
  type Lowering,
  lowerFlows,
  lowerMembers,
  lowerText,
  RAW_TEXT,
  type Step,
  sizeOf,
} from './steps.js';

const { view, bytes: output } = scratch;

const { VARINT, FIXED64, DELIMITED, FIXED32 } = WIRE_TYPES;

function varint(value: bigint | number): Buffer {
  const groups: number[] = [];
  let left = BigInt.asUintN(64, BigInt(value));
  for (; left > 127n; left >>= 7n) groups.push(Number(left & 127n) | 128);
  return Buffer.from([...groups, Number(left)]);
}

/** Has no jump that depends on the length, which random values would make the processor mispredict. */
function writeVarint(at: number, value: number): number {
  if (!(value >= 0 && value < 2 ** 28)) return writeWideVarint(at, value);
  const groups =
    (value & 0x7f) | ((value << 1) & 0x7f00) | ((value << 2) & 0x7f0000) | ((value << 3) & 0x7f000000);
  const last = (31 - Math.clz32(groups | 1)) >> 3;
  view.setInt32(at, groups | (0x808080 >> (24 - last * 8)), true);
  return (at + last + 1) | 0;
}

function writeWideVarint(at: number, value: number): number {
  writeInt64(at, value);
  let low = view.getInt32(at, true);
  let high = view.getInt32(at + 4, true);
  let end = at;
  for (; high !== 0 || low >>> 7 !== 0; high >>>= 7) {
    output[end++] = low | 128;
    low = (low >>> 7) | (high << 25);
  }
  output[end] = low;
  return end + 1;
}

function writeInt64(at: number, value: number): void {
  if ((value | 0) === value) {
    view.setInt32(at, value, true);
    view.setInt32((at + 4) | 0, value >> 31, true);
  } else {
    writeWideInt64(at, value);
  }
}

function writeWideInt64(at: number, value: number): void {
  if (Math.abs(value) < 2 ** 63) {
    view.setInt32(at, value | 0, true);
    view.setInt32(at + 4, Math.floor(value / 2 ** 32) | 0, true);
  } else {
    view.setBigInt64(at, toInt64(value), true);
  }
}

function tag(field: Field, wire: number): Step {
  return bytes(varint(field.number * 8 + wire));
}

/**
 * Puts a length before the steps. One that varies is reserved at its widest and patched afterwards:
 * a varint may be padded, and so nothing has to be moved or measured twice.
 */
function delimited(field: Field, steps: Step[]): Step[] {
  const { min, max, open } = sizeOf(steps);
  if (min === max && !open) return [tag(field, DELIMITED), bytes(varint(max)), ...steps];
  const width = open ? 4 : varint(max).length;
  const [start, length] = [variable(), variable()];
  const patches = Array.from({ length: width }, (_, i) => {
    const more = i < width - 1 ? 128 : 0;
    return code`${output}[${start} - ${width - i} | 0] = (${length} >> ${7 * i}) | ${more};`;
  });
  return [
    tag(field, DELIMITED),
    fixed(width, (at) => code`${start} = ${at} + ${width} | 0;`),
    ...steps,
    fixed(0, (at) => lines([code`${length} = ${at} - ${start} | 0;`, ...patches])),
  ];
}

/** Adds in two 32-bit halves, since BigInt would cost more than the rest of the record. */
function writeTime({ start, offset, delta }: Extract<Content, { kind: 'time' }>): Step {
  const startLow = Number(BigInt.asIntN(32, BigInt(start) * 1_000_000n));
  const low = variable();
  // The low half is exact. Doubles give the whole to within microseconds, which settles the high half.
  const high = code`(${start * 1e6} + ${offset} + ${delta} - (${low} >>> 0)) / ${2 ** 32} + 0.5`;
  return fixed(8, (at) =>
    lines([
      code`${low} = (${startLow} + ${lowBits(offset)} + ${lowBits(delta)}) | 0;`,
      code`${view}.setInt32(${at}, ${low}, true);`,
      code`${view}.setInt32(${at} + 4 | 0, (${high}) | 0, true);`,
    ]),
  );
}

function constantNumber(type: string, value: Scalar): Buffer {
  const eight = Buffer.alloc(8);
  switch (type) {
    case 'double':
      eight.writeDoubleLE(Number(value));
      return eight;
    case 'fixed32':
    case 'fixed64':
    case 'sfixed64':
      eight.writeBigInt64LE(BigInt(value));
      return type === 'fixed32' ? eight.subarray(0, 4) : eight;
    default:
      return varint(type === 'sint32' ? (Number(value) << 1) ^ (Number(value) >> 31) : BigInt(value));
  }
}

/** For a number that is known to be whole and not negative, and so needs no checks. */
function writeCount(at: Code, value: Code, most: number): Code {
  const count = variable();
  return code`${view}.setInt32(${at}, ${count} = ${value}, true);
${view}.setInt32(${at} + 4 | 0, ${most < 2 ** 32 ? 0 : code`${count} / ${2 ** 32}`}, true);`;
}

function numberSlot(type: string, value: Code, most?: number): Step {
  switch (type) {
    case 'double':
      return fixed(8, (at) => code`${view}.setFloat64(${at}, ${value}, true);`);
    case 'fixed32':
      return fixed(4, (at) => code`${view}.setInt32(${at}, ${value}, true);`);
    case 'fixed64':
    case 'sfixed64':
      return fixed(8, (at) =>
        most === undefined ? code`${writeInt64}(${at}, ${value});` : writeCount(at, value, most),
      );
    case 'bool':
      return fixed(1, (at) => code`${output}[${at}] = ${value} ? 1 : 0;`);
    case 'sint32': {
      const signed = variable();
      return call(
        writeVarint,
        { min: 1, max: 5 },
        code`(((${signed} = ${value}) << 1) ^ (${signed} >> 31)) >>> 0`,
      );
    }
    default:
      if (most !== undefined && most < 128) return fixed(1, (at) => code`${output}[${at}] = ${value};`);
      return call(writeVarint, { min: 1, max: varint(most ?? -1).length }, value);
  }
}

function number(type: string, content: Content): Step {
  if (content.kind === 'time') return writeTime(content);
  if (content.kind === 'stamp') return fixed(8, (at) => copyStampWord(at, content.at));
  if (content.kind === 'constant') return bytes(constantNumber(type, content.value));
  return numberSlot(type, toCode(content as Value), content.kind === 'int' ? content.most : undefined);
}

function wireTypeOf(type: string): number {
  if (type === 'fixed32') return FIXED32;
  return type === 'double' || type.endsWith('fixed64') ? FIXED64 : VARINT;
}

function lowerField(field: Field, content: Content): Step[] {
  const { type } = field;
  if (content.kind === 'mistyped')
    return lowerField({ ...field, type: type === 'fixed32' ? 'uint32' : 'fixed32' }, constant(1n));
  if (content.kind === 'elements') {
    if (type in MESSAGES) return lowerFlows(content.items, (item: Content) => lowerField(field, item));
    const packed = lowerFlows(content.items, (item: Content) => [number(type, item)]);
    return delimited(field, packed);
  }
  if (content.kind === 'id') {
    const words = content.words.map((word) => numberSlot('fixed32', word));
    return delimited(field, words);
  }
  if (type in MESSAGES) return delimited(field, lowerMessage(type, content));
  if (type === 'string') return delimited(field, lowerText(content as Value, RAW_TEXT));
  return [tag(field, wireTypeOf(type)), number(type, content)];
}

function lowerMessage(type: string, content: Content): Step[] {
  return lowerMembers(type, content, (field, member) => lowerField(field, member.content));
}

export const PROTOBUF: Lowering = { request: lowerMessage, element: lowerField, time: writeTime };
