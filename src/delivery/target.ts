import { createPrivateKey, X509Certificate } from 'node:crypto';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { checkWhole, InputError } from '../errors.js';
import { VERSION } from '../version.js';
import { authorizationIn, basicAuthorization, parseUrl, publicName } from './address.js';
import { type Connection, PROTOCOLS, type Protocol } from './endpoint-options.js';
import type { Secrets } from './secrets.js';
import type { Peer } from './socket.js';

/** A connection's options, checked, with their defaults filled in. */
export interface Target extends Peer {
  protocol: Protocol;
  /** Whether each signal's path is added to `url`. */
  isBase: boolean;
  /** With names in lower case. */
  headers: Record<string, string>;
  /** Absent if nothing is compressed. */
  gzipLevel?: number;
  timeout: number;
  secrets: Secrets;
}

export const USER_AGENT = `meltgen/${VERSION}`;

/** These describe the connection or the framing, so a user's value could only break the request. */
const RESERVED_HEADERS = [
  'connection',
  'content-length',
  'http2-settings',
  'keep-alive',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
];

export function checkMilliseconds(name: string, value: number): number {
  if (value >= 0) return value;
  throw new InputError(`${name} is ${value}; expected 0 or more milliseconds`);
}

function resolveUrl({ url, endpoint, insecure }: Connection, isGrpc: boolean, secrets: Secrets): URL {
  const usual = `http://localhost:${isGrpc ? 4317 : 4318}`;
  const text = (url ?? endpoint ?? usual).trim();
  const needsScheme = !text.includes('://') && (isGrpc || insecure);
  const scheme = needsScheme ? `${insecure ? 'http' : 'https'}://` : '';
  const parsed = parseUrl(scheme + text, 'the endpoint', usual, secrets);
  const base = publicName(parsed).replace(/\/v1\/(traces|metrics|logs)$/, '');
  if (!isGrpc && url === undefined && base !== publicName(parsed)) {
    throw new InputError(
      `the endpoint ${publicName(parsed)} ends in a signal's path, which is added for each signal`,
      `Give the base URL: ${base}`,
    );
  }
  return parsed;
}

function checkHeader(name: string, value: string): void {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    // In "Authorization: Basic abc=", what was taken for the name holds the secret.
    const shown = name.replace(/[^\w.-].*/s, '...');
    throw new InputError(`the header "${shown}" has a character that HTTP does not allow`);
  }
  if (RESERVED_HEADERS.includes(name.toLowerCase())) {
    throw new InputError(`the header "${name}" belongs to the connection, and cannot be set`, 'Leave it out');
  }
}

function resolveHeaders({ headers = {}, auth }: Connection, url: URL, secrets: Secrets): Target['headers'] {
  const resolved: Target['headers'] = { 'user-agent': USER_AGENT };
  const inUrl = authorizationIn(url, secrets);
  if (inUrl) resolved.authorization = inUrl;
  for (const [name, value] of Object.entries(headers)) {
    checkHeader(name, value);
    const trimmed = String(value).trim();
    resolved[name.toLowerCase()] = trimmed;
    // The second is for a receiver that repeats "Bearer abc" without its scheme.
    secrets.add(trimmed, trimmed.replace(/^\S+\s+/, ''));
  }
  if (auth?.kind === 'basic') {
    if (auth.username.includes(':')) throw new InputError('a user name for basic auth cannot hold a colon');
    resolved.authorization = basicAuthorization(auth.username, auth.password, secrets);
  }
  return resolved;
}

function readPem<T>(name: string, expected: string, read: () => T): T {
  try {
    return read();
  } catch {
    throw new InputError(`${name} cannot be read; expected ${expected}`);
  }
}

function resolveTls({ ca, clientCertificate: cert, clientKey: key }: Connection): Peer['tls'] {
  const certificate = (name: string, pem: string) =>
    readPem(name, 'PEM text with "-----BEGIN CERTIFICATE-----"', () => new X509Certificate(pem));
  if (ca !== undefined) certificate('the certificate authority', ca);
  if (cert === undefined && key === undefined) return { ca };
  if (cert === undefined || key === undefined) {
    throw new InputError('mutual TLS needs both a client certificate and its key, and only one is given');
  }
  const client = certificate('the client certificate', cert);
  const privateKey = readPem('the client key', 'a PEM private key without a passphrase', () =>
    createPrivateKey(key),
  );
  if (!client.checkPrivateKey(privateKey)) {
    throw new InputError('the client key does not belong to the client certificate');
  }
  return { ca, cert, key };
}

function resolveGzipLevel({ compression = 'none', gzipLevel = 1 }: Connection): number | undefined {
  if (compression !== 'gzip' && compression !== 'none') {
    throw new InputError(`the compression is "${compression}"; expected gzip or none`);
  }
  checkWhole('the gzip level', gzipLevel, 1, 9);
  return compression === 'gzip' ? gzipLevel : undefined;
}

export function resolveTarget(connection: Connection, secrets: Secrets): Target {
  const { protocol = 'http/protobuf', timeout = 10_000 } = connection;
  if (!PROTOCOLS.includes(protocol)) {
    throw new InputError(`the protocol is "${protocol}"; expected one of ${PROTOCOLS.join(', ')}`);
  }
  const url = resolveUrl(connection, protocol === 'grpc', secrets);
  return {
    protocol,
    url,
    isBase: connection.url === undefined,
    headers: resolveHeaders(connection, url, secrets),
    tls: resolveTls(connection),
    gzipLevel: resolveGzipLevel(connection),
    timeout: checkMilliseconds('the timeout', timeout),
    secrets,
  };
}
