import { Vocabulary } from '../definition/constraints.js';
import { entryOf } from '../entry-of.js';
import { InputError, type Mistake, Mistakes, placing } from '../errors.js';
import type { Syntax } from '../expression/syntax.js';
import { Component, type Layer, NONE } from './component.js';
import { type Diagram, Diagrams, follow, namesIn } from './diagram.js';
import type { Constraint, Option, SpaceModel } from './model.js';
import { groupOptions } from './order.js';

/** A constraint, or one side of its `&&`, which need not tie the options of the other. */
interface Clause {
  constraint: Constraint;
  syntax: Syntax;
  options: number[];
}

/** Splits a space into its independent parts. Throws if it is empty or too tangled. */
export function solve({ options, constraints }: SpaceModel): Component[] {
  const vocabulary = new Vocabulary(options);
  const clauses = constraints.flatMap((constraint) => clausesOf(constraint, vocabulary));
  const groups = groupOptions(
    options.length,
    clauses.map((clause) => clause.options),
  );
  const levels = new Map(groups.flat().map((option, level) => [option, level]));
  const diagrams = new Diagrams(vocabulary, levels);
  let first = 0;
  return groups.map((group) => {
    const members = new Set(group);
    // A clause that reads no option goes with the first.
    const own = clauses.filter((clause) => members.has(clause.options[0] ?? 0));
    const root = conjoin(own, diagrams);
    const layers = placing(own[0]?.constraint.at, () => toLayers(root, group, first, options, diagrams));
    first += group.length;
    return new Component(layers);
  });
}

function clausesOf(constraint: Constraint, vocabulary: Vocabulary): Clause[] {
  const split = (syntax: Syntax): Syntax[] =>
    syntax.kind === 'binary' && syntax.operator === '&&'
      ? [syntax.left, syntax.right].flatMap(split)
      : [syntax];
  return split(placing(constraint.at, () => vocabulary.check(constraint.syntax))).map((syntax) => ({
    constraint,
    syntax,
    options: [...namesIn(syntax)].flatMap((name) => vocabulary.words.get(name)?.place ?? []),
  }));
}

function conjoin(clauses: Clause[], diagrams: Diagrams): Diagram {
  const rules = new Map<Constraint, Diagram>();
  for (const { constraint, syntax } of clauses) {
    const earlier = rules.get(constraint) ?? diagrams.always;
    rules.set(
      constraint,
      placing(constraint.at, () => diagrams.both(earlier, diagrams.of(syntax))),
    );
  }
  // From the bottom up, each constraint leaves most of what is built as it is.
  const sorted = [...rules].sort(([, a], [, b]) => b.level - a.level || 0);
  let all = diagrams.always;
  for (const [constraint, rule] of sorted) all = placing(constraint.at, () => diagrams.both(all, rule));
  if (all !== diagrams.never) return all;
  const needed = new Mistakes().attempt(undefined, () => minimalConflict(sorted, diagrams));
  if (!needed) {
    const message =
      'the constraints tied to this one contradict each other, and are too tangled to tell which';
    throw new InputError([
      { at: clauses[0].constraint.at, message, hint: 'Leave some out, to narrow it down.' },
    ]);
  }
  throw new InputError([contradiction([...rules.keys()].filter((each) => needed.has(each)))]);
}

/** From the last rule back, keeps each one without which those before it and those kept can all be met. */
function minimalConflict(rules: [Constraint, Diagram][], diagrams: Diagrams): Set<Constraint> {
  const needed = new Set<Constraint>();
  const prefixes = [diagrams.always];
  for (const [i, [, rule]] of rules.entries()) prefixes.push(diagrams.both(prefixes[i], rule));
  let core = diagrams.always;
  for (let i = rules.length - 1; core !== diagrams.never; i--) {
    if (diagrams.both(prefixes[i], core) === diagrams.never) continue;
    needed.add(rules[i][0]);
    core = diagrams.both(core, rules[i][1]);
  }
  return needed;
}

function contradiction(constraints: Constraint[]): Mistake {
  const [{ at, text }] = constraints;
  if (constraints.length === 1) return { at, message: `no configuration meets the constraint ${text}` };
  const lines = constraints.map(({ at, text }) => `\n    ${at.line > 0 ? `line ${at.line}: ` : ''}${text}`);
  return {
    at,
    message: `these constraints contradict each other, so no configuration is valid:${lines.join('')}`,
    hint: 'Change or remove one of them.',
  };
}

/** Spells a diagram out with a layer for every option of its group, whose levels start at `first`. */
function toLayers(
  root: Diagram,
  group: number[],
  first: number,
  options: Option[],
  diagrams: Diagrams,
): Layer[] {
  let states = [root];
  return group.map((option, depth) => {
    const width = options[option].values.length;
    diagrams.spend(states.length * width);
    const below = new Map<Diagram, number>();
    const next = Int32Array.from({ length: states.length * width }, (_, edge) => {
      const target = follow(states[Math.floor(edge / width)], first + depth, edge % width);
      return target === diagrams.never ? NONE : entryOf(below, target, () => below.size);
    });
    states = [...below.keys()];
    return { option, width, next };
  });
}
