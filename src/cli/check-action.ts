import { EXIT, InputError } from '../errors.js';
import { describeChecks } from '../report/verification.js';
import { checkFixtures } from '../verify/fixtures.js';
import { readGated } from './gate.js';
import { type Io, printResult } from './io.js';
import type { RunFlags } from './run.js';

export async function checkAction(paths: string[], flags: RunFlags, io: Io): Promise<void> {
  const { out: directory } = flags;
  if (directory === undefined || directory === '-')
    throw new InputError(
      '--check compares a run with files, and there are none',
      'Name their folder with --out.',
    );
  const comparison = await checkFixtures(await readGated(paths, flags, io), { ...flags, directory });
  printResult(io, flags.json, comparison, ({ checks }) => describeChecks(checks));
  if (comparison.passed) return;
  io.stderr.write('If the change is meant, write the files again: run the same command without --check.\n');
  io.exitCode = EXIT.failed;
}
