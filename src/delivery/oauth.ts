import { type Clock, unlessAborted } from '../clock.js';
import type { Auth } from '../definition/target.js';
import { InputError } from '../errors.js';
import { jsonOrNothing } from '../text.js';
import { basicAuthorization, parseUrl, publicName } from './address.js';
import { isSuccess, type Reply, withinLimit } from './exchange.js';
import { retryAfter, statusTitle } from './http-attempt.js';
import { HttpClient } from './post.js';
import type { Failure, Tokens } from './retry.js';
import { judgeSilence } from './silence.js';
import { type Target, USER_AGENT } from './target.js';

type OAuth = Extract<Auth, { kind: 'oauth' }>;

/** A token is replaced this many milliseconds before it expires, or halfway through a short life. */
const EXPIRY_MARGIN = 60_000;

function noToken(cause: string, retryable = false): Failure {
  return {
    result: 'unreachable',
    status: 'no token',
    retryable,
    problem: `cannot get an OAuth token: ${cause}`,
  };
}

const fieldsOf = ({ body }: Reply): Record<string, unknown> => Object(jsonOrNothing(body.toString()));

/** Tokens from the client credentials grant of RFC 6749, asked for one at a time. */
export class OAuthTokens implements Tokens {
  private readonly url: URL;
  private readonly client: HttpClient;
  private readonly headers: Record<string, string>;
  private readonly form: Buffer;
  private readonly closing = new AbortController();
  private token?: { value: string; renewAt: number };
  private asking?: Promise<string | Failure>;

  constructor(
    { tokenUrl, clientId, clientSecret, scope }: OAuth,
    private readonly target: Target,
    private readonly clock: Clock,
  ) {
    const { secrets, tls } = target;
    this.url = parseUrl(tokenUrl, 'the token URL', 'https://login.example.com/token', secrets);
    if (!clientId || !clientSecret) throw new InputError('OAuth needs both a client id and a client secret');
    secrets.add(clientSecret);
    // The token server may have a public certificate where the receiver has a private one.
    const ca = tls.ca && [...process.getBuiltinModule('node:tls').rootCertificates, tls.ca].flat();
    this.client = new HttpClient({ url: this.url, tls: { ca } });
    this.headers = {
      'user-agent': USER_AGENT,
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      authorization: basicAuthorization(
        encodeURIComponent(clientId),
        encodeURIComponent(clientSecret),
        secrets,
      ),
    };
    this.form = Buffer.from(
      String(new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) })),
    );
  }

  async get(giveUp: AbortSignal): Promise<string | Failure> {
    if (this.token && this.clock.now() < this.token.renewAt) return this.token.value;
    this.asking ??= this.ask().finally(() => (this.asking = undefined));
    // Others may be waiting for the same answer, so giving up leaves the request alone.
    return (await unlessAborted(this.asking, giveUp)) ?? noToken('the run stopped waiting');
  }

  discard(token: string): void {
    if (this.token?.value === token) this.token = undefined;
  }

  close(): void {
    this.closing.abort();
    this.client.close();
  }

  private async ask(): Promise<string | Failure> {
    const asked = this.clock.now();
    const reply = await withinLimit(this.target.timeout, this.closing.signal, (stop) =>
      this.client.post(this.url, this.headers, this.form, stop),
    );
    if ('error' in reply) {
      const { problem, retryable } = judgeSilence(publicName(this.url), reply);
      return noToken(problem, retryable);
    }
    const { access_token: value, expires_in: seconds } = fieldsOf(reply);
    const isUsable = typeof value === 'string' && /^[!-~]+$/.test(value);
    if (!isSuccess(reply.status) || !isUsable) return this.judgeRefusal(reply);
    this.target.secrets.addToken(value);
    const life = Number(seconds) * 1000;
    this.token = { value, renewAt: life > 0 ? asked + Math.max(life / 2, life - EXPIRY_MARGIN) : Infinity };
    return value;
  }

  /** Only the standard error fields are quoted: the rest of a body may hold a token that we don't know. */
  private judgeRefusal(reply: Reply): Failure {
    const { status } = reply;
    const { error, error_description: description } = fieldsOf(reply);
    const reason = [error, description].filter((field) => typeof field === 'string').join(': ');
    const lack = isSuccess(status) ? ' without a usable access_token' : '';
    const cause = `${publicName(this.url)} answered ${statusTitle(status)}${lack}${this.target.secrets.quote(reason)}`;
    return {
      ...noToken(cause, status === 429 || status >= 500),
      retryAfter: retryAfter(reply, this.clock.now()),
    };
  }
}
