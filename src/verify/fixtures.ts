import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Definition } from '../definition/model.js';
import { InputError } from '../errors.js';
import { linesOf } from '../input-files.js';
import { fileNameOf, readRequests, signalsIn } from '../otlp/files.js';
import { bySignal, type Format, NAMES, type Signal } from '../otlp/signals.js';
import { type BatchesOptions, batches } from '../run/batches.js';
import { resolvePeriod } from '../run/period.js';
import { requireEnd } from '../run/plan.js';
import { parseShard } from '../run/shard.js';
import { counted } from '../words.js';
import { type Bodies, explainItems, explainRows } from './drift.js';
import type { Check } from './result.js';

export interface FixtureOptions extends Omit<BatchesOptions, 'encoding'> {
  directory: string;
  /** The default is JSON. */
  format?: Format;
}

export interface FixtureComparison {
  version: 1;
  passed: boolean;
  /** One for each file that exists or should. */
  checks: Check[];
}

/** Compares the files in a folder with those that a run would write there. It changes nothing. */
export async function checkFixtures(
  definition: Definition,
  options: FixtureOptions,
): Promise<FixtureComparison> {
  const { directory, format = 'json', shard } = options;
  const period = resolvePeriod(options, Date.now());
  requireEnd(definition, period, 'fixtures have one');
  const generate = () => batches(definition, { ...options, start: new Date(period.start), encoding: format });
  const fresh = bySignal(() => ({ hash: createHash('sha1'), items: 0 }));
  for (const { signal, body, items } of generate()) {
    fresh[signal].hash.update(body).update('\n');
    fresh[signal].items += items;
  }
  const { index, count } = parseShard(shard);
  const part = shard === undefined ? undefined : { number: index + 1, count };
  const checks: Check[] = [];
  for (const signal of signalsIn(format)) {
    const file = join(directory, fileNameOf(signal, format, part));
    const items = counted(fresh[signal].items, NAMES[signal].items);
    const check = (passed: boolean, observed: string, examples: string[] = []) =>
      checks.push({ name: `${file} is up to date`, passed, observed, examples });
    const stored = () => (format === 'event-log' ? linesOf(file) : bodiesIn(file));
    const generated = function* () {
      for (const batch of generate()) if (batch.signal === signal) yield batch.body;
    };
    if (!existsSync(file)) {
      if (fresh[signal].items > 0)
        check(
          false,
          `there is no such file, and the run makes ${items}${otherFormatHint(directory, signal, part)}`,
        );
    } else if ((await hashOf(stored)) === fresh[signal].hash.digest('hex')) check(true, items);
    else if (format === 'event-log') check(false, ...(await explainRows(stored, generated)));
    else check(false, ...(await explainItems(signal, format, stored, generated)));
  }
  if (checks.length === 0) throw new InputError('the run makes no data, so there is nothing to check');
  return { version: 1, passed: checks.every(({ passed }) => passed), checks };
}

/** A forgotten --format would otherwise look like lost files. */
function otherFormatHint(directory: string, signal: Signal, part: Parameters<typeof fileNameOf>[2]): string {
  const found = (['json', 'protobuf', 'event-log'] as const).find(
    (format) =>
      signalsIn(format).includes(signal) && existsSync(join(directory, fileNameOf(signal, format, part))),
  );
  return found ? `. The folder has them as --format ${found}` : '';
}

async function* bodiesIn(file: string): AsyncIterable<Uint8Array> {
  for await (const { body } of readRequests(file)) yield body;
}

async function hashOf(bodies: Bodies): Promise<string> {
  const hash = createHash('sha1');
  for await (const body of bodies()) hash.update(body).update('\n');
  return hash.digest('hex');
}
