import type { Resource } from '../otlp/data.js';
import { type Difference, describeItem } from '../otlp/differences.js';
import { type Item, pointOf } from '../otlp/item.js';
import { checkAttributes } from '../otlp/rules/common.js';
import { checkMetric, checkPoint } from '../otlp/rules/metrics.js';
import { checkLog, checkSpan } from '../otlp/rules/records.js';
import type { Flag, Violation } from '../otlp/rules/rule.js';
import type { Signal } from '../otlp/signals.js';
import { quote } from '../text.js';
import { counted, grouped } from '../words.js';
import type { Fate } from './fate.js';
import { Causes, describeChanged, Findings } from './findings.js';
import type { Decoded } from './origins.js';
import type { Check, Counts } from './result.js';
import type { Leftover } from './strays.js';

/** Naming an item means decoding it, so a pipeline that loses millions has only the first grouped by name. */
const MOST_GROUPED = 100_000;

function kindOf(item: Item): string {
  if (item.signal !== 'logs') return quote(item.record.name);
  return `${quote(item.record.eventName || item.record.severityText)} logs`;
}

function violationsOf(item: Decoded): Violation[] {
  const found = [...item.flaws];
  const flag: Flag = (rule, message) => found.push({ rule, message });
  checkAttributes(item.resource.attributes, flag);
  if (item.signal === 'traces') checkSpan(item.record, flag);
  else if (item.signal === 'logs') checkLog(item.record, flag);
  else {
    checkMetric(item.record, flag);
    checkPoint(item.record, pointOf(item.record), flag);
  }
  return found;
}

/** Items at fault in one way, with what they have in common. */
class Fault extends Findings {
  readonly causes = new Causes();

  addItem(signal: Signal, item: () => Item, times = 1, problem = ''): void {
    if (this.count < MOST_GROUPED) this.causes.add(kindOf(item()));
    this.add(signal, () => describeItem(item()) + problem, times);
  }

  check(name: string, verb: string, otherwise = `none ${verb}`): Check {
    const observed = this.count === 0 ? otherwise : `${this} ${verb}: ${this.causes}`;
    return { name, passed: this.count === 0, observed, examples: this.examples };
  }
}

/** What holds unless an expectation says otherwise: everything arrives once, unchanged and valid. */
export class StandardChecks {
  private readonly arrived = new Findings();
  private readonly missing = new Fault();
  private readonly duplicated = new Fault();
  private readonly retried = new Findings();
  private readonly altered = new Fault();
  private readonly unexpected = new Fault();
  private readonly invalid = new Fault();
  private readonly soundResources = new WeakSet<Resource>();

  /** `changes` are the differences that no expectation allows. */
  see(fate: Fate, isArrivalJudged: boolean, changes: Difference[]): void {
    const { signal, duplicated } = fate;
    if (fate.retried > 0) this.retried.add(signal, undefined, fate.retried);
    if (duplicated > 0)
      this.duplicated.addItem(
        signal,
        () => fate.sent,
        duplicated,
        `: it arrived ${duplicated + fate.retried + 1} times`,
      );
    if (!fate.hasArrived) {
      if (!isArrivalJudged) this.missing.addItem(signal, () => fate.sent);
      return;
    }
    this.arrived.add(signal);
    for (const { field } of changes) this.altered.causes.add(field);
    if (changes.length > 0) this.altered.add(signal, () => describeChanged(fate.sent, changes));
    if (fate.hasStrayed || (fate.differences.length > 0 && this.isFlawed(fate.arrivedWith.resource)))
      this.validate(fate.received, fate.sent);
  }

  /** Many items share a resource, and checking it once spares them from being decoded. */
  private isFlawed(resource: Resource): boolean {
    if (this.soundResources.has(resource)) return false;
    let flaws = 0;
    checkAttributes(resource.attributes, () => flaws++);
    if (flaws === 0) this.soundResources.add(resource);
    return flaws > 0;
  }

  seeLeftover({ item, kind }: Leftover, isExpected: boolean): void {
    if (kind === 'retried') this.retried.add(item.signal);
    else if (kind === 'duplicated') this.duplicated.addItem(item.signal, () => item, 1, ': it arrived again');
    else {
      if (!isExpected) this.unexpected.addItem(item.signal, () => item);
      this.validate(item);
    }
  }

  /** A fault that the definition planted is not the pipeline's. */
  private validate(item: Decoded, sent?: Decoded): void {
    const found = violationsOf(item);
    const planted = found.length > 0 && sent ? violationsOf(sent) : [];
    const fresh = found.find(({ rule }) => !planted.some((violation) => violation.rule === rule));
    if (!fresh) return;
    this.invalid.causes.add(fresh.rule);
    this.invalid.add(item.signal, () => `${describeItem(item)}: ${fresh.message}`);
  }

  counts(signal: Signal): Omit<Counts, 'sent' | 'received'> {
    const [retried, missing, duplicated, altered, unexpected] = [
      this.retried,
      this.missing,
      this.duplicated,
      this.altered,
      this.unexpected,
    ].map((findings) => findings.bySignal[signal]);
    return { retried, missing, duplicated, altered, unexpected };
  }

  /** `refusals` are the requests that could not be read at all. */
  checks(refusals: Findings): Check[] {
    const { retried, arrived } = this;
    const explained =
      retried.count > 0 ? `none, apart from ${retried} that meltgen's own retries explain` : undefined;
    const valid = this.invalid.check('all is valid OTLP', 'made invalid');
    if (refusals.count > 0) {
      valid.passed = false;
      valid.observed = `${counted(refusals.count, 'requests')} could not be read; ${valid.observed}`;
      valid.examples = [...refusals.examples, ...valid.examples];
    }
    return [
      this.missing.check(
        'nothing is missing',
        'missing',
        `${arrived.count > 0 ? arrived : grouped(0)} arrived`,
      ),
      this.duplicated.check('nothing is duplicated', 'duplicated', explained),
      this.altered.check('nothing is altered', 'altered'),
      this.unexpected.check('nothing is unexpected', 'unexpected'),
      valid,
    ];
  }
}
