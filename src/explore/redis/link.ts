import { createHash } from 'node:crypto';
import type { Redis } from 'ioredis';
import { waitUpTo } from '../../clock.js';
import { formatDuration, MILLISECOND } from '../../definition/duration.js';
import { Secrets } from '../../delivery/secrets.js';
import { milliseconds } from '../../delivery/settings/flags.js';
import { InputError } from '../../errors.js';
import type { SpaceModel } from '../../space/model.js';
import { type RedisOptions, Unreachable } from './options.js';

/** The version of what is kept in Redis. */
const VERSION = 1;
const LONGEST_WAIT = 24 * 3_600_000;

export interface Link {
  bullmq: typeof import('bullmq');
  connection: Redis;
  /** Begins every key. */
  prefix: string;
  /** The host and port, which are safe to print. */
  address: string;
  /** `--wait`, in milliseconds and in words. */
  patience: number;
  waited: string;
  /** Waits for a request, or for the signal. Throws `Unreachable` if it fails or takes too long. */
  ask(request: Promise<unknown>, signal?: AbortSignal): Promise<void>;
}

async function loadPeers() {
  try {
    return { bullmq: await import('bullmq'), Redis: (await import('ioredis')).Redis };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError(
      '--redis needs the packages bullmq and ioredis',
      'Install them beside meltgen: npm install bullmq ioredis',
    );
  }
}

function readUrl(text: string): { address: string; secrets: Secrets } {
  try {
    const { protocol, host, username, password, pathname } = new URL(text);
    const secrets = new Secrets();
    secrets.add(...[username, password].map(decodeURIComponent));
    // A password with a bare "/", "?" or "#" would be read, and shown, as a host and port.
    const isWhole = /^(\/\d*)?$/.test(pathname) && !/[?#].*@/.test(text);
    if (/^rediss?:$/.test(protocol) && host && isWhole) return { address: host, secrets };
  } catch {
    // The parser's own error would quote the password.
  }
  throw new InputError(
    '--redis is not a Redis URL (it is not shown, since it may hold a password)',
    'Write it like redis://:PASSWORD@host:6379, with special characters percent-encoded.',
  );
}

/** Only those who agree on the options and constraints meet. Values may differ: a worker registers its own. */
function prefixOf({ options, constraints }: SpaceModel, queue = ''): string {
  const identity = [
    queue,
    options.map(({ name }) => name).sort(),
    constraints.map(({ text }) => text).sort(),
  ];
  return `meltgen:${VERSION}:${createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16)}`;
}

/** Opens a connection that comes back by itself. Since its commands then wait for ever, they go through `ask`. */
export async function connect(
  space: SpaceModel,
  { redis, queue, wait = '30s' }: RedisOptions,
): Promise<Link> {
  const { address, secrets } = readUrl(redis);
  const patience = milliseconds('--wait', wait) ?? 0;
  if (patience < 1000 || patience > LONGEST_WAIT)
    throw new InputError(`--wait must be from 1s to 1d, not ${wait}`);
  const waited = formatDuration(patience * MILLISECOND);
  const { bullmq, Redis } = await loadPeers();
  const connection = new Redis(redis, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    disconnectTimeout: 0,
  });
  let trouble: Error | undefined;
  connection.on('error', (error) => {
    trouble = error;
  });
  const failure = (what: string, cause?: Error) =>
    new Unreachable(`Redis at ${address} ${what}${secrets.quote(cause?.message ?? '')}`);

  async function ask(request: Promise<unknown>, signal?: AbortSignal): Promise<void> {
    const answer = request.then(
      () => true,
      (error) => Promise.reject(failure('cannot be used', trouble ?? error)),
    );
    const answered = await waitUpTo(patience, answer, signal);
    if (!answered && !signal?.aborted) throw failure(`did not answer for ${waited}`, trouble);
    trouble = undefined;
  }

  await ask(connection.connect().then(() => connection.ping())).catch((error) => {
    connection.disconnect();
    throw error;
  });
  return { bullmq, connection, prefix: prefixOf(space, queue), address, patience, waited, ask };
}
