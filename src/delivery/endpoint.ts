import { type Clock, systemClock } from '../clock.js';
import { entryOf } from '../entry-of.js';
import { bySignal, SIGNALS } from '../otlp/signals.js';
import type { Destination } from './destination.js';
import { type Connection, ENDPOINTS, type EndpointOptions, FIRST_ANSWERS } from './endpoint-options.js';
import { grpcTransport } from './grpc.js';
import { httpTransport } from './http.js';
import { OAuthTokens } from './oauth.js';
import { RetryingDestination } from './retry.js';
import { Secrets } from './secrets.js';
import { checkMilliseconds, resolveTarget } from './target.js';

function overlay(common: Connection, own: Connection = {}): Connection {
  const given = Object.entries(own).filter(([, value]) => value !== undefined);
  // A signal's own endpoint would otherwise lose to a common URL.
  const url = own.endpoint === undefined ? common.url : undefined;
  return { ...common, url, ...Object.fromEntries(given) };
}

/** Makes one thing for each distinct piece of plain data. */
const shared = <T>(made: Map<string, T>, data: unknown, make: () => T): T =>
  entryOf(made, JSON.stringify(data), make);

/** Sends to an OTLP receiver over HTTP or gRPC, retrying as the specification asks. */
export function endpointDestination(options: EndpointOptions & { clock?: Clock }): Destination {
  const memory = new SharedArrayBuffer(SIGNALS.length * Float64Array.BYTES_PER_ELEMENT);
  return joinEndpoint(options, new Float64Array(memory));
}

/** The same, with connections of its own, for a thread that takes part in another's run. */
export function joinEndpoint(
  options: EndpointOptions & { clock?: Clock },
  firstAnswers: Float64Array,
): Destination {
  const { signals = {}, clock = systemClock, retryFor = 60_000, waitFor = 2000, ...common } = options;
  checkMilliseconds('the time for retries', retryFor);
  checkMilliseconds('the time to wait for the endpoint', waitFor);
  const secrets = new Secrets();
  const origins = new Set<string>();
  const receivers = new Map<string, RetryingDestination>();
  const logins = new Map<string, OAuthTokens>();

  function connect(connection: Connection, firstAnswer: Float64Array): RetryingDestination {
    const target = resolveTarget(connection, secrets);
    origins.add(target.url.origin);
    const { auth } = connection;
    const tokens =
      auth?.kind === 'oauth' ? shared(logins, auth, () => new OAuthTokens(auth, target, clock)) : undefined;
    const transport = (target.protocol === 'grpc' ? grpcTransport : httpTransport)(target, clock);
    return new RetryingDestination(transport, {
      clock,
      retryFor,
      waitFor,
      tokens,
      firstAnswer,
      gzipLevel: target.gzipLevel,
    });
  }

  const routes = bySignal((signal) => {
    const connection = overlay(common, signals[signal]);
    return shared(receivers, connection, () =>
      connect(connection, firstAnswers.subarray(SIGNALS.indexOf(signal))),
    );
  });
  const isUniform = Object.values(routes).every(({ encoding }) => encoding === routes.traces.encoding);

  const destination: Destination = {
    name: [...new Set(Object.values(routes).map(({ name }) => name))].join(', '),
    origins: [...origins],
    encoding: isUniform ? routes.traces.encoding : bySignal((signal) => routes[signal].encoding),
    live: true,
    compresses: Object.values(routes).some(({ compresses }) => compresses),
    send: (batch, giveUp) => routes[batch.signal].send(batch, giveUp),
    async close() {
      for (const each of [...receivers.values(), ...logins.values()]) await each.close();
    },
  };
  if (!options.clock) ENDPOINTS.set(destination, options);
  FIRST_ANSWERS.set(destination, firstAnswers);
  return destination;
}
