export const EXIT = { success: 0, failed: 1, badInput: 2, inconclusive: 3, interrupted: 130 } as const;

/** The exit code by which a user's command says that it could not test anything, as for `git bisect run`. */
export const CANNOT_TEST = 125;

/** A place in a user's file. Lines and columns count from 1. In objects, `file` is a path and both are 0. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

/** Something wrong with a user's input: what was found and expected, and the likely fix. */
export interface Mistake {
  message: string;
  hint?: string;
  at?: Position;
}

export function describePosition({ file, line, column }: Position): string {
  return line === 0 ? file : `${file}:${line}:${column}`;
}

export function describeMistake({ message, hint, at }: Mistake): string {
  const place = at ? `${describePosition(at)}: ` : '';
  return `${place}${message}${hint ? `\n  ${hint}` : ''}`;
}

/** Bad usage or input. The command line prints its message without a stack trace and exits 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly mistakes: Mistake[];

  constructor(mistakes: Mistake[] | string, hint?: string) {
    const list = typeof mistakes === 'string' ? [{ message: mistakes, hint }] : mistakes;
    super(list.map(describeMistake).join('\n'));
    this.mistakes = list;
  }
}

/** Gathers the mistakes of many independent steps, so that a user sees them all at once. */
export class Mistakes {
  private readonly found = new Map<string, Mistake>();

  add(mistake: Mistake): void {
    this.found.set(describeMistake(mistake), mistake);
  }

  /** Runs a step. If it throws an InputError, notes that (at `at`, unless it has a place) and goes on. */
  attempt<T>(at: Position | undefined, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const mistake of error.mistakes) this.add({ ...mistake, at: mistake.at ?? at });
      return undefined;
    }
  }

  /** In the order of the files. */
  list(): Mistake[] {
    return [...this.found.values()].sort(({ at: a }, { at: b }) =>
      a && b
        ? a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column
        : Number(!a) - Number(!b),
    );
  }

  throwIfAny(): void {
    if (this.found.size > 0) throw new InputError(this.list());
  }
}

/** Gives the mistakes that a step throws a place, unless they have one. */
export function placing<T>(at: Position | undefined, step: () => T): T {
  const mistakes = new Mistakes();
  const result = mistakes.attempt(at, step);
  mistakes.throwIfAny();
  return result as T;
}

/** Puts words before each mistake of an InputError, such as the flag that it is about. */
export const prefixed = (prefix: string, { mistakes }: InputError): InputError =>
  new InputError(mistakes.map(({ message, hint }) => ({ message: `${prefix}: ${message}`, hint })));

export function checkWhole(
  what: string,
  value: number,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const end = most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : '';
  throw new InputError(`${what} is ${value}, expected a whole number from ${least}${end}`);
}

/** The input lacks something that it may gain as it grows. */
export class NotThereYet extends InputError {}
