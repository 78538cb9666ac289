import type { Command } from 'commander';
import type { TrialsOptions } from '../analysis/trials/analyze.js';
import type { FinishedRun } from '../analysis/trials/gather.js';
import type { Trials, TrialsVerdict } from '../analysis/trials/result.js';
import { EXIT } from '../errors.js';
import { type Io, interruptible, printResult, showStatus, warn } from './io.js';
import { wholeNumber } from './options.js';

interface TrialsFlags extends TrialsOptions {
  json?: boolean;
}

const EXIT_CODES: Record<TrialsVerdict, number> = {
  fixed: EXIT.success,
  improved: EXIT.success,
  worse: EXIT.failed,
  'not shown': EXIT.inconclusive,
};

const EXAMPLES = `
Exits with 0 for fixed or improved, 1 for worse, and 3 for not shown.

Examples:
  meltgen analyze trials 14/1000 0/100
  meltgen analyze trials reports/before reports/after --test checkout
  meltgen analyze trials 14/1000 --run "npm test" --times 300`;

function exitCodeOf({ interrupted, verdict, samples }: Trials): number {
  if (interrupted) return EXIT.interrupted;
  if (verdict) return EXIT_CODES[verdict];
  return samples[0].runs > 0 ? EXIT.success : EXIT.inconclusive;
}

async function trialsAction(sources: string[], flags: TrialsFlags, io: Io): Promise<void> {
  const { analyzeTrials } = await import('../analysis/trials/analyze.js');
  const { describeFinishedRun, describeTrials } = await import('../report/trials.js');
  const shown = new Set<string>();
  const onRun = (run: FinishedRun) => {
    showStatus(io, '');
    if (run.outcome !== 'passes') io.stderr.write(`${describeFinishedRun(run, !shown.has(run.outcome))}\n`);
    shown.add(run.outcome);
    showStatus(io, `${run.number} of ${flags.times} runs done`);
  };
  const analyze = (signal?: AbortSignal) => analyzeTrials(sources, { ...flags, onRun, signal });
  // Reading files gathers nothing worth keeping, so there Ctrl-C ends the process as usual.
  const trials = await (flags.run === undefined ? analyze() : interruptible(io, analyze));
  if (shown.size > 0) showStatus(io, '');
  if (trials.interrupted) io.stderr.write('Interrupted. The runs that finished are counted.\n');
  printResult(io, flags.json, trials, describeTrials);
  for (const message of trials.warnings) warn(io, { message });
  io.exitCode = exitCodeOf(trials);
}

export function addTrialsCommand(analyze: Command, io: Io): void {
  analyze
    .command('trials')
    .description('tell how often a test fails, and whether a fix has changed that')
    .usage('[options] <before> [after]')
    .argument('[sample...]', 'counts such as 14/1000, or a file or folder of JUnit XML or OTLP spans')
    .option('--test <name>', 'only the test of this name, or those whose names contain it')
    .option('--ignore-params', 'count name[1] and name[2] as runs of one test')
    .option(
      '--run <command>',
      'gather the last sample: exit 0 is a pass, 125-127 an error, any other a failure',
    )
    .option('--times <n>', 'how many times to run the command', wholeNumber(1))
    .option('--timeout <time>', 'a run that takes longer is stopped and has failed; 10m by default')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', EXAMPLES)
    .action((sources: string[], flags: TrialsFlags) => trialsAction(sources, flags, io));
}
