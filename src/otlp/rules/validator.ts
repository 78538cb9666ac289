import { entryOf } from '../../entry-of.js';
import { quote } from '../../text.js';
import type { ExportRequest, KeyValue, LogRecord, Metric, Resource, Span } from '../data.js';
import { serviceNameOf } from '../item.js';
import type { Signal } from '../signals.js';
import { type Group, groupsOf, identityOf, pointsOf } from '../walk.js';
import { checkAttributes } from './common.js';
import { checkMetric, checkPoint } from './metrics.js';
import { checkLog, checkSpan } from './records.js';
import type { Flag, Rule, Violation } from './rule.js';
import { originOf, SeriesMemory, streamOf } from './series.js';
import { checkRequired, checkValues, type Requirement, StrictRules, toRequirement } from './strict.js';
import { SpanMemory } from './traces.js';

/** How many spans and series are remembered for the rules that reach across requests. */
export const MEMORY_LIMITS = { spans: 1_000_000, series: 1_000_000 };

/** Past this many in one request, one violation of each rule stands for the rest, to spare the memory. */
const MOST_DESCRIBED = 10_000;

/** A point that breaks one of these would put the blame on the next in its series. */
const MISLEADING: Rule[] = ['time-missing', 'time-reversed', 'histogram-count'];

/** Rules beyond OTLP's. */
export interface FurtherRules {
  /** Also flags late items, skewed clocks, repeated logs, huge values and fake secrets. */
  strict?: boolean;
  /** Optional fields that have to be set, such as `traces.kind`. */
  require?: string[];
}

/** What all the scopes of a resource share. */
interface Sender {
  resource: Resource;
  identity?: string;
  about(item: () => string): Flag;
}

/** Checks a stream of requests against OTLP's validity rules. */
export class Validator {
  private readonly spans: SpanMemory;
  private readonly series: SeriesMemory;
  private readonly strict?: StrictRules;
  private readonly required: Requirement[];
  private found: Violation[] = [];
  private readonly standIns = new Map<Rule, Violation>();

  constructor(limits = MEMORY_LIMITS, { strict, require = [] }: FurtherRules = {}) {
    this.strict = strict ? new StrictRules(limits.spans) : undefined;
    this.required = require.map(toRequirement);
    this.spans = new SpanMemory(limits.spans);
    this.series = new SeriesMemory(limits.series);
  }

  /** What is wrong with a request, by itself or in the light of the earlier ones. */
  check(request: ExportRequest): Violation[] {
    this.found = [];
    const groups = groupsOf(request);
    this.strict?.advance(groups);
    let sender: Sender | undefined;
    for (const group of groups) {
      if (sender?.resource !== group.resource) sender = this.checkResource(group.resource);
      this.checkGroup(group, sender);
    }
    return this.found;
  }

  /** What is wrong if nothing more arrives. */
  atEnd(): Iterable<Violation> {
    return this.spans.missingParents();
  }

  /** Items that were checked by themselves, but not remembered. */
  get unchecked(): { spans: number; points: number } {
    return { spans: this.spans.unchecked, points: this.series.unchecked };
  }

  private checkResource(resource: Resource): Sender {
    const service = serviceNameOf(resource);
    // Items are named only when they break a rule, as most never do.
    const about =
      (item: () => string): Flag =>
      (rule, problem) => {
        const describe = () => ({
          rule,
          message: `${item()}${service ? ` from ${quote(service)}` : ''}: ${problem}`,
        });
        this.found.push(
          this.found.length < MOST_DESCRIBED ? describe() : entryOf(this.standIns, rule, describe),
        );
      };

    this.checkOrigin(
      resource.attributes,
      about(() => 'resource'),
    );
    return { resource, about };
  }

  private checkOrigin(attributes: KeyValue[], flag: Flag): void {
    checkAttributes(attributes, flag);
    if (this.strict) checkValues(attributes, flag);
  }

  private checkGroup(group: Group, sender: Sender): void {
    const [{ scope }, { about }] = [group, sender];
    this.checkOrigin(
      scope.attributes,
      about(() => `scope ${quote(scope.name)}`),
    );
    for (const span of group.spans) {
      const { name, traceId, spanId } = span;
      const flag = about(() => `span ${quote(name)} (${traceId.slice(0, 32)}/${spanId.slice(0, 16)})`);
      checkSpan(span, flag);
      this.spans.check(span, flag);
      this.strict?.checkSpan(span, flag);
      this.checkRequired('traces', span, flag);
    }
    let origin = '';
    if (this.strict || group.metrics.length > 0) {
      sender.identity ??= identityOf(group.resource.attributes);
      origin = originOf(sender.identity, scope);
    }
    for (const log of group.logRecords) {
      const flag = about(
        () => `log ${quote(log.eventName || (log.body.stringValue ?? ''))} at ${log.timeUnixNano}`,
      );
      checkLog(log, flag);
      this.strict?.checkLog(log, origin, flag);
      this.checkRequired('logs', log, flag);
    }
    for (const metric of group.metrics) this.checkSeries(metric, streamOf(origin, metric), about);
  }

  private checkSeries(metric: Metric, stream: string, about: Sender['about']): void {
    const flagMetric = about(() => `metric ${quote(metric.name)}`);
    checkMetric(metric, flagMetric);
    this.checkRequired('metrics', metric, flagMetric);
    for (const point of pointsOf(metric)) {
      const flag = about(() => `point of ${quote(metric.name)} at ${point.timeUnixNano}`);
      const before = this.found.length;
      checkPoint(metric, point, flag);
      if (!this.found.slice(before).some(({ rule }) => MISLEADING.includes(rule)))
        this.series.check(stream, metric, point, flag);
      this.strict?.checkPoint(point, flag);
    }
  }

  private checkRequired(signal: Signal, record: Span | LogRecord | Metric, flag: Flag): void {
    for (const each of this.required) if (each.signal === signal) checkRequired(record, each, flag);
  }
}
