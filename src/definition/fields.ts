import type * as z from 'zod/mini';
import { remembered } from '../entry-of.js';
import type { Position } from '../errors.js';
import { suggest } from '../suggest.js';
import { type Entry, isEmpty, type MapNode, type Node } from './document.js';
import type { Numeric } from './field-types.js';
import type { Attributes } from './model.js';
import type { Reader } from './reader.js';
import { otherSpelling } from './schema.js';

type Shape = Record<string, z.ZodMiniOptional<z.ZodMiniType> | z.ZodMiniNonOptional<z.ZodMiniType>>;
type TypeOf<Field> = Field extends { def: { innerType: infer Type } } ? Type : never;
type Key<S> = keyof S & string;

/**
 * One map of a definition, read against its schema a field at a time, so that a mistake in one field
 * hides nothing in the others. A field that is absent or wrong reads as undefined or as empty.
 */
export class Fields<S extends Shape> {
  readonly at: Position;
  private readonly given = new Map<string, Entry>();
  /** Keys that an unknown key was probably meant to be. Their absence is no further mistake. */
  private readonly misspelt = new Set<string>();

  constructor(
    readonly reader: Reader,
    node: MapNode,
    private readonly shape: S,
    what: string,
  ) {
    this.at = node.at;
    for (const entry of node.entries) this.accept(entry, what);
    for (const [key, field] of Object.entries(shape)) {
      if (field.def.type !== 'optional' && !this.has(key)) reader.report(this.at, `${what} needs "${key}"`);
    }
  }

  private accept(entry: Entry, what: string): void {
    const spellings = spellingsOf(this.shape);
    const key = spellings.get(entry.key);
    if (key === undefined) {
      const hint = suggest(entry.key, spellings.keys());
      this.reader.report(entry.at, `unknown key "${entry.key}" in ${what}`, hint);
      for (const [spelling, meant] of spellings)
        if (hint?.includes(`"${spelling}"`)) this.misspelt.add(meant);
    } else if (this.given.has(key)) {
      const message = `"${entry.key}" and "${this.label(key)}" are two spellings of one key`;
      this.reader.report(entry.at, message, 'Keep one of them.');
      this.misspelt.add(key);
    } else if (!isEmpty(entry.node) || this.shape[key].def.innerType.def.type === 'union') {
      // An empty list, map or text counts as absent. An empty number is a mistake, not a default.
      this.given.set(key, entry);
    }
  }

  /** Whether the user gave the key, even if wrongly. */
  has(key: Key<S>): boolean {
    return this.given.has(key) || this.misspelt.has(key);
  }

  /** Whether a list or a map is absent or has nothing in it. One that is wrong has its own message. */
  isBlank(key: Key<S>): boolean {
    const node = this.node(key);
    if (!node) return !this.has(key);
    return node.kind !== 'scalar' && (node.kind === 'list' ? node.items : node.entries).length === 0;
  }

  /** Whether some of what the user gave for a list is not among its `objects`. */
  lostItems(key: Key<S>): boolean {
    const node = this.node(key);
    if (this.misspelt.has(key)) return true;
    return node !== undefined && (node.kind !== 'list' || node.items.some(({ kind }) => kind !== 'map'));
  }

  node(key: Key<S>): Node | undefined {
    return this.given.get(key)?.node;
  }

  placeOf(key: Key<S>): Position {
    return this.node(key)?.at ?? this.at;
  }

  /** The key as the user spelt it. */
  label(key: Key<S>): string {
    return this.given.get(key)?.key ?? key;
  }

  /** A text, a flag or a choice. */
  get<K extends Key<S>>(key: K): z.output<TypeOf<S[K]>> | undefined {
    const node = this.node(key);
    return node && (this.reader.scalar(node, this.typeOf(key), this.label(key)) as z.output<TypeOf<S[K]>>);
  }

  number(key: Key<S>): number | undefined {
    const node = this.node(key);
    return node && this.reader.number(node, this.typeOf(key) as Numeric, this.label(key));
  }

  /** In nanoseconds, where a bare number counts `unit`s of them. */
  time(key: Key<S>, unit: number): number | undefined {
    const node = this.node(key);
    return node && this.reader.time(node, this.typeOf(key) as Numeric, this.label(key), unit);
  }

  numbers(key: Key<S>): number[] {
    const { element } = (this.typeOf(key) as z.ZodMiniArray<Numeric>).def;
    return this.items(key).flatMap((node) => this.reader.number(node, element, this.label(key)) ?? []);
  }

  texts(key: Key<S>): { text: string; at: Position }[] {
    const { element } = (this.typeOf(key) as z.ZodMiniArray<z.ZodMiniString<string>>).def;
    return this.items(key).flatMap((node) => {
      const text = this.reader.scalar(node, element, this.label(key));
      return text === undefined ? [] : [{ text, at: node.at }];
    });
  }

  /** A map of numbers. */
  counts(key: Key<S>): (Entry & { count: number | undefined })[] {
    const { valueType } = (this.typeOf(key) as z.ZodMiniRecord<z.ZodMiniString<string>, Numeric>).def;
    return this.entries(key).map((entry) => ({
      ...entry,
      count: this.reader.number(entry.node, valueType, entry.key),
    }));
  }

  entries(key: Key<S>): Entry[] {
    return this.reader.entries(this.node(key), this.label(key));
  }

  attributes(key: Key<S>, use: 'entity' | 'value' = 'value'): Attributes {
    return this.reader.attributes(this.entries(key), use);
  }

  objects<Inner extends Shape>(key: Key<S>, schema: { shape: Inner }, what: string): Fields<Inner>[] {
    return this.items(key).flatMap((node) => readMap(this.reader, node, schema, what) ?? []);
  }

  object<Inner extends Shape>(key: Key<S>, schema: { shape: Inner }): Fields<Inner> | undefined {
    const node = this.node(key);
    return node && readMap(this.reader, node, schema, `"${this.label(key)}"`);
  }

  /** Reports two keys that exclude each other, if both are given. */
  atMostOne(first: Key<S>, second: Key<S>): void {
    if (!this.node(first) || !this.node(second)) return;
    this.reader.report(
      this.placeOf(second),
      `"${first}" and "${second}" are both given`,
      'Keep one of them.',
    );
  }

  items(key: Key<S>): Node[] {
    return this.reader.items(this.node(key), this.label(key));
  }

  private typeOf(key: Key<S>): z.ZodMiniType {
    return this.shape[key].def.innerType;
  }
}

/** The fields of any object that has at least these keys. */
export type FieldsWith<S extends Shape> = Pick<Fields<S>, keyof Fields<S>>;

/** From each spelling of a key to the schema's. */
const spellingsOf = remembered(
  (shape: Shape) =>
    new Map(
      Object.keys(shape).flatMap((key) => [key, otherSpelling(key)].map((spelling) => [spelling, key])),
    ),
);

export function readMap<Inner extends Shape>(
  reader: Reader,
  node: Node,
  schema: { shape: Inner },
  what: string,
): Fields<Inner> | undefined {
  if (node.kind === 'map') return new Fields(reader, node, schema.shape, what);
  return reader.wrongType(node, what, 'a map of keys and values');
}
