import { InputError } from '../errors.js';
import { lastWhere } from '../numbers.js';
import { grouped } from '../words.js';
import { type Component, NONE } from './component.js';
import type { Configuration } from './model.js';
import { permutation, type Random } from './random.js';
import type { Space } from './space.js';

/** One byte each. docs/spaces.md states the limit. */
const MOST_CELLS = 100_000_000;
/** More candidates for each row make a shorter array, so small spaces get more of them. */
const MOST_CANDIDATES = 20;
const CANDIDATE_CELLS = 200_000;

const pairsBelow = (count: number): number => (count * (count - 1)) / 2;
const triplesBelow = (count: number): number => (count * (count - 1) * (count - 2)) / 6;

/**
 * Which pairs or triples of settings still need a row. A setting is one value of one option,
 * and all are numbered in the order of the options.
 */
class Tuples {
  readonly cells: number;
  private readonly done: Uint8Array;
  /** The first setting of each option. */
  private readonly firsts: number[] = [];
  private readonly owners: number[] = [];

  constructor(
    space: Space,
    private readonly strength: number,
  ) {
    for (const [option, { values }] of space.options.entries()) {
      this.firsts.push(this.owners.length);
      this.owners.push(...values.map(() => option));
    }
    const settings = this.owners.length;
    this.cells = [settings, pairsBelow(settings), triplesBelow(settings)][strength - 1];
    if (this.cells > MOST_CELLS) {
      throw new InputError(
        `${grouped(settings)} values make ${grouped(this.cells)} combinations of ${strength}, and the limit is ${grouped(MOST_CELLS)}`,
        'Cover pairs, take a sample, or leave out some options.',
      );
    }
    this.done = new Uint8Array(this.cells);
  }

  /** Each tuple that is still open when its turn comes, as a configuration in which nothing else is set. */
  *open(): Generator<Configuration> {
    for (let cell = this.done.indexOf(0); cell >= 0; cell = this.done.indexOf(0, cell + 1)) {
      const settings = this.settingsAt(cell);
      if (new Set(settings.map((setting) => this.owners[setting])).size < settings.length) continue;
      const partial = this.firsts.map(() => NONE);
      for (const setting of settings)
        partial[this.owners[setting]] = setting - this.firsts[this.owners[setting]];
      yield partial;
    }
  }

  setting(option: number, value: number): number {
    return this.firsts[option] + value;
  }

  /** How many open tuples a setting makes with those chosen. */
  gain(setting: number, chosen: number[]): number {
    let open = 0;
    this.visit(setting, chosen, (cell) => {
      open += 1 - this.done[cell];
    });
    return open;
  }

  cover(row: Configuration): void {
    const chosen: number[] = [];
    for (const [option, value] of row.entries()) {
      this.visit(this.setting(option, value), chosen, (cell) => {
        this.done[cell] = 1;
      });
      chosen.push(this.setting(option, value));
    }
  }

  /** Tuples are numbered by the combinatorial number system. */
  private visit(a: number, others: number[], each: (cell: number) => void): void {
    if (this.strength === 1) each(a);
    for (let i = 0; i < others.length; i++) {
      const [low, high] = [Math.min(a, others[i]), Math.max(a, others[i])];
      if (this.strength === 2) each(pairsBelow(high) + low);
      for (let j = 0; this.strength === 3 && j < i; j++) {
        const [least, most] = [Math.min(low, others[j]), Math.max(high, others[j])];
        each(triplesBelow(most) + pairsBelow(low + high + others[j] - least - most) + least);
      }
    }
  }

  private settingsAt(cell: number): number[] {
    let left = cell;
    return [triplesBelow, pairsBelow, (count: number) => count].slice(-this.strength).map((below) => {
      const setting = lastWhere(0, this.owners.length, (count) => below(count) <= left);
      left -= below(setting);
      return setting;
    });
  }
}

/**
 * Valid rows that hold every pair or triple of values that any valid configuration has.
 * Each row is built greedily around a tuple that none has yet, so the early rows cover the most.
 */
export function* coveringArray(space: Space, strength: 2 | 3, random: Random): Generator<Configuration> {
  if (strength !== 2 && strength !== 3)
    throw new InputError(`the strength must be 2 or 3, but found ${strength}`);
  const tuples = new Tuples(space, Math.min(strength, space.options.length));
  const candidates = Math.min(MOST_CANDIDATES, Math.ceil(CANDIDATE_CELLS / tuples.cells));
  const components: Component[] = [];
  for (const component of space.components)
    for (const { option } of component.layers) components[option] = component;
  for (const start of tuples.open()) {
    if (!start.every((value, option) => value === NONE || components[option].allows(start))) continue;
    const rows = Array.from({ length: candidates }, () => complete(start, space, components, tuples, random));
    const { row } = rows.reduce((best, each) => (each.gain > best.gain ? each : best));
    tuples.cover(row);
    yield row;
  }
}

/** Gives the other options, in random order, the possible value that covers the most. */
function complete(
  start: Configuration,
  { options }: Space,
  components: Component[],
  tuples: Tuples,
  random: Random,
): { row: Configuration; gain: number } {
  const row = [...start];
  const chosen = start.flatMap((value, option) => (value === NONE ? [] : tuples.setting(option, value)));
  let total = 0;
  for (const option of Array.from(permutation(random, BigInt(options.length)), Number)) {
    if (row[option] !== NONE) continue;
    // The fraction breaks ties.
    const ranked = options[option].values
      .map((_, value) => ({ value, gain: tuples.gain(tuples.setting(option, value), chosen) + random() }))
      .sort((a, b) => b.gain - a.gain);
    for (const { value, gain } of ranked) {
      row[option] = value;
      if (!components[option].allows(row)) continue;
      total += Math.floor(gain);
      break;
    }
    chosen.push(tuples.setting(option, row[option]));
  }
  return { row, gain: total };
}
