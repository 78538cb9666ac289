import type { Signal } from '../otlp/signals.js';
import { NOT_FOUND_HINT } from './responses.js';

/** Prometheus's OTLP receiver takes only metrics, under this path. */
const OTLP_PATH = '/api/v1/otlp';

export const isPrometheus = (url: string): boolean => url.includes(OTLP_PATH);

const REFUSALS: [RegExp, string][] = [
  [
    /out of order sample/,
    'Prometheus needs storage.tsdb.out_of_order_time_window: 30m, or more if it holds an earlier run',
  ],
  [
    /out of bounds|too old sample/,
    'Prometheus holds later samples: start an empty one, or let storage.tsdb.out_of_order_time_window cover the backfill',
  ],
  [
    /invalid temporality/,
    'make the metric cumulative, or start Prometheus with --enable-feature=otlp-deltatocumulative',
  ],
];

/** What to do about a refusal that is in Prometheus's words, or a 404 that it could have given. */
export function prometheusHint(
  url: string,
  signal: Signal,
  status: number,
  message: string,
): string | undefined {
  if (status !== 404) return REFUSALS.find(([words]) => words.test(message))?.[1];
  if (isPrometheus(url) && signal !== 'metrics')
    return 'Prometheus takes only metrics: add --signals metrics';
  if (isPrometheus(url) || signal !== 'metrics') return undefined;
  return `${NOT_FOUND_HINT}. Prometheus has its own under ${OTLP_PATH}`;
}
