import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { EXIT, InputError } from '../errors.js';
import type { Report } from '../run/report.js';
import { type Io, printResult } from './io.js';

const EXAMPLES = `
Examples:
  meltgen merge reports/*.json
  kubectl logs -l job-name=meltgen --tail=-1 | meltgen merge --json`;

export function addMergeCommand(program: Command, io: Io): void {
  program
    .command('merge')
    .argument('[report...]', 'files that hold the reports of every shard; stdin for "-" or none')
    .option('--json', 'print the totals as JSON')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: { json?: boolean }) => merge(paths, flags.json, io));
}

async function readSource(path: string, io: Io): Promise<string> {
  if (path === '-') {
    if (!io.stdin.isTTY) return text(io.stdin);
    throw new InputError('no reports are given', 'Name their files, or pipe them in.');
  }
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${(error as Error).message}`);
  }
}

async function merge(paths: string[], json: boolean | undefined, io: Io): Promise<void> {
  const { findReports } = await import('../run/stored-report.js');
  const { mergeReports } = await import('../run/merge.js');
  const { describeRun, isDelivered } = await import('../report/run-summary.js');
  const found: Report[][] = [];
  for (const path of paths.length > 0 ? paths : ['-']) {
    found.push(findReports(await readSource(path, io), path === '-' ? 'stdin' : path));
  }
  const report = mergeReports(found.flat());
  // An interrupted shard may have delivered all that it planned, and still not its whole part.
  const isWhole = report.ended === 'complete' && isDelivered(report);
  for (const problem of report.problems) io.stderr.write(`${isWhole ? 'warning' : 'error'}: ${problem}\n`);
  printResult(io, json, report, describeRun);
  io.exitCode = isWhole ? EXIT.success : EXIT.failed;
}
