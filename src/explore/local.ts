import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { checkWhole } from '../errors.js';
import type { Agent, Job } from './agent.js';
import type { Tester } from './tester.js';

export const MOST_PARALLEL = 256;

/** One by default, since a command may well use a fixed port or file. */
export function slotsFor(parallel = 1): number[] {
  return [...Array(checkWhole('parallel', parallel, 1, MOST_PARALLEL)).keys()];
}

/** Gives a signal that every slot may listen to, and that also comes when the owner calls `stop`. */
export function stoppable(outer?: AbortSignal) {
  const own = new AbortController();
  const signal = outer ? AbortSignal.any([outer, own.signal]) : own.signal;
  setMaxListeners(0, signal);
  return { signal, stop: () => own.abort() };
}

/** Runs the agent's jobs in this process, one in each slot. */
export async function runLocally(
  agent: Agent,
  test: Tester,
  slots: number[],
  interruption?: AbortSignal,
): Promise<void> {
  const { signal, stop } = stoppable(interruption);
  const running = new Map<number, Promise<() => void>>();
  const start = async (job: Job, slot: number) => {
    const result = await test(job.options, { slot, signal });
    // A function that never waits would otherwise keep timers and Ctrl-C from being heard.
    await setImmediate();
    return () => {
      running.delete(slot);
      if (result) agent.finish(job, result);
    };
  };
  try {
    for (;;) {
      for (const slot of slots.filter((one) => !running.has(one))) {
        const job = signal.aborted ? undefined : agent.take();
        if (!job) break;
        running.set(slot, start(job, slot));
      }
      if (running.size === 0) return;
      const finish = await Promise.race(running.values());
      finish();
    }
  } finally {
    stop();
    await Promise.allSettled(running.values());
  }
}
