import { type Command, InvalidArgumentError } from 'commander';
import type { RolloutOptions } from '../analysis/rollout/analyze.js';
import type { Look, Rollout, Verdict } from '../analysis/rollout/result.js';
import { HOUR, parseDuration } from '../definition/duration.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { describeMistake, EXIT } from '../errors.js';
import { type Io, interruptible, printResult } from './io.js';

interface RolloutFlags extends RolloutOptions {
  watch?: boolean;
  json?: boolean;
  html?: string;
}

const EXIT_CODES: Record<Verdict, number> = {
  promote: EXIT.success,
  halt: EXIT.failed,
  inconclusive: EXIT.inconclusive,
};

const EXAMPLES = `
Exits with 0 to promote, 1 to halt, and 3 if the data can't yet tell.

Examples:
  meltgen analyze rollout devices.csv --beta 4264 --stable 4252
  meltgen analyze rollout fleet --beta 4264 --stable 4252 --db fleet.duckdb --html rollout.html
  meltgen analyze rollout fleet --beta 4264-548923b591c6 --stable 4252-c2b7961f0a5b --repo firmware
  meltgen analyze rollout logs.jsonl --beta 4264 --stable 4252 --watch --looks 12h,1d,2d`;

function hours(text: string): number[] {
  try {
    return text.split(',').map((look) => parseDuration(look) / HOUR);
  } catch {
    throw new InvalidArgumentError('Expected times with their units, such as 24h,48h,72h.');
  }
}

const describeLook = ({ hours, verdict, reason }: Look): string =>
  `${hours === undefined ? 'look' : `look at ${Number(hours.toFixed(2))}h`}: ${verdict}. ${reason}`;

async function watch(paths: string[], flags: RolloutFlags, io: Io): Promise<Rollout | undefined> {
  const { watchRollout } = await import('../analysis/rollout/watch.js');
  io.stderr.write(`watching ${paths.join(', ')}; Ctrl-C stops\n`);
  return interruptible(io, (signal) =>
    watchRollout(paths, {
      ...flags,
      signal,
      onLook: (look) => io.stderr.write(`${describeLook(look)}\n`),
      onWait: (reason) => io.stderr.write(`waiting: ${describeMistake(reason)}\n`),
    }),
  );
}

async function show(rollout: Rollout, flags: RolloutFlags, io: Io): Promise<void> {
  const { describeRollout } = await import('../report/rollout.js');
  printResult(io, flags.json, rollout, describeRollout);
  if (flags.html === undefined) return;
  const { rolloutPage } = await import('../report/rollout-page.js');
  saveFile(flags.html, rolloutPage(rollout));
}

async function rolloutAction(paths: string[], flags: RolloutFlags, io: Io): Promise<void> {
  if (flags.html !== undefined) checkWritable(flags.html, [...paths, flags.db]);
  const { analyzeRollout } = await import('../analysis/rollout/analyze.js');
  const rollout = await (flags.watch ? watch(paths, flags, io) : analyzeRollout(paths, flags));
  if (rollout) await show(rollout, flags, io);
  const isInterrupted = !rollout || (flags.watch && rollout.isOpen);
  io.exitCode = isInterrupted ? EXIT.interrupted : EXIT_CODES[rollout.verdict];
}

export function addRolloutCommand(analyze: Command, io: Io): void {
  analyze
    .command('rollout')
    .description('say whether a Beta release is safe to promote')
    .argument('<data...>', 'event logs, OTLP files, CSV or Parquet tables, a --db file, or folders')
    .requiredOption('--beta <version>', 'the firmware version that is rolling out')
    .requiredOption('--stable <version>', 'the version that it would replace')
    .option('--db <file>', 'add the events to this DuckDB file, and judge all that it holds')
    .option('--looks <times>', 'when to decide, after the first upgrade; 24h,48h,72h by default', hours)
    .option('--repo <dir>', "the firmware's git repository, to follow error sites as their lines move")
    .option('--watch', 'read the data again as it grows, until a verdict or the last look')
    .option('--json', 'print the result as JSON')
    .option('--html <file>', 'write a dashboard')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: RolloutFlags) => rolloutAction(paths, flags, io));
}
