import { entryOf } from '../../entry-of.js';
import type { Configuration } from '../../space/model.js';
import type { Case } from '../../statistics/rules/evidence.js';
import type { Run } from './result.js';

/** What the runs of one configuration showed. `runs` leaves out test errors. */
export interface Observation extends Case {
  configuration: Configuration;
  errors: number;
  /** The failures of each class. */
  classes: Map<string, number>;
}

export const keyOf = (configuration: Configuration): string => configuration.join();

/** Runs, gathered by configuration in the order of their first appearance. */
export class Observations {
  private readonly byKey = new Map<string, Observation>();

  add({ configuration, outcome }: Run): void {
    const seen = entryOf(this.byKey, keyOf(configuration), () => ({
      configuration,
      failures: 0,
      runs: 0,
      errors: 0,
      classes: new Map(),
    }));
    if (outcome.kind === 'error') seen.errors++;
    else seen.runs++;
    if (outcome.kind !== 'fail') return;
    seen.failures++;
    seen.classes.set(outcome.failure, failuresOf(seen, outcome.failure) + 1);
  }

  of(configuration: Configuration): Observation | undefined {
    return this.byKey.get(keyOf(configuration));
  }

  all(): Observation[] {
    return [...this.byKey.values()];
  }

  /** Those with a pass or a failure. */
  judged(): Observation[] {
    return this.all().filter(({ runs }) => runs > 0);
  }
}

export const failuresOf = (seen: Observation, failure: string): number => seen.classes.get(failure) ?? 0;

/** How many runs there were of each outcome: `pass`, or a class of failure. */
export function countOutcomes(observations: readonly Observation[]): Map<string, number> {
  const counts = new Map<string, number>();
  const add = (outcome: string, count: number) => counts.set(outcome, (counts.get(outcome) ?? 0) + count);
  for (const { runs, failures, classes } of observations) {
    if (runs > failures) add('pass', runs - failures);
    for (const [failure, count] of classes) add(failure, count);
  }
  return counts;
}
