import { quote } from '../../text.js';
import type { AnyValue, KeyValue } from '../data.js';
import type { Flag } from './rule.js';

/** Up to this many keys, comparing each with those before it is quicker than making a Set. */
const FEW_KEYS = 16;

function isRepeated(attributes: KeyValue[], index: number, seen: Set<string> | undefined): boolean {
  const { key } = attributes[index];
  if (seen) return seen.size === seen.add(key).size;
  for (let i = 0; i < index; i++) if (attributes[i].key === key) return true;
  return false;
}

export function checkAttributes(attributes: KeyValue[], flag: Flag): void {
  const seen = attributes.length > FEW_KEYS ? new Set<string>() : undefined;
  for (let i = 0; i < attributes.length; i++) {
    const { key, value } = attributes[i];
    if (key === '') flag('attribute-key-empty', 'an attribute has an empty key');
    else if (isRepeated(attributes, i, seen))
      flag('attribute-key-duplicate', `the key ${quote(key)} appears twice`);
    checkValue(value, flag);
  }
}

export function checkValue(value: AnyValue, flag: Flag): void {
  const kinds = Object.keys(value);
  if (kinds.length > 1) flag('value-ambiguous', `one value is both ${kinds.join(' and ')}`);
  if (value.kvlistValue) checkAttributes(value.kvlistValue.values, flag);
  if (value.arrayValue) for (const item of value.arrayValue.values) checkValue(item, flag);
}

const ZERO_IDS = { 'trace-id': '00'.repeat(16), 'span-id': '00'.repeat(8) };

export function isValidId(rule: keyof typeof ZERO_IDS, id: string): boolean {
  return id.length === ZERO_IDS[rule].length && id !== ZERO_IDS[rule];
}

export function checkId(rule: keyof typeof ZERO_IDS, label: string, id: string, flag: Flag): void {
  if (isValidId(rule, id)) return;
  if (id === ZERO_IDS[rule]) flag(rule, `${label} is all zeros`);
  else flag(rule, `${label} has ${id.length / 2} bytes, expected ${ZERO_IDS[rule].length / 2}`);
}

/** Logs and exemplars need no ids, but a span id means nothing without its trace id. */
export function checkOptionalIds({ traceId, spanId }: { traceId: string; spanId: string }, flag: Flag): void {
  if (traceId || spanId) checkId('trace-id', 'the trace id', traceId, flag);
  if (spanId) checkId('span-id', 'the span id', spanId, flag);
}

export function checkFlags(flags: number, allowed: number, flag: Flag): void {
  if (flags & ~allowed)
    flag('flags', `flags 0x${flags.toString(16)} set bits outside 0x${allowed.toString(16)}`);
}
