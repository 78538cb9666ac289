import { type Command, InvalidArgumentError } from 'commander';
import type { Definition } from '../definition/model.js';
import { checkSignals, type Signal } from '../otlp/signals.js';

export interface DefinitionFlags {
  seed?: number;
  set?: Record<string, string>;
  count?: Record<string, number>;
  copyCount?: number;
  load?: string;
  signals?: Signal[];
}

export function wholeNumber(least: number, most?: number): (text: string) => number {
  return (text) => {
    const number = /^\d+(e\d+)?$/.test(text) ? Number(text) : Number.NaN;
    if (Number.isSafeInteger(number) && number >= least && number <= (most ?? number)) return number;
    throw new InvalidArgumentError(
      `Expected a whole number from ${least} to ${most ?? '2^53 - 1'}, in digits only.`,
    );
  };
}

export function splitPair(text: string, example: string): [name: string, value: string] {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError(`Expected a name and a value, such as ${example}.`);
  return [text.slice(0, split), text.slice(split + 1)];
}

/** Gathers the uses of a repeatable `name=value` option. */
function pairs<T>(example: string, parse: (text: string) => T) {
  return (text: string, earlier: Record<string, T> | undefined): Record<string, T> => {
    const [name, value] = splitPair(text, example);
    return { ...earlier, [name]: parse(value) };
  };
}

/** Adds a command that reads a definition. */
export function definitionCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument('<path...>', 'YAML or JSON files, folders of them, or a shipped definition such as "starter"')
    .option('--seed <n>', "replace the definition's seed", wholeNumber(0))
    .option('--set <name=value>', 'set a param (repeatable)', pairs('rate=100', String))
    .option(
      '--count <type=n>',
      "replace an entity type's count (repeatable)",
      pairs('pod=5000', wholeNumber(0)),
    )
    .option('--copy-count <n>', 'replace the copy count of every log and root span', wholeNumber(1));
}

export function addWindowOptions(command: Command): Command {
  return command
    .option('--duration <time>', "how much of the run's clock to cover, such as 30s, 10m or 7d")
    .option('--skip <time>', 'leave out this much at the beginning')
    .option(
      '--load <stages>',
      'how much more often everything occurs: 10, or steps and ramps such as 30s:0..10,1m:10',
    )
    .option('--shard <i/n>', 'make only this part of the run, such as 3/8');
}

/** For the commands that send a run of the user's choosing. */
export function addRunOptions(command: Command): Command {
  command.option('--start <time>', "when the run's clock starts: an ISO 8601 time, or an offset such as -7d");
  addSignalsOption(addWindowOptions(command)).option(
    '--fast',
    'start so that the run ends now, and so send at full speed',
  );
  return addBatchOptions(command).option('--keep-going', 'carry on after a request has failed for good');
}

/** A command whose defaults differ gives its own help for the last two. */
export function addBatchOptions(
  command: Command,
  help = {
    age: "longest that an item waits for its batch, on the run's clock",
    inFlight: 'most requests under way at once',
  },
): Command {
  return command
    .option('--batch-items <n>', 'most spans, points or records in a request', wholeNumber(1))
    .option('--batch-bytes <n>', 'most bytes in a request', wholeNumber(1))
    .option('--batch-age <time>', help.age)
    .option('--in-flight <n>', help.inFlight, wholeNumber(1));
}

export function addSignalsOption(command: Command): Command {
  return command.option('--signals <list>', 'make only these, such as metrics or traces,logs', (text) =>
    checkSignals(
      text
        .toLowerCase()
        .trim()
        .split(/\s*,\s*/),
    ),
  );
}

export async function readDefinition(paths: string[], flags: DefinitionFlags): Promise<Definition> {
  const { loadDefinition } = await import('../definition/load.js');
  return loadDefinition(paths, {
    seed: flags.seed,
    params: flags.set,
    counts: flags.count,
    copyCount: flags.copyCount,
    load: flags.load,
    signals: flags.signals,
  });
}
