import { type Difference, describeDifference, describeItem } from '../otlp/differences.js';
import type { Item } from '../otlp/item.js';
import { NAMES, SIGNALS, type Signal } from '../otlp/signals.js';
import { counted, grouped, listed } from '../words.js';

const MOST_EXAMPLES = 5;

/** Counts items, and describes the first few. */
export class Findings {
  count = 0;
  readonly examples: string[] = [];
  readonly bySignal: Record<Signal, number> = { traces: 0, metrics: 0, logs: 0 };

  add(signal: Signal, describe?: () => string, times = 1): void {
    this.count += times;
    this.bySignal[signal] += times;
    if (describe && this.examples.length < MOST_EXAMPLES) this.examples.push(describe());
  }

  /** Such as `1 span and 2,000 records`. */
  toString(): string {
    const found = SIGNALS.filter((signal) => this.bySignal[signal] > 0);
    return listed(found.map((signal) => counted(this.bySignal[signal], NAMES[signal].items))) || 'none';
  }
}

const MOST_CAUSES = 1000;
const CAUSES_SHOWN = 3;

/** Counts what many findings have in common, such as a field or a name, which often shows the cause. */
export class Causes {
  private readonly counts = new Map<string, number>();

  add(cause: string): void {
    const count = this.counts.get(cause) ?? 0;
    if (count > 0 || this.counts.size < MOST_CAUSES) this.counts.set(cause, count + 1);
  }

  toString(): string {
    const commonest = [...this.counts].sort((a, b) => b[1] - a[1]);
    const shown = commonest.slice(0, CAUSES_SHOWN).map(([cause, count]) => `${cause} (${grouped(count)})`);
    return [...shown, ...(commonest.length > CAUSES_SHOWN ? ['and others'] : [])].join(', ');
  }
}

export const describeChanged = (item: Item, changes: Difference[]): string =>
  `${describeItem(item)}: ${changes.slice(0, 3).map(describeDifference).join('; ')}`;
