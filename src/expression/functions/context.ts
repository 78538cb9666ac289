import { InputError } from '../../errors.js';
import { suggest } from '../../suggest.js';
import type { BuiltIn, Call } from '../call.js';
import { code } from '../code.js';
import { constant, double, int, isNumber, typeOf, type Value } from '../value.js';

function param(call: Call): Value {
  const name = call.text(0);
  const value = call.scope.params.get(name);
  if (value !== undefined) return constant(value);
  throw new InputError(
    `unknown param "${name}"`,
    suggest(name, call.scope.params.keys()) ?? 'Give it a default under params.',
  );
}

function environmentVariable(call: Call): Value {
  const name = call.text(0);
  const text = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  if (!text) return call.count > 1 ? call.value(1) : call.fail(`${name} isn't set, and there is no default`);
  if (call.count === 1) return constant(text);
  const isFlag = typeOf(call.value(1)) === 'bool';
  if (!isFlag && !isNumber(call.value(1))) return constant(text);
  // Windows keeps a space that is typed after a value.
  const word = text.trim();
  if (isFlag)
    return /^(true|false)$/i.test(word)
      ? constant(/^t/i.test(word))
      : call.fail(`${name} isn't true or false`);
  if (word === '' || !Number.isFinite(Number(word))) call.fail(`${name} isn't a number, and its default is`);
  return constant(call.areInts(1) && /^-?\d{1,18}$/.test(word) ? BigInt(word) : Number(word));
}

export const CONTEXT: BuiltIn[] = [
  {
    signature: 'index()',
    gives: "The entity's place in its type, from 0.",
    compile: (call) => int(call.scope.index),
  },
  {
    signature: 'occurrence()',
    gives: 'The occurrence, from 0. In an entity attribute, 0.',
    compile: (call) => int(call.scope.occurrence),
  },
  { signature: 'copy()', gives: 'The copy, from 0.', compile: (call) => int(call.scope.copy) },
  {
    signature: 'elapsed()',
    gives: "Seconds from the run's start to the occurrence, as a double. In an entity attribute, 0.0.",
    compile: (call) => double(code`(${call.scope.time} / 1e9)`),
  },
  {
    signature: 'attr(key)',
    gives: 'An attribute of the entity, with its type.',
    compile: (call) => call.scope.attribute(call.text(0)),
  },
  { signature: 'param(name)', gives: 'The value from `--set`, or else from `params`.', compile: param },
  {
    signature: 'env(name, default?)',
    gives: "An environment variable, read as the default's type. An empty one counts as unset.",
    compile: environmentVariable,
  },
];
