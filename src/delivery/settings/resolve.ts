import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Target } from '../../definition/target.js';
import { entryOf } from '../../entry-of.js';
import { InputError, type Mistake, Mistakes } from '../../errors.js';
import { bySignal, SIGNALS, type Signal } from '../../otlp/signals.js';
import type { Connection, EndpointOptions } from '../endpoint-options.js';
import { type Environment, readEnvironment, VARIABLE_PREFIX } from './environment.js';
import { milliseconds, readFlags, type SettingFlags } from './flags.js';
import type { PemFile, Source } from './source.js';

export interface Settings {
  flags?: SettingFlags;
  target?: Target;
  env?: Environment;
  onWarning?(warning: Mistake): void;
}

/** Flags beat a target file, which beats `OTEL_EXPORTER_OTLP_*`. Credentials go only where their source meant. */
export function resolveEndpoint({ flags = {}, target, env = {}, onWarning }: Settings): EndpointOptions {
  const warnings = new Mistakes();
  const readOnce = pemReader();
  const typed = readFlags(flags);
  const signals = bySignal((signal): Connection => {
    const sources = keepCredentialsHome(
      { flags: typed, target: readTarget(target, signal), env: readEnvironment(env, signal, warnings) },
      target?.file,
      warnings,
    );
    const { ca, clientCertificate, clientKey, ...rest } = merge(sources);
    return {
      ...rest,
      ca: readOnce(ca),
      clientCertificate: readOnce(clientCertificate),
      clientKey: readOnce(clientKey),
    };
  });
  for (const warning of warnings.list()) onWarning?.(warning);
  return {
    ...shareCommon(signals),
    retryFor: milliseconds('--retry-for', flags.retryFor),
    waitFor: milliseconds('--wait', flags.wait),
  };
}

/** Leaves under `signals` only what differs between them. */
function shareCommon(signals: Record<Signal, Connection>): EndpointOptions {
  const isCommon = (key: string) =>
    SIGNALS.every((signal) =>
      isDeepStrictEqual(signals[signal][key as keyof Connection], signals.traces[key as keyof Connection]),
    );
  return {
    ...Object.fromEntries(given(signals.traces).filter(([key]) => isCommon(key))),
    signals: bySignal((signal) =>
      Object.fromEntries(given(signals[signal]).filter(([key]) => !isCommon(key))),
    ),
  };
}

function given(settings: Source | Connection): [string, unknown][] {
  return Object.entries(settings).filter(([, value]) => value !== undefined);
}

function readTarget(target: Target | undefined, signal: Signal): Source {
  const { address, auth } = target ?? {};
  if (!address) return { auth };
  if (address.kind === 'grpc') return { auth, protocol: 'grpc', endpoint: address.hostAndPort };
  return { auth, protocol: 'http/protobuf', endpoint: address.base, url: address.urls[signal] };
}

type Sources = Record<'flags' | 'target' | 'env', Source>;

/** Drops the credentials of a source that named another origin than the one that won. */
function keepCredentialsHome(sources: Sources, file: string | undefined, warnings: Mistakes): Sources {
  let { flags, target, env } = sources;
  const insecure = flags.insecure ?? env.insecure;
  const differ = (a: string, b: string) => originOf(a, insecure) !== originOf(b, insecure);

  if (
    flags.endpoint !== undefined &&
    target.endpoint !== undefined &&
    differ(flags.endpoint, target.endpoint)
  ) {
    if (target.auth)
      warnings.add({
        message: `the credentials in ${file} are not sent, because --endpoint names another origin`,
      });
    target = {};
  }

  const winner = flags.endpoint ?? target.endpoint;
  if (winner === undefined) return { flags, target, env };
  // A user who types --endpoint has seen it, but a target file may have come with someone else's folder.
  const meantElsewhere =
    env.endpoint === undefined ? flags.endpoint === undefined : differ(env.endpoint, winner);
  if (
    meantElsewhere &&
    (Object.keys(env.headers ?? {}).length > 0 || env.clientCertificate || env.clientKey)
  ) {
    warnings.add({
      message:
        `the headers and client certificate in ${VARIABLE_PREFIX}* are not sent, ` +
        `because ${flags.endpoint === undefined ? file : '--endpoint'} names an origin that the environment doesn't`,
      hint: `To send them, set ${VARIABLE_PREFIX}ENDPOINT to that origin, or give --header, --client-cert and --client-key.`,
    });
    env = { ...env, headers: undefined, clientCertificate: undefined, clientKey: undefined };
  }
  return { flags, target, env };
}

function originOf(endpoint: string, insecure: boolean | undefined): string {
  const url = /^https?:\/\//i.test(endpoint) ? endpoint : `${insecure ? 'http' : 'https'}://${endpoint}`;
  return URL.canParse(url) ? new URL(url).origin : endpoint;
}

function merge({ flags, target, env }: Sources): Source {
  const merged: Source = Object.fromEntries([env, target, flags].flatMap(given));
  // An address is taken whole, or a lower source's URL for one signal would outlive a higher one's endpoint.
  merged.url =
    merged.protocol === 'grpc'
      ? undefined
      : [flags, target, env].find(({ endpoint }) => endpoint !== undefined)?.url;
  merged.headers = { ...env.headers, ...flags.headers };
  if (flags.headers?.authorization !== undefined) merged.auth = undefined;
  else if (merged.auth) delete merged.headers.authorization;
  return merged;
}

/** Reads each file once, since it may be a pipe, as in `--client-key <(decrypt key)`. */
function pemReader(): (file: PemFile | undefined) => string | undefined {
  const texts = new Map<string, string>();
  return (file) => file && entryOf(texts, file.path, () => readPem(file));
}

function readPem({ path, namedBy }: PemFile): string {
  if (path.includes('-----BEGIN'))
    throw new InputError(`${namedBy} must be the path of a PEM file, not its text`);
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    throw new InputError(`${namedBy}: cannot read ${path}: ${(error as Error).message}`);
  }
  if (text.includes('-----BEGIN')) return text;
  throw new InputError(
    `${namedBy}: ${path} is not PEM, which has a "-----BEGIN" line`,
    'openssl converts DER and PKCS #12 to PEM.',
  );
}
