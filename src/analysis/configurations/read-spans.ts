import { entryOf } from '../../entry-of.js';
import type { Resource } from '../../otlp/data.js';
import { spellValue } from '../../otlp/differences.js';
import { identityOf } from '../../otlp/walk.js';
import { grouped } from '../../words.js';
import type { Trial } from '../trials/record.js';
import { readSpans, type TrialTaker } from '../trials/spans.js';
import type { Observed, RawRun, Settings } from './read-options.js';
import { OUTCOMES } from './read-outcomes.js';

class SpanRuns implements TrialTaker {
  readonly warnings: string[] = [];
  readonly observations: RawRun[] = [];
  skipped = 0;
  private readonly known = new Map<string, Settings>();
  private last?: { resource: Resource; settings: Settings };

  add(trial: Trial, resource: Resource): void {
    if (this.last?.resource !== resource) this.last = { resource, settings: this.settingsOf(resource) };
    const outcome = OUTCOMES[trial.outcome];
    if (outcome) this.observations.push({ settings: this.last.settings, outcome });
    else this.skipped++;
  }

  private settingsOf({ attributes }: Resource): Settings {
    return entryOf(
      this.known,
      identityOf(attributes),
      () => new Map(attributes.map(({ key, value }) => [key, value.stringValue ?? spellValue(value)])),
    );
  }
}

/** Each span is a run, and its resource's attributes are its settings. */
export async function readSpanRuns(path: string): Promise<Observed> {
  const { observations, warnings, skipped } = await readSpans(path, () => new SpanRuns());
  const skips = skipped > 0 ? [`Left out, as skipped: ${grouped(skipped)} of the spans of ${path}.`] : [];
  return { observations, notes: [...warnings, ...skips] };
}
