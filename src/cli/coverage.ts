import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { CoverageOptions, CoverageRun } from '../analysis/coverage/analyze.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { type Io, printResult, warn } from './io.js';

interface Flags extends CoverageOptions {
  lcov?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen coverage unit.info browser.info --path src/net
  meltgen coverage monday.info@4f2a91c friday.info@v2.1 --lcov projected.info
  meltgen coverage new.info --compare old.info@v2.0`;

/** A file's name and a revision may both hold an @, so the split is where a file's name ends. */
function parseRun(text: string): CoverageRun {
  if (existsSync(text)) return { file: text };
  const marks = [...text.matchAll(/@/g)].map(({ index }) => index);
  const mark = marks.findLast((index) => existsSync(text.slice(0, index))) ?? marks.at(-1);
  return mark ? { file: text.slice(0, mark), rev: text.slice(mark + 1) } : { file: text };
}

const addRun = (text: string, runs: CoverageRun[] = []) => [...runs, parseRun(text)];

export function addCoverageCommand(program: Command, io: Io): void {
  program
    .command('coverage')
    .argument(
      '<file[@rev]...>',
      'LCOV files, each with the revision that it was taken at (default: HEAD)',
      addRun,
    )
    .option('--rev <rev>', 'the revision to project onto (default: HEAD)')
    .option('--repo <dir>', 'the git repository (default: the working directory)')
    .option('--path <path>', "count one file or folder, named from the repository's root")
    .option('--compare <file[@rev]>', 'list the lines that only one side covers; repeatable', addRun)
    .option('--lcov <file>', 'write the known lines as LCOV')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', EXAMPLES)
    .action((runs: CoverageRun[], flags: Flags) => coverage(runs, flags, io));
}

async function coverage(runs: CoverageRun[], { lcov, json, ...options }: Flags, io: Io): Promise<void> {
  const { analyzeCoverage } = await import('../analysis/coverage/analyze.js');
  const { toLcov } = await import('../analysis/coverage/lcov.js');
  const { describeCoverage } = await import('../report/coverage.js');
  if (lcov)
    checkWritable(
      lcov,
      [...runs, ...(options.compare ?? [])].map(({ file }) => file),
    );
  const result = await analyzeCoverage(runs, options);
  for (const warning of result.warnings) warn(io, warning);
  if (lcov) saveFile(lcov, toLcov(result));
  printResult(io, json, result, describeCoverage);
}
