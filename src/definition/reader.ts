import * as z from 'zod/mini';
import { InputError, type Mistakes, type Position } from '../errors.js';
import { checkExpression, evaluateConstant } from '../expression/check.js';
import { literal, parseExpression } from '../expression/parse.js';
import { parseValue, quotingHint } from '../expression/parse-value.js';
import type { Scalar, Syntax } from '../expression/syntax.js';
import type { UserFunctions } from '../expression/user-functions.js';
import { greatest } from '../numbers.js';
import { suggest } from '../suggest.js';
import { grouped } from '../words.js';
import { describeNode, type Entry, isEmpty, type Node } from './document.js';
import { LONGEST, looksLikeDuration, parseDuration } from './duration.js';
import { type Numeric, wordings } from './field-types.js';
import { LIMITS } from './limits.js';
import type { Attributes, Expression } from './model.js';

type Use = Parameters<typeof checkExpression>[1];

/** Reads single values. It notes each mistake, and gives undefined or nothing in the value's place. */
export class Reader {
  readonly params = new Map<string, Scalar>();

  constructor(
    readonly mistakes: Mistakes,
    readonly functions: UserFunctions,
  ) {}

  report(at: Position | undefined, message: string, hint?: string): undefined {
    this.mistakes.add({ at, message, hint });
  }

  wrongType(node: Node, subject: string, expected: string, hint?: string): undefined {
    this.report(node.at, `${subject} must be ${expected}, but found ${describeNode(node)}`, hint);
  }

  /** A list that is over its limit reads as empty. */
  limited<T extends { at: Position }>(all: T[], most: number, what: string): T[] {
    if (all.length <= most) return all;
    return (
      this.report(
        all[most].at,
        `there are ${grouped(all.length)} ${what}, and the limit is ${grouped(most)}`,
      ) ?? []
    );
  }

  items(node: Node | undefined, key: string): Node[] {
    if (!node || isEmpty(node)) return [];
    if (node.kind === 'list') return node.items;
    const hint = node.kind === 'scalar' ? 'Put it between [ and ].' : 'Start each item with "- ".';
    return this.wrongType(node, `"${key}"`, 'a list', hint) ?? [];
  }

  entries(node: Node | undefined, key: string): Entry[] {
    if (!node || isEmpty(node)) return [];
    if (node.kind === 'map') return node.entries;
    return (
      this.wrongType(node, `"${key}"`, 'a map', 'Write each entry as "key: value", without a "- ".') ?? []
    );
  }

  /** A text, a flag or a choice. */
  scalar<T>(node: Node, type: z.ZodMiniType<T>, key: string): T | undefined {
    const choices = type instanceof z.ZodMiniEnum ? type.options.map(String) : [];
    const written = node.kind === 'scalar' && node.value !== null ? node.text : undefined;
    const meant = type instanceof z.ZodMiniBoolean ? toFlag(written) : toChoice(written, choices);
    const result = type.safeParse(meant);
    if (result.success) return result.data;
    const expected = wordings.get(type)?.expected ?? 'text';
    if (written === undefined) {
      return this.wrongType(node, `"${key}"`, expected, 'Put quotes around text that starts with {, [ or #.');
    }
    const hint = suggest(written, choices);
    return this.wrongType(node, `"${key}"`, expected, hint?.startsWith('Did') ? hint : undefined);
  }

  /** A number, or a constant expression. */
  number(node: Node, type: Numeric, key: string): number | undefined {
    const value = this.constant(node, type, key);
    return value === undefined ? undefined : this.inRange(value, node.at, type, key);
  }

  /** A duration, or a number of `unit`s, in nanoseconds. */
  time(node: Node, type: Numeric, key: string, unit: number): number | undefined {
    const written = node.kind === 'scalar' && typeof node.value === 'string' ? node.text : '';
    const value = looksLikeDuration(written) ? written : this.constant(node, type, key);
    if (value === undefined) return undefined;
    const units =
      typeof value === 'string' ? this.mistakes.attempt(node.at, () => parseDuration(value) / unit) : value;
    const checked = units === undefined ? undefined : this.inRange(units, node.at, type, key);
    if (checked === undefined) return undefined;
    const nanoseconds = Math.round(checked * unit);
    if (nanoseconds <= LONGEST && (nanoseconds > 0 || checked === 0)) return nanoseconds;
    return this.wrongType(node, `"${key}"`, `between 1ns and ${LIMITS.years} years`);
  }

