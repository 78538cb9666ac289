import type { Claim, Definition, Expectation } from '../definition/model.js';
import type { Difference } from '../otlp/differences.js';
import type { Item } from '../otlp/item.js';
import { type ClaimJudge, concerns, type ItemClaim, judgeOf, type Outcome } from './claims.js';
import type { Fate } from './fate.js';
import type { Check } from './result.js';
import { Table } from './table.js';
import { compileWhere } from './where.js';

/** Claims about whether an item arrives. Only the first that matches an item applies to it. */
const ARRIVAL_CLAIMS: Claim['kind'][] = ['kept', 'dropped', 'sampled', 'maxLoss'];

const NO_MATCH: Outcome = {
  passed: false,
  observed: 'it matches no item that was delivered to the pipeline',
  examples: ['text is compared exactly, in its letter case; "meltgen preview" shows what is sent'],
};

const FORESTALLED: Outcome = {
  passed: false,
  observed: 'it matches only items whose arrival an earlier expectation has judged',
  examples: [],
};

const isAboutItems = (claim: Claim): claim is ItemClaim =>
  claim.kind !== 'noSecrets' && claim.kind !== 'spanMetrics' && claim.kind !== 'extra';

/** The attributes and fields that the claims expect a pipeline to change. */
export function changingKeys(claims: Claim[]): string[] {
  return claims.flatMap((claim) => ('key' in claim && claim.kind !== 'present' ? [claim.key] : []));
}

export function checkOf(
  { name, at }: Expectation,
  claim: Claim['kind'],
  wording: string,
  outcome: Outcome,
): Check {
  return {
    name: `${name}: ${wording}`,
    ...outcome,
    examples: outcome.passed ? [] : outcome.examples,
    at,
    claim,
  };
}

/** Selects the sent items of one expectation, and shows them to its claims. */
export class ExpectationJudge {
  readonly where?: (item: Item) => boolean;
  /** Its claim about whether items arrive, if it has one. */
  readonly arrival?: Claim['kind'];
  private readonly claims: { kind: Claim['kind']; judge: ClaimJudge; isOfArrival: boolean; seen: number }[];
  /** The traces in which some span matches. */
  private readonly traces = new Table(0);
  private hasMatched = false;

  constructor(
    readonly expectation: Expectation,
    definition: Definition,
  ) {
    this.where = compileWhere(expectation, definition);
    this.arrival = expectation.claims.find(({ kind }) => ARRIVAL_CLAIMS.includes(kind))?.kind;
    this.claims = expectation.claims.filter(isAboutItems).map((claim) => ({
      kind: claim.kind,
      judge: judgeOf(claim, expectation.perTrace),
      isOfArrival: ARRIVAL_CLAIMS.includes(claim.kind),
      seen: 0,
    }));
  }

  /** Whether it must see every span before it can tell which traces match. */
  get needsSurvey(): boolean {
    return this.expectation.perTrace && this.where !== undefined;
  }

  survey(fate: Fate): void {
    if (!this.needsSurvey || fate.signal !== 'traces') return;
    const { trace } = fate.scanned;
    if (this.traces.find(trace) < 0 && this.where?.(fate.sent)) this.traces.rowOf(trace);
  }

  matches(fate: Fate): boolean {
    if (this.claims.length === 0 || !this.expectation.signals.includes(fate.signal)) return false;
    return this.needsSurvey ? this.traces.find(fate.scanned.trace) >= 0 : (this.where?.(fate.sent) ?? true);
  }

  /** Takes an item that matches. Says whether this or an earlier expectation has judged its arrival. */
  see(fate: Fate, isArrivalJudged: boolean): boolean {
    this.hasMatched = true;
    let hasJudged = isArrivalJudged;
    for (const claim of this.claims) {
      if (claim.isOfArrival && isArrivalJudged) continue;
      claim.seen++;
      claim.judge.see(fate);
      hasJudged ||= claim.isOfArrival;
    }
    return hasJudged;
  }

  allows(difference: Difference): boolean {
    return this.expectation.claims.some((claim) => {
      if (claim.kind === 'changed' || claim.kind === 'mayChange') return concerns(claim.key, difference);
      return (claim.kind === 'absent' || claim.kind === 'equal') && claim.key === difference.attribute;
    });
  }

  checks(): Check[] {
    return this.claims.map(({ kind, judge, seen }) =>
      checkOf(this.expectation, kind, judge.wording, seen > 0 ? judge.outcome() : this.unjudged()),
    );
  }

  /** Why a claim has seen no item. */
  private unjudged(): Outcome {
    if (this.hasMatched) return FORESTALLED;
    return this.where ? NO_MATCH : { ...NO_MATCH, examples: [] };
  }
}
