import { type Clock, systemClock, whenAborted } from '../clock.js';
import type { Definition } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { ENDPOINTS, FIRST_ANSWERS } from '../delivery/endpoint-options.js';
import { isPrometheus } from '../delivery/prometheus.js';
import { checkWhole, InputError, type Mistake } from '../errors.js';
import { type BatchOptions, resolveBatching } from './batching.js';
import { Bottleneck } from './bottleneck.js';
import { Crew } from './crew.js';
import { Dispatcher } from './dispatcher.js';
import { identityOf } from './identity.js';
import { prometheusLookalikes } from './lookalikes.js';
import { isRelative, type Period, type PeriodOptions, resolvePeriod } from './period.js';
import { makePlan, requireEnd } from './plan.js';
import { progressOf } from './progress.js';
import { type Progress, type Report, type SentBatch, totalOf } from './report.js';
import { parseShard, shardName } from './shard.js';
import { chooseThreads, GZIP_COST } from './threads.js';
import type { Setup } from './worker-protocol.js';

export interface RunOptions extends PeriodOptions, BatchOptions {
  destination: Destination;
  /** Starts so that the run ends now, which sends all of it at full speed. */
  fast?: boolean;
  /** Makes only this part of the run, such as `3/8`. The parts are disjoint, and add up to the whole. */
  shard?: string;
  /** The threads that generate, the calling one included. By default it follows from the load. */
  workers?: number;
  /** The most requests under way at once. The default is 4 for each worker. */
  inFlight?: number;
  /** Carries on after a request has failed for good. */
  keepGoing?: boolean;
  /** Stops the run, which sends what it has in hand and then reports. */
  signal?: AbortSignal;
  /** Stops the run at once. What is under way counts as failed and uncertain. */
  abandon?: AbortSignal;
  clock?: Clock;
  /** Called a few times a second. */
  onProgress?(progress: Progress): void;
  onBatch?(batch: SentBatch): void;
  onWarning?(warning: Mistake): void;
}

const PROGRESS_MILLISECONDS = 250;
const IN_FLIGHT_PER_THREAD = 4;

function periodOf(definition: Definition, options: RunOptions, now: number): Period {
  const period = resolvePeriod(options, now);
  if (!options.destination.live) requireEnd(definition, period, 'files would grow until the disk is full');
  if (options.fast && options.start !== undefined) {
    throw new InputError('--fast chooses the start, and --start is given too');
  }
  const choosesStart = options.start === undefined && (options.fast || options.destination.live);
  const readsTheClock = choosesStart || (options.start !== undefined && isRelative(options.start));
  if (options.shard !== undefined && readsTheClock) {
    throw new InputError(
      'each shard would choose its own start, and so they would not add up to one run',
      `Give them all one absolute time, such as --start ${new Date(now).toISOString().replace(/\.\d+/, '')}.`,
    );
  }
  if (!choosesStart) return period;
  const elapsed = options.fast ? requireEnd(definition, period, '--fast needs one') : period.from;
  return resolvePeriod({ ...options, start: new Date(Math.floor(now - elapsed / 1e6)) }, now);
}

function endpointOf(destination: Destination): Setup['endpoint'] {
  const [options, firstAnswers] = [ENDPOINTS.get(destination), FIRST_ANSWERS.get(destination)];
  return options && firstAnswers && { options, firstAnswers };
}

/** Checks the options, compiles the definition and starts any workers. */
function prepare(definition: Definition, options: RunOptions, now: number) {
  const { destination, clock, shard } = options;
  const period = periodOf(definition, options, now);
  const plan = makePlan(
    definition,
    period,
    destination.encoding,
    resolveBatching(options),
    parseShard(shard),
  );
  if (shard !== undefined) destination.setShard?.(plan.options.shard.index + 1, plan.options.shard.count);
  const runClock = destination.live ? (now - period.start) * 1e6 : Infinity;
  const endpoint = clock ? undefined : endpointOf(destination);
  const threads = chooseThreads(
    definition,
    plan.planner,
    runClock,
    destination.compresses ? GZIP_COST : 1,
    options.workers,
  );
  const inFlight = checkWhole(
    'the most requests in flight',
    options.inFlight ?? IN_FLIGHT_PER_THREAD * threads,
    1,
    4096,
  );
  const { warnings, populations } = plan.generator;
  const collisions =
    destination.live && isPrometheus(destination.name) ? prometheusLookalikes(definition, populations) : [];
  for (const warning of [...warnings, ...collisions]) options.onWarning?.(warning);
  const setup = {
    definition,
    start: period.start,
    options: plan.options,
    endpoint,
    sharesScratch: !endpoint,
  };
  const crew = new Crew(plan.generator, destination, setup, threads, inFlight);
  return { period, planner: plan.planner, threads, inFlight, crew };
}

async function deliver(definition: Definition, options: RunOptions): Promise<Report> {
  const { destination, clock = systemClock, shard } = options;
  const began = clock.now();
  const seconds = (): number => (clock.now() - began) / 1000;
  const { period, planner, threads, inFlight, crew } = prepare(definition, options, began);
  const bottleneck = new Bottleneck(seconds(), () => crew.busyTimes());
  const dispatcher = new Dispatcher(planner, crew, {
    clock,
    start: destination.live ? period.start : undefined,
    inFlight,
    keepGoing: options.keepGoing ?? false,
    onBatch: options.onBatch,
  });
  const progress = progressOf(dispatcher, planner, period, destination.live);
  const timer = setInterval(() => {
    bottleneck.sample(seconds(), dispatcher.isBehind());
    options.onProgress?.(progress(seconds()));
  }, PROGRESS_MILLISECONDS);
  const listeners = [
    whenAborted(options.signal, () => dispatcher.stop('interrupted')),
    whenAborted(options.abandon, () => dispatcher.abandon('interrupted')),
  ];
  try {
    await dispatcher.run();
  } finally {
    clearInterval(timer);
    for (const stopListening of listeners) stopListening();
    await crew.close();
  }
  return {
    version: 1,
    ...identityOf(definition, period),
    shard: shardName(shard),
    destination: destination.name,
    workers: threads,
    seconds: seconds(),
    ended: dispatcher.ended,
    ...dispatcher.ledger.totals(),
    heldBack: bottleneck.heldBack,
  };
}

/** Generates a definition's data, delivers it, and closes the destination. */
export async function run(definition: Definition, options: RunOptions): Promise<Report> {
  let complete = false;
  try {
    const report = await deliver(definition, options);
    complete = report.ended === 'complete' && totalOf(report, 'failed') + totalOf(report, 'unsent') === 0;
    return report;
  } finally {
    await options.destination.close(complete);
  }
}
