import type { Definition } from '../definition/model.js';
import { bySignal } from '../otlp/signals.js';
import type { Report } from '../run/report.js';
import type { Check, Counts, Judgement } from './result.js';

export interface Verification extends Judgement {
  /** The version of this format. */
  version: 1;
  /** Whether every check passed. */
  passed: boolean;
  /** Likely causes of a failure that lie in the options, and not in the pipeline. */
  hints: string[];
  seed: number;
  /** The run clock's zero, in ISO 8601. */
  start: string;
  /** Of the sending, if it began. */
  report?: Report;
  /** The last lines that the `exec` command printed, if it failed or lost items. */
  pipelineOutput?: string;
}

type Parts = Partial<Omit<Verification, 'version' | 'passed' | 'seed'>> &
  Pick<Verification, 'checks' | 'start'>;

const noCounts = (): Counts => ({
  sent: 0,
  received: 0,
  retried: 0,
  missing: 0,
  duplicated: 0,
  altered: 0,
  unexpected: 0,
});

export function conclude({ seed }: Definition, parts: Parts): Verification {
  const { checks, signals = bySignal(noCounts), delay, hints = [], ...rest } = parts;
  const passed = checks.every((check) => check.passed);
  return { version: 1, passed, checks, signals, delay, hints: passed ? [] : hints, seed, ...rest };
}

export function check(name: string, passed: boolean, observed: string, examples: string[] = []): Check {
  return { name, passed, observed, examples };
}

export const interrupted = (): Check =>
  check('the verification finishes', false, 'it was interrupted, so nothing was judged');