  /** Holds a number to its field's range, whether it comes from a file or from an option. */
  inRange(value: Scalar, at: Position | undefined, type: Numeric, key: string): number | undefined {
    const result = type.def.options[0].safeParse(typeof value === 'bigint' ? Number(value) : value);
    if (result.success) return result.data;
    const found = typeof value === 'string' ? JSON.stringify(value) : value;
    return this.report(at, `"${key}" must be ${wordings.get(type)?.expected}, but found ${found}`);
  }

  private constant(node: Node, type: Numeric, key: string): Scalar | undefined {
    if (node.kind === 'scalar' && node.value !== null) {
      const { value } = node;
      if (typeof value !== 'string') return value;
      if (!value.endsWith('%') && /\w\(|^[-+*/%^().\deE\s]+$/.test(value)) {
        return this.mistakes.attempt(node.at, () => evaluateConstant(parseExpression(value), this));
      }
    }
    const hasSeparators = node.kind === 'scalar' && /^\d+[,_]\d/.test(node.text);
    const hint = hasSeparators ? 'Write numbers like 10000 or 0.5.' : undefined;
    return this.wrongType(node, `"${key}"`, wordings.get(type)?.expected ?? 'a number', hint);
  }

  attributes(entries: Entry[], use: Use): Attributes {
    const attributes: Attributes = new Map();
    for (const { key, at, node } of entries) {
      if (key === '') this.report(at, "an attribute's key cannot be empty");
      const expression = this.expression(node, use);
      if (expression) attributes.set(key, expression);
    }
    return attributes;
  }

  /** Where only numbers make sense, every string is an expression: `2*3` is not text there. */
  expression(node: Node | undefined, use: Use): Expression | undefined {
    if (!node) return undefined;
    const takesText = use === 'entity' || use === 'value' || use === 'severity';
    return this.mistakes.attempt(node.at, () => {
      const syntax = toSyntax(node, takesText ? parseValue : parseExpression, 0);
      if (nesting(syntax) > LIMITS.valueDepth) throw nestsTooDeep();
      try {
        checkExpression(syntax, use, this);
      } catch (error) {
        throw takesText && node.kind === 'scalar' ? withQuotingHint(error, node.text) : error;
      }
      return { syntax, at: node.at };
    });
  }
}

/** Text such as `count(*)` or `[main]` is read as an expression, and may even parse as one. */
function withQuotingHint(error: unknown, text: string): unknown {
  if (!(error instanceof InputError) || text.includes('${')) return error;
  return new InputError(
    error.mistakes.map((mistake) =>
      /^unknown/i.test(mistake.message) ? { ...mistake, hint: mistake.hint ?? quotingHint(text) } : mistake,
    ),
  );
}

function toSyntax(node: Node, parse: (text: string) => Syntax, depth: number): Syntax {
  if (depth > LIMITS.valueDepth) throw nestsTooDeep();
  const convert = (child: Node) => toSyntax(child, parse, depth + 1);
  if (node.kind === 'list') return { kind: 'list', items: node.items.map(convert) };
  if (node.kind === 'map')
    return { kind: 'map', entries: node.entries.map(({ key, node }) => [key, convert(node)]) };
  if (node.value === null) {
    const hint = 'Write "" for empty text. Put quotes around text that starts with {, [ or #.';
    throw new InputError([{ at: node.at, message: 'a value is missing', hint }]);
  }
  return typeof node.value === 'string' ? parse(node.value) : literal(node.value);
}

/** How deep lists and maps lie within each other, be they YAML's or an expression's. */
function nesting(syntax: Syntax): number {
  const deepest = (parts: Syntax[]) => greatest(parts.map(nesting), 0);
  switch (syntax.kind) {
    case 'list':
      return 1 + deepest(syntax.items);
    case 'map':
      return 1 + deepest(syntax.entries.map(([, value]) => value));
    case 'call':
      return deepest(syntax.args);
    case 'conditional':
      return deepest([syntax.whenTrue, syntax.whenFalse]);
    default:
      return 0;
  }
}

function nestsTooDeep(): InputError {
  return new InputError(
    `the value nests lists and maps deeper than the limit of ${LIMITS.valueDepth} levels`,
  );
}

/** YAML 1.1, which many tools still write, also has yes, no, on and off. */
export function toFlag(written = ''): boolean | undefined {
  if (/^(true|yes|on)$/i.test(written)) return true;
  return /^(false|no|off)$/i.test(written) ? false : undefined;
}

function toChoice(written: string | undefined, choices: string[]): string | undefined {
  const letters = (text = '') => text.toLowerCase().replace(/[-_\s]/g, '');
  return choices.find((choice) => letters(choice) === letters(written)) ?? written;
}
