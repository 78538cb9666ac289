/** The rules' names are stable: scripts may match on them. docs/sink.md says what each one asks. */
export type Rule =
  | 'field-type'
  | 'text-encoding'
  | 'attribute-key-empty'
  | 'attribute-key-duplicate'
  | 'value-ambiguous'
  | 'trace-id'
  | 'span-id'
  | 'flags'
  | 'name-empty'
  | 'time-missing'
  | 'time-reversed'
  | 'span-kind'
  | 'span-status'
  | 'span-exception'
  | 'span-duplicate'
  | 'span-parent-missing'
  | 'log-duplicate'
  | 'log-severity'
  | 'metric-type'
  | 'metric-temporality'
  | 'point-value'
  | 'sum-negative'
  | 'histogram-bounds'
  | 'histogram-buckets'
  | 'histogram-count'
  | 'histogram-sum'
  | 'histogram-range'
  | 'summary-quantiles'
  | 'summary-sum'
  | 'series-duplicate'
  | 'series-order'
  | 'delta-overlap'
  | 'cumulative-start'
  | 'cumulative-decrease'
  | 'item-late'
  | 'clock-skew'
  | 'value-huge'
  | 'value-secret'
  | 'field-missing';

export interface Violation {
  rule: Rule;
  /** Names the item, then what is wrong with it. */
  message: string;
}

/** Notes a problem with the item being checked. The caller knows which item that is. */
export type Flag = (rule: Rule, problem: string) => void;
