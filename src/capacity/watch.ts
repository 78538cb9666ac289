import type { Clock } from '../clock.js';
import type { SentBatch } from '../run/report.js';
import { LATE_SHARE, type Sample, toSample } from './judge.js';
import type { Breach, CapacityLimits } from './result.js';

/** Gathers a step's samples, and stops it as soon as nothing that is still to come could make it pass. */
export class Watch {
  readonly samples: Sample[] = [];
  /** What the step was cut short for. */
  breach?: Breach;
  cutAt = Infinity;
  private readonly stopping = new AbortController();
  readonly stop = this.stopping.signal;
  private lastAnswer: number;
  private late = 0;
  private refused = 0;

  /** Batches that settle before `judgedFrom` are the warm-up. About `items` are to follow. */
  constructor(
    private readonly clock: Clock,
    private readonly limits: CapacityLimits,
    private readonly judgedFrom: number,
    private readonly items: number,
  ) {
    this.lastAnswer = judgedFrom;
  }

  note(batch: SentBatch): void {
    if (batch.ended < this.judgedFrom || batch.outcome.requests === 0) return;
    const { limits, items } = this;
    const sample = toSample(batch);
    // A request that the search itself gave up on was slow, but not refused.
    if (this.breach && batch.outcome.requests === 1) sample.refused = batch.outcome.rejected;
    this.samples.push(sample);
    this.lastAnswer = batch.ended;
    this.refused += sample.refused;
    if (sample.latency > limits.p99) this.late += sample.items;
    if (this.refused > limits.rejected * items) this.cut('rejected');
    else if (this.late > LATE_SHARE * items) this.cut('p99');
    else if (sample.lag > limits.lag) this.cut('lag');
  }

  /** Cuts the step short if no batch settles for `patience` milliseconds before `done` fires. */
  async listen(patience: number, done: AbortSignal): Promise<void> {
    const { clock } = this;
    while (!done.aborted && clock.now() < this.lastAnswer + patience) {
      await clock.sleep(this.lastAnswer + patience - clock.now() + 1, done);
    }
    if (!done.aborted) this.cut('silence');
  }

  private cut(breach: Breach): void {
    if (this.breach) return;
    this.breach = breach;
    this.cutAt = this.clock.now();
    this.stopping.abort();
  }
}
