import type { Forecast } from '../run/forecast.js';

/** A sample of a run, as plain data. Times are seconds on the run's clock, and durations milliseconds. */
export interface Preview {
  /** The version of this format. */
  version: 1;
  seed: number;
  /** The run clock's zero, in ISO 8601. */
  start: string;
  window: Interval;
  volumes: Forecast;
  entities: EntitySample[];
  /** Those that overlap the window, cut to it. */
  incidents: Marker[];
  services: Service[];
  calls: Call[];
  traces: TraceSample[];
  spanCharts: Chart[];
  metricCharts: Chart[];
  logs: LogSample[];
  /** What was sampled and what was left out, in sentences. */
  notes: string[];
}

export interface Interval {
  from: number;
  to: number;
}

export interface Marker extends Interval {
  name: string;
}

export interface EntitySample {
  type: string;
  count: number;
  parents: string[];
  /** The first entity's. */
  attributes: [key: string, value: string][];
}

export interface Flow {
  /** A second, over the whole window. */
  rate: number;
  errorShare: number;
}

export interface Service extends Flow {
  name: string;
}

export interface Call extends Flow {
  from: string;
  to: string;
}

export interface TraceSample {
  why: 'usual' | 'failed' | 'incident';
  incident?: string;
  traceId: string;
  time: number;
  duration: number;
  /** How many it has. Only the first are listed. */
  spanCount: number;
  /** Each is followed by its descendants. */
  spans: SpanSample[];
}

export interface SpanSample {
  name: string;
  service: string;
  kind: string;
  depth: number;
  /** Milliseconds after the trace's start. */
  offset: number;
  duration: number;
  failed: boolean;
}

export interface Chart {
  name: string;
  /** What the values are, such as `By a second` or `mean ms`. */
  measure: string;
  lines: Line[];
}

export interface Line {
  label: string;
  /** A value of null is a gap. */
  points: [time: number, value: number | null][];
}

export interface LogSample {
  time: number;
  service: string;
  severity: string;
  severityNumber: number;
  body: string;
  /** Empty outside a span. */
  traceId: string;
}
