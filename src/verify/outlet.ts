import { systemClock } from '../clock.js';
import { formatDuration, MILLISECOND } from '../definition/duration.js';
import { InputError } from '../errors.js';
import type { Address, Intake } from '../sink/listen.js';
import { type Servers, startServers } from '../sink/servers.js';
import { quote } from '../text.js';
import type { Audit } from './audit.js';
import type { VerifyOptions } from './options.js';
import type { Check } from './result.js';
import { check } from './verification.js';

const POLL_MILLISECONDS = 20;
/** Once everything has arrived, only duplicates and strays are still waited for. */
const QUIET_WHEN_COMPLETE = 1000;

const ADDRESS = /^(?:http:\/\/)?(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d+)\/?$/i;

function parseListening(flag: string, given: number | string = 0): Address {
  const [, ipv6, name, port] = ADDRESS.exec(String(given).trim()) ?? [];
  if (Number(port) <= 65535) return { host: ipv6 ?? (name || '127.0.0.1'), port: Number(port), flag };
  throw new InputError(
    `${flag} is ${quote(String(given))}, expected a port up to 65535, host:port or http://host:port`,
    `Write it like ${flag} 4319. It takes no path, and has no TLS.`,
  );
}

export const formatMilliseconds = (time: number): string => formatDuration(Math.round(time) * MILLISECOND);

/** Takes what comes out of a pipeline to the audit. */
export interface Outlet extends Required<Servers> {
  /**
   * Waits until no news has come for `settle` milliseconds, and fails if some still comes after `timeout`.
   * Gives no check if `stop` fires first.
   */
  settle(settle: number, timeout: number, stop: AbortSignal): Promise<Check | undefined>;
}

export async function openOutlet(audit: Audit, { listen, listenGrpc }: VerifyOptions): Promise<Outlet> {
  let lastNews = 0;
  const intake: Intake = {
    receive(signal, encoding, body) {
      if (audit.receive(signal, encoding, body)) lastNews = performance.now();
    },
    noteRefusal: (reason) => audit.refused(reason),
  };
  const addresses = {
    http: parseListening('--listen', listen),
    grpc: parseListening('--listen-grpc', listenGrpc),
  };
  const servers = (await startServers(intake, addresses)) as Required<Servers>;

  async function settle(quiet: number, timeout: number, stop: AbortSignal): Promise<Check | undefined> {
    const name = 'the pipeline settles';
    const began = performance.now();
    while (!stop.aborted) {
      if (lastNews - began > timeout)
        return check(
          name,
          false,
          `items were still arriving ${formatMilliseconds(timeout)} after the last was sent`,
        );
      const needed = audit.isComplete ? Math.min(quiet, QUIET_WHEN_COMPLETE) : quiet;
      if (performance.now() - Math.max(began, lastNews) >= needed)
        return check(name, true, `nothing new arrived for ${formatMilliseconds(needed)}`);
      await systemClock.sleep(POLL_MILLISECONDS, stop);
    }
    return undefined;
  }

  return { ...servers, settle };
}
