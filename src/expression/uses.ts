import { InputError } from '../errors.js';
import { greatest } from '../numbers.js';
import { type Code, code, variable } from './code.js';
import { toNumber } from './to-code.js';
import { constant, describe, double, isNumber, repeat, type Value } from './value.js';

// What each place in a definition needs of the expression in it.

export const MOST_MEASUREMENTS = 100_000;
const SINGLE_VALUE_COUNTS = 5;

/** A number may also be written as a plain string, such as `valueFunction: "5"`. */
export function asNumber(value: Value, what: string): Value {
  if (value.kind === 'constant' && typeof value.value === 'string' && /^-?\d+(\.\d+)?$/.test(value.value)) {
    return constant(value.value.includes('.') ? Number(value.value) : BigInt(value.value));
  }
  toNumber(value, what);
  return value;
}

export function asNumberCode(value: Value, what: string): Code {
  return toNumber(asNumber(value, what), what);
}

export function mostMeasurements(value: Value): number {
  if (value.kind === 'choice') return greatest(value.options.map(mostMeasurements), 0);
  if (value.kind === 'list') return value.items.length;
  return value.kind === 'repeat' ? value.count : SINGLE_VALUE_COUNTS;
}

/** The list of numbers that a distribution takes. A single value counts five times. */
export function forEachMeasurement(value: Value, take: (measurement: Code) => Code): Code[] {
  const what = 'a measurement';
  switch (value.kind) {
    case 'list':
      if (value.items.length > MOST_MEASUREMENTS)
        throw new InputError(`found more than ${MOST_MEASUREMENTS} measurements`);
      return value.items.map((item) => take(toNumber(item, what)));
    case 'repeat': {
      const { counter, count, item } = value;
      return [code`for (${counter} = 0; ${counter} < ${count}; ${counter}++) ${take(toNumber(item, what))}`];
    }
    case 'choice':
      if (isNumber(value)) break;
      return [
        code`switch (${value.index}) {`,
        ...value.options.flatMap((option, i) => [
          code`case ${i}:`,
          ...forEachMeasurement(option, take),
          code`break;`,
        ]),
        code`}`,
      ];
  }
  const single = variable();
  const repeated = repeat(SINGLE_VALUE_COUNTS, () => double(single));
  return [code`${single} = ${asNumberCode(value, what)};`, ...forEachMeasurement(repeated, take)];
}

/** Calls `each` with every name that a severity can have, and keeps the choices between them. */
export function mapSeverities<T>(
  value: Value,
  each: (name: string) => T,
  among: (index: Code, options: T[]) => T,
): T {
  if (value.kind === 'constant' && typeof value.value === 'string') return each(value.value);
  if (value.kind === 'choice') {
    return among(
      value.index,
      value.options.map((option) => mapSeverities(option, each, among)),
    );
  }
  throw new InputError(
    `the severity is ${describe(value)}, expected a name such as INFO or a choice between names`,
    'Choose with severityDistributionCount, roundRobin, weighted or ? :.',
  );
}
