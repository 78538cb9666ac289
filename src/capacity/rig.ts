import { systemClock } from '../clock.js';
import { MILLISECOND } from '../definition/duration.js';
import { bySignal } from '../otlp/signals.js';
import { resolveBatching } from '../run/batching.js';
import { type Report, totalOf } from '../run/report.js';
import { run } from '../run/run.js';
import { blame, measureStep, quantile, type Sample, toSample } from './judge.js';
import type { CapacityStep, Offered } from './result.js';
import type { Settings } from './settings.js';
import { Watch } from './watch.js';
import type { Workload } from './workload.js';

/** Milliseconds for workers to start, besides compiling. */
const LEAD = 300;
const IN_FLIGHT = { least: 16, most: 4096, headroom: 1.25 };

/** For how many milliseconds an overloaded receiver may refuse everything, and how often it is asked. */
const RECOVERY = { patience: 60_000, pause: 1000 };

/** Scales what a step sent, with its warm-up, to one second at its rate. */
function offered(report: Report, rate: number): Offered {
  const perSecond = (count: number, items: number): number => Math.round((count * rate) / Math.max(1, items));
  const planned = totalOf(report, 'planned');
  const sent = planned - totalOf(report, 'unsent');
  return {
    items: bySignal((signal) => perSecond(report.signals[signal].planned, planned)),
    requests: perSecond(totalOf(report, 'requests') - totalOf(report, 'retries'), sent),
    bytes: perSecond(totalOf(report, 'bytes'), sent),
    compressedBytes: perSecond(totalOf(report, 'compressedBytes'), sent),
  };
}

/** Runs steps against one receiver. Each starts later than the last ended, so ids and times never repeat. */
export class Rig {
  /** Why the last probe failed. */
  problems: string[] = [];
  /** The least of the receiver's median times for an answer. */
  private quickest = Infinity;
  /** How long after a trace begins its spans are sent. */
  private traceTime = 0;

  constructor(
    private readonly workload: Workload,
    private readonly settings: Settings,
  ) {}

  /** Sends one occurrence of each signal, and says whether the receiver took it. */
  async probe(): Promise<boolean> {
    const { clock, sending, openDestination, signal } = this.settings;
    const start = new Date(Math.ceil(clock.now()) + 1);
    const samples: Sample[] = [];
    const report = await run(this.workload.once(), {
      ...sending,
      ...this.clockOption(),
      destination: openDestination(),
      start,
      abandon: signal,
      onBatch: (batch) => samples.push(toSample(batch)),
    });
    this.problems = report.problems;
    if (report.ended !== 'complete' || totalOf(report, 'accepted') === 0) return false;
    this.noteAnswers(samples);
    for (const { scheduled } of samples) this.traceTime = Math.max(this.traceTime, scheduled - +start);
    return true;
  }

  /** A probe queues behind whatever a failed step left, so its answer shows that the queue has drained. */
  async recover(): Promise<boolean> {
    const { clock, signal } = this.settings;
    const deadline = clock.now() + RECOVERY.patience;
    while (!(await this.probe())) {
      if (signal?.aborted || clock.now() > deadline) return false;
      await clock.sleep(RECOVERY.pause, signal);
    }
    return true;
  }

  async step(phase: CapacityStep['phase'], rate: number, hold: number): Promise<CapacityStep> {
    const { clock, sending, openDestination, signal, limits, warmUp, rest } = this.settings;
    const definition = this.workload.at(rate, warmUp + hold);
    const began = clock.now();
    const needed = Math.ceil(this.workload.requestsWithin(definition, limits.p99) * IN_FLIGHT.headroom);
    const inFlight = sending.inFlight ?? Math.min(IN_FLIGHT.most, Math.max(IN_FLIGHT.least, needed));
    // The run compiles what was just compiled here, and then its workers do. None of that may count as lag.
    const start = Math.ceil(clock.now() + Math.max(rest, LEAD + 2 * (clock.now() - began)));
    const watch = new Watch(clock, limits, start + warmUp, (rate * hold) / 1000);
    const done = new AbortController();
    void watch.listen(this.patience(), done.signal);
    try {
      const report = await run(definition, {
        ...sending,
        ...this.clockOption(),
        destination: openDestination(),
        start: new Date(start),
        inFlight,
        keepGoing: true,
        signal: watch.stop,
        abandon: signal,
        onBatch: (batch) => watch.note(batch),
      });
      const drain = Math.max(0, clock.now() - Math.min(watch.cutAt, start + warmUp + hold)) / 1000;
      const judged = this.judge(rate, watch, report, drain);
      return { phase, rate, offered: offered(report, rate), ...judged, hold, inFlight };
    } finally {
      done.abort();
    }
  }

  private judge(rate: number, { samples, breach }: Watch, report: Report, drain: number) {
    const { limits } = this.settings;
    const measured = measureStep(samples, totalOf(report, 'unsent'), rate, limits);
    const { breaches } = measured;
    const cause = breach ?? (samples.length === 0 ? 'silence' : undefined);
    if (cause && !breaches.includes(cause)) breaches.unshift(cause);
    const gaveWay = blame(
      breaches,
      samples,
      { ...report, seconds: report.seconds - drain },
      limits,
      this.quickest,
    );
    if (!gaveWay) this.noteAnswers(samples);
    const { workers, start, problems } = report;
    return { ...measured, gaveWay, cutShort: breach !== undefined, workers, start, problems };
  }

  private noteAnswers(samples: Sample[]): void {
    this.quickest = Math.min(this.quickest, quantile(samples, 'answerTime', 0.5));
  }

  /** Longer than any gap between the answers of a step that passes. */
  private patience(): number {
    const { hold, limits, sending } = this.settings;
    return hold / 2 + limits.p99 + resolveBatching(sending).age / MILLISECOND + 2 * this.traceTime;
  }

  /** A run that is given a clock, even the system's, sends from its main thread only. */
  private clockOption() {
    const { clock } = this.settings;
    return clock === systemClock ? {} : { clock };
  }
}
