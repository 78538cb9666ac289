import type { Clock } from '../clock.js';
import { bySignal, CONTENT_TYPES } from '../otlp/signals.js';
import { publicName } from './address.js';
import { type NoReply, type Reply, withinLimit } from './exchange.js';
import { judgeHttp } from './http-attempt.js';
import { HttpClient } from './post.js';
import type { Request, Transport } from './retry.js';
import type { Target } from './target.js';

const MOST_REDIRECTS = 5;

/** Other redirects would turn the POST into a GET, or take its secrets to someone else. */
function redirection(from: URL, reply: Reply | NoReply): URL | undefined {
  if ('error' in reply || (reply.status !== 307 && reply.status !== 308)) return undefined;
  const { location } = reply.headers;
  const to = location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  return to?.origin === from.origin ? to : undefined;
}

export function httpTransport(target: Target, clock: Clock): Transport {
  const encoding = target.protocol === 'http/json' ? 'json' : 'protobuf';
  const client = new HttpClient(target);
  const common = {
    ...target.headers,
    'content-type': CONTENT_TYPES[encoding],
    ...(target.gzipLevel && { 'content-encoding': 'gzip' }),
  };
  const routes = bySignal((signal) => {
    const url = new URL(target.url);
    if (target.isBase) url.pathname = url.pathname.replace(/\/*$/, `/v1/${signal}`);
    return { url, asked: { url: publicName(url), signal, secrets: target.secrets } };
  });

  async function post({ signal, body, headers }: Request, stop: AbortSignal): Promise<Reply | NoReply> {
    let { url } = routes[signal];
    for (let redirects = 0; ; redirects++) {
      const reply = await client.post(url, { ...common, ...headers }, body, stop);
      const next = redirection(url, reply);
      if (!next || redirects === MOST_REDIRECTS) return reply;
      url = next;
    }
  }

  return {
    name: publicName(target.url),
    encoding,
    async attempt(request, giveUp) {
      const reply = await withinLimit(target.timeout, giveUp, (stop) => post(request, stop));
      return judgeHttp(routes[request.signal].asked, reply, clock.now());
    },
    close: () => client.close(),
  };
}
