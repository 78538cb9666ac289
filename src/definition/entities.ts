import { InputError, type Position } from '../errors.js';
import { checkExpression, evaluateConstant } from '../expression/check.js';
import { parseExpression } from '../expression/parse.js';
import { parseValue } from '../expression/parse-value.js';
import type { Syntax } from '../expression/syntax.js';
import { suggest } from '../suggest.js';
import { grouped } from '../words.js';
import { MINUTE } from './duration.js';
import type { Fields } from './fields.js';
import { describeCycle, postOrder } from './graph.js';
import { LIMITS } from './limits.js';
import { type AttributeOperation, type EntityType, type Modification, stepsOf } from './model.js';
import type { Names } from './names.js';
import type { Reader } from './reader.js';
import * as schema from './schema.js';
import { readEntitySpace } from './space.js';

type EntityFields = Fields<typeof schema.entityType.shape>;

const MODIFICATIONS = { ADD: 'add', REMOVE: 'remove', CHURN: 'churn' } as const;
const OPERATIONS = new Map([
  ['copyFromParent', { arguments: [2], usage: 'copyFromParent(type, key)' }],
  ['modifyFromParent', { arguments: [3, 4], usage: 'modifyFromParent(type, key, newKey, suffix)' }],
]);

/** `others` are types that the definition makes in some other way. `counts` replaces the counts of the types that it names. */
export function readEntityTypes(
  reader: Reader,
  all: EntityFields[],
  others: EntityType[],
  names: Names,
  counts: Record<string, number>,
): EntityType[] {
  const types = [...all.map((fields) => readEntityType(fields, names)), ...others];
  for (const [name, count] of Object.entries(counts)) {
    names.expect(name, undefined);
    const checked = reader.inRange(
      count,
      undefined,
      schema.entityType.shape.count.def.innerType,
      `--count ${name}`,
    );
    for (const type of types) if (type.name === name) type.count = checked ?? type.count;
  }
  checkSizes(reader, types);
  return parentsFirst(reader, types);
}

function readEntityType(fields: EntityFields, names: Names): EntityType {
  const { reader } = fields;
  const children: EntityType['children'] = new Map();
  for (const { key, at, node } of fields.entries('childrenDistribution')) {
    names.expect(key, at);
    const share = reader.expression(node, 'children');
    if (share) children.set(key, share);
  }
  return {
    name: fields.get('name') ?? '',
    at: fields.at,
    count: fields.number('count') ?? 1,
    attributes: fields.attributes('attributes', 'entity'),
    space: readEntitySpace(reader, fields.node('space'), fields.entries('attributes')),
    children,
    operations: fields
      .texts('attributeOperations')
      .flatMap(({ text, at }) => reader.mistakes.attempt(at, () => readOperation(reader, text, at)) ?? []),
    modifications: fields
      .objects('runtimeModifications', schema.modification, 'a modification')
      .flatMap(readModification),
  };
}

function readOperation(reader: Reader, text: string, at: Position): AttributeOperation {
  const call = parseExpression(text);
  const form = call.kind === 'call' ? OPERATIONS.get(call.name) : undefined;
  if (call.kind !== 'call' || !form) {
    const name = text.split('(')[0];
    throw new InputError(`unknown attribute operation "${name}"`, suggest(name, OPERATIONS.keys()));
  }
  if (!form.arguments.includes(call.args.length)) {
    throw new InputError(`expected ${form.usage}, but found ${call.args.length} arguments`);
  }
  const [parentType, key, newKey] = call.args
    .slice(0, 3)
    .map((part) => String(evaluateConstant(part, reader)));
  const suffix = readSuffix(call.args.at(3));
  if (suffix) checkExpression(suffix, 'entity', reader);
  return { at, parentType, key, newKey: newKey || key, suffix };
}

/** The suffix is an expression, given either as it is or within a string. */
function readSuffix(argument: Syntax | undefined): Syntax | undefined {
  if (argument?.kind !== 'literal' || typeof argument.value !== 'string') return argument;
  return argument.value === '' ? undefined : parseValue(argument.value);
}

function readModification(fields: Fields<typeof schema.modification.shape>): Modification[] {
  const type = fields.get('resourceModificationType');
  const quantity = fields.number('modificationQuantity');
  const every = fields.time('modificationFrequencyMinutes', MINUTE);
  const startAfter = fields.time('startAfterMinutes', MINUTE) ?? 0;
  const endAfter = fields.time('endAfterMinutes', MINUTE);
  if (!type || !quantity || !every || endAfter === undefined) return [];
  if (endAfter >= startAfter) return [{ kind: MODIFICATIONS[type], quantity, every, startAfter, endAfter }];
  fields.reader.report(fields.placeOf('endAfterMinutes'), '"endAfterMinutes" is before "startAfterMinutes"');
  return [];
}

function checkSizes(reader: Reader, types: EntityType[]): void {
  let entities = 0;
  for (const { name, at, count, modifications } of types) {
    let steps = 0;
    entities += count;
    for (const modification of modifications) {
      const times = stepsOf(modification);
      steps += times;
      if (modification.kind !== 'remove') entities += times * modification.quantity;
    }
    if (steps > LIMITS.modificationSteps) {
      const limit = grouped(LIMITS.modificationSteps);
      const message = `the modifications of "${name}" take ${grouped(steps)} steps, and the limit is ${limit}`;
      reader.report(at, message, 'Make them less frequent, or end them sooner.');
    }
    if (entities > LIMITS.entities) {
      const total = `${grouped(entities)} entities, counting those to be added`;
      reader.report(
        at,
        `"${name}" brings the total to ${total}, and the limit is ${grouped(LIMITS.entities)}`,
      );
      return;
    }
  }
}

function parentsFirst(reader: Reader, types: EntityType[]): EntityType[] {
  const parents = new Map(types.map(({ name }) => [name, [] as EntityType[]]));
  for (const type of types) for (const child of type.children.keys()) parents.get(child)?.push(type);
  return postOrder(
    types,
    ({ name }) => parents.get(name) ?? [],
    (cycle) => {
      const [parent, child] = cycle.reverse();
      const message = `childrenDistribution makes a cycle: ${describeCycle(cycle)}`;
      reader.report(parent.children.get(child.name)?.at, message, 'A type cannot be its own ancestor.');
    },
  );
}
