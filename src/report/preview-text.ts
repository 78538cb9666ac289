import type { Chart, EntitySample, Interval, Line, Preview, TraceSample } from '../preview/result.js';
import { printable } from '../text.js';
import { volumeRows } from './forecast.js';
import { formatCount, formatNumber, formatTime, table } from './format.js';
import { describeInterval, describeWindow, formatOffset, traceFacts, traceTitle } from './preview-words.js';

const COLUMNS = 40;
const BARS = '▁▂▃▄▅▆▇█';
const MOST_ATTRIBUTES = 3;
const MOST_INDENT = 10;
const MOST_LINES = 4;

const section = (title: string, rows: string[][]): string[] =>
  rows.length > 0 ? [`${title}${table([[], ...rows.map((row) => ['', ...row])])}`] : [];

/** A type with several parents is listed under the first. */
function entityRows(entities: EntitySample[], parent?: string, depth = 0): string[][] {
  return entities
    .filter(({ parents }) => parents[0] === parent)
    .flatMap(({ type, count, parents, attributes }) => {
      const branch = depth > 0 ? `${'  '.repeat(Math.min(depth, MOST_INDENT) - 1)}└ ` : '';
      const others = parents.length > 1 ? ` (also in ${parents.slice(1).join(', ')})` : '';
      const pairs = attributes.slice(0, MOST_ATTRIBUTES).map(([key, value]) => `${key}=${value}`);
      return [
        [branch + printable(type + others, 40), formatCount(count), printable(pairs.join(' '), 72)],
        ...entityRows(entities, type, depth + 1),
      ];
    });
}

/** The columns that an interval touches, and at least one. */
function columnsOf({ from, to }: Interval, whole: Interval): Interval {
  const at = (time: number): number => ((time - whole.from) * COLUMNS) / (whole.to - whole.from) || 0;
  const first = Math.max(0, Math.min(COLUMNS - 1, Math.floor(at(from))));
  return { from: first, to: Math.max(first + 1, Math.min(COLUMNS, Math.ceil(at(to)))) };
}

function bar(part: Interval, whole: Interval, mark: string): string {
  const { from, to } = columnsOf(part, whole);
  return ' '.repeat(from) + mark.repeat(to - from);
}

function waterfall(trace: TraceSample): string[] {
  const rows = trace.spans.map(({ name, service, depth, offset, duration, failed }) => [
    ' '.repeat(Math.min(depth, MOST_INDENT)) + printable(name, 30),
    printable(service, 16),
    bar({ from: offset, to: offset + duration }, { from: 0, to: trace.duration }, '█'),
    formatTime(duration),
    failed ? 'failed' : '',
  ]);
  return section(`${printable(traceTitle(trace), 80)}: ${traceFacts(trace)}`, rows);
}

/** Each column has the highest of its points, so that a short spike shows, or else the one before it. */
function sparkline({ points }: Line, window: Interval): string[] {
  const values = points.flatMap(([, value]) => value ?? []);
  if (values.length === 0) return ['', 'no values'];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const placed = points.map(([time, value]) => ({
    column: columnsOf({ from: time, to: time }, window).from,
    value,
  }));
  const marks = Array.from({ length: COLUMNS }, (_, column) => {
    const own = placed.filter((point) => point.column === column);
    const next = placed.findIndex((point) => point.column > column);
    const isHeld = own.length === 0 && next > 0 && placed[next].value !== null;
    const shown = (isHeld ? [placed[next - 1]] : own).flatMap(({ value }) => value ?? []);
    if (shown.length === 0) return ' ';
    return BARS[Math.round(((Math.max(...shown) - low) / (high - low) || 0) * (BARS.length - 1))];
  });
  return [marks.join(''), `${formatNumber(low)} to ${formatNumber(high)}`];
}

function chartRows(charts: Chart[], { window, incidents }: Preview): string[][] {
  if (charts.length === 0) return [];
  const rows = charts.flatMap(({ name, measure, lines }) =>
    lines.slice(0, MOST_LINES).map((line, index) => {
      const [marks, range] = sparkline(line, window);
      const [title, unit] = index === 0 ? [printable(name, 32), printable(measure, 24)] : ['', ''];
      return [title, printable(line.label, 24), marks, `${range} ${unit}`];
    }),
  );
  const marked = incidents.map((incident) => [
    'incident',
    printable(incident.name, 24),
    bar(incident, window, '^'),
    describeInterval(incident),
  ]);
  return [...rows, ...marked];
}

/** A preview for the terminal, without a final newline. */
export function describePreview(preview: Preview): string {
  const { entities, traces, spanCharts, metricCharts, logs, volumes, notes } = preview;
  const logRows = logs.map(({ time, severity, service, body }) => [
    formatOffset(time),
    printable(severity, 10),
    printable(service, 16),
    printable(body, 72),
  ]);
  return [
    `${describeWindow(preview)}.`,
    ...section('Entities', entityRows(entities)),
    ...traces.slice(0, 1).flatMap(waterfall),
    ...section('Spans of the busiest services', chartRows(spanCharts, preview)),
    ...section('Metrics', chartRows(metricCharts, preview)),
    ...section('Logs', logRows),
    `Volumes (sizes are estimates)\n${table(volumeRows(volumes))}`,
    ...(notes.length > 0 ? [notes.join('\n')] : []),
  ].join('\n\n');
}
