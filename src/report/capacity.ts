import type { Breach, Capacity, CapacityStep } from '../capacity/result.js';
import { formatOf, NAMES, SIGNALS } from '../otlp/signals.js';
import { counted, listed, percent } from '../words.js';
import { formatBytes, formatCount, formatTime, table } from './format.js';

/** Further above the result than a rate that passes by luck. */
const FAR_ABOVE = 1.25;
const FAILURE_KEY =
  'After a FAIL, the brackets say which side gave way, and if the step ended once it could not pass.';
const LOOPBACK = /\/\/(localhost|127\.[\d.]+|\[::1\])([:/\s,]|$)/;

export const formatRate = (rate: number): string => `${formatCount(rate)}/s`;

function describeResult({ breaches, gaveWay, cutShort }: CapacityStep): string {
  if (breaches.length === 0) return 'pass';
  return `FAIL ${breaches.join(', ')} (${gaveWay}${cutShort ? ', cut short' : ''})`;
}

export function describeStep(step: CapacityStep): string {
  return `${step.phase} ${formatRate(step.rate)}: p99 ${formatTime(step.p99)}, ${describeResult(step)}`;
}

export function stepRows(steps: CapacityStep[]): string[][] {
  return [
    ['step', 'target', 'achieved', 'p50', 'p99', 'rejected', 'lag', 'result'],
    ...steps.map((step) => [
      step.phase,
      formatRate(step.rate),
      // A step that is cut short may end before any shortfall shows.
      step.cutShort && step.achieved >= step.rate ? '' : formatRate(step.achieved),
      formatTime(step.p50),
      formatTime(step.p99),
      percent(step.rejected),
      formatTime(Math.round(step.lag)),
      describeResult(step),
    ]),
  ];
}

/** What it takes to repeat the search. */
export function describeConditions({ destination, encoding, seed, limits, steps }: Capacity): string[] {
  const { p99, rejected, lag } = limits;
  const encodings = [...new Set(SIGNALS.map((signal) => formatOf(encoding, signal)))];
  return [
    `Sent to ${destination} as ${listed(encodings)}, with seed ${seed}.`,
    `Limits: p99 ${formatTime(p99)} from the scheduled time, ` +
      `${percent(rejected)} rejected, lag ${formatTime(lag)}, no growing backlog.`,
    ...(steps.some(({ gaveWay }) => gaveWay) ? [FAILURE_KEY] : []),
  ];
}

function describeBreaches(step: CapacityStep): string {
  const unsent = step.unsent > 0 ? `, with ${formatCount(step.unsent)} items never sent` : '';
  const reasons: Record<Breach, string> = {
    p99: `p99 was ${formatTime(step.p99)}${unsent}`,
    rejected: `${percent(step.rejected)} of the items were rejected, failed or throttled`,
    lag: `sending fell ${formatTime(step.lag)} behind`,
    backlog: `a backlog added ${formatTime(step.backlog * 1000)} of latency each second`,
    silence: 'answers stopped coming',
  };
  return `At ${formatRate(step.rate)}, ${step.breaches.map((breach) => reasons[breach]).join('; ')}.`;
}

function advise({ outcome, next }: Capacity): string[] {
  if (outcome === 'none') return ['Try a lower --from, or wider limits.'];
  if (outcome !== 'inconclusive') return [];
  if (!next) return ['The highest rate allowed passed. Raise --max.'];
  if (next.gaveWay === 'generator') {
    return [
      `The generator gave way, not the receiver. Give it more cores or --workers (it had ${next.workers}).`,
    ];
  }
  return [
    'Batches waited for their turn, though the receiver answered as fast as ever.',
    `Raise --in-flight (it was ${next.inFlight}). For metrics, add entities: a series has one request under way at a time.`,
  ];
}

export function headline({ outcome, rate, steps }: Capacity): string {
  const items = `${formatCount(rate ?? 0)} items a second`;
  const soFar = rate === undefined ? 'No rate had passed' : `${items} had passed`;
  const headlines: Record<Capacity['outcome'], string> = {
    found: `Capacity: ${items}`,
    inconclusive: `Inconclusive: ${rate === undefined ? 'no rate passed' : `at least ${items}`}`,
    none: 'No rate passed',
    unreachable:
      steps.length > 0 ? `The endpoint did not recover. ${soFar}` : 'The endpoint is not taking data',
    interrupted: `Interrupted. ${soFar}`,
  };
  return headlines[outcome];
}

function describeOffered({ offered }: CapacityStep): string {
  const { items, requests, bytes, compressedBytes } = offered;
  const mix = SIGNALS.filter((signal) => items[signal] > 0).map((signal) =>
    counted(items[signal], NAMES[signal].items),
  );
  const compressed = compressedBytes === bytes ? '' : ` (${formatBytes(compressedBytes)} compressed)`;
  return `Each second that is ${listed(mix)}: ${formatBytes(bytes)}${compressed} in ${counted(requests, 'requests')}.`;
}

/** What a reader should know before quoting the rate. */
function caveats({ rate, steps, destination }: Capacity): string[] {
  if (rate === undefined) return [];
  const highest = Math.max(...steps.filter(({ breaches }) => breaches.length === 0).map((step) => step.rate));
  const unsteady =
    `An earlier step passed at ${formatRate(highest)}. ` +
    'Either a buffer hid the overload, or something disturbed the later steps. ' +
    'Search again with a longer --hold, on quiet machines.';
  const shared =
    'The endpoint is on this machine, so the receiver may have shared its cores with the generator.';
  return [...(highest > rate * FAR_ABOVE ? [unsteady] : []), ...(LOOPBACK.test(destination) ? [shared] : [])];
}

/** The sentences that back up the headline. */
export function evidence(capacity: Capacity): string[] {
  const { rate, next, steps, problems } = capacity;
  const best = steps.findLast((step) => step.rate === rate && step.breaches.length === 0);
  return [
    ...(best
      ? [`It held for ${best.hold / 1000} s, with p99 ${formatTime(best.p99)}.`, describeOffered(best)]
      : []),
    ...(next ? [describeBreaches(next), ...next.problems.slice(0, 1)] : []),
    ...problems,
    ...advise(capacity),
    ...caveats(capacity),
  ];
}

export function describeCapacity(capacity: Capacity): string {
  const { steps } = capacity;
  return [
    ...(steps.length > 0 ? [table(stepRows(steps)), ...describeConditions(capacity), ''] : []),
    headline(capacity),
    ...evidence(capacity),
  ].join('\n');
}
