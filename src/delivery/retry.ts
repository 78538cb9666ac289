import type { Clock } from '../clock.js';
import type { Encoding, Signal } from '../otlp/signals.js';
import type { Batch, Destination, Outcome, RequestRecord } from './destination.js';
import { gzip } from './gzip.js';

export interface Failure {
  /** `unreachable`: nothing was sent. `unanswered`: the items may have arrived. */
  result: 'refused' | 'unreachable' | 'unanswered';
  status: string;
  problem: string;
  /** A likely cause, worth mentioning only if the endpoint has never answered. */
  doubt?: string;
  retryable: boolean;
  /** The wait that the receiver asked for, in milliseconds. */
  retryAfter?: number;
  unauthenticated?: boolean;
}

/** What one request came to. */
export type Attempt = { result: 'delivered'; status: string; rejected: number; problem?: string } | Failure;

export interface Request {
  signal: Signal;
  /** Already compressed, if it is to be. */
  body: Uint8Array;
  headers?: Record<string, string>;
}

/** Makes single requests in one protocol. */
export interface Transport {
  readonly name: string;
  readonly encoding: Encoding;
  /** Never rejects, and has let go of the body when it resolves. */
  attempt(request: Request, giveUp: AbortSignal): Promise<Attempt>;
  close(): void;
}

/** A source of bearer tokens. */
export interface Tokens {
  get(giveUp: AbortSignal): Promise<string | Failure>;
  /** Forgets a token that a receiver has refused. */
  discard(token: string): void;
}

export interface RetryOptions {
  clock: Clock;
  /** For how many milliseconds a batch is retried. */
  retryFor: number;
  /** The same, until the endpoint first answers: before that, a wrong address is the likelier cause. */
  waitFor: number;
  /** Its first cell keeps when the endpoint first answered, or 0. Other threads may share it. */
  firstAnswer?: Float64Array;
  gzipLevel?: number;
  tokens?: Tokens;
  /** The source of jitter. */
  random?: () => number;
}

const FIRST_BACKOFF = 200;
const LONGEST_BACKOFF = 10_000;

/** Sends each batch through a transport until it is delivered, refused for good, or out of time. */
export class RetryingDestination implements Destination {
  readonly live = true;
  readonly name: string;
  readonly encoding: Encoding;
  readonly compresses: boolean;
  private readonly firstAnswer: Float64Array;

  constructor(
    private readonly transport: Transport,
    private readonly options: RetryOptions,
  ) {
    this.name = transport.name;
    this.encoding = transport.encoding;
    this.compresses = options.gzipLevel !== undefined;
    this.firstAnswer = options.firstAnswer ?? new Float64Array(1);
  }

  async send({ signal, items, body }: Batch, giveUp: AbortSignal): Promise<Outcome> {
    const { gzipLevel } = this.options;
    const compressed = gzipLevel ? gzip(body, gzipLevel) : undefined;
    const { attempts, records } = await this.persist({ signal, body: compressed ?? body }, giveUp);
    const last = attempts.at(-1);
    const delivered = last?.result === 'delivered' ? items : 0;
    const rejected = last?.result === 'delivered' ? Math.min(last.rejected, items) : 0;
    return {
      accepted: delivered - rejected,
      rejected,
      failed: items - delivered,
      uncertain: items * attempts.filter(({ result }) => result === 'unanswered').length,
      requests: attempts.length,
      records,
      compressedBytes: compressed?.length,
      problem: last ? this.explain(last, giveUp) : `stopped before sending to ${this.name}`,
    };
  }

  async close(): Promise<void> {
    this.transport.close();
  }

  private async persist(request: Request, giveUp: AbortSignal) {
    const { clock, tokens } = this.options;
    const attempts: Attempt[] = [];
    const records: RequestRecord[] = [];
    const first = clock.now();
    let mayRenew = tokens !== undefined;
    while (!giveUp.aborted) {
      const began = clock.now();
      const attempt = await this.attempt(request, giveUp);
      attempts.push(attempt);
      records.push({ status: attempt.status, began, milliseconds: clock.now() - began });
      if (attempt.result === 'delivered' || attempt.result === 'refused') this.firstAnswer[0] ||= clock.now();
      if (attempt.result === 'delivered') break;
      if (attempt.unauthenticated && mayRenew) {
        mayRenew = false;
        continue;
      }
      const left = this.deadline(first) - clock.now();
      const { retryAfter = 0 } = attempt;
      if (!attempt.retryable || left <= retryAfter) break;
      await clock.sleep(Math.max(retryAfter, Math.min(this.backoff(attempts.length), left)), giveUp);
    }
    return { attempts, records };
  }

  private async attempt(request: Request, giveUp: AbortSignal): Promise<Attempt> {
    const { tokens } = this.options;
    if (!tokens) return this.transport.attempt(request, giveUp);
    const token = await tokens.get(giveUp);
    if (typeof token !== 'string') return token;
    const headers = { authorization: `Bearer ${token}` };
    const attempt = await this.transport.attempt({ ...request, headers }, giveUp);
    if (attempt.result === 'refused' && attempt.unauthenticated) tokens.discard(token);
    return attempt;
  }

  /** Time spent waiting for the endpoint to come up is not taken from the time for retries. */
  private deadline(firstAttempt: number): number {
    const { retryFor, waitFor } = this.options;
    if (this.firstAnswer[0] === 0) return firstAttempt + waitFor;
    return Math.max(firstAttempt, this.firstAnswer[0]) + retryFor;
  }

  /** Doubles each time, give or take half, so that many senders don't come back together. */
  private backoff(attempts: number): number {
    const { random = Math.random } = this.options;
    return Math.min(FIRST_BACKOFF * 2 ** (attempts - 1), LONGEST_BACKOFF) * (0.5 + random());
  }

  private explain(last: Attempt, giveUp: AbortSignal): string | undefined {
    if (last.result === 'delivered' || giveUp.aborted) return last.problem;
    if (this.firstAnswer[0] === 0) return last.doubt ? `${last.problem} (${last.doubt})` : last.problem;
    if (!last.retryable) return last.problem;
    return `${last.problem} (not cleared within the ${this.options.retryFor / 1000} s allowed for retries)`;
  }
}
