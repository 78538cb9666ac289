import type { Position } from '../errors.js';
import type { Scalar, Syntax } from '../expression/syntax.js';

/** `String(value)` is always the value as it was written, so `1.10` is text. */
export type OptionValue = string | number | boolean;

export interface Option {
  name: string;
  /** Distinct, also as text. */
  values: OptionValue[];
}

export interface Constraint {
  syntax: Syntax;
  /** How it was written. */
  text: string;
  at: Position;
}

export interface SpaceModel {
  options: Option[];
  /** Each must hold. */
  constraints: Constraint[];
}

/** A space whose options are attributes. */
export interface EntitySpace extends SpaceModel {
  /** Each option's values, typed as those of any other attribute are. */
  scalars: Scalar[][];
}

/** The name of an environment variable. */
export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
