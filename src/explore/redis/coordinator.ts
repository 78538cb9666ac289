import type { Queue, Job as QueuedJob } from 'bullmq';
import { configurationOf, testResultSchema } from '../../analysis/configurations/results-file.js';
import { systemClock } from '../../clock.js';
import type { Mistake } from '../../errors.js';
import type { Conjunction } from '../../space/model.js';
import type { Agent, Job } from '../agent.js';
import type { Link } from './link.js';
import { Unreachable } from './options.js';
import { forget, jobSchema, listWorkers, type Registration } from './registry.js';

const POLL_MILLISECONDS = 100;
/** How long results wait in Redis for a coordinator to resume. */
const KEEP = { age: 7 * 24 * 3600 };

export interface CoordinatorEvents {
  signal?: AbortSignal;
  onMessage?: (message: string) => void;
  onWarning?: (warning: Mistake) => void;
}

/** A worker, and this exploration's jobs in its queue. */
interface Station {
  worker: Registration;
  queue: Queue;
  within: Conjunction;
  jobs: Map<string, Job>;
  isUsable: boolean;
}

/**
 * Each worker has a queue of its own, so it is offered only what it can run. A result stays in that queue until
 * it is recorded, and is recorded under its job's id: so either side can be killed at any moment.
 */
class Coordinator {
  private readonly stations = new Map<string, Station>();
  /** Each value that some worker would run, as "option/place". */
  private readonly offered = new Set<string>();

  constructor(
    private readonly agent: Agent,
    private readonly link: Link,
    private readonly events: CoordinatorEvents,
  ) {}

  async run(): Promise<void> {
    const { agent, link, events } = this;
    let aloneSince: number | undefined;
    while (!events.signal?.aborted) {
      await link.ask(this.round(), events.signal);
      if (events.signal?.aborted) return;
      const hasWorkers = [...this.stations.values()].some(({ isUsable }) => isUsable);
      if (agent.isIdle && (hasWorkers || agent.isSpent) && agent.abandonReturned() === 0)
        return this.warnOfGaps();
      if (hasWorkers) aloneSince = undefined;
      else if (aloneSince === undefined) {
        aloneSince = performance.now();
        events.onMessage?.(`Waiting up to ${link.waited} for a worker`);
      } else if (performance.now() - aloneSince > link.patience) {
        throw new Unreachable(
          `no worker for this space came to Redis at ${link.address} in ${link.waited}\n` +
            '  Start one with "meltgen explore SPACE --worker --redis URL", ' +
            'with the same options, constraints and --queue.',
        );
      }
      await systemClock.sleep(POLL_MILLISECONDS, events.signal);
    }
  }

  private async round(): Promise<void> {
    const workers = await listWorkers(this.link);
    await Promise.all(workers.map(({ isAlive, ...worker }) => this.visit(worker, isAlive)));
    for (const [name, station] of this.stations)
      if (!workers.some((worker) => worker.name === name)) await this.close(station);
    // The most restricted choose first, since the others can run what is left.
    const breadth = ({ within }: Station) => [...within.values()].flat().length;
    const usable = [...this.stations.values()].filter(({ isUsable }) => isUsable);
    for (const station of usable.sort((a, b) => breadth(a) - breadth(b))) await this.fill(station);
  }

  private open(worker: Registration, isAlive: boolean): Station {
    const { bullmq, connection, prefix } = this.link;
    const { space } = this.agent;
    const within: Conjunction = new Map();
    for (const [option, { name, values }] of space.options.entries())
      within.set(
        option,
        [...values.keys()].filter((place) => worker.values[name]?.includes(values[place])),
      );
    const isUsable = isAlive && space.count(within) > 0n;
    if (isUsable) {
      this.events.onMessage?.(`Worker ${worker.name} joined`);
      for (const [option, places] of within)
        for (const place of places) this.offered.add(`${option}/${place}`);
    } else if (isAlive) {
      this.events.onWarning?.({ message: `worker ${worker.name} can run no configuration of this space` });
    }
    // A broken connection is reported by the request that meets it.
    const queue = new bullmq.Queue(worker.name, { connection, prefix }).on('error', () => {});
    const station = { worker, queue, within, jobs: new Map(), isUsable };
    this.stations.set(worker.name, station);
    return station;
  }

  private async visit(worker: Registration, isAlive: boolean): Promise<void> {
    const known = this.stations.get(worker.name);
    const station = known ?? this.open(worker, isAlive);
    const all = (await station.queue.getJobs(['waiting', 'active', 'completed', 'failed'])).filter(Boolean);
    const ours = all.filter(({ data }) => data?.exploration === this.agent.id);
    if (!known) for (const queued of ours) this.adopt(station, queued);
    for (const [id, job] of station.jobs)
      this.settle(
        station,
        job,
        ours.find((queued) => queued.id === id),
      );
    for (const { id = '', finishedOn } of ours) if (finishedOn) await station.queue.remove(id);
    if (isAlive) return;
    if (all.every((queued) => ours.includes(queued) || !queued.finishedOn || isStale(queued))) {
      await station.queue.obliterate({ force: true });
      await forget(this.link, worker.name);
    }
    await this.close(station);
  }

  private adopt({ jobs }: Station, { id, data }: QueuedJob): void {
    const stored = jobSchema.safeParse(data).data;
    const configuration = stored && configurationOf(this.agent.space.options, stored.options);
    if (!id || !configuration) return;
    const job = { id, configuration, options: stored.options, reason: stored.reason };
    if (this.agent.adopt(job)) jobs.set(id, job);
  }

  /** Records a job that has its result, and gives back one that ended, or vanished, without. */
  private settle({ jobs, worker }: Station, job: Job, queued?: QueuedJob): void {
    if (queued && !queued.finishedOn) return;
    jobs.delete(job.id);
    const result = testResultSchema.safeParse(queued?.returnvalue).data;
    if (result) this.agent.finish(job, result, worker.name);
    else this.agent.giveBack(job);
  }

  private async close({ worker, queue, jobs, isUsable }: Station): Promise<void> {
    this.stations.delete(worker.name);
    for (const job of jobs.values()) this.agent.giveBack(job);
    if (isUsable)
      this.events.onMessage?.(
        `Worker ${worker.name} is gone${jobs.size > 0 ? '; its jobs go to the others' : ''}`,
      );
    await queue.close();
  }

  private async fill({ worker, queue, within, jobs }: Station): Promise<void> {
    while (jobs.size < worker.slots) {
      const job = this.agent.take(within);
      if (!job) return;
      jobs.set(job.id, job);
      const data = { exploration: this.agent.id, options: job.options, reason: job.reason };
      await queue.add('run', data, { jobId: job.id, removeOnComplete: KEEP, removeOnFail: KEEP });
    }
  }

  private warnOfGaps(): void {
    if (this.offered.size === 0) return;
    const gaps = this.agent.space.options.flatMap(({ name, values }, option) =>
      values
        .filter((_, place) => !this.offered.has(`${option}/${place}`))
        .map((value) => `${name} = ${value}`),
    );
    if (gaps.length > 0) this.events.onWarning?.({ message: `no worker could run ${gaps.join(', ')}` });
  }
}

const isStale = ({ timestamp }: QueuedJob): boolean => Date.now() - timestamp > KEEP.age * 1000;

/** Runs the agent's jobs on the workers that register with Redis. */
export function runOnWorkers(agent: Agent, link: Link, events: CoordinatorEvents): Promise<void> {
  return new Coordinator(agent, link, events).run();
}
