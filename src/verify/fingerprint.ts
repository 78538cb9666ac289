import { InputError } from '../errors.js';
import { mix } from '../expression/hash.js';
import { MAX_NESTING } from '../otlp/bounds.js';
import { MESSAGES, WIRE_TYPES } from '../otlp/schema.js';
import type { Key } from './table.js';

const { VARINT, FIXED64, DELIMITED, FIXED32 } = WIRE_TYPES;

/** Steps through the fields of protobuf messages, without making anything of them. */
class WireReader {
  position = 0;
  /** Of the field that was read last. Its value lies from `start` up to `position`. */
  number = 0;
  wireType = 0;
  start = 0;
  /** The halves of the varint that was read last. */
  low = 0;
  high = 0;
  readonly view: DataView;

  constructor(readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Reads the next field of a message that ends at `end`. */
  next(end: number): void {
    const tag = this.varint();
    this.number = tag >>> 3;
    this.wireType = tag & 7;
    let length = 0;
    if (this.wireType === DELIMITED) length = this.varint() >>> 0;
    else if (this.wireType === VARINT) this.varint();
    else if (this.wireType === FIXED64) length = 8;
    else if (this.wireType === FIXED32) length = 4;
    else throw new InputError(`a field has the unknown wire type ${this.wireType}`);
    this.start = this.position;
    if (this.position + length > end) throw new InputError('a field runs past the end of its message');
    this.position = (this.position + length) | 0;
  }

  private varint(): number {
    let byte = this.bytes[this.position++];
    this.low = byte & 127;
    this.high = 0;
    for (let shift = 7; byte > 127; shift += 7) {
      if (shift > 63) throw new InputError('a number is longer than 64 bits');
      byte = this.bytes[this.position++];
      if (shift < 32) this.low |= (byte & 127) << shift;
      if (shift >= 28) this.high |= shift === 28 ? (byte & 127) >> 4 : (byte & 127) << (shift - 32);
    }
    return this.low;
  }
}

interface Rule {
  /** The rules of the message that the field holds, if it holds one. */
  inner?: Rules;
  /** Whether a zero or empty value says something. */
  countsEmpty: boolean;
  /** Whether it is a list whose order matters. Attributes may come in any. */
  isOrdered: boolean;
  identifies: boolean;
  isTrace: boolean;
}

/** By field number. */
export type Rules = Rule[];

/** What an item is still known by once the rest of it has changed. */
const IDENTIFYING = /^(Span\.(traceId|spanId)|Metric\.name|(LogRecord|\w+DataPoint)\.timeUnixNano)$/;

const UNKNOWN: Rule = {
  inner: undefined,
  countsEmpty: true,
  isOrdered: true,
  identifies: false,
  isTrace: false,
};

export const RULES: Record<string, Rules> = Object.fromEntries(
  Object.keys(MESSAGES).map((name) => [name, []]),
);
for (const [message, fields] of Object.entries(MESSAGES)) {
  for (const [name, { number, type, repeated = false, presence = false }] of Object.entries(fields)) {
    while (RULES[message].length <= number) RULES[message].push(UNKNOWN);
    RULES[message][number] = {
      inner: RULES[type],
      countsEmpty: presence || (repeated && type in MESSAGES),
      isOrdered: repeated && type in MESSAGES && type !== 'KeyValue',
      identifies: IDENTIFYING.test(`${message}.${name}`),
      isTrace: message === 'Span' && name === 'traceId',
    };
  }
}

/**
 * Hashes messages to 64 bits, whatever the order of their fields and attributes, their padding, and
 * whether they spell out defaults. Equal hashes spare two items from being decoded and compared.
 */
export class Fingerprinter extends WireReader implements Key {
  /** The hash of what was taken last. That of an empty value is 0. */
  a = 0;
  b = 0;
  /** Sums over the identifying fields met so far. */
  identityA = 0;
  identityB = 0;
  traceA = 0;
  traceB = 0;

  /** Hashes the message from `start` up to `end`, leaving out the field `except`. */
  message(rules: Rules, start: number, end: number, depth: number, except = -1): void {
    if (depth > MAX_NESTING) throw new InputError(`messages are nested more than ${MAX_NESTING} deep`);
    let sumA = 0;
    let sumB = 0;
    let place = 0;
    let previous = 0;
    for (this.position = start; this.position < end; ) {
      this.next(end);
      const { number, wireType } = this;
      if (number === except) continue;
      const rule = number < rules.length ? rules[number] : UNKNOWN;
      if (wireType === VARINT) this.varintValue();
      else if (wireType !== DELIMITED) this.fixedValue();
      else if (rule.inner) this.message(rule.inner, this.start, this.position, depth + 1);
      else this.bytesValue();
      if ((this.a | this.b) === 0 && !rule.countsEmpty) continue;
      place = rule.isOrdered && number === previous ? place + 1 : 0;
      previous = number;
      const label = Math.imul((place << 12) + (number << 3) + wireType, 0x9e3779b1);
      const a = mix((this.a + label) ^ Math.imul(this.b, 0x85ebca6b));
      const b = mix((this.b + a) | 0);
      sumA = (sumA + a) | 0;
      sumB = (sumB + b) | 0;
      if (rule.identifies) this.identify(a, b, rule.isTrace);
    }
    this.a = sumA;
    this.b = sumB;
  }

  private identify(a: number, b: number, isTrace: boolean): void {
    this.identityA = (this.identityA + a) | 0;
    this.identityB = (this.identityB + b) | 0;
    if (!isTrace) return;
    this.traceA = a;
    this.traceB = b;
  }

  private varintValue(): void {
    this.a = this.low;
    this.b = this.high;
  }

  private fixedValue(): void {
    this.a = this.view.getInt32(this.start, true);
    this.b = this.wireType === FIXED64 ? this.view.getInt32(this.start + 4, true) : 0;
  }

  private bytesValue(): void {
    const { view, bytes, position: end } = this;
    let at = this.start;
    let a = end - at;
    let b = 0;
    for (; at < end; at = (at + 4) | 0) {
      let word = 0;
      if (at + 4 <= end) word = view.getInt32(at, true);
      else for (let i = at; i < end; i++) word = (word << 8) | bytes[i];
      a = Math.imul(a ^ word, 0x21f0aaad);
      a ^= a >>> 15;
      b = Math.imul((b ^ (b >>> 13)) + a, 0x735a2d97);
    }
    this.a = a;
    this.b = b;
  }
}

/** One key from two, in which their order matters. */
export function combine(key: Key, a: number, b: number): Key {
  const first = mix((key.a + mix(a ^ 0x3c6ef372)) | 0);
  return { a: first, b: mix((key.b + first + Math.imul(b, 0x2c1b3c6d)) | 0) };
}
