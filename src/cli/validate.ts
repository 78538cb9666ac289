import type { Command } from 'commander';
import { type Io, printResult, warn } from './io.js';
import {
  addSignalsOption,
  addWindowOptions,
  type DefinitionFlags,
  definitionCommand,
  readDefinition,
} from './options.js';

interface ValidateFlags extends DefinitionFlags {
  start?: string;
  duration?: string;
  skip?: string;
  shard?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen validate shop.yaml
  meltgen validate shop.yaml --duration 7d --count pod=5000 --json`;

export function addValidateCommand(program: Command, io: Io): void {
  addSignalsOption(addWindowOptions(definitionCommand(program, 'validate')))
    .option('--start <time>', "the run's start, on which daily and weekly traffic depend")
    .option('--json', 'print the counts as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: ValidateFlags) => {
      const definition = await readDefinition(paths, flags);
      const { checkWheres } = await import('../verify/where.js');
      checkWheres(definition);
      const { forecast } = await import('../run/forecast.js');
      const { describeForecast } = await import('../report/forecast.js');
      const result = forecast(definition, flags);
      for (const warning of result.warnings) warn(io, warning);
      printResult(io, flags.json, result, describeForecast);
    });
}
