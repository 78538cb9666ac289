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

/** Calls `listener` when the signal fires, or now if it has. Returns a function that stops listening. */
export function whenAborted(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  signal?.addEventListener('abort', listener);
  return () => signal?.removeEventListener('abort', listener);
}

/** Waits for a promise until the signal comes. */
export function unlessAborted<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  let stopListening: () => void;
  const abort = new Promise<undefined>((resolve) => {
    stopListening = whenAborted(signal, () => resolve(undefined));
  });
  return Promise.race([promise, abort]).finally(() => stopListening());
}

/** The same, but no longer than `milliseconds`. */
export function waitUpTo<T>(
  milliseconds: number,
  promise: Promise<T>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  const expiry = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return unlessAborted(Promise.race([promise, expiry]), signal).finally(() => clearTimeout(timer));
}
