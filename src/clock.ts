import { setTimeout as delay } from 'node:timers/promises';

/** Wall time, replaceable so that tests of pacing and retries need not wait. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Resolves after `milliseconds`, or as soon as `signal` fires. It never rejects. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

/** In milliseconds. Node fires a longer timer at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  async sleep(milliseconds, signal) {
    const end = this.now() + milliseconds;
    for (let left = milliseconds; left > 0 && !signal?.aborted; left = end - this.now()) {
      await delay(Math.min(Math.ceil(left), LONGEST_TIMER), undefined, { signal }).catch(() => {});
    }
  },
};

/** Waits for a promise, but no longer than `milliseconds`, or until the signal comes. */
export async function waitUpTo<T>(
  milliseconds: number,
  promise: Promise<T>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  let giveUp = () => {};
  const expiry = new Promise<undefined>((resolve) => {
    giveUp = () => resolve(undefined);
  });
  const timer = setTimeout(giveUp, signal?.aborted ? 0 : milliseconds);
  signal?.addEventListener('abort', giveUp);
  return Promise.race([promise, expiry]).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  });
}
