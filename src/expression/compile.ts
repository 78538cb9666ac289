import { InputError } from '../errors.js';
import { suggest } from '../suggest.js';
import { Call, type Compiler } from './call.js';
import { type Code, code } from './code.js';
import { findFunction } from './functions/table.js';
import { applyBinary, applyUnary, toCondition } from './operators.js';
import { MOST_EXPRESSION_DEPTH } from './parse.js';
import type { Scope } from './scope.js';
import { identityOfSyntax, type Syntax } from './syntax.js';
import { choice, constant, type Value } from './value.js';

/** For each distinct call of a sequence function, a count. */
export type Sequences = Map<string, number>;

/** Room for an expression at the parser's limit, within another, within the lists of a file. */
const MOST_DEPTH = 2 * MOST_EXPRESSION_DEPTH + 50;

class ExpressionCompiler implements Compiler {
  readonly calls: Sequences = new Map();
  private draws = 0;
  private depth = 0;

  constructor(
    private readonly callsPerStep: Sequences,
    private readonly stepsTaken: Sequences,
  ) {}

  nextDraw(): number {
    return this.draws++;
  }

  sharedStep(call: Syntax, scope: Scope): Code {
    const sequence = identityOfSyntax(call);
    const earlier = this.calls.get(sequence) ?? 0;
    this.calls.set(sequence, earlier + 1);
    const stride = this.callsPerStep.get(sequence) ?? 1;
    const offset = (this.stepsTaken.get(sequence) ?? 0) + earlier;
    return stride === 1 && offset === 0 ? scope.step : code`(${scope.step} * ${stride} + ${offset})`;
  }

  compile(syntax: Syntax, scope: Scope): Value {
    if (++this.depth > MOST_DEPTH)
      throw new InputError(
        `with the text that it converts, the expression nests over ${MOST_DEPTH} levels deep`,
      );
    const value = this.compileKind(syntax, scope);
    this.depth--;
    return value;
  }

  private compileKind(syntax: Syntax, scope: Scope): Value {
    const inner = (part: Syntax): Value => this.compile(part, scope);
    switch (syntax.kind) {
      case 'literal':
        return constant(syntax.value);
      case 'list':
        return { kind: 'list', items: syntax.items.map(inner) };
      case 'map':
        return { kind: 'map', entries: checkKeys(syntax.entries).map(([key, value]) => [key, inner(value)]) };
      case 'unary':
        return applyUnary(syntax.operator, inner(syntax.operand));
      case 'binary':
        return applyBinary(syntax.operator, inner(syntax.left), inner(syntax.right));
      case 'conditional':
        return conditional(inner(syntax.test), inner(syntax.whenTrue), inner(syntax.whenFalse));
      case 'name':
        return scope.names?.get(syntax.name) ?? unknownName(syntax.name, scope);
      case 'call': {
        const { signature, compile } =
          scope.findFunction?.(syntax.name) ?? findFunction(syntax.name, scope.functions);
        return compile(new Call(syntax, signature, scope, this));
      }
    }
  }
}

function checkKeys(entries: [string, Syntax][]): [string, Syntax][] {
  if (entries.some(([key]) => key === '')) throw new InputError('a map has an empty key');
  return entries;
}

function conditional(test: Value, whenTrue: Value, whenFalse: Value): Value {
  const condition = toCondition(test, 'the test before ?');
  if (test.kind === 'constant') return test.value ? whenTrue : whenFalse;
  return choice(code`(${condition} ? 0 : 1)`, [whenTrue, whenFalse]);
}

function unknownName(name: string, scope: Scope): never {
  const fix = scope.params.has(name) ? `param("${name}")` : `"${name}" for text, or attr("${name}")`;
  const mayBeMisspelt = !scope.params.has(name) && /^[^.]*[a-z][^.]*$/.test(name);
  const nearest = mayBeMisspelt ? suggest(name, scope.names?.keys() ?? []) : undefined;
  throw new InputError(`unknown name ${name}`, nearest ?? `Write ${fix}.`);
}

/**
 * Types and compiles an expression. Identical calls of a sequence function take turns in one sequence,
 * which goes on from `stepsTaken`; `calls` says how many steps of each the expression takes.
 */
export function compileWithSequences(
  syntax: Syntax,
  scope: Scope,
  stepsTaken: Sequences,
): { value: Value; calls: Sequences } {
  const first = new ExpressionCompiler(new Map(), stepsTaken);
  const value = first.compile(syntax, scope);
  const { calls } = first;
  if ([...calls.values()].every((count) => count === 1)) return { value, calls };
  // Only now is it known how many calls share each step.
  return { value: new ExpressionCompiler(calls, stepsTaken).compile(syntax, scope), calls };
}

export function compileExpression(syntax: Syntax, scope: Scope): Value {
  return compileWithSequences(syntax, scope, new Map()).value;
}
