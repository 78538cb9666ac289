import { describePosition } from '../errors.js';
import { SIGNALS } from '../otlp/signals.js';
import { printable } from '../text.js';
import type { Check } from '../verify/result.js';
import type { Verification } from '../verify/verification.js';
import { counted } from '../words.js';
import { formatCount, signalLabel, table } from './format.js';
import { describeTimings } from './run-summary.js';

const LONGEST_LINE = 1000;

/** Names, values and output come from users and their pipelines. */
export const line = (text: string): string => printable(text, LONGEST_LINE);

/** The examples of a check, and where a failed one was asked for. */
export function detailsOf({ examples, at, passed }: Check): string[] {
  return [...examples, ...(at && !passed ? [`expected at ${describePosition(at)}`] : [])].map(line);
}

export const outputLines = (output: string): string[] => output.split('\n').map(line);

function describeCheck(check: Check): string[] {
  return [
    `${check.passed ? '✓' : '✗'} ${line(check.name)}: ${line(check.observed)}`,
    ...detailsOf(check).map((detail) => `    ${detail}`),
  ];
}

export const describeChecks = (checks: Check[]): string => checks.flatMap(describeCheck).join('\n');

const FAULTS = ['missing', 'duplicated', 'altered', 'unexpected', 'retried'] as const;

function describeCounts({ signals, delay }: Verification): string[] {
  const used = SIGNALS.filter((signal) => signals[signal].sent + signals[signal].received > 0);
  if (used.length === 0) return [];
  const faults = FAULTS.filter((fault) => used.some((signal) => signals[signal][fault] > 0));
  const columns = ['sent', 'received', ...faults] as const;
  const rows = used.map((signal) => [
    signalLabel(signal),
    ...columns.map((column) => formatCount(signals[signal][column])),
  ]);
  return [table([['', ...columns], ...rows]), ...(delay ? describeTimings('Delay', delay) : [])];
}

function describeOutput({ pipelineOutput }: Verification): string[] {
  if (pipelineOutput === undefined) return [];
  if (pipelineOutput === '') return ['The pipeline printed nothing.'];
  return ["The pipeline's last output:", ...outputLines(pipelineOutput).map((text) => `  | ${text}`)];
}

function describeVerdict({ checks, passed, hints, seed, start }: Verification): string[] {
  const failed = checks.filter((check) => !check.passed).length;
  const all = counted(checks.length, 'checks');
  const verdict = passed ? `Passed all ${all}` : `Failed ${failed} of ${all}`;
  return [...hints, `${verdict} (seed ${seed}, start ${start})`];
}

/** What `meltgen verify` prints: a tick or a cross for each check, then the counts and the verdict. */
export function describeVerification(verification: Verification): string {
  return [
    verification.checks.flatMap(describeCheck),
    describeCounts(verification),
    describeOutput(verification),
    describeVerdict(verification),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
