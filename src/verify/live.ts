import type { Definition } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { milliseconds } from '../delivery/settings/flags.js';
import { InputError } from '../errors.js';
import { resolvePeriod } from '../run/period.js';
import { type Report, totalOf } from '../run/report.js';
import { run } from '../run/run.js';
import { counted, grouped } from '../words.js';
import type { Audit } from './audit.js';
import { DEFAULT_SETTLE, DEFAULT_TIMEOUT, type Listening, type VerifyOptions } from './options.js';
import { formatMilliseconds, openOutlet } from './outlet.js';
import { Pipeline } from './pipeline.js';
import type { Check, Judgement } from './result.js';
import { check, conclude, interrupted, type Verification } from './verification.js';
import { arrivalCheck, openAudit, sendingOf } from './workflow.js';

/** In milliseconds. */
interface Waits {
  settle: number;
  timeout: number;
}

/** How the pipeline behaved, whatever it did to the data. */
interface Passage {
  checks: Check[];
  /** Absent if the pipeline never started. */
  report?: Report;
  pipelineOutput?: string;
  /** Where meltgen took the pipeline's output. */
  listening: Listening;
  /** Whether the endpoint stayed shut though no command had ended. */
  isElsewhere?: boolean;
}

const hasPassed = (checks: Check[]): boolean => checks.every(({ passed }) => passed);

function resolveWaits({ settle = DEFAULT_SETTLE, timeout = DEFAULT_TIMEOUT }: VerifyOptions): Waits {
  const positive = (flag: string, text: string): number => {
    const time = milliseconds(flag, text);
    if (time) return time;
    throw new InputError(`${flag} is "${text}", expected a time above 0, such as 10s`);
  };
  return { settle: positive('--settle', settle), timeout: positive('--timeout', timeout) };
}

/** Shows the audit each batch on its way. The run may never begin, so it can be closed twice. */
function tee(destination: Destination, audit: Audit): Destination {
  const { name, origins, encoding, live } = destination;
  let closing: Promise<void> | undefined;
  return {
    name,
    origins,
    encoding,
    live,
    setShard: (number, count) => destination.setShard?.(number, count),
    async send(batch, giveUp) {
      audit.sending(batch);
      const outcome = await destination.send(batch, giveUp);
      audit.settled(batch, outcome);
      return outcome;
    },
    close: (complete) => (closing ??= destination.close(complete)),
  };
}

function deliveryCheck(report: Report): Check {
  const { ended, problems } = report;
  const losses = (['rejected', 'failed', 'unsent'] as const)
    .filter((field) => totalOf(report, field) > 0)
    .map((field) => `${grouped(totalOf(report, field))} ${field}`);
  if (ended !== 'complete') losses.push('and the run was cut short');
  const observed = [`${counted(totalOf(report, 'accepted'), 'items')} accepted`, ...losses].join(', ');
  const passed = losses.length === 0;
  return check('everything is delivered to the pipeline', passed, observed, passed ? [] : problems);
}

async function sendThrough(
  definition: Definition,
  destination: Destination,
  audit: Audit,
  options: VerifyOptions,
  { settle, timeout }: Waits,
): Promise<Passage> {
  const pipeline = new Pipeline(destination, options, timeout);
  const { halted } = pipeline;
  const outlet = await openOutlet(audit, options);
  const listening = { url: outlet.url, grpcUrl: outlet.grpcUrl };
  const passage: Passage = { checks: [], listening };
  try {
    await options.onListening?.(listening);
    options.onStage?.('starting');
    passage.checks = await pipeline.start(listening);
    passage.isElsewhere = !hasPassed(passage.checks) && !halted.aborted;
    if (!hasPassed(passage.checks)) return passage;
    options.onStage?.('sending');
    passage.report = await run(definition, { ...options, destination, workers: 1, abandon: halted });
    if (!halted.aborted) options.onStage?.('settling');
    else if (!options.signal?.aborted) passage.report.ended = 'failed';
    const settling = await outlet.settle(settle, timeout, halted);
    passage.checks.push(
      ...pipeline.survival(),
      deliveryCheck(passage.report),
      ...(settling ? [settling] : []),
    );
    return passage;
  } finally {
    // A pipeline flushes as it stops, so the outlet stays open for longer.
    passage.pipelineOutput = await pipeline.stop();
    await outlet.close();
  }
}

const NEEDING_ITEMS: Check['claim'][] = ['kept', 'sampled', 'maxLoss', 'whole', 'spanMetrics', 'extra'];

/** Whether items that did not arrive may be why a check failed. */
function lacksItems(judgement: Judgement): boolean {
  const failsExpectation = judgement.checks.some(
    ({ claim, passed }) => !passed && NEEDING_ITEMS.includes(claim),
  );
  const isShort = totalOf(judgement, 'received') < totalOf(judgement, 'sent');
  return totalOf(judgement, 'missing') > 0 || (failsExpectation && isShort);
}

const settleHint = (settle: number): string =>
  `If the pipeline holds data for more than ${formatMilliseconds(settle)}, to batch or to sample it, raise --settle.`;

const ENDPOINT_HINT =
  'If the pipeline receives at another address, give that as --endpoint. If it is slow to start, raise --timeout.';

const exportHint = ({ url, grpcUrl }: Listening): string =>
  `The pipeline must export OTLP/HTTP to ${url}, or OTLP/gRPC without TLS to ${grpcUrl}. ` +
  'Set these with --listen and --listen-grpc; ' +
  'an --exec command has them in MELTGEN_LISTEN and MELTGEN_LISTEN_GRPC.';

/** Sends through a pipeline, and judges what it sends back. */
export async function verifyLive(
  definition: Definition,
  destination: Destination,
  options: VerifyOptions,
): Promise<Verification> {
  const waits = resolveWaits(options);
  const audit = openAudit(definition, options, destination.encoding);
  const teed = tee(destination, audit);
  try {
    const passage = await sendThrough(definition, teed, audit, options, waits);
    const { checks, report, pipelineOutput } = passage;
    const start =
      report?.start ??
      new Date(resolvePeriod({ start: options.start ?? 'now' }, Date.now()).start).toISOString();
    if (options.signal?.aborted) return conclude(definition, { checks: [interrupted()], start, report });
    if (!report) {
      const hints = passage.isElsewhere ? [ENDPOINT_HINT] : [];
      return conclude(definition, { checks, start, pipelineOutput, hints });
    }
    options.onStage?.('judging');
    const judgement = audit.judge(sendingOf(options, start));
    const arrival = arrivalCheck(audit, options);
    const isLacking = !arrival.passed || lacksItems(judgement);
    const hints = [...(arrival.passed ? [] : [exportHint(passage.listening)]), settleHint(waits.settle)];
    return conclude(definition, {
      ...judgement,
      checks: [...checks, arrival, ...judgement.checks],
      hints: isLacking && hasPassed(checks) ? hints : [],
      start,
      report,
      pipelineOutput: isLacking || !hasPassed(checks) ? pipelineOutput : undefined,
    });
  } finally {
    audit.close();
    await teed.close(false);
  }
}
