import { type Command, Option } from 'commander';
import type { Format } from '../otlp/signals.js';
import type { BatchOptions } from '../run/batching.js';
import type { PeriodOptions } from '../run/period.js';
import type { RunOptions } from '../run/run.js';
import { addEndpointOptions, type EndpointFlags } from './endpoint-flags.js';
import type { Io } from './io.js';
import { addRunOptions, type DefinitionFlags, definitionCommand, wholeNumber } from './options.js';

type RunChoices = Pick<RunOptions, 'fast' | 'shard' | 'workers' | 'inFlight' | 'keepGoing'>;

export interface RunFlags extends DefinitionFlags, EndpointFlags, PeriodOptions, BatchOptions, RunChoices {
  out?: string;
  format?: Format;
  gate?: boolean;
  check?: boolean;
  selfTelemetry?: string;
  report?: string;
  truth?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen run starter                                   live, until Ctrl-C
  meltgen run shop.yaml --duration 1h --out fixtures    the same files every time
  meltgen run shop.yaml --duration 1h --out fixtures --check
  meltgen run shop.yaml --start -7d                     a week of history, then live
  meltgen run shop.yaml --duration 10m --fast --copy-count 1000 --report run.json`;

export function addRunCommand(program: Command, io: Io): void {
  const command = definitionCommand(program, 'run');
  const sendingOptions = addEndpointOptions(command);
  command
    .addOption(
      new Option('--out <dir>', 'write files to this folder instead, or to stdout for "-"').conflicts(
        sendingOptions,
      ),
    )
    .addOption(
      new Option('--format <name>', 'how --out writes, json by default').choices([
        'json',
        'protobuf',
        'event-log',
      ]),
    )
    .addOption(
      new Option(
        '--check',
        'write nothing, and fail if the files in --out differ from what would be written',
      ).conflicts([...sendingOptions, 'fast', 'report', 'truth', 'selfTelemetry']),
    );
  addRunOptions(command)
    .option('--gate', "pause a fleet's roll-out at the look at which the analysis would halt it")
    .option('--workers <n>', 'threads that generate, chosen from the load by default', wholeNumber(1))
    .option('--self-telemetry <url>', "send the run's own metrics and spans to this OTLP/HTTP receiver")
    .option('--report <file>', 'write the totals to a JSON file')
    .option('--truth <file>', 'write the answer key to a JSON file')
    .option('--json', 'print the totals as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: RunFlags) => {
      if (flags.check) return (await import('./check-action.js')).checkAction(paths, flags, io);
      // Node's HTTP client leaves a little garbage for each request, which V8 would let grow fourfold.
      (await import('node:v8')).setFlagsFromString('--heap-growing-percent=30');
      const { runAction } = await import('./run-action.js');
      await runAction(paths, flags, io);
    });
}
