import { InputError } from '../errors.js';
import { grouped } from '../words.js';
import { parseDuration, SECOND } from './duration.js';
import type { Fields } from './fields.js';
import { LIMITS } from './limits.js';
import { type Definition, type Stage, timedSignals } from './model.js';
import * as schema from './schema.js';

interface GivenStage {
  duration?: number;
  factor?: number;
  rampTo?: number;
}

function toStage({ duration = Infinity, factor, rampTo }: GivenStage, before: Stage | undefined): Stage {
  if (before?.duration === Infinity)
    throw new InputError('the stage before this one has no duration, so it never ends');
  if (factor === undefined && rampTo === undefined)
    throw new InputError('a stage needs a "factor" or a "rampTo"');
  const from = factor ?? before?.to ?? 0;
  const to = rampTo ?? from;
  if (duration === Infinity && (from !== to || to === 0))
    throw new InputError('a ramp or a pause needs a duration');
  return { duration, from, to };
}

export function readStages(file: Fields<typeof schema.definitionFile.shape> | undefined): Stage[] {
  const stages: Stage[] = [];
  for (const fields of file?.objects('load', schema.stage, 'a stage') ?? []) {
    const given = {
      duration: fields.time('duration', SECOND),
      factor: fields.number('factor'),
      rampTo: fields.number('rampTo'),
    };
    // A value that couldn't be read has its own message. Later stages depend on this one.
    const isUnread = (key: keyof GivenStage) => given[key] === undefined && fields.has(key);
    if ((['duration', 'factor', 'rampTo'] as const).some(isUnread)) break;
    const stage = fields.reader.mistakes.attempt(fields.at, () => toStage(given, stages.at(-1)));
    if (!stage) break;
    stages.push(stage);
  }
  return stages;
}

const NUMBER = String.raw`(\d+(?:\.\d+)?(?:e\d+)?)x?`;
const STAGE = new RegExp(String.raw`^(?:([^:]+):)?\s*${NUMBER}(?:\s*\.\.\s*${NUMBER})?$`);

/** Reads stages as `--load` spells them: `30s:0..10,1m:10,20`. */
export function parseStages(text: string): Stage[] {
  const stages: Stage[] = [];
  for (const part of text.split(',')) {
    const [, duration, factor, rampTo] = STAGE.exec(part.trim()) ?? [];
    if (!factor || Math.max(Number(factor), Number(rampTo ?? 0)) > LIMITS.loadFactor) {
      throw new InputError(
        `cannot read "${part}" as a stage of load`,
        `Write a factor (10), a step (1m:10) or a ramp (30s:0..10), with factors up to ${grouped(LIMITS.loadFactor)}.`,
      );
    }
    const given = {
      duration: duration ? parseDuration(duration) : undefined,
      factor: Number(factor),
      rampTo: rampTo ? Number(rampTo) : undefined,
    };
    if (given.duration !== 0) stages.push(toStage(given, stages.at(-1)));
  }
  return stages;
}

export function peakFactor(stages: Stage[]): number {
  return stages.length === 0 ? 1 : stages.reduce((peak, { from, to }) => Math.max(peak, from, to), 0);
}

export function checkPeakRate(definition: Definition): void {
  const peak = peakFactor(definition.load);
  if (peak === 0) throw new InputError('every stage of the load has the factor 0');
  for (const { timing, at } of timedSignals(definition)) {
    if (peak <= 1 || (timing.occurrences / timing.period) * SECOND * peak <= LIMITS.rate) continue;
    const message = `at ${grouped(peak)} times its load, this occurs more than ${grouped(LIMITS.rate)} times a second`;
    throw new InputError([{ at, message }]);
  }
}
