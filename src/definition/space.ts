import { dirname, isAbsolute, join } from 'node:path';
import { InputError, type Mistakes } from '../errors.js';
import { literal, parseExpression } from '../expression/parse.js';
import type { Scalar } from '../expression/syntax.js';
import { Vocabulary } from './constraints.js';
import { type Entry, isEmpty, type Node, parseDocuments, type ScalarNode } from './document.js';
import { type FieldsWith, readMap } from './fields.js';
import { checkSize, readText } from './files.js';
import { LIMITS } from './limits.js';
import type { Reader } from './reader.js';
import {
  type Constraint,
  type EntitySpace,
  type Option,
  type OptionValue,
  type SpaceModel,
  VARIABLE_NAME,
} from './space-model.js';
import * as schema from './space-schema.js';

type SpaceFields = FieldsWith<typeof schema.space.shape>;
type Written = ScalarNode & { value: Scalar };

/** An option of a space file is also an environment variable, which an attribute need not be. */
const NAMES = {
  variable: { form: VARIABLE_NAME, hint: 'Use letters, digits and _, as in batch_size.' },
  attribute: {
    form: /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/,
    hint: 'Use words of letters, digits and _, with dots between them, as in device.model.',
  },
};
const KEYWORDS = ['true', 'false', 'in'];

export const isSpace = (document: Node): boolean =>
  document.kind === 'map' &&
  document.entries.some(({ key }) => key === 'options') &&
  document.entries.every(({ key }) => Object.hasOwn(schema.spaceFile.shape, key));

/** The one document of a space file. */
export function spaceDocument(file: string, text: string, mistakes: Mistakes): Node {
  checkSize(file, Buffer.byteLength(text));
  const [document, second] = parseDocuments(file, text, mistakes);
  if (second) mistakes.add({ at: second.at, message: 'a space file has one document, and this is a second' });
  if (document) return document;
  const hint = 'Start with "options: { protocol: [grpc, http] }".';
  throw new InputError([{ at: { file, line: 1, column: 1 }, message: 'the file is empty', hint }]);
}

export function readSpaceModel(fields: SpaceFields): SpaceModel {
  const { options, constraints } = readSpace(fields, 'variable');
  return { options, constraints };
}

/** The `space` of an entity type or a fleet, beside its `attributes`. */
export function readEntitySpace(
  reader: Reader,
  node: Node | undefined,
  attributes: Entry[],
): EntitySpace | undefined {
  const space = node && reader.mistakes.attempt(node.at, () => inlineOrFromFile(reader, node));
  for (const { key, at } of attributes) {
    if (space?.options.some(({ name }) => name === key))
      reader.report(at, `"${key}" is both an attribute and an option of the space`, 'Keep one of them.');
  }
  for (const value of space?.scalars.flat() ?? []) reader.mistakes.attempt(node?.at, () => literal(value));
  return space;
}

function inlineOrFromFile(reader: Reader, node: Node): EntitySpace | undefined {
  if (node.kind === 'list' || isEmpty(node))
    return reader.wrongType(node, '"space"', 'a map with "options", or the path of a space file');
  if (node.kind === 'map') {
    const fields = readMap(reader, node, schema.space, 'a space');
    return fields && readSpace(fields, 'attribute');
  }
  const isInObject = node.at.line === 0;
  const file = isInObject || isAbsolute(node.text) ? node.text : join(dirname(node.at.file), node.text);
  const document = spaceDocument(file, readText(file), reader.mistakes);
  const fields = readMap(reader, document, schema.spaceFile, 'a space');
  return fields && readSpace(fields, 'variable');
}

function readSpace(fields: SpaceFields, names: keyof typeof NAMES): EntitySpace {
  const { reader } = fields;
  const entries = reader.limited(fields.entries('options'), LIMITS.options, 'options');
  if (fields.node('options') && fields.isBlank('options'))
    reader.report(fields.placeOf('options'), 'a space needs an option');
  const values = entries.map((entry) => {
    if (!NAMES[names].form.test(entry.key) || KEYWORDS.includes(entry.key))
      reader.report(entry.at, `"${entry.key}" cannot be the name of an option`, NAMES[names].hint);
    return readValues(reader, entry);
  });
  const options = entries.map(({ key }, i) => ({ name: key, values: values[i].map(asWritten) }));
  // Without its options, every constraint would seem to be wrong.
  const isSound = values.length > 0 && values.every(({ length }) => length > 0);
  return {
    options,
    constraints: isSound ? readConstraints(fields, options) : [],
    scalars: values.map((nodes) => nodes.map(({ value }) => value)),
  };
}

function readValues(reader: Reader, { key, at, node }: Entry): Written[] {
  if (isEmpty(node) || (node.kind === 'list' && node.items.length === 0))
    reader.report(at, `the option ${key} has no values`, `List them, as in ${key}: [a, b].`);
  const values = new Map<string, Written>();
  for (const item of reader.limited(reader.items(node, key), LIMITS.optionValues, `values of ${key}`)) {
    if (item.kind !== 'scalar' || item.value === null) {
      const hint = 'Put quotes around "null", and around text that has a colon or starts with { or [.';
      reader.wrongType(item, `a value of ${key}`, 'text, a number, true or false', hint);
    } else if (item.text.includes('\0')) {
      reader.report(item.at, `a value of ${key} has a NUL character, which no environment variable can hold`);
    } else if (values.has(item.text)) {
      reader.report(item.at, `${key} has the value "${item.text}" twice`);
    } else {
      values.set(item.text, { ...item, value: item.value });
    }
  }
  return [...values.values()];
}

function asWritten({ value, text }: Written): OptionValue {
  const plain = typeof value === 'bigint' ? Number(value) : value;
  const survivesJson = typeof plain !== 'number' || Number.isFinite(plain);
  return survivesJson && String(plain) === text ? plain : text;
}

function readConstraints(fields: SpaceFields, options: Option[]): Constraint[] {
  const { reader } = fields;
  const vocabulary = new Vocabulary(options);
  return reader.limited(fields.items('constraints'), LIMITS.constraints, 'constraints').flatMap((node) => {
    if (node.kind !== 'scalar' || node.value === null) {
      const hint = 'Put the whole of it in single quotes.';
      return reader.wrongType(node, 'a constraint', 'an expression', hint) ?? [];
    }
    const { text, at } = node;
    const syntax = reader.mistakes.attempt(at, () => vocabulary.check(parseExpression(text)));
    return syntax ? [{ syntax, text, at }] : [];
  });
}
