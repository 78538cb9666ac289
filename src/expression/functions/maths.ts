import { type BuiltIn, type Call, nameOf } from '../call.js';
import { type Code, code, commas } from '../code.js';
import { parseExpression } from '../parse.js';
import { fold, toNumber } from '../to-code.js';
import { bool, constant, double, int, join, type Value } from '../value.js';

const MOST_INNER_CONVERSIONS = 10;

/** The text may come from a param, and so may lead back to itself. */
function compileText(call: Call): Value {
  const { conversions = { count: 0 } } = call.scope;
  if (conversions.count++ > MOST_INNER_CONVERSIONS)
    call.fail(`its text leads to more than ${MOST_INNER_CONVERSIONS} further texts to convert, or to itself`);
  return call.compile(parseExpression(call.text(0)), { ...call.scope, conversions });
}

/** A conversion's argument is a number, or an expression in a string. */
function conversion(name: string, gives: string, convert: (number: Code) => Value): BuiltIn {
  return {
    signature: `${name}(value)`,
    gives,
    compile(call) {
      const given = call.value(0);
      const isSource = given.kind === 'constant' && typeof given.value === 'string';
      const value = isSource ? compileText(call) : given;
      return fold(convert(toNumber(value, `the value in ${name}()`)), [value]);
    },
  };
}

export const CONVERSIONS: BuiltIn[] = [
  conversion('getDouble', 'A number, or an expression in a string, as a double.', double),
  conversion('getLong', 'The same, truncated toward zero to an int.', (x) => int(code`Math.trunc(${x})`)),
  conversion('getBoolean', 'True when the same **is** 0.', (x) => bool(code`(${x} === 0)`)),
  {
    signature: 'concat(values...)',
    gives: 'The values as one text. `a.concat(b)` is the same as `concat(a, b)`.',
    compile: (call) => join(call.all()),
  },
];

type Result = 'int' | 'double' | 'as given';

type Apply = (...x: number[]) => number;

function calculate(call: Call, result: Result, apply: Apply): Value {
  const positions = [...call.syntax.args.keys()];
  const value = code`${apply}(${commas(positions.map((i) => call.number(i)))})`;
  const isInt = result === 'int' || (result === 'as given' && call.areInts(...positions));
  return fold(isInt ? int(value) : double(value), call.all());
}

function maths(signature: string, gives: string, result: Result, apply: Apply): BuiltIn {
  return { signature, gives, compile: (call) => calculate(call, result, apply) };
}

const clamp = (x: number, low: number, high: number): number => Math.min(high, Math.max(low, x));
const roundToScale = (x: number, scale: number): number => Math.round(x * scale) / scale;

/** A power takes longer than the rounding, so a constant one is worked out beforehand. */
function round(call: Call): Value {
  if (call.count === 1) return calculate(call, 'int', Math.round);
  const [x, decimals] = [call.number(0), call.known(1)];
  const scale = decimals === undefined ? code`10 ** (${call.number(1)})` : 10 ** decimals;
  return fold(double(code`${roundToScale}(${x}, ${scale})`), call.all());
}

export const MATHS: BuiltIn[] = [
  maths('abs(x)', 'The magnitude.', 'as given', Math.abs),
  maths('min(x...)', 'The least.', 'as given', Math.min),
  maths('max(x...)', 'The greatest.', 'as given', Math.max),
  maths('clamp(x, low, high)', '`x`, kept within the range.', 'as given', clamp),
  maths('floor(x)', 'The int at or below.', 'int', Math.floor),
  maths('ceil(x)', 'The int at or above.', 'int', Math.ceil),
  {
    signature: 'round(x, decimals?)',
    gives: 'The nearest int or, with `decimals`, a double. Halves go up.',
    compile: round,
  },
  maths('sqrt(x)', 'The square root.', 'double', Math.sqrt),
  maths('pow(x, y)', '`x` to the power `y`, as a double.', 'double', Math.pow),
  maths('exp(x)', 'e to the power `x`.', 'double', Math.exp),
  maths('log(x)', 'The natural logarithm.', 'double', Math.log),
  maths('log2(x)', 'The logarithm to base 2.', 'double', Math.log2),
  maths('log10(x)', 'The logarithm to base 10.', 'double', Math.log10),
  maths('sin(x)', 'The sine, in radians.', 'double', Math.sin),
  maths('cos(x)', 'The cosine.', 'double', Math.cos),
  maths('tan(x)', 'The tangent.', 'double', Math.tan),
  { signature: 'pi()', gives: 'π.', compile: () => constant(Math.PI) },
];

/** These depend on nothing but their arguments, so they also serve where there is no item. */
export const PLAIN_FUNCTIONS = new Set([...CONVERSIONS, ...MATHS].map(({ signature }) => nameOf(signature)));
