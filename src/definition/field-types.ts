import * as z from 'zod/mini';
import { grouped } from '../words.js';

/** For each type of field, the words that follow "must be" in a message. */
export const wordings = z.registry<{ expected: string }>();

function expecting<T extends z.ZodMiniType>(expected: string, schema: T): T {
  wordings.add(schema, { expected });
  return schema;
}

export function optional<T extends z.ZodMiniType>(schema: T, description: string) {
  const field = z.optional(schema);
  z.globalRegistry.add(field, { description });
  return field;
}

export function required<T extends z.ZodMiniType>(schema: T, description: string) {
  const field = z.nonoptional(schema);
  z.globalRegistry.add(field, { description });
  return field;
}

/** Any scalar, read as it is written: `1.10` stays "1.10". */
export const text = expecting('text', z.string());
export const name = expecting('a name', z.string().check(z.minLength(1)));
export const flag = expecting('true or false', z.boolean());
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const value = z.unknown();
export const formula = z.union([z.number(), z.string()]);

export const mapOf = <T extends z.ZodMiniType>(values: T) => z.record(z.string(), values);

export function choice<const T extends string>(...choices: T[]) {
  return expecting(`one of ${choices.join(', ')}`, z.enum(choices));
}

/** A number, or a string with a constant expression that gives one. */
export type Numeric = z.ZodMiniUnion<readonly [z.ZodMiniType<number>, z.ZodMiniString<string>]>;

function numeric(expected: string, number: z.ZodMiniType<number>): Numeric {
  return expecting(expected, z.union([number, z.string()]));
}

export function whole(least: number, most = Number.MAX_SAFE_INTEGER): Numeric {
  const range =
    most === Number.MAX_SAFE_INTEGER ? `, at least ${least}` : ` from ${least} to ${grouped(most)}`;
  return numeric(`a whole number${range}`, z.int().check(z.gte(least), z.lte(most)));
}

export function between(least: number, most: number): Numeric {
  return numeric(`a number from ${least} to ${grouped(most)}`, z.number().check(z.gte(least), z.lte(most)));
}

export const share = between(0, 1);
export const finite = numeric('a finite number', z.number());
export const period = numeric('a number above 0, or a duration such as 250ms', z.number().check(z.gt(0)));
export const delay = numeric('a number, at least 0, or a duration such as 90s', z.number().check(z.gte(0)));
