import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../clock.js';
import { MILLISECOND, SECOND } from '../definition/duration.js';
import { SIGNALS } from '../otlp/signals.js';
import type { Crew } from './crew.js';
import { Ledger } from './ledger.js';
import { type Job, MOST_SKEW, type Planner } from './planner.js';
import type { Report, SentBatch } from './report.js';

/** How long a stopped run goes on sending what it has in hand. */
const DRAIN_MILLISECONDS = 5000;

/** Timers and pauses for garbage make a run this late without anything being too slow. */
const BEHIND = 50 * MILLISECOND;

export interface DispatchOptions {
  clock: Clock;
  /** The run clock's zero in milliseconds since 1970, or nothing if the destination never waits. */
  start?: number;
  inFlight: number;
  keepGoing: boolean;
  onBatch?(batch: SentBatch): void;
}

/** Starts each job when its time has come and there is room, so that a slow receiver slows generation. */
export class Dispatcher {
  readonly ledger = new Ledger();
  ended: Report['ended'] = 'complete';
  /** The run-clock time up to which jobs have been started. */
  reached = 0;

  private readonly sending = new Set<Job>();
  /** The jobs being sent, and those held until their spans end. */
  private readonly unsettled = new Set<Promise<void>>();
  private readonly waiters: (() => void)[] = [];
  private readonly stopping = new AbortController();
  private readonly giveUp = new AbortController();
  /** What fell due before this is a backfill. */
  private readonly began: number;
  private nextDue = Infinity;
  private stoppedAt = Infinity;
  private crash?: { error: unknown };

  constructor(
    private readonly planner: Planner,
    private readonly crew: Crew,
    private readonly options: DispatchOptions,
  ) {
    this.began = this.now();
    // Every request and every held job listens, and Node takes more than ten for a leak.
    setMaxListeners(0, this.giveUp.signal);
  }

  /** Ends the run: what has just fallen due and what is under way still get a few seconds. */
  stop(reason: 'interrupted' | 'failed'): void {
    if (this.stopping.signal.aborted) return;
    this.ended = reason;
    this.stoppedAt = this.now();
    this.stopping.abort();
    this.wake();
    void this.options.clock.sleep(DRAIN_MILLISECONDS, this.giveUp.signal).then(() => this.stopWaiting());
  }

  /** Ends the run at once. */
  abandon(reason: 'interrupted' | 'failed'): void {
    this.stop(reason);
    this.stopWaiting();
  }

  private stopWaiting(): void {
    this.giveUp.abort();
    this.crew.giveUp();
    this.wake();
  }

  async run(): Promise<void> {
    await this.dispatchAll();
    this.nextDue = Infinity;
    while (this.unsettled.size > 0) await Promise.all(this.unsettled);
    this.stopWaiting();
    if (this.crash) throw this.crash.error;
    for (const signal of SIGNALS) {
      this.ledger.unsent(signal, this.planner.count(this.planner.rest(signal, this.stoppedAt)).items);
    }
  }

  /** Whether data that fell due a while ago has still to be started. */
  isBehind(): boolean {
    return this.now() - this.nextDue > BEHIND;
  }

  private now(): number {
    const { clock, start } = this.options;
    return start === undefined ? Infinity : Math.floor((clock.now() - start) * 1e6);
  }

  private async sleepUntil(time: number, signal: AbortSignal): Promise<void> {
    while (this.now() < time && !signal.aborted)
      await this.options.clock.sleep((time - this.now()) / 1e6 + 0.001, signal);
  }

  private async dispatchAll(): Promise<void> {
    const { planner } = this;
    for (let due = planner.nextDue(); due < this.stoppedAt; due = planner.nextDue()) {
      const closes = planner.lastDueBefore(due + planner.window.live);
      this.nextDue = closes;
      await this.sleepUntil(closes, this.stopping.signal);
      for (const job of planner.take(Math.min(due + planner.window.past, this.now() + 1, this.stoppedAt))) {
        this.nextDue = Math.max(job.due, closes);
        if (!(await this.startWhenFree({ ...job, due: this.nextDue }))) return;
        // A destination that answers at once would otherwise keep timers and signals from ever running.
        await setImmediate();
      }
    }
  }

  /** An interrupted run that was keeping up sends its last batch. One with a backlog stops where it is. */
  private mayStart(job: Job): boolean {
    if (this.ended === 'complete') return true;
    const isRecent = job.due >= this.stoppedAt - this.planner.window.live - SECOND;
    return this.ended === 'interrupted' && isRecent && !this.giveUp.signal.aborted;
  }

  private hasRoomFor(job: Job): boolean {
    const { lane, due } = job;
    if (this.sending.size >= this.options.inFlight || !this.crew.hasRoomFor(job)) return false;
    for (const other of this.sending) {
      if ((lane !== undefined && other.lane === lane) || due - other.opens > MOST_SKEW) return false;
    }
    return true;
  }

  private async startWhenFree(job: Job): Promise<boolean> {
    while (this.mayStart(job) && !this.hasRoomFor(job)) {
      await new Promise<void>((resolve) => this.waiters.push(resolve));
    }
    if (!this.mayStart(job)) {
      this.ledger.unsent(job.signal, this.planner.count(job.pieces).items);
      return false;
    }
    this.reached = Math.max(this.reached, job.due);
    const settled: Promise<void> = this.send(job)
      .catch((error: unknown) => {
        this.crash ??= { error };
        this.abandon('failed');
      })
      .finally(() => this.unsettled.delete(settled));
    this.unsettled.add(settled);
    return true;
  }

  private async send(job: Job): Promise<void> {
    this.sending.add(job);
    const now = this.now();
    const started = this.options.clock.now();
    const result = await this.crew.send(job, now, this.giveUp.signal);
    this.sending.delete(job);
    if ('outcome' in result) {
      const isScheduled = job.due >= this.began;
      const batch = {
        ...result,
        signal: job.signal,
        started,
        ended: this.options.clock.now(),
        lag: isScheduled ? Math.max(0, now - job.due) / 1e6 : 0,
      };
      this.ledger.sent(batch);
      if (isScheduled) this.ledger.lag.add(batch.lag);
      this.options.onBatch?.(batch);
      if (result.outcome.failed > 0 && !this.options.keepGoing) this.stop('failed');
    }
    this.wake();
    if ('notBefore' in result) {
      await this.sleepUntil(result.notBefore, this.giveUp.signal);
      await this.startWhenFree({ ...job, opens: result.notBefore, due: result.notBefore });
    }
  }

  private wake(): void {
    for (const resolve of this.waiters.splice(0)) resolve();
  }
}
