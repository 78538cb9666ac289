import { formatDuration, SECOND } from '../definition/duration.js';
import type { Flow, Interval, Preview, TraceSample } from '../preview/result.js';
import { counted, percent } from '../words.js';
import { formatNumber, formatTime } from './format.js';

// What the terminal and the page both say.

/** A time on the run's clock, to the millisecond. */
export const formatOffset = (seconds: number): string =>
  formatDuration(Math.round(seconds * 1000) * (SECOND / 1000));

export const describeInterval = ({ from, to }: Interval): string =>
  `${formatOffset(from)} to ${formatOffset(to)}`;

export function describeWindow({ window, start, seed }: Preview): string {
  return `From ${describeInterval(window)} of a run that starts at ${start.replace('.000', '')}, with seed ${seed}`;
}

export function describeFlow({ rate, errorShare }: Flow): string {
  return `${formatNumber(rate)}/s${errorShare > 0 ? `, ${percent(errorShare)} fail` : ''}`;
}

export function traceTitle({ why, incident }: TraceSample): string {
  return { usual: 'A usual trace', failed: 'A failed trace', incident: `A trace during ${incident}` }[why];
}

export function traceFacts({ time, duration, spanCount, spans }: TraceSample): string {
  const listed = spans.length < spanCount ? `the first ${spans.length} of ` : '';
  const count = `${listed}${counted(spanCount, 'spans')}`;
  return `${formatTime(duration)}, ${count}, at ${formatOffset(time)}`;
}
