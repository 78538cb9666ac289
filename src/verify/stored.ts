import type { Definition } from '../definition/model.js';
import { describePosition, InputError } from '../errors.js';
import { readRequests } from '../otlp/files.js';
import { batches } from '../run/batches.js';
import { resolvePeriod } from '../run/period.js';
import type { Audit } from './audit.js';
import type { VerifyOptions } from './options.js';
import { conclude, interrupted, type Verification } from './verification.js';
import { arrivalCheck, openAudit, sendingOf } from './workflow.js';

function refuseDelays({ expectations }: Definition): void {
  const timed = expectations.filter(({ claims }) => claims.some(({ kind }) => kind === 'maxDelay'));
  if (timed.length === 0) return;
  throw new InputError(
    timed.map(({ at }) => ({
      at,
      message: 'maxDelay cannot be judged with --received, since files do not say when an item arrived',
      hint: 'Remove it, or send through the pipeline with --endpoint and --listen.',
    })),
  );
}

async function receiveFiles(audit: Audit, path: string, stop?: AbortSignal): Promise<void> {
  for await (const { signal, encoding, body, at } of readRequests(path)) {
    if (stop?.aborted) return;
    try {
      audit.receive(signal, encoding, body);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      audit.refused(`${describePosition(at)}: ${error.message}`);
    }
  }
}

/** Judges the files that a pipeline wrote, against the run that the options describe. */
export async function verifyStored(
  definition: Definition,
  path: string,
  options: VerifyOptions,
): Promise<Verification> {
  refuseDelays(definition);
  const start = new Date(resolvePeriod(options, Date.now()).start).toISOString();
  const sending = sendingOf(options, start);
  const audit = openAudit(definition, options, 'protobuf');
  try {
    options.onStage?.('judging');
    for (const batch of batches(definition, sending)) audit.sending(batch);
    await receiveFiles(audit, path, options.signal);
    if (options.signal?.aborted) return conclude(definition, { checks: [interrupted()], start });
    const { checks, signals } = audit.judge(sending);
    const isAnotherRun = Object.values(signals).some(
      ({ received, unexpected, altered }) => received > 0 && unexpected + altered >= received,
    );
    const hint =
      `The files may hold another run. ` +
      `Give the --start and --seed of the one that was sent: these were ${start} and ${definition.seed}.`;
    return conclude(definition, {
      checks: [arrivalCheck(audit, options), ...checks],
      signals,
      hints: isAnotherRun ? [hint] : [],
      start,
    });
  } finally {
    audit.close();
  }
}
