import { setFlagsFromString } from 'node:v8';
import type { Definition } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import type { SelfTelemetry } from '../delivery/self-telemetry.js';
import { EXIT, InputError, type Mistake } from '../errors.js';
import { describeProgress, describeRun, isDelivered } from '../report/run-summary.js';
import { resolvePeriod } from '../run/period.js';
import type { Report } from '../run/report.js';
import { run } from '../run/run.js';
import { readGated } from './gate.js';
import { type Io, showStatus, toJson, warn } from './io.js';
import type { RunFlags } from './run.js';

function warnOverStatus(io: Io, mistake: Mistake): void {
  showStatus(io, '');
  warn(io, mistake);
}

async function chooseDestination(paths: string[], flags: RunFlags, io: Io): Promise<Destination> {
  const { out, format } = flags;
  if (out === '-')
    return (await import('../delivery/stream.js')).streamDestination(io.stdout, format ?? 'json');
  if (out !== undefined)
    return (await import('../delivery/file.js')).fileDestination({ directory: out, format });
  if (format) {
    throw new InputError(
      '--format applies only to --out',
      format === 'event-log' ? undefined : `For an endpoint, write --protocol http/${format}`,
    );
  }
  return (await import('./endpoint.js')).openEndpoint(paths, flags, io);
}

/** Runs with a progress line and Ctrl-C, prints what went wrong and sets the exit code. */
export async function runAttended(
  definition: Definition,
  options: Parameters<typeof run>[1],
  io: Io,
): Promise<Report> {
  const interruption = new AbortController();
  const abandonment = new AbortController();
  const stopListening = io.onInterrupt(() => {
    if (interruption.signal.aborted) return abandonment.abort();
    showStatus(io, '');
    io.stderr.write(
      'Stopping when the requests under way are answered. Press Ctrl-C again to stop at once.\n',
    );
    interruption.abort();
  });
  const report = await run(definition, {
    ...options,
    signal: interruption.signal,
    abandon: abandonment.signal,
    onProgress: io.stderr.isTTY ? (progress) => showStatus(io, describeProgress(progress)) : undefined,
    onWarning: (mistake) => warnOverStatus(io, mistake),
  }).finally(() => {
    stopListening();
    showStatus(io, '');
  });
  const delivered = isDelivered(report);
  for (const problem of report.problems) io.stderr.write(`${delivered ? 'warning' : 'error'}: ${problem}\n`);
  if (report.ended === 'interrupted') io.exitCode = EXIT.interrupted;
  else io.exitCode = delivered ? EXIT.success : EXIT.failed;
  return report;
}

async function startSelfTelemetry(url: string | undefined, io: Io): Promise<SelfTelemetry | undefined> {
  if (url === undefined) return undefined;
  const telemetry = await import('../delivery/self-telemetry.js');
  return telemetry.startSelfTelemetry(url, (mistake) => warnOverStatus(io, mistake));
}

/** Finds out before the run whether it can have an answer key. The key needs the start that the run chooses. */
async function prepareTruth(
  definition: Definition,
  flags: RunFlags,
): Promise<((start: string) => void) | undefined> {
  const { truth: file } = flags;
  if (file === undefined) return undefined;
  const { requireTruthEnd, truth } = await import('../run/truth.js');
  requireTruthEnd(definition, resolvePeriod(flags, Date.now()));
  return (start) => saveFile(file, toJson(truth(definition, { ...flags, start })));
}

export async function runAction(paths: string[], flags: RunFlags, io: Io): Promise<void> {
  for (const file of [flags.report, flags.truth])
    if (file !== undefined) checkWritable(file, [...paths, flags.target]);
  const definition = await readGated(paths, flags, io);
  const writeTruth = await prepareTruth(definition, flags);
  // A run makes little garbage. Left alone, V8 would still double the room for it, seconds into a long one.
  setFlagsFromString('--semi-space-growth-factor=1');
  const telemetry = await startSelfTelemetry(flags.selfTelemetry, io);
  let report: Report | undefined;
  try {
    const destination = await chooseDestination(paths, flags, io);
    report = await runAttended(definition, { ...flags, destination, onBatch: telemetry?.record }, io);
    publish(report, flags, io);
    if (report.ended === 'complete') writeTruth?.(report.start);
  } finally {
    await telemetry?.close(report?.signals);
  }
}

function publish(report: Report, flags: RunFlags, io: Io): void {
  const results = flags.out === '-' ? io.stderr : io.stdout;
  results.write(flags.json ? toJson(report) : `${describeRun(report)}\n`);
  if (flags.out && flags.out !== '-' && io.exitCode !== EXIT.success) {
    io.stderr.write(`The run is incomplete, so ${flags.out} was left as it was.\n`);
  }
  if (flags.report !== undefined) saveFile(flags.report, toJson(report));
}
