import { MILLISECOND } from '../definition/duration.js';
import type { Claim } from '../definition/model.js';
import type { AnyValue } from '../otlp/data.js';
import { type Difference, describeItem, isAddition, spellValue } from '../otlp/differences.js';
import { attributesOf, findAttribute, type Item } from '../otlp/item.js';
import { wilson } from '../statistics/proportions.js';
import { quote } from '../text.js';
import { counted, grouped, percent } from '../words.js';
import type { Fate } from './fate.js';
import { Findings } from './findings.js';
import type { Check } from './result.js';
import { Table } from './table.js';

export type Outcome = Pick<Check, 'passed' | 'observed' | 'examples'>;

/** Judges one claim, on the items that its expectation matches. There is at least one. */
export interface ClaimJudge {
  /** The claim in words. */
  wording: string;
  see(fate: Fate): void;
  outcome(): Outcome;
}

/** Gives what is wrong with an item, `undefined` if nothing is, or `false` if the claim says nothing of it. */
type Test = (fate: Fate) => (() => string) | undefined | false;

/** Holds if no item fails the test. `tested` says which items the test takes, for when there are none. */
function everyItem(wording: string, failing: string, test: Test, tested = ''): ClaimJudge {
  const [seen, faulty] = [new Findings(), new Findings()];
  return {
    wording,
    see(fate) {
      const fault = test(fate);
      if (fault !== false) seen.add(fate.signal);
      if (fault) faulty.add(fate.signal, fault);
    },
    outcome() {
      if (seen.count === 0) return { passed: false, observed: `no matching item ${tested}`, examples: [] };
      const observed = `${grouped(faulty.count)} of ${seen} ${failing}`;
      return { passed: faulty.count === 0, observed, examples: faulty.examples };
    },
  };
}

const named = (fate: Fate, problem?: string) => (): string =>
  problem ? `${describeItem(fate.sent)}: ${problem}` : describeItem(fate.sent);

function maxLoss(share: number): ClaimJudge {
  const [seen, lost] = [new Findings(), new Findings()];
  return {
    wording: `at most ${percent(share)} lost`,
    see(fate) {
      seen.add(fate.signal);
      if (!fate.hasArrived) lost.add(fate.signal, named(fate));
    },
    outcome: () => ({
      passed: lost.count / seen.count <= share,
      observed: `${grouped(lost.count)} of ${seen} lost (${percent(lost.count / seen.count)})`,
      examples: lost.examples,
    }),
  };
}

const [ARRIVED, MISSING] = [1, 2];

/** Notes for each trace whether any of its spans arrived, and whether any didn't. */
class TraceStates extends Table {
  constructor() {
    super(1);
  }

  /** The trace's state, if this span has changed it, and otherwise 0. */
  note(fate: Fate): number {
    const row = this.rowOf(fate.scanned.trace);
    const before = this.get(row, 0);
    const after = before | (fate.hasArrived ? ARRIVED : MISSING);
    this.set(row, 0, after);
    return after === before ? 0 : after;
  }

  countWith(state: number): number {
    let count = 0;
    for (let row = 0; row < this.size; row++) if (this.get(row, 0) & state) count++;
    return count;
  }
}

function whole(): ClaimJudge {
  const traces = new TraceStates();
  const broken = new Findings();
  return {
    wording: 'traces arrive whole or not at all',
    see(fate) {
      if (traces.note(fate) !== (ARRIVED | MISSING)) return;
      const problem = fate.hasArrived ? 'it arrived, but not all' : 'it is missing, but not the rest';
      broken.add('traces', named(fate, `${problem} of its trace`));
    },
    outcome() {
      const arrived = traces.countWith(ARRIVED);
      const observed = `${grouped(broken.count)} of the ${counted(arrived, 'traces')} that arrived lack spans`;
      return { passed: broken.count === 0 && arrived > 0, observed, examples: broken.examples };
    },
  };
}

function sampled({ share, confidence }: Extract<Claim, { kind: 'sampled' }>, perTrace: boolean): ClaimJudge {
  const traces = new TraceStates();
  const [seen, arrived] = [new Findings(), new Findings()];
  const fits = (kept: number, total: number): boolean => {
    const [low, high] = wilson(kept, total, confidence);
    return low <= share && share <= high;
  };
  return {
    wording: `sampled at ${percent(share)}`,
    see(fate) {
      if (perTrace) return void traces.note(fate);
      seen.add(fate.signal);
      if (fate.hasArrived) arrived.add(fate.signal);
    },
    outcome() {
      const [kept, total] = perTrace ? [traces.countWith(ARRIVED), traces.size] : [arrived.count, seen.count];
      const [low, high] = wilson(kept, total, confidence).map(percent);
      const figures = `${grouped(kept)} of ${perTrace ? counted(total, 'traces') : seen} kept`;
      const observed = `${figures} (${percent(kept / total)}; the ${percent(confidence)} interval is ${low} to ${high})`;
      if (fits(kept, total) && (fits(0, total) || fits(total, total)))
        return {
          passed: false,
          observed: `${observed}: too few to tell from none or all, so send more`,
          examples: [],
        };
      return { passed: fits(kept, total), observed, examples: [] };
    },
  };
}

