import { SIGNALS } from '../otlp/signals.js';
import { type Progress, type Report, totalOf } from '../run/report.js';
import type { Timings } from '../run/timings.js';
import { counted } from '../words.js';
import { formatBytes, formatCount, formatTime, signalLabel, table } from './format.js';

function rate(state: Progress | Report): string {
  return `${formatCount(state.seconds > 0 ? totalOf(state, 'accepted') / state.seconds : 0)}/s`;
}

export function isDelivered(report: Report): boolean {
  return report.ended !== 'failed' && totalOf(report, 'accepted') === totalOf(report, 'planned');
}

/** A line that wrapped could not be drawn over. */
const PROGRESS_WIDTH = 79;

export function describeProgress(progress: Progress): string {
  const lost = totalOf(progress, 'rejected') + totalOf(progress, 'failed');
  const retries = totalOf(progress, 'retries');
  const present = formatCount(progress.rate);
  const parts = [
    progress.share !== undefined && `${Math.floor(progress.share * 100)}%`,
    `${formatCount(totalOf(progress, 'accepted'))} accepted`,
    progress.targetRate ? `${present} of ${formatCount(progress.targetRate)}/s` : `${present}/s`,
    lost > 0 && `${formatCount(lost)} lost`,
    retries > 0 && `${formatCount(retries)} ${retries === 1 ? 'retry' : 'retries'}`,
    progress.latency.count > 0 && `p99 ${formatTime(progress.latency.p99)}`,
  ];
  const line = parts.filter(Boolean).join('  ');
  const withTime = `${line}  at ${new Date(progress.reached).toISOString().replace(/\.\d+/, '')}`;
  return withTime.length <= PROGRESS_WIDTH ? withTime : line.slice(0, PROGRESS_WIDTH);
}

const COLUMNS = [
  'planned',
  'accepted',
  'rejected',
  'failed',
  'unsent',
  'uncertain',
  'requests',
  'retries',
] as const;

const ENDINGS: Record<Report['ended'], string> = {
  complete: 'Finished in',
  interrupted: 'Interrupted after',
  failed: 'Failed after',
};

export function describeTimings(name: string, { count, p50, p99, max }: Timings): string[] {
  return count > 0
    ? [`${name}: median ${formatTime(p50)}, p99 ${formatTime(p99)}, most ${formatTime(max)}`]
    : [];
}

function describeBottleneck({
  heldBack: { generator, receiver },
  seconds,
  workers,
  statuses,
}: Report): string[] {
  if (generator + receiver < Math.max(0.5, seconds / 20)) return [];
  const spent = (time: number): string => `for ${time.toFixed(1)} of ${seconds.toFixed(1)} s`;
  // Only an endpoint answers with a status.
  const slower = Object.keys(statuses).length > 0 ? 'The receiver' : 'Writing';
  if (receiver > generator) return [`${slower} held the rate back, ${spent(receiver)}`];
  const threads = counted(workers, 'workers');
  return [
    `The generator held the rate back, ${spent(generator)} with ${threads}. For more, add workers or shards`,
  ];
}

function describeDelivery(report: Report): string[] {
  const answers = Object.entries(report.statuses).map(
    ([status, { requests }]) => `${formatCount(requests)} x ${status}`,
  );
  const [bytes, compressed] = [totalOf(report, 'bytes'), totalOf(report, 'compressedBytes')];
  return [
    ...(answers.length > 0 ? [`Answers: ${answers.join(', ')}`] : []),
    ...describeTimings('Request latency', report.latency),
    ...describeTimings('Lag behind the schedule', report.lag),
    ...describeBottleneck(report),
    ...(compressed !== bytes
      ? [`Compressed ${(bytes / compressed).toFixed(1)} to 1, to ${formatBytes(compressed)}`]
      : []),
  ];
}

export function describeRun(report: Report): string {
  const { signals } = report;
  const columns = COLUMNS.filter((column) => column === 'accepted' || totalOf(report, column) > 0);
  const rows = SIGNALS.filter((signal) => signals[signal].planned > 0).map((signal) => [
    signalLabel(signal),
    ...columns.map((column) => formatCount(signals[signal][column])),
    formatBytes(signals[signal].bytes),
  ]);
  return [
    rows.length > 0 ? table([['', ...columns, 'size'], ...rows]) : 'Nothing fell due in this run.',
    ...describeDelivery(report),
    `${ENDINGS[report.ended]} ${report.seconds.toFixed(2)} s: ${counted(totalOf(report, 'accepted'), 'items')} ` +
      `to ${report.destination} at ${rate(report)} (seed ${report.seed}, start ${report.start})`,
  ].join('\n');
}
