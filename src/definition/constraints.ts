import { InputError } from '../errors.js';
import { standInScope } from '../expression/check.js';
import { code } from '../expression/code.js';
import { compileExpression } from '../expression/compile.js';
import { PLAIN_FUNCTIONS } from '../expression/functions/maths.js';
import { findFunction } from '../expression/functions/table.js';
import { toCondition } from '../expression/operators.js';
import type { Scope } from '../expression/scope.js';
import { mapParts, type Scalar, type Syntax } from '../expression/syntax.js';
import { choice, constant, type Value } from '../expression/value.js';
import { suggest } from '../suggest.js';
import type { Option, OptionValue } from './space-model.js';

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

export function constraintScope(names: Map<string, Value>): Scope {
  return {
    ...standInScope({ params: new Map(), functions: {} }),
    names,
    findFunction(name) {
      const found = findFunction(name, {});
      if (PLAIN_FUNCTIONS.has(name)) return found;
      throw new InputError(
        `${name}() means nothing in a constraint`,
        'Here there are options by their bare names, and the conversions and maths.',
      );
    },
  };
}

/** What constraints see of the values. `[0.5, 1.0]` are numbers, although one is kept as text for its spelling. */
function scalarsOf(values: OptionValue[]): Scalar[] {
  const areNumbers =
    values.every((value) => DECIMAL.test(String(value))) &&
    new Set(values.map(Number)).size === values.length;
  return values
    .map((value) => (areNumbers ? Number(value) : value))
    .map((value) => (typeof value === 'number' && Number.isSafeInteger(value) ? BigInt(value) : value));
}

/** The words that constraints may use: the options of one space. */
export class Vocabulary {
  readonly words: Map<string, { place: number; spellings: string[]; scalars: Scalar[] }>;
  private readonly scope: Scope;

  constructor(options: Option[]) {
    this.words = new Map(
      options.map(({ name, values }, place) => [
        name,
        { place, spellings: values.map(String), scalars: scalarsOf(values) },
      ]),
    );
    this.scope = constraintScope(
      new Map([...this.words].map(([name, { scalars }]) => [name, choice(code`0`, scalars.map(constant))])),
    );
  }

  /** Throws a constraint's mistake, or gives it with each value that it names in its option's own type. */
  check(syntax: Syntax): Syntax {
    const resolved = this.resolve(syntax);
    toCondition(compileExpression(resolved, this.scope), 'the constraint');
    return resolved;
  }

  private resolve(syntax: Syntax): Syntax {
    if (syntax.kind === 'name' && !this.words.has(syntax.name)) throw this.unknown(syntax.name);
    const inner = mapParts(syntax, (part) => this.resolve(part));
    if (inner.kind !== 'binary') return inner;
    const { operator, left, right } = inner;
    if (operator === 'in' && right.kind === 'list')
      return { ...inner, right: mapParts(right, (item) => this.valueOf(left, item)) };
    if (operator !== '==' && operator !== '!=') return inner;
    return { ...inner, left: this.valueOf(right, left), right: this.valueOf(left, right) };
  }

  private unknown(name: string): InputError {
    const isValue = [...this.words.values()].some(({ spellings }) => spellings.includes(name));
    const hint = isValue ? `Put a value in quotes: "${name}".` : suggest(name, this.words.keys());
    return new InputError(`there is no option called ${name}`, hint);
  }

  /** `protocol != "gprc"` would otherwise always hold, and say nothing. */
  private valueOf(word: Syntax, other: Syntax): Syntax {
    const option = word.kind === 'name' && this.words.get(word.name);
    if (!option || other.kind !== 'literal') return other;
    const { spellings, scalars } = option;
    const text = String(other.value);
    const isNumber = typeof other.value === 'number' || typeof other.value === 'bigint';
    const matches = scalars.filter((_, i) =>
      isNumber ? DECIMAL.test(spellings[i]) && Number(spellings[i]) === Number(text) : spellings[i] === text,
    );
    if (matches.length === 1) return { kind: 'literal', value: matches[0] };
    if (matches.length > 1)
      throw new InputError(`several values of ${word.name} equal ${text}`, 'Put the one you mean in quotes.');
    throw new InputError(`${word.name} is never ${isNumber ? text : `"${text}"`}`, suggest(text, spellings));
  }
}
