import type { Command } from 'commander';
import type { ConfigurationsOptions } from '../analysis/configurations/read.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { EXIT } from '../errors.js';
import { type Io, printResult } from './io.js';

interface ConfigurationsFlags extends ConfigurationsOptions {
  json?: boolean;
  html?: string;
}

const EXAMPLES = `
Exits with 0 if no run failed, 1 if some did, and 3 if all were test errors.

Examples:
  meltgen analyze configurations results.jsonl --html scoreboard.html
  meltgen analyze configurations runs.csv --outcome crashed --pass no
  meltgen analyze configurations traces.jsonl --options os.type,service.version`;

const moreNames = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];

async function configurationsAction(paths: string[], flags: ConfigurationsFlags, io: Io): Promise<void> {
  if (flags.html !== undefined) checkWritable(flags.html, paths);
  const { analyzeFiles } = await import('../analysis/configurations/read.js');
  const { describeConfigurations } = await import('../report/configurations.js');
  const { analysis, runs } = await analyzeFiles(paths, flags);
  printResult(io, flags.json, analysis, () => describeConfigurations(analysis, analysis.notes));
  if (flags.html !== undefined) {
    const { scoreboardPage } = await import('../report/scoreboard.js');
    saveFile(flags.html, scoreboardPage(analysis, runs, analysis.notes));
  }
  if (analysis.errors === analysis.runs) io.exitCode = EXIT.inconclusive;
  else io.exitCode = analysis.failures > 0 ? EXIT.failed : EXIT.success;
}

export function addConfigurationsCommand(analyze: Command, io: Io): void {
  analyze
    .command('configurations')
    .description('find the combinations of options under which runs fail')
    .argument('<results...>', "explore's results, CSV or Parquet tables, or files or folders of OTLP spans")
    .option('--outcome <column>', 'the column of a table that holds the outcome')
    .option('--pass <value>', 'the value in that column that is a pass')
    .option('--options <names>', 'use only these columns or attributes, such as protocol,batch', moreNames)
    .option('--json', 'print the result as JSON')
    .option('--html <file>', 'write the scoreboard')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: ConfigurationsFlags) => configurationsAction(paths, flags, io));
}