function maxDelay(nanoseconds: number): ClaimJudge {
  const most = nanoseconds / MILLISECOND;
  let longest = 0;
  const test: Test = (fate) => {
    if (fate.delay === undefined) return false;
    longest = Math.max(longest, fate.delay);
    return fate.delay > most ? named(fate, `it took ${fate.delay} ms`) : undefined;
  };
  const judge = everyItem(`delayed at most ${grouped(most)} ms`, 'took longer', test, 'arrived');
  return {
    ...judge,
    outcome() {
      const outcome = judge.outcome();
      return { ...outcome, observed: `${outcome.observed} (the longest took ${grouped(longest)} ms)` };
    },
  };
}

/** The item's own first, and then those of its resource, its scope, and a span's events and links. */
function valuesAnywhere(item: Item, key: string): AnyValue[] {
  const inner = item.signal === 'traces' ? [...item.record.events, ...item.record.links] : [];
  const others = [item.resource, item.scope, ...inner].flatMap(({ attributes }) => attributes);
  return [...attributesOf(item), ...others].filter((each) => each.key === key).map(({ value }) => value);
}

function present(key: string): ClaimJudge {
  const test: Test = (fate) =>
    fate.hasArrived && (findAttribute(fate.received, key) ? undefined : named(fate));
  return everyItem(`${quote(key)} present`, 'lack it', test, 'arrived');
}

function absent(key: string): ClaimJudge {
  const test: Test = (fate) => {
    if (!fate.hasArrived) return false;
    const [value] = valuesAnywhere(fate.received, key);
    if (value) return named(fate, `it arrived with ${spellValue(value)}`);
    return valuesAnywhere(fate.sent, key).length > 0 ? undefined : false;
  };
  return everyItem(`${quote(key)} absent`, 'still have it', test, 'was sent with it and arrived');
}

function equal(key: string, value: AnyValue): ClaimJudge {
  const wanted = spellValue(value);
  const test: Test = (fate) => {
    if (!fate.hasArrived) return false;
    const found = findAttribute(fate.received, key);
    const spelt = found ? spellValue(found.value) : 'absent';
    return spelt === wanted ? undefined : named(fate, `it is ${spelt}`);
  };
  return everyItem(`${quote(key)} equal to ${wanted}`, 'differ', test, 'arrived');
}

/** `key` is an attribute's, or a field such as `body` or `status`. */
export function concerns(key: string, { field, attribute }: Difference): boolean {
  return attribute === key || (field.startsWith(key) && /^($|[.[])/.test(field.slice(key.length)));
}

function changed(key: string): ClaimJudge {
  const test: Test = (fate) => {
    if (!fate.hasArrived) return false;
    const sent = valuesAnywhere(fate.sent, key).map(spellValue);
    if (valuesAnywhere(fate.received, key).some((value) => sent.includes(spellValue(value))))
      return named(fate);
    if (fate.differences.some((difference) => !isAddition(difference) && concerns(key, difference)))
      return undefined;
    return Object.hasOwn(fate.sent.record, key) && named(fate);
  };
  return everyItem(`${quote(key)} changed`, 'have it as it was sent', test, 'was sent with it and arrived');
}

function mayChange(key: string): ClaimJudge {
  const [seen, differing] = [new Findings(), new Findings()];
  return {
    wording: `${quote(key)} may change`,
    see(fate) {
      seen.add(fate.signal);
      if (fate.differences.some((difference) => concerns(key, difference))) differing.add(fate.signal);
    },
    outcome: () => ({
      passed: true,
      observed: `it did in ${grouped(differing.count)} of ${seen}`,
      examples: [],
    }),
  };
}

/** The claims that are about what becomes of sent items. */
export type ItemClaim = Exclude<Claim, { kind: 'noSecrets' | 'spanMetrics' | 'extra' }>;

export function judgeOf(claim: ItemClaim, perTrace: boolean): ClaimJudge {
  switch (claim.kind) {
    case 'kept':
      return everyItem('kept', 'are missing', (fate) => (fate.hasArrived ? undefined : named(fate)));
    case 'dropped':
      return everyItem('dropped', 'arrived', (fate) => (fate.hasArrived ? named(fate) : undefined));
    case 'sampled':
      return sampled(claim, perTrace);
    case 'maxLoss':
      return maxLoss(claim.share);
    case 'whole':
      return whole();
    case 'maxDelay':
      return maxDelay(claim.nanoseconds);
    case 'present':
      return present(claim.key);
    case 'absent':
      return absent(claim.key);
    case 'equal':
      return equal(claim.key, claim.value);
    case 'changed':
      return changed(claim.key);
    case 'mayChange':
      return mayChange(claim.key);
  }
}
