import { SIGNALS, type Signal } from '../otlp/signals.js';
import type { SignalSummary, SinkSummary } from '../sink/summary.js';
import { printable, quote } from '../text.js';
import { formatBytes, formatCount, itemsLabel, table } from './format.js';

const NAMES_SHOWN = 6;
const HEADINGS: Record<Signal, string> = {
  traces: 'Spans by name',
  metrics: 'Points by metric',
  logs: 'Log records by event or severity',
};

/** What arrived at a sink and whether it was valid, without a final newline. */
export function describeSink(summary: SinkSummary): string {
  const { signals, violations } = summary;
  const arrived = SIGNALS.filter((signal) => signals[signal].requests > 0);
  if (arrived.length === 0 && violations.length === 0) return 'Nothing arrived.';
  return [
    arrived.length > 0 ? describeTotals(summary, arrived) : 'Nothing was accepted.',
    ...arrived.map((signal) => describeNames(signal, signals[signal])),
    describeViolations(summary),
    describeLimits(summary),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeTotals({ signals }: SinkSummary, arrived: Signal[]): string {
  const rows = arrived.map((signal) => {
    const { items, resources, requests, bytes } = signals[signal];
    const counts = [items, resources, requests].map(formatCount);
    return [itemsLabel(signal), ...counts, formatBytes(bytes)];
  });
  return table([['Received', 'count', 'resources', 'requests', 'size'], ...rows]);
}

function describeNames(signal: Signal, { names }: SignalSummary): string {
  if (names.length === 0) return '';
  const rows = names
    .slice(0, NAMES_SHOWN)
    .map(({ name, items }) => ['', formatCount(items), quote(name).slice(1, -1) || '(none)']);
  const rest = names.slice(NAMES_SHOWN);
  if (rest.length > 0) {
    const items = rest.reduce((sum, other) => sum + other.items, 0);
    rows.push(['', formatCount(items), `(${formatCount(rest.length)} more)`]);
  }
  // The empty row stands in for the table's heading.
  return `${HEADINGS[signal]}${table([[], ...rows])}`;
}

function describeViolations({ violations }: SinkSummary): string {
  if (violations.length === 0) return "No violations of OTLP's validity rules.";
  const lines = violations.map(
    ({ rule, count, example }) => `  ${rule} (${formatCount(count)})\n    ${printable(example, 1000)}`,
  );
  return ['Violations, each with its first example', ...lines].join('\n');
}

function describeLimits({ signals, unchecked }: SinkSummary): string {
  const notes = SIGNALS.filter((signal) => signals[signal].truncated).map(
    (signal) =>
      `The ${signal} had more names or resources than the sink keeps, so not all are counted above.`,
  );
  for (const [items, count] of Object.entries(unchecked)) {
    if (count === 0) continue;
    notes.push(
      `${formatCount(count)} ${items} came after the sink's memory was full, and were not compared with each other.`,
    );
  }
  return notes.join('\n');
}
