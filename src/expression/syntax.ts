/** A scalar known before the run. A bigint is an int; a number is a double, even when whole. */
export type Scalar = string | boolean | bigint | number;

export type BinaryOperator =
  '+' | '-' | '*' | '/' | '//' | '%' | '^' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '&&' | '||' | 'in';

/**
 * A parsed value. It is plain data, so that it can be passed to a worker thread.
 * `a.concat(b)` is the call `concat(a, b)`, and so is a template, with a text literal for each gap.
 */
export type Syntax =
  | { kind: 'literal'; value: Scalar }
  | { kind: 'list'; items: Syntax[] }
  | { kind: 'map'; entries: [key: string, value: Syntax][] }
  | { kind: 'call'; name: string; args: Syntax[] }
  | { kind: 'unary'; operator: '-' | '!'; operand: Syntax }
  | { kind: 'binary'; operator: BinaryOperator; left: Syntax; right: Syntax }
  | { kind: 'conditional'; test: Syntax; whenTrue: Syntax; whenFalse: Syntax }
  /** A bare word, with its dots. Only some contexts give words a meaning. */
  | { kind: 'name'; name: string };

/** A copy in which each direct part is replaced. */
export function mapParts(syntax: Syntax, replace: (part: Syntax) => Syntax): Syntax {
  switch (syntax.kind) {
    case 'list':
      return { ...syntax, items: syntax.items.map(replace) };
    case 'map':
      return { ...syntax, entries: syntax.entries.map(([key, value]) => [key, replace(value)]) };
    case 'call':
      return { ...syntax, args: syntax.args.map(replace) };
    case 'unary':
      return { ...syntax, operand: replace(syntax.operand) };
    case 'binary':
      return { ...syntax, left: replace(syntax.left), right: replace(syntax.right) };
    case 'conditional': {
      const [test, whenTrue, whenFalse] = [syntax.test, syntax.whenTrue, syntax.whenFalse].map(replace);
      return { ...syntax, test, whenTrue, whenFalse };
    }
    default:
      return syntax;
  }
}

/** The same text for the same syntax, and only for that. */
export const identityOfSyntax = (syntax: Syntax): string =>
  JSON.stringify(syntax, (_, value) => (typeof value === 'bigint' ? [String(value)] : value));
