import { MILLISECOND } from '../definition/duration.js';
import type { Definition, Expectation } from '../definition/model.js';
import { SPAN_KINDS } from '../definition/span-kinds.js';
import { InputError, Mistakes } from '../errors.js';
import type { BuiltIn } from '../expression/call.js';
import { standInScope } from '../expression/check.js';
import { code, compile, reference } from '../expression/code.js';
import { compileExpression } from '../expression/compile.js';
import { PLAIN_FUNCTIONS } from '../expression/functions/maths.js';
import { findFunction } from '../expression/functions/table.js';
import { toCondition } from '../expression/operators.js';
import type { Scope } from '../expression/scope.js';
import type { Syntax } from '../expression/syntax.js';
import { bool, type Value } from '../expression/value.js';
import type { AnyValue, Metric, Span } from '../otlp/data.js';
import { spellValue } from '../otlp/differences.js';
import { findAttribute, type Item, pointOf, serviceNameOf } from '../otlp/item.js';
import { SIGNALS, type Signal } from '../otlp/signals.js';
import { suggest } from '../suggest.js';

type Plain = string | number | boolean;

/** What stands for a value that the item lacks: it passes no comparison but `!=`. */
const MISSING = Number.NaN;

const ITEM = code`item`;

const KINDS = ['UNSPECIFIED', ...SPAN_KINDS];
const STATUSES = ['UNSET', 'OK', 'ERROR'];

interface Name {
  kind: 'text' | 'double' | 'bool';
  /** The signal whose items have it. By default, all do. */
  signal?: Signal;
  /** All that it can be. */
  choices?: readonly string[];
  read(item: Item): Plain | undefined;
}

function ofSignal<S extends Signal>(
  signal: S,
  kind: Name['kind'],
  read: (record: Extract<Item, { signal: S }>['record']) => Plain | undefined,
): Name {
  return { kind, signal, read: (item) => (item.signal === signal ? read(item.record as never) : undefined) };
}

const textOf = (value: AnyValue): string => value.stringValue ?? spellValue(value);

const durationOf = (span: Span): number =>
  Number(span.endTimeUnixNano - span.startTimeUnixNano) / MILLISECOND;

function numberOf(metric: Metric): number | undefined {
  const point = pointOf(metric);
  return 'count' in point ? undefined : Number(point.asDouble ?? point.asInt);
}

const serviceOf = ({ resource }: Item): string | undefined => serviceNameOf(resource);

const NAMES = new Map<string, Name>([
  ['signal', { kind: 'text', choices: SIGNALS, read: (item) => item.signal }],
  [
    'name',
    { kind: 'text', read: (item) => (item.signal === 'logs' ? item.record.eventName : item.record.name) },
  ],
  ['service', { kind: 'text', read: serviceOf }],
  ['kind', { ...ofSignal('traces', 'text', (span) => KINDS[span.kind]), choices: KINDS }],
  ['status', { ...ofSignal('traces', 'text', (span) => STATUSES[span.status.code]), choices: STATUSES }],
  ['duration', ofSignal('traces', 'double', durationOf)],
  ['isRoot', ofSignal('traces', 'bool', (span) => span.parentSpanId === '')],
  ['severity', ofSignal('logs', 'text', (log) => log.severityText)],
  ['severityNumber', ofSignal('logs', 'double', (log) => log.severityNumber)],
  ['body', ofSignal('logs', 'text', (log) => textOf(log.body))],
  ['value', ofSignal('metrics', 'double', numberOf)],
]);

function toValue({ kind, read }: Name): Value {
  return { kind, code: code`(${read}(${ITEM}) ?? ${reference(kind === 'bool' ? false : MISSING)})` };
}

function readAttribute(item: Item, key: string): Plain {
  const value = findAttribute(item, key)?.value;
  if (!value) return MISSING;
  if (value.intValue !== undefined) return Number(value.intValue);
  return value.doubleValue ?? value.boolValue ?? textOf(value);
}

const HAS: BuiltIn = {
  signature: 'has(key)',
  gives: 'Whether the item or its resource has the attribute.',
  compile: (call) => bool(code`(${findAttribute}(${ITEM}, ${reference(call.text(0))}) !== undefined)`),
};

/** The other functions depend on how an item was generated, which a decoded one doesn't tell. */
const USABLE = new Set(['attr', 'param', 'env', ...PLAIN_FUNCTIONS]);

function scopeOf(signals: Signal[], definition: Definition): Scope {
  const names = [...NAMES].filter(([, { signal }]) => !signal || signals.includes(signal));
  return {
    ...standInScope(definition),
    names: new Map(names.map(([word, name]) => [word, toValue(name)])),
    attribute: (key) => ({ kind: 'mixed', code: code`${readAttribute}(${ITEM}, ${reference(key)})` }),
    findFunction(name) {
      const isUsers = Object.hasOwn(definition.functions, name);
      if (name === 'has' && !isUsers) return HAS;
      const found = findFunction(name, definition.functions);
      if (isUsers || USABLE.has(name)) return found;
      throw new InputError(
        `${name}() makes values, and means nothing in "where"`,
        'Here there are attr, has, param, env, and the conversions and maths.',
      );
    },
  };
}

/** `status != "error"` would otherwise select every span, and say nothing. */
function checkChoices(syntax: Syntax): void {
  if (syntax.kind === 'unary') checkChoices(syntax.operand);
  if (syntax.kind !== 'binary') return;
  const { operator, left, right } = syntax;
  for (const side of [left, right]) checkChoices(side);
  if (operator === 'in' && right.kind === 'list') for (const item of right.items) checkChoice(left, item);
  if (operator !== '==' && operator !== '!=') return;
  checkChoice(left, right);
  checkChoice(right, left);
}

function checkChoice(word: Syntax, other: Syntax): void {
  if (word.kind !== 'name' || other.kind !== 'literal') return;
  const [choices, text] = [NAMES.get(word.name)?.choices, String(other.value)];
  if (choices && !choices.includes(text))
    throw new InputError(`${word.name} is never "${text}"`, suggest(text, choices));
}

/** Gives `undefined` for an expectation that selects every item. Its mistakes have no position. */
export function compileWhere(
  { where, signals }: Expectation,
  definition: Definition,
): ((item: Item) => boolean) | undefined {
  if (!where) return undefined;
  const test = toCondition(compileExpression(where.syntax, scopeOf(signals, definition)), '"where"');
  checkChoices(where.syntax);
  return compile(ITEM, code`return ${test};`);
}

/** Throws one InputError that holds the mistakes of every `where`. */
export function checkWheres(definition: Definition): void {
  const mistakes = new Mistakes();
  for (const each of definition.expectations)
    mistakes.attempt(each.where?.at, () => compileWhere(each, definition));
  mistakes.throwIfAny();
}
