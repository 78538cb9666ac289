import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { InputError } from '../errors.js';
import { describeSpace, rowsAsText, spaceAsJson } from '../report/space.js';
import { coveringArray } from '../space/covering.js';
import { loadSpace } from '../space/load.js';
import type { Configuration } from '../space/model.js';
import { seededRandom } from '../space/random.js';
import { Space } from '../space/space.js';
import { type Io, warn } from './io.js';
import { wholeNumber } from './options.js';

interface SpaceFlags {
  sample?: number;
  cover?: 2 | 3;
  seed: number;
  json?: boolean;
}

const MOST_SAMPLED = 1_000_000;

const EXAMPLES = `
Examples:
  meltgen space space.yaml
  meltgen space space.yaml --sample 20 --seed 7
  meltgen space space.yaml --cover 2 --json`;

function* first(count: number, rows: Iterable<Configuration>): Generator<Configuration> {
  let taken = 0;
  for (const row of rows) {
    yield row;
    if (++taken === count) return;
  }
}

function chooseRows(space: Space, { sample, cover, seed }: SpaceFlags): Iterable<Configuration> | undefined {
  const random = seededRandom(seed);
  if (sample) return first(sample, space.shuffled(random));
  // All rows come before any output, so that a space over the limit prints only its error.
  return cover && [...coveringArray(space, cover, random)];
}

export function addSpaceCommand(program: Command, io: Io): void {
  program
    .command('space')
    .argument('<file>', 'a YAML or JSON file of options and constraints')
    .option(
      '--sample <n>',
      'print this many valid configurations, uniformly and without repeats',
      wholeNumber(1, MOST_SAMPLED),
    )
    .option('--cover <2|3>', 'print rows that hold every valid pair, or triple, of values', wholeNumber(2, 3))
    .option('--seed <n>', 'decides the rows', wholeNumber(0), 0)
    .option('--json', 'print the count and the rows as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (file: string, flags: SpaceFlags) => {
      if (flags.sample && flags.cover)
        throw new InputError('--sample and --cover are both given', 'Keep one of them.');
      const space = new Space(loadSpace(file));
      for (const warning of space.warnings()) warn(io, warning);
      if (flags.sample && flags.sample > space.size)
        warn(io, { message: `--sample is ${flags.sample}, and the space has only ${space.size}` });
      const rows = chooseRows(space, flags);
      const text = rows ? rowsAsText(space, rows) : [describeSpace(space)];
      await pipeline(flags.json ? spaceAsJson(space, rows) : text, io.stdout, { end: false });
    });
}
