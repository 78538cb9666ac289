import type { Definition } from '../definition/model.js';
import type { Destination } from '../delivery/destination.js';
import { InputError } from '../errors.js';
import { resolveBatching } from '../run/batching.js';
import { forecast } from '../run/forecast.js';
import { resolvePeriod } from '../run/period.js';
import { requireEnd } from '../run/plan.js';
import { totalOf } from '../run/report.js';
import type { TruthOptions } from '../run/truth.js';
import { counted, grouped } from '../words.js';
import { Audit, MOST_ITEMS } from './audit.js';
import type { VerifyOptions } from './options.js';
import type { Check } from './result.js';
import { check } from './verification.js';

// What sending through a pipeline and judging its files have in common.

/** Refuses a run that could not be judged, before anything is started. */
export function openAudit(
  definition: Definition,
  options: VerifyOptions,
  encoding: Destination['encoding'],
): Audit {
  resolveBatching(options);
  requireEnd(definition, resolvePeriod(options, Date.now()), 'only a run that ends can be verified');
  const items = totalOf(forecast(definition, options), 'items');
  if (items > MOST_ITEMS / 2) {
    throw new InputError(
      `the run has about ${grouped(Math.round(items))} items, and at most ${grouped(MOST_ITEMS / 2)} can be verified`,
      'Shorten --duration, or lower the counts or the load.',
    );
  }
  return new Audit(definition, encoding);
}

export function arrivalCheck({ received }: Audit, { allowEmpty = false }: VerifyOptions): Check {
  const nothing = allowEmpty ? 'nothing arrived, which is allowed' : 'nothing arrived';
  const observed = received > 0 ? `${counted(received, 'items')} arrived` : nothing;
  return check('something arrives', received > 0 || allowEmpty, observed);
}

/** The options that decide which items a run has. */
export function sendingOf({ duration, skip, shard, batchBytes }: VerifyOptions, start: string): TruthOptions {
  return { start, duration, skip, shard, batchBytes };
}
