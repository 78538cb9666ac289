import type { AttributeOperation, EntityType, Expression, Selection } from '../definition/model.js';
import type { EntitySpace } from '../definition/space-model.js';
import { entryOf } from '../entry-of.js';
import { InputError, type Mistakes } from '../errors.js';
import { type Code, code, compile, reference } from '../expression/code.js';
import { compileExpression, compileWithSequences, type Sequences } from '../expression/compile.js';
import { FIRST_HALF, hashItem, SECOND_HALF } from '../expression/hash.js';
import type { Scope, Settings } from '../expression/scope.js';
import type { Syntax } from '../expression/syntax.js';
import { toCode } from '../expression/to-code.js';
import { asNumberCode } from '../expression/uses.js';
import { asText, choice, constant, isNumber, join, type Value } from '../expression/value.js';
import { suggest } from '../suggest.js';
import { drawOptions } from './configurations.js';
import { type Roster, rosterOf } from './lifetimes.js';

/** What all that is compiled for one run shares. */
export interface Context extends Settings {
  seed: number;
  /** The run clock's zero, in milliseconds since 1970. */
  start: number;
  mistakes: Mistakes;
  warnings: Mistakes;
}

/** The entity that a generated function works on. */
export const ENTITY = code`entity`;

/** Attributes that read each other can double at each level, so that is cut short. */
const MOST_READS = 1000;
const MOST_READ_DEPTH = 50;

/**
 * The entities of one type. No value is stored: an attribute is code that works from the entity's index,
 * so a million entities take no more time to set up than one.
 */
export class Population {
  readonly name: string;
  readonly roster: Roster;
  private readonly attributes = new Map<string, (entity: Code) => Value>();
  private readonly parents = new Map<string, Int32Array>();
  private readonly selections = new Map<string, Roster>();
  private readonly reading: string[] = [];
  private reads = 0;

  /** `earlier` holds the types before this one, its parents' among them. */
  constructor(
    private readonly type: EntityType,
    private readonly context: Context,
    earlier: Map<string, Population>,
  ) {
    this.name = type.name;
    this.roster = rosterOf(type);
    for (const [key, { syntax }] of type.attributes) {
      this.attributes.set(key, (entity) => compileExpression(syntax, this.scope(entity, 'attribute', key)));
    }
    if (type.space) this.addOptions(type.space);
    const stepsTaken: Sequences = new Map();
    for (const operation of type.operations) {
      context.mistakes.attempt(operation.at, () =>
        this.apply(operation, earlier.get(operation.parentType), stepsTaken),
      );
    }
    for (const key of this.attributes.keys()) {
      context.mistakes.attempt(type.attributes.get(key)?.at ?? type.at, () => this.attribute(key, ENTITY));
    }
  }

  has(key: string): boolean {
    return this.attributes.has(key);
  }

  attribute(key: string, entity: Code): Value {
    const valueAt = this.attributes.get(key);
    if (!valueAt)
      throw new InputError(`${this.name} has no attribute "${key}"`, suggest(key, this.attributes.keys()));
    if (this.reading.includes(key)) {
      throw new InputError(`attributes read each other in a cycle: ${[...this.reading, key].join(' -> ')}`);
    }
    this.reads = this.reading.length === 0 ? 0 : this.reads + 1;
    if (this.reads > MOST_READS || this.reading.length > MOST_READ_DEPTH) {
      throw new InputError(
        `"${this.reading[0]}" reads more than ${MOST_READS} attributes, or more than ${MOST_READ_DEPTH} deep`,
      );
    }
    this.reading.push(key);
    try {
      return valueAt(entity);
    } finally {
      this.reading.pop();
    }
  }

  /** Every attribute of `ENTITY`. */
  resource(): [string, Value][] {
    return [...this.attributes.keys()].map((key) => [key, this.attribute(key, ENTITY)]);
  }

  /** An expression as a function of the entity. `path` keys its random draws, and `use` checks its type. */
  compile(syntax: Syntax, path: string[], use: (value: Value) => Code): (entity: number) => number {
    return compile(ENTITY, code`return +(${use(compileExpression(syntax, this.scope(ENTITY, ...path)))});`);
  }

