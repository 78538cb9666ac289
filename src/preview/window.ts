import { DAY, formatDuration, LONGEST, MINUTE, SECOND } from '../definition/duration.js';
import type { Definition } from '../definition/model.js';
import { InputError } from '../errors.js';
import { type Period, type PeriodOptions, resolvePeriod } from '../run/period.js';
import { naturalEnd } from '../run/plan.js';
import type { Interval, Marker } from './result.js';

/** The time that a preview covers, in nanoseconds on the run's clock. */
export interface Window extends Period {
  incidents: Marker[];
}

/** Each of these costs samples of its own. */
const MOST_SAMPLED_INCIDENTS = 10;

function defaultEnd(definition: Definition, from: number): number {
  const end = naturalEnd(definition);
  if (end < Infinity) return Math.ceil(end / SECOND) * SECOND;
  // Some time after the last incident shows the recovery.
  const recoveries = definition.incidents.map(
    ({ to }) => Math.ceil((to + (to - from) / 5) / MINUTE) * MINUTE,
  );
  // Most terminals upload only once a day.
  const least = definition.fleet ? 2 * DAY : 60 * MINUTE;
  return Math.min(from + LONGEST, Math.max(from + least, ...recoveries));
}

/** If there is none, `to` is not after `from`. */
export function overlap(a: Interval, b: Interval): Interval {
  return { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
}

export function resolveWindow(definition: Definition, options: PeriodOptions): Window {
  const { start, from, to: given } = resolvePeriod(options, Date.now());
  const to = given < Infinity ? given : defaultEnd(definition, from);
  if (given === from) throw new InputError('the duration is 0, so there is nothing to preview');
  if (to <= from) {
    const message = `the definition ends at ${formatDuration(to)}, so there is nothing to preview after ${formatDuration(from)}`;
    throw new InputError(message, 'Lower --skip.');
  }
  const incidents = definition.incidents
    .map((incident) => ({ name: incident.name, ...overlap(incident, { from, to }) }))
    .filter((incident) => incident.from < incident.to);
  return { start, from, to, incidents };
}

export const sampledIncidents = (window: Window): Marker[] =>
  window.incidents.slice(0, MOST_SAMPLED_INCIDENTS);

/** Cuts a part of the window into about `count` steps, and at incidents' ends, so that a short one isn't missed. */
export function stepsOf(window: Window, count: number, { from, to }: Interval = window): Interval[] {
  const length = (to - from) / count;
  const ends = sampledIncidents(window).flatMap((incident) => [incident.from, incident.to]);
  const fixed = [from, to, ...ends.filter((end) => end > from && end < to)];
  const even = Array.from({ length: count }, (_, step) => Math.round(from + step * length)).filter((edge) =>
    fixed.every((other) => Math.abs(edge - other) > length / 2),
  );
  const edges = [...new Set([...fixed, ...even])].sort((a, b) => a - b);
  return edges.slice(1).map((end, step) => ({ from: edges[step], to: end }));
}

export const incidentAt = ({ incidents }: Window, time: number): Marker | undefined =>
  incidents.find(({ from, to }) => time >= from && time < to);

/** A decoded time, on the run's clock. */
export const onRunClock = ({ start }: Window, unixNano: bigint): number =>
  Number(unixNano - BigInt(start) * 1_000_000n);
