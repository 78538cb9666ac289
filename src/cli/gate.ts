import { formatDuration } from '../definition/duration.js';
import type { Definition } from '../definition/model.js';
import { InputError } from '../errors.js';
import { isRelative } from '../run/period.js';
import { printable } from '../text.js';
import type { Io } from './io.js';
import { readDefinition } from './options.js';
import type { RunFlags } from './run.js';

/** The definition of a run, with its roll-out paused if `--gate` finds that it should be. */
export async function readGated(paths: string[], flags: RunFlags, io: Io): Promise<Definition> {
  const planned = await readDefinition(paths, flags);
  if (!flags.gate) return planned;
  const { start, out, fast } = flags;
  if (start === undefined ? out === undefined || fast : isRelative(start))
    throw new InputError(
      '--gate rehearses the run, and so needs a fixed start',
      'Add one, such as --start 2025-01-01.',
    );
  const { gateRollout } = await import('../analysis/rollout/gate.js');

  const { definition, halt } = await gateRollout(planned, { start });
  const outcome = halt
    ? `pauses at ${formatDuration(definition.fleet?.pauseAt ?? 0)}, when ${halt.beta} is halted. ${halt.reason}`
    : 'goes on: no look halts it.';
  io.stderr.write(`The roll-out ${printable(outcome, 1000)}\n`);
  return definition;
}
