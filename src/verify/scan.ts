import { InputError } from '../errors.js';
import { METRIC_TYPES, RECORDS } from '../otlp/paths.js';
import { MESSAGES, WIRE_TYPES } from '../otlp/schema.js';
import type { Signal } from '../otlp/signals.js';
import { combine, Fingerprinter, RULES } from './fingerprint.js';
import type { Key } from './table.js';

/** A resource and a scope, still encoded. */
export interface ScannedOrigin extends Key {
  encoded(): { resource: Uint8Array; scope: Uint8Array };
}

/** An item of a request, not decoded. Its key is the hash of all of it but its origin. */
export class Scanned implements Key {
  readonly a: number;
  readonly b: number;
  private readonly identityA: number;
  private readonly identityB: number;
  private readonly traceA: number;
  private readonly traceB: number;
  private readonly request: Uint8Array;

  constructor(
    taken: Fingerprinter,
    private readonly start: number,
    private readonly end: number,
    /** Puts a point into a metric of its own. */
    private readonly wrap?: (point: Uint8Array) => Uint8Array,
  ) {
    this.a = taken.a;
    this.b = taken.b;
    this.identityA = taken.identityA;
    this.identityB = taken.identityB;
    this.traceA = taken.traceA;
    this.traceB = taken.traceB;
    this.request = taken.bytes;
  }

  /** A span's ids, a log's time, or a point's metric and time. */
  get identity(): Key {
    return { a: this.identityA, b: this.identityB };
  }

  get trace(): Key {
    return { a: this.traceA, b: this.traceB };
  }

  /** A Span, a LogRecord, or a Metric with one point. */
  record(): Uint8Array {
    const own = this.request.subarray(this.start, this.end);
    return this.wrap?.(own) ?? own;
  }
}

export interface ScannedGroup {
  origin: ScannedOrigin;
  items: Scanned[];
}

type Range = [start: number, end: number];

const { DELIMITED } = WIRE_TYPES;
const ABSENT: Range = [0, 0];

/** The three signals number these alike. */
const [RESOURCES, RESOURCE, SCOPES, SCOPE, SCOPE_RECORDS, POINTS] = [1, 1, 2, 1, 2, 1];

const HOLDERS = METRIC_TYPES.map((name) => {
  const { number, type } = MESSAGES.Metric[name];
  return { number, rules: RULES[type], pointRules: RULES[MESSAGES[type].dataPoints.type] };
});

function delimited(number: number, ...parts: Uint8Array[]): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const padded = [0, 7, 14, 21].map((shift) => ((length >>> shift) & 127) | 128);
  return Buffer.concat([Uint8Array.of((number << 3) | DELIMITED, ...padded, length >>> 28), ...parts]);
}

class Scanner extends Fingerprinter {
  groups(signal: Signal): ScannedGroup[] {
    const groups: ScannedGroup[] = [];
    for (const outer of this.children([0, this.bytes.length], RESOURCES)) {
      const resource = this.children(outer, RESOURCE)[0] ?? ABSENT;
      this.message(RULES.Resource, resource[0], resource[1], 0);
      const key = { a: this.a, b: this.b };
      for (const inner of this.children(outer, SCOPES)) {
        const items: Scanned[] = [];
        for (const record of this.children(inner, SCOPE_RECORDS)) {
          if (signal === 'metrics') this.addPoints(record, items);
          else items.push(this.record(signal, record));
        }
        groups.push({ origin: this.origin(resource, key, this.children(inner, SCOPE)[0] ?? ABSENT), items });
      }
    }
    return groups;
  }

  private children([start, end]: Range, number: number): Range[] {
    const found: Range[] = [];
    for (this.position = start; this.position < end; ) {
      this.next(end);
      if (this.number === number && this.wireType === DELIMITED) found.push([this.start, this.position]);
    }
    return found;
  }

  /** The encoded fields of a message, but for one. */
  private without([start, end]: Range, number: number): Uint8Array[] {
    const found: Uint8Array[] = [];
    for (this.position = start; this.position < end; ) {
      const from = this.position;
      this.next(end);
      if (this.number !== number) found.push(this.bytes.subarray(from, this.position));
    }
    return found;
  }

  private origin(resource: Range, resourceKey: Key, scope: Range): ScannedOrigin {
    this.message(RULES.InstrumentationScope, scope[0], scope[1], 0);
    const { a, b } = combine(resourceKey, this.a, this.b);
    const { bytes } = this;
    return {
      a,
      b,
      encoded: () => ({ resource: bytes.subarray(...resource), scope: bytes.subarray(...scope) }),
    };
  }

  private record(signal: Signal, [start, end]: Range): Scanned {
    this.identityA = this.identityB = this.traceA = this.traceB = 0;
    this.message(RULES[RECORDS[signal]], start, end, 0);
    return new Scanned(this, start, end);
  }

  private holderIn([start, end]: Range): [(typeof HOLDERS)[number], Range] | undefined {
    for (this.position = start; this.position < end; ) {
      this.next(end);
      const kind = HOLDERS.find(({ number }) => number === this.number);
      if (kind && this.wireType === DELIMITED) return [kind, [this.start, this.position]];
    }
    return undefined;
  }

  private addPoints(metric: Range, items: Scanned[]): void {
    const found = this.holderIn(metric);
    if (!found) return;
    const [{ number, rules, pointRules }, holder] = found;
    this.identityA = this.identityB = 0;
    this.message(RULES.Metric, metric[0], metric[1], 0, number);
    const { identityA, identityB } = this;
    const described = { a: this.a + number, b: this.b };
    this.message(rules, holder[0], holder[1], 0, POINTS);
    const around = combine(described, this.a, this.b);

    let rest: Uint8Array[][] | undefined;
    const wrap = (point: Uint8Array): Uint8Array => {
      rest ??= [this.without(metric, number), this.without(holder, POINTS)];
      return Buffer.concat([...rest[0], delimited(number, ...rest[1], delimited(POINTS, point))]);
    };
    for (const [start, end] of this.children(holder, POINTS)) {
      this.identityA = identityA;
      this.identityB = identityB;
      this.message(pointRules, start, end, 0);
      ({ a: this.a, b: this.b } = combine(around, this.a, this.b));
      items.push(new Scanned(this, start, end, wrap));
    }
  }
}

/** Finds and hashes the items of a protobuf request. They point into `request`, and last only as long. */
export function scan(signal: Signal, request: Uint8Array): ScannedGroup[] {
  try {
    return new Scanner(request).groups(signal);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`cannot decode ${signal} as OTLP protobuf: ${error.message}`);
  }
}
