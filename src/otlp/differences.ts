import { isDeepStrictEqual } from 'node:util';
import { quote, shortened } from '../text.js';
import type { AnyValue, KeyValue } from './data.js';
import { attributesOf, describeTime, type Item, type Origin, pointOf, serviceNameOf } from './item.js';
import { METRIC_TYPES, RECORDS } from './paths.js';
import { type Field, MESSAGES } from './schema.js';

/** One field that differs. Values are spelt as text, and a side that lacks the field has none. */
export interface Difference {
  /** Such as `status.code`, `attributes["http.route"]` or `resource["host.name"]`. */
  field: string;
  /** The key, if the field is an attribute. */
  attribute?: string;
  from?: string;
  to?: string;
}

type Fields = Record<string, unknown>;

const FIELDS = Object.fromEntries(Object.entries(MESSAGES).map(([name, all]) => [name, Object.entries(all)]));

/** A point's fields are named as if they were the metric's, as they are in faults. */
const UNNAMED = new Set<string>([...METRIC_TYPES, 'dataPoints']);

export const isAddition = ({ attribute, from }: Difference): boolean =>
  attribute !== undefined && from === undefined;

/** Keeps the type: `1`, `1.0` and `"1"` differ. */
export function spellValue(value: AnyValue): string {
  const { stringValue, doubleValue, arrayValue, kvlistValue, bytesValue } = value;
  if (stringValue !== undefined) return JSON.stringify(stringValue);
  if (doubleValue !== undefined)
    return Number.isInteger(doubleValue) ? doubleValue.toFixed(1) : `${doubleValue}`;
  if (arrayValue) return `[${arrayValue.values.map(spellValue).join(', ')}]`;
  if (kvlistValue) {
    const entries = kvlistValue.values.map(
      (entry) => `${JSON.stringify(entry.key)}: ${spellValue(entry.value)}`,
    );
    return `{${entries.sort().join(', ')}}`;
  }
  if (bytesValue) return `0x${Buffer.from(bytesValue).toString('hex')}`;
  return String(value.intValue ?? value.boolValue ?? 'empty');
}

function isSameValue(a: AnyValue, b: AnyValue): boolean {
  if (a.stringValue !== undefined) return a.stringValue === b.stringValue;
  return a.intValue !== undefined ? a.intValue === b.intValue : spellValue(a) === spellValue(b);
}

function spell(type: string, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (type === 'AnyValue') return spellValue(value as AnyValue);
  if (Array.isArray(value)) return `[${value.join(', ')}]`;
  if (typeof value === 'object') return `a ${type}`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

class Comparison {
  readonly found: Difference[] = [];

  message(type: string, prefix: string, before: object, after: object): void {
    for (const [name, field] of FIELDS[type]) {
      const [a, b] = [(before as Fields)[name], (after as Fields)[name]];
      if (!Object.is(a, b)) this.field(field, prefix, name, a, b);
    }
  }

  attributes(name: string, before: KeyValue[], after: KeyValue[]): void {
    const rest = [...after];
    const take = (fits: (other: KeyValue) => boolean): KeyValue | undefined => {
      const place = rest.findIndex(fits);
      return place < 0 ? undefined : rest.splice(place, 1)[0];
    };
    // Equal ones are paired first, since a key can be there twice.
    const changed = before.filter(
      ({ key, value }) => !take((other) => other.key === key && isSameValue(value, other.value)),
    );
    for (const { key, value } of changed)
      this.attribute(name, key, value, take((other) => other.key === key)?.value);
    for (const { key, value } of rest) this.attribute(name, key, undefined, value);
  }

  private attribute(name: string, attribute: string, before?: AnyValue, after?: AnyValue): void {
    const [from, to] = [before && spellValue(before), after && spellValue(after)];
    this.found.push({ field: `${name}[${quote(attribute)}]`, attribute, from, to });
  }

  private field({ type, repeated }: Field, prefix: string, name: string, a: unknown, b: unknown): void {
    if (type === 'KeyValue') this.attributes(prefix + name, a as KeyValue[], b as KeyValue[]);
    else if (type === 'AnyValue') {
      if (!isSameValue(a as AnyValue, b as AnyValue)) this.note(type, prefix + name, a, b);
    } else if (!(type in MESSAGES)) {
      if (!isDeepStrictEqual(a, b)) this.note(type, prefix + name, a, b);
    } else if (!repeated) this.nested(type, prefix, name, a, b);
    else {
      const [before, after] = [a as unknown[], b as unknown[]];
      for (let i = 0; i < Math.max(before.length, after.length); i++)
        this.nested(type, prefix, UNNAMED.has(name) ? name : `${name}[${i}]`, before[i], after[i]);
    }
  }

  private nested(type: string, prefix: string, name: string, a: unknown, b: unknown): void {
    if (a && b) this.message(type, UNNAMED.has(name) ? prefix : `${prefix}${name}.`, a, b);
    else this.note(type, prefix + name, a, b);
  }

  private note(type: string, field: string, a: unknown, b: unknown): void {
    this.found.push({ field, from: spell(type, a), to: spell(type, b) });
  }
}

/** The order of attributes is no difference. */
function recordDifferences(before: Item, after: Item): Difference[] {
  const comparison = new Comparison();
  comparison.message(RECORDS[before.signal], '', before.record, after.record);
  return comparison.found;
}

export function originDifferences(before: Origin, after: Origin): Difference[] {
  if (before.resource === after.resource && before.scope === after.scope) return [];
  const comparison = new Comparison();
  comparison.attributes('resource', before.resource.attributes, after.resource.attributes);
  comparison.message('InstrumentationScope', 'scope.', before.scope, after.scope);
  return comparison.found;
}

export function differences(before: Item, after: Item): Difference[] {
  return [...recordDifferences(before, after), ...originDifferences(before, after)];
}

const shorten = (text: string): string => shortened(text, 100);

export function describeDifference({ field, from, to }: Difference): string {
  if (from === undefined) return `${field} was added, as ${shorten(to ?? '')}`;
  if (to === undefined) return `${field} was removed, and had been ${shorten(from)}`;
  return `${field} went from ${shorten(from)} to ${shorten(to)}`;
}

/** Names an item by what identifies it, for a person who has to find it. */
export function describeItem(item: Item): string {
  const service = serviceNameOf(item.resource);
  const from = service === undefined ? '' : ` from ${quote(service)}`;
  if (item.signal === 'traces') {
    const { name, traceId, spanId } = item.record;
    return `span ${quote(name)}${from} (trace ${shorten(traceId)}, span ${shorten(spanId)})`;
  }
  if (item.signal === 'logs') {
    const { body, eventName, timeUnixNano } = item.record;
    return `log ${eventName ? quote(eventName) : shorten(spellValue(body))}${from} at ${describeTime(timeUnixNano)}`;
  }
  const attributes = shorten(spellValue({ kvlistValue: { values: attributesOf(item) } }));
  const time = describeTime(pointOf(item.record).timeUnixNano);
  return `point of ${quote(item.record.name)} ${attributes}${from} at ${time}`;
}
