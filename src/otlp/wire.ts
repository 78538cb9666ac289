import { isUtf8 } from 'node:buffer';
import type protobuf from 'protobufjs';
import { quote } from '../text.js';
import { checkBounds, weightOf } from './bounds.js';
import { protobufReader } from './protobuf.js';
import type { Flag } from './rules/rule.js';
import { SCALARS } from './scalars.js';
import { type Field, MESSAGES, type ScalarType, WIRE_TYPES } from './schema.js';

// Reads protobuf straight into decoded data. By way of protobufjs's messages, a request takes three times as long.

const notUtf8 = (text: string): string => `the text ${quote(text)} is not UTF-8`;

export function flagText(text: string, flag: Flag): void {
  flag('text-encoding', notUtf8(text));
}

const { VARINT, FIXED64, DELIMITED, FIXED32 } = WIRE_TYPES;

/** Each type's wire type, and the source that reads one. */
const READS: Record<ScalarType, [wireType: number, source: string]> = {
  string: [DELIMITED, 'wire.text()'],
  bytes: [DELIMITED, 'new Uint8Array(reader.bytes())'],
  id: [DELIMITED, "wire.bytes.toString('hex', wire.take(reader.size()), reader.pos)"],
  bool: [VARINT, 'reader.bool()'],
  double: [FIXED64, 'wire.view.getFloat64(wire.take(8), true)'],
  enum: [VARINT, 'reader.int32()'],
  uint32: [VARINT, 'reader.uint32()'],
  sint32: [VARINT, 'reader.sint32()'],
  fixed32: [FIXED32, 'reader.fixed32()'],
  int64: [VARINT, 'wire.int64()'],
  uint64: [VARINT, 'wire.uint64()'],
  fixed64: [FIXED64, 'wire.view.getBigUint64(wire.take(8), true)'],
  sfixed64: [FIXED64, 'wire.view.getBigInt64(wire.take(8), true)'],
};

/** Those that take one byte, as most counts of buckets do. Each new bigint is an object to collect. */
const SMALL_INTEGERS = Array.from({ length: 128 }, (_, value) => BigInt(value));

const LONGEST_RECENT = 64;
/** Short ASCII texts. Keys and names repeat, and comparing one costs far less than making it. */
const recent: string[] = new Array(4096).fill('');

function spells(text: string, bytes: Buffer, start: number): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}

class Wire {
  readonly reader: protobuf.Reader;
  readonly view: DataView;

  constructor(
    readonly bytes: Buffer,
    private readonly flag?: Flag,
  ) {
    this.reader = protobufReader(bytes);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Passes over some bytes, and gives their start. */
  take(length: number): number {
    return this.reader.skip(length).pos - length;
  }

  /** Confines reading to the next bytes, and gives the limit to put back after them. */
  confine(length: number): number {
    const { reader } = this;
    const outer = reader.len;
    reader.pos = this.take(length);
    reader.len = reader.pos + length;
    return outer;
  }

  int64(): bigint {
    if (this.bytes[this.reader.pos] < SMALL_INTEGERS.length) return SMALL_INTEGERS[this.bytes[this.take(1)]];
    const { low, high } = this.reader.int64();
    return high === 0 ? BigInt(low >>> 0) : (BigInt(high | 0) << 32n) | BigInt(low >>> 0);
  }

  uint64(): bigint {
    const value = this.int64();
    return value < 0n ? BigInt.asUintN(64, value) : value;
  }

  text(): string {
    const { bytes } = this;
    const length = this.reader.size();
    if (length === 0) return '';
    const start = this.take(length);
    const end = start + length;
    const mixed = ((length * 31 + bytes[start]) * 31 + bytes[start + (length >> 1)]) * 31 + bytes[end - 1];
    const place = mixed % recent.length;
    if (recent[place].length === length && spells(recent[place], bytes, start)) return recent[place];
    const text = bytes.toString('utf8', start, end);
    if (text.includes('\ufffd')) this.checkText(text, bytes.subarray(start, end));
    else if (text.length === length && length <= LONGEST_RECENT) recent[place] = text;
    return text;
  }

  /** Passes over a field that is unknown, or of a wrong type. */
  skip(message: string, tag: number, depth: number): void {
    this.reader.skipType(tag & 7, depth, tag >>> 3);
    const name = NAMES_BY_NUMBER[message].get(tag >>> 3);
    if (name) this.flag?.('field-type', `the field ${name} of a ${message} has the wrong wire type`);
  }

  private checkText(text: string, raw: Buffer): void {
    if (isUtf8(raw)) return;
    if (!this.flag) throw new Error(notUtf8(text));
    flagText(text, this.flag);
  }
}

const NAMES_BY_NUMBER = Object.fromEntries(
  Object.entries(MESSAGES).map(([message, fields]) => [
    message,
    new Map(Object.entries(fields).map(([name, { number }]) => [number, name])),
  ]),
);

const isScalar = (type: string): type is ScalarType => Object.hasOwn(READS, type);

function casesOf(name: string, { number, type, repeated }: Field): string {
  // A message that occurs twice is merged, so it is read into what is there.
  const into = repeated ? 'undefined' : `result.${name}`;
  const [wireType, read] = isScalar(type)
    ? READS[type]
    : [DELIMITED, `read${type}(wire, reader.size(), depth + 1, ${into})`];
  const store = repeated ? `result.${name}.push(${read});` : `result.${name} = ${read};`;
  const single = `case ${number * 8 + wireType}: ${store} break;`;
  if (!repeated || wireType === DELIMITED) return single;
  return `${single}
    case ${number * 8 + DELIMITED}: {
      const limit = wire.confine(reader.size());
      while (reader.pos < reader.len) ${store}
      reader.len = limit;
      break;
    }`;
}

/** Only the schema's names reach the source. */
function sourceOf(message: string): string {
  const fields = Object.entries(MESSAGES[message]);
  const always = fields.filter(([, { presence }]) => !presence);
  const zeros = always.map(([name, { type, repeated }]) => {
    if (repeated) return `${name}: []`;
    return `${name}: ${isScalar(type) ? `SCALARS.${type}.zero` : 'undefined'}`;
  });
  const absent = always
    .filter(([, { type, repeated }]) => !repeated && !isScalar(type))
    .map(([name, { type }]) => `result.${name} ??= read${type}(wire, 0, 0);`);
  return `function read${message}(wire, length, depth, result = { ${zeros.join(', ')} }) {
    checkBounds(depth, ${weightOf(message)});
    const { reader } = wire;
    const outer = wire.confine(length);
    while (reader.pos < reader.len) {
      const tag = reader.tag();
      switch (tag) {
        ${fields.map(([name, field]) => casesOf(name, field)).join('\n')}
        default: wire.skip('${message}', tag, depth);
      }
    }
    reader.len = outer;
    ${absent.join('\n')}
    return result;
  }`;
}

type Readers = Record<string, (wire: Wire, length: number, depth: number) => unknown>;

function compileReaders(): Readers {
  const messages = Object.keys(MESSAGES);
  const source = `${messages.map(sourceOf).join('\n')}
    return { ${messages.map((message) => `${message}: read${message}`).join(', ')} };`;
  return new Function('SCALARS', 'checkBounds', source)(SCALARS, checkBounds);
}

let readers: Readers | undefined;

/** With `flag`, text that isn't UTF-8 is mended, and it hears of that and of fields of a wrong type. */
export function readProtobuf(message: string, bytes: Uint8Array, depth: number, flag?: Flag): unknown {
  readers ??= compileReaders();
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return readers[message](new Wire(buffer, flag), bytes.length, depth);
}
