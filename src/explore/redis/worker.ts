import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { configurationOf, type TestResult } from '../../analysis/configurations/results-file.js';
import { systemClock, waitUpTo } from '../../clock.js';
import { InputError } from '../../errors.js';
import type { Conjunction, OptionValue, SpaceFile } from '../../space/model.js';
import { Space } from '../../space/space.js';
import { meets } from '../../statistics/rules/evidence.js';
import { slotsFor, stoppable } from '../local.js';
import { createTester, type TesterOptions } from '../tester.js';
import { connect } from './link.js';
import type { RedisOptions } from './options.js';
import { HEARTBEAT_MILLISECONDS, jobSchema, register, resign } from './registry.js';

const FAREWELL_MILLISECONDS = 1000;

export interface WorkerOptions extends RedisOptions, TesterOptions {
  parallel?: number;
  /** Options, with the only values that this worker runs, as text. An option may be limited more than once. */
  limits?: [name: string, values: string[]][];
  signal?: AbortSignal;
  onMessage?: (message: string) => void;
  onResult?: (options: Record<string, OptionValue>, result: TestResult) => void;
}

function conjunctionOf(space: Space, limits: WorkerOptions['limits'] = []): Conjunction {
  const allowed: Conjunction = new Map(
    space.options.map(({ values }, option) => [option, [...values.keys()]]),
  );
  for (const [name, wanted] of limits) {
    const option = space.options.findIndex((one) => one.name === name);
    if (option < 0)
      throw new InputError(
        `the space has no option "${name}"`,
        `It has ${space.options.map((one) => one.name).join(', ')}.`,
      );
    const values = space.options[option].values.map(String);
    const unknown = wanted.find((value) => !values.includes(value));
    if (unknown !== undefined)
      throw new InputError(`"${name}" has no value "${unknown}"`, `It has ${values.join(', ')}.`);
    allowed.set(option, allowed.get(option)?.filter((place) => wanted.includes(values[place])) ?? []);
  }
  if (space.count(allowed) === 0n) throw new InputError('--fixed and --allow leave no valid configuration');
  return allowed;
}

/** A job only picks among the values of the worker's own file. None of its text goes any further. */
function checkedOptions(
  space: Space,
  allowed: Conjunction,
  data: unknown,
): Record<string, OptionValue> | undefined {
  const configuration = configurationOf(space.options, jobSchema.safeParse(data).data?.options ?? {});
  const isAllowed = configuration && meets(configuration, allowed) && space.isValid(configuration);
  return isAllowed ? space.named(configuration) : undefined;
}

function untested(ending: string): TestResult {
  return { outcome: { kind: 'error' }, time: new Date().toISOString(), milliseconds: 0, ending, output: '' };
}

/** Runs jobs from Redis until the signal comes. */
export async function work(file: SpaceFile, options: WorkerOptions): Promise<void> {
  const space = new Space(file);
  const allowed = conjunctionOf(space, options.limits);
  const test = createTester(file, options);
  const freeSlots = slotsFor(options.parallel);
  const registration = {
    name: `${hostname().replace(/[^\w.-]/g, '')}-${randomBytes(4).toString('hex')}`,
    slots: freeSlots.length,
    values: Object.fromEntries(
      space.options.map(({ name, values }, option) => [
        name,
        values.filter((_, place) => allowed.get(option)?.includes(place)),
      ]),
    ),
  };
  const { signal, stop } = stoppable(options.signal);
  const running = new Set<Promise<unknown>>();

  async function runJob({ data }: { data: unknown }): Promise<TestResult> {
    const named = checkedOptions(space, allowed, data);
    if (!named) {
      options.onMessage?.("Refused a job that is outside this worker's space or limits");
      return untested("was refused, as outside the worker's space or limits");
    }
    signal.throwIfAborted();
    const slot = freeSlots.shift() as number;
    const run = test(named, { slot, signal }).catch((error) => untested(`could not be started: ${error}`));
    running.add(run);
    const result = await run;
    running.delete(run);
    freeSlots.push(slot);
    if (!result) throw new Error('the worker was stopped');
    options.onResult?.(named, result);
    return result;
  }

  const link = await connect(file, options);
  const { bullmq, connection, prefix } = link;
  const worker = new bullmq.Worker(registration.name, runJob, {
    connection,
    prefix,
    concurrency: registration.slots,
  });
  // A broken connection is reported by the heartbeat.
  worker.on('error', () => {});
  try {
    await link.ask(register(link, registration), signal);
    options.onMessage?.(
      `Worker ${registration.name} is waiting for jobs from Redis at ${link.address}; Ctrl-C stops`,
    );
    while (!signal.aborted) {
      await systemClock.sleep(HEARTBEAT_MILLISECONDS, signal);
      await link.ask(register(link, registration), signal);
    }
  } finally {
    stop();
    await Promise.all(running);
    await waitUpTo(
      FAREWELL_MILLISECONDS,
      Promise.allSettled([resign(link, registration.name), worker.close(true)]),
    );
    connection.disconnect();
  }
}
