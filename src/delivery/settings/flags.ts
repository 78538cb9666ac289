import { MILLISECOND, parseDuration } from '../../definition/duration.js';
import { InputError, prefixed } from '../../errors.js';
import type { Connection } from '../endpoint-options.js';
import { pemFile, type Source, splitHeader } from './source.js';

/** The command line's options, as typed. */
export interface SettingFlags
  extends Pick<Connection, 'endpoint' | 'protocol' | 'compression' | 'gzipLevel' | 'insecure'> {
  /** Each is `name=value`. */
  header?: string[];
  /** Durations, such as `30s`. */
  timeout?: string;
  wait?: string;
  retryFor?: string;
  /** Paths of PEM files. */
  ca?: string;
  clientCert?: string;
  clientKey?: string;
}

export function readFlags(flags: SettingFlags): Source {
  const { endpoint, protocol, compression, gzipLevel, insecure } = flags;
  return {
    endpoint,
    protocol,
    insecure,
    compression: compression ?? (gzipLevel === undefined ? undefined : 'gzip'),
    gzipLevel,
    headers: Object.fromEntries(flags.header?.map(readHeader) ?? []),
    timeout: milliseconds('--timeout', flags.timeout),
    ca: pemFile('--ca', flags.ca),
    clientCertificate: pemFile('--client-cert', flags.clientCert),
    clientKey: pemFile('--client-key', flags.clientKey),
  };
}

function readHeader(text: string, index: number): [string, string] {
  const header = splitHeader(text);
  if (header) return header;
  throw new InputError(
    `--header number ${index + 1} is not name=value (it is not shown, since it may be a secret)`,
    `Write it like --header 'authorization=Bearer TOKEN', with "=" and not ":".`,
  );
}

export function milliseconds(flag: string, duration: string | undefined): number | undefined {
  try {
    return duration === undefined ? undefined : Math.ceil(parseDuration(duration) / MILLISECOND);
  } catch (error) {
    throw error instanceof InputError ? prefixed(flag, error) : error;
  }
}
