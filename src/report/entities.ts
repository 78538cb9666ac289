import type { EntityType } from '../definition/model.js';
import { printable } from '../text.js';
import { formatCount, table } from './format.js';

type Entities = Map<string, Iterable<Record<string, unknown>>>;

/** JSON that tells a double from an int. As in OTLP, NaN and the infinities are strings. */
function typedJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') {
    return Number.isFinite(value) ? String(value).replace(/^-?\d+$/, '$&.0') : `"${value}"`;
  }
  if (Array.isArray(value)) return `[${value.map(typedJson).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  const members = Object.entries(value).map(
    ([key, member]) => `${JSON.stringify(key)}: ${typedJson(member)}`,
  );
  return `{${members.join(', ')}}`;
}

const CHUNK_LENGTH = 65_536;

/** One JSON document with an entity on each line, in pieces, as there may be millions. */
export function* entitiesAsJson(entities: Entities): Generator<string> {
  let text = '{';
  let beforeType = '\n';
  for (const [type, members] of entities) {
    text += `${beforeType}  ${JSON.stringify(type)}: [`;
    beforeType = ',\n';
    let beforeMember = '\n';
    for (const member of members) {
      text += `${beforeMember}    ${typedJson(member)}`;
      beforeMember = ',\n';
      if (text.length < CHUNK_LENGTH) continue;
      yield text;
      text = '';
    }
    text += '\n  ]';
  }
  yield `${text}\n}\n`;
}

const SHOWN = 3;
const WIDEST_CELL = 40;

const cell = (value: unknown): string =>
  value === undefined ? '' : printable(typedJson(value), WIDEST_CELL);

/** An attribute on each row, since entities have more attributes than a terminal has room for columns. */
function describeType({ name, count }: EntityType, members: Iterable<Record<string, unknown>>): string {
  const shown: Record<string, unknown>[] = [];
  for (const member of members) if (shown.push(member) === SHOWN) break;
  const keys = new Set(shown.flatMap(Object.keys));
  const rows = [...keys].map((key) => [`  ${key}`, ...shown.map((member) => cell(member[key]))]);
  const title = `${name}: ${formatCount(count)}${count > SHOWN ? ` (the first ${SHOWN}; --json prints all)` : ''}`;
  return `${title}\n${table([[], ...rows]).slice(1)}`.trimEnd();
}

export function describeEntities(entities: Entities, types: EntityType[]): string {
  return types.map((type) => describeType(type, entities.get(type.name) ?? [])).join('\n\n');
}
