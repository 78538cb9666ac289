import { z } from 'zod';
import { namedValuesSchema } from '../../analysis/configurations/results-file.js';
import { jsonOrNothing } from '../../text.js';
import { MOST_PARALLEL } from '../local.js';
import type { Link } from './link.js';

export const HEARTBEAT_MILLISECONDS = 1000;
/** A worker that is silent for this long is lost. Redis keeps the time, so clocks need not agree. */
const LEASE_MILLISECONDS = 10_000;

const registrationSchema = z.object({
  /** Also the name of its queue. */
  name: z.string().regex(/^[\w.-]+$/),
  slots: z.int().min(1).max(MOST_PARALLEL),
  /** For each option, the values that it will run. */
  values: z.record(z.string(), z.array(namedValuesSchema.valueType)),
});

export const jobSchema = z.object({
  exploration: z.string(),
  options: namedValuesSchema,
  reason: z.string(),
});

export type Registration = z.infer<typeof registrationSchema>;

const workersKey = ({ prefix }: Link): string => `${prefix}:workers`;
const leaseKey = ({ prefix }: Link, name: string): string => `${prefix}:alive:${name}`;

/** Also the heartbeat, so that a worker is known again to a Redis that has lost its data. */
export async function register(link: Link, registration: Registration): Promise<void> {
  await link.connection.set(leaseKey(link, registration.name), '', 'PX', LEASE_MILLISECONDS);
  await link.connection.hset(workersKey(link), registration.name, JSON.stringify(registration));
}

/** The worker stays listed, since its queue may still hold results. */
export async function resign(link: Link, name: string): Promise<void> {
  await link.connection.del(leaseKey(link, name));
}

export async function forget(link: Link, name: string): Promise<void> {
  await link.connection.hdel(workersKey(link), name);
}

export async function listWorkers(link: Link): Promise<(Registration & { isAlive: boolean })[]> {
  const entries = await link.connection.hvals(workersKey(link));
  const workers = entries.flatMap((entry) => registrationSchema.safeParse(jsonOrNothing(entry)).data ?? []);
  return Promise.all(
    workers.map(async (worker) => ({
      ...worker,
      isAlive: (await link.connection.exists(leaseKey(link, worker.name))) > 0,
    })),
  );
}