  select({ filters, at }: Selection): Roster {
    if (filters.length === 0) return this.roster;
    const roster = entryOf(this.selections, JSON.stringify(filters), () =>
      this.roster.only(this.matching(filters)),
    );
    if (roster.size === 0) {
      const unknown = filters.find(({ key }) => !this.has(key));
      this.context.warnings.add({
        at,
        message: `no ${this.name} matches ${filters.map(({ key, value }) => `${key}=${value}`).join(' and ')}`,
        hint: unknown && suggest(unknown.key, this.attributes.keys()),
      });
    }
    return roster;
  }

  private addOptions(space: EntitySpace): void {
    const { seed, mistakes, warnings } = this.context;
    const path = [seed, 'entity', this.name, 'space'];
    const drawn = mistakes.attempt(this.type.at, () => drawOptions(space, path, warnings));
    // After a mistake the attributes still exist, or each use of one would be a further mistake.
    for (const [option, { name }] of space.options.entries()) {
      const values = space.scalars[option].map(constant);
      this.attributes.set(name, (entity) => choice(drawn?.[option](entity) ?? code`0`, values));
    }
  }

  private matching(filters: Selection['filters']): Int32Array {
    if (!filters.every(({ key }) => this.has(key))) return new Int32Array();
    const test = filters.reduce((all, { key, value: wanted }) => {
      const value = this.attribute(key, ENTITY);
      if (isNumber(value)) return code`${all} && ${toCode(value)} === ${Number(wanted || Number.NaN)}`;
      return code`${all} && ${toCode(asText(value))} === ${reference(wanted)}`;
    }, code`true`);
    const matches = compile<(entity: number) => boolean>(ENTITY, code`return ${test};`);
    const found: number[] = [];
    for (let entity = 0; entity < this.roster.size; entity++) if (matches(entity)) found.push(entity);
    return Int32Array.from(found);
  }

  private scope(entity: Code, ...path: string[]): Scope {
    const { params, functions, seed, start } = this.context;
    const half = (which: number): Code => code`${hashItem}(${which}, ${entity}, 0, 0)`;
    return {
      params,
      functions,
      start,
      path: [seed, 'entity', this.name, ...path],
      step: entity,
      index: entity,
      occurrence: code`0`,
      copy: code`0`,
      time: code`0`,
      hash: [half(FIRST_HALF), half(SECOND_HALF)],
      payloadCount: Infinity,
      attribute: (key) => this.attribute(key, entity),
    };
  }

  private apply(operation: AttributeOperation, parent: Population | undefined, stepsTaken: Sequences): void {
    const { at, parentType, key, newKey, suffix } = operation;
    const share = parent?.type.children.get(this.name);
    if (!parent || !share || parent.roster.size === 0 || !parent.has(key)) {
      const missing =
        share && !parent?.has(key)
          ? `its parent ${parentType} has no "${key}"`
          : `it has no ${parentType} as a parent`;
      this.context.warnings.add({ at, message: `${this.name} stays as it is, because ${missing}` });
      return;
    }
    const parents = entryOf(this.parents, parentType, () => parent.shareOut(this, share));
    const inherited = (entity: Code): Value => parent.attribute(key, code`${parents}[${entity}]`);
    if (!suffix) {
      this.attributes.set(newKey, inherited);
      return;
    }
    // Operations run one after another over all entities, so a later one goes on with their sequences.
    const before = new Map(stepsTaken);
    const suffixAt = (entity: Code) =>
      compileWithSequences(suffix, this.scope(entity, 'suffix', newKey), before);
    for (const [sequence, calls] of suffixAt(ENTITY).calls) {
      stepsTaken.set(sequence, (before.get(sequence) ?? 0) + calls * this.roster.size);
    }
    this.attributes.set(newKey, (entity) => join([inherited(entity), suffixAt(entity).value]));
  }

  /** Each child's first parent of this type. Later rounds give children only further parents. */
  private shareOut(children: Population, share: Expression): Int32Array {
    const takes = this.compile(share.syntax, ['children', children.name], (value) =>
      asNumberCode(value, 'the number of children'),
    );
    const parents = new Int32Array(children.roster.size).fill(this.roster.size - 1);
    for (let parent = 0, child = 0; parent < this.roster.size && child < parents.length; parent++) {
      const end = Math.min(parents.length, child + Math.trunc(takes(parent)));
      while (child < end) parents[child++] = parent;
    }
    return parents;
  }
}

export function populate(types: EntityType[], context: Context): Map<string, Population> {
  const populations = new Map<string, Population>();
  for (const type of types) populations.set(type.name, new Population(type, context, populations));
  return populations;
}
