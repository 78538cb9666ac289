import type { Claim, Definition, Expectation } from '../definition/model.js';
import type { Batch, Destination, Outcome } from '../delivery/destination.js';
import { InputError, Mistakes } from '../errors.js';
import { isAddition } from '../otlp/differences.js';
import type { Item } from '../otlp/item.js';
import { toProtobuf } from '../otlp/rewrite.js';
import { bySignal, type Encoding, formatOf, SIGNALS, type Signal } from '../otlp/signals.js';
import { batches } from '../run/batches.js';
import { totalOf } from '../run/report.js';
import { TimingRecorder } from '../run/timings.js';
import { type TruthOptions, truth } from '../run/truth.js';
import { grouped } from '../words.js';
import { changingKeys, checkOf, ExpectationJudge } from './expectation.js';
import { Expected } from './expected.js';
import { Fate } from './fate.js';
import { Findings } from './findings.js';
import { Origins } from './origins.js';
import { Register } from './register.js';
import type { Check, Judgement } from './result.js';
import { type Scanned, type ScannedGroup, scan } from './scan.js';
import { SecretWatch } from './secrets.js';
import { SpanMetricsWatch } from './span-metrics.js';
import { Spool } from './spool.js';
import { StandardChecks } from './standard.js';

/** Sent and received together. Each takes about 45 bytes of memory. */
export const MOST_ITEMS = 200_000_000;

/** An expectation of items that were never sent. */
interface Extra {
  judge: ExpectationJudge;
  found: Findings;
}

/**
 * Compares what a pipeline was sent with what came out of it. While data flows it only matches hashes,
 * and sets aside what matches none. To judge, it generates the run again.
 */
export class Audit {
  private readonly began = performance.now();
  private readonly spool = new Spool();
  private readonly origins: Origins;
  private readonly registers: Record<Signal, Register>;
  private readonly judges: ExpectationJudge[];
  private readonly extras: Extra[];
  private readonly secrets?: SecretWatch;
  private readonly spanMetrics?: SpanMetricsWatch;
  private readonly refusals = new Findings();

  constructor(
    private readonly definition: Definition,
    private readonly encoding: Destination['encoding'],
  ) {
    const { signals: sent = SIGNALS } = definition;
    const expectations = definition.expectations.filter((each) => !isAboutOthers(each, sent));
    const claims = expectations.flatMap((expectation) => expectation.claims);
    const mistakes = new Mistakes();
    this.judges = expectations.flatMap(
      (each) => mistakes.attempt(each.where?.at, () => new ExpectationJudge(each, definition)) ?? [],
    );
    mistakes.throwIfAny();
    this.origins = new Origins(new Set(changingKeys(claims)));
    this.registers = bySignal((signal) => new Register(signal, this.origins, this.spool));
    this.extras = this.judges
      .filter(({ expectation }) => has(expectation, 'extra'))
      .map((judge) => ({ judge, found: new Findings() }));
    const plantsSecrets = definition.faults.some(
      ({ kind, signal }) => kind === 'secret' && sent.includes(signal),
    );
    for (const claim of claims) {
      if (claim.kind === 'noSecrets' && plantsSecrets) this.secrets = new SecretWatch();
      if (claim.kind === 'spanMetrics') this.spanMetrics = new SpanMetricsWatch(claim);
    }
  }

  /** How many items have arrived. */
  get received(): number {
    return this.total('received');
  }

  /** Whether as many items have arrived unchanged as were sent, and nothing derived is awaited. */
  get isComplete(): boolean {
    return this.total('matched') >= this.total('sent') && !this.spanMetrics && this.extras.length === 0;
  }

  /** Must come before the batch can arrive. */
  sending(batch: Batch): void {
    const time = this.now();
    const request = this.forEachSent(batch, (item, origin) =>
      this.registers[batch.signal].addSent(item, origin, time),
    );
    if (request) this.secrets?.sent(request, 1);
  }

  settled(batch: Batch, { failed, uncertain }: Outcome): void {
    if (failed + uncertain === 0) return;
    const register = this.registers[batch.signal];
    const request = this.forEachSent(batch, (item, origin) =>
      register.amend(item, origin, failed > 0, uncertain / batch.items),
    );
    if (request && failed > 0) this.secrets?.sent(request, -1);
  }

  /**
   * Takes a request from the pipeline, and says whether it held news: a repeat of derived totals is none.
   * Throws an InputError, and counts nothing, if it can't be read.
   */
  receive(signal: Signal, encoding: Encoding, body: Uint8Array): boolean {
    const time = this.now();
    const request = toProtobuf(signal, encoding, body);
    const groups = scan(signal, request);
    if (this.received + this.total('sent') > MOST_ITEMS)
      throw new InputError(`more than ${grouped(MOST_ITEMS)} items were sent and received`);
    this.secrets?.received(signal, request);
    let isNews = false;
    for (const group of groups) {
      const origin = this.origins.received(group.origin);
      for (const item of group.items) isNews = this.receiveItem(signal, item, origin, time) || isNews;
    }
    return isNews;
  }

  /** Notes a request that the pipeline sent and that could not be read. */
  refused(reason: string): void {
    this.refusals.add('traces', () => reason);
  }

  /** Call it once, when nothing more can arrive. */
  judge(sending: TruthOptions): Judgement {
    const { judges, registers } = this;
    const drops = judges.some(({ arrival }) => arrival === 'dropped');
    const isAmbiguous = registers.logs.needsSurvey(drops) || registers.metrics.needsSurvey(drops);
    if (isAmbiguous || judges.some((judge) => judge.needsSurvey)) {
      this.walk(sending, (row, fate) => {
        for (const judge of judges) judge.survey(fate);
        if (fate.signal !== 'traces') registers[fate.signal].offer(row, fate, this.expectedOf(fate));
      });
    }
    const standard = new StandardChecks();
    const delay = new TimingRecorder();
    this.walk(sending, (row, fate) => {
      const expected = this.expectedOf(fate);
      registers[fate.signal].decide(row, fate, expected);
      if (fate.delay !== undefined) delay.add(fate.delay);
      const isArrivalJudged = expected.matching.reduce((isJudged, judge) => judge.see(fate, isJudged), false);
      const changes = fate.differences.filter((change) => !isAddition(change) && !expected.allows(change));
      standard.see(fate, isArrivalJudged, changes);
    });
    for (const signal of SIGNALS) {
      for (const leftover of registers[signal].strays.leftovers()) {
        const extra = leftover.kind === 'unexpected' ? this.extraFor(leftover.item) : undefined;
        extra?.found.add(signal);
        standard.seeLeftover(leftover, extra !== undefined);
      }
    }
    return {
      checks: [
        ...judges.flatMap((judge) => this.checksOf(judge, sending)),
        ...standard.checks(this.refusals),
      ],
      signals: bySignal((signal) => {
        const { sent, received } = registers[signal];
        return { sent, received, ...standard.counts(signal) };
      }),
      delay: delay.summary(),
    };
  }

  close(): void {
    this.spool.close();
  }

  private now(): number {
    return Math.round(performance.now() - this.began);
  }

  private encodingOf(signal: Signal): Encoding {
    const format = formatOf(this.encoding, signal);
    if (format === 'event-log') throw new InputError('only OTLP can be verified, and an event log is not');
    return format;
  }

  private total(count: 'sent' | 'received' | 'matched'): number {
    return totalOf({ signals: this.registers }, count);
  }

  /** Returns the request as protobuf, unless it is one that the definition cuts short on purpose. */
  private forEachSent(
    { signal, body }: Batch,
    visit: (item: Scanned, origin: number) => void,
  ): Uint8Array | undefined {
    let request: Uint8Array;
    let groups: ScannedGroup[];
    try {
      request = toProtobuf(signal, this.encodingOf(signal), body);
      groups = scan(signal, request);
    } catch (error) {
      if (error instanceof InputError && this.definition.faults.some(({ kind }) => kind === 'truncated'))
        return undefined;
      throw error;
    }
    for (const group of groups) {
      const origin = this.origins.sent(group.origin);
      for (const item of group.items) visit(item, origin);
    }
    return request;
  }

  private receiveItem(signal: Signal, item: Scanned, origin: number, time: number): boolean {
    const register = this.registers[signal];
    if (register.addReceived(item, origin, time)) return true;
    const mayBeMade = this.extras.length > 0 || (signal === 'metrics' && this.spanMetrics);
    const decoded = mayBeMade ? this.origins.decodeItem(signal, item.record(), origin) : undefined;
    if (decoded && this.spanMetrics?.takes(decoded)) return this.spanMetrics.add(decoded);
    register.addStray(item, origin, time);
    return !(decoded && this.extraFor(decoded)?.judge.where);
  }

  private extraFor(item: Item): Extra | undefined {
    return this.extras.find(
      ({ judge }) => judge.expectation.signals.includes(item.signal) && (judge.where?.(item) ?? true),
    );
  }

  /** Goes through the items that were delivered, in the order in which they were generated. */
  private walk(sending: TruthOptions, visit: (row: number, fate: Fate) => void): void {
    for (const signal of SIGNALS) this.registers[signal].rewind();
    let left = this.total('sent');
    for (const batch of batches(this.definition, { ...sending, encoding: this.encoding })) {
      if (left === 0) return;
      this.forEachSent(batch, (item, origin) => {
        const row = this.registers[batch.signal].visit(item, origin);
        if (row < 0) return;
        left--;
        visit(row, new Fate(batch.signal, item, origin, this.origins));
      });
    }
    if (left === 0) return;
    throw new InputError(
      `${grouped(left)} items came out differently when the run was generated again`,
      "A program's own functions must give the same result for the same arguments.",
    );
  }

  private expectedOf(fate: Fate): Expected {
    return new Expected(fate, this.judges, this.secrets !== undefined);
  }

  private checksOf(judge: ExpectationJudge, sending: TruthOptions): Check[] {
    const { expectation } = judge;
    const checks = judge.checks();
    if (this.secrets && has(expectation, 'noSecrets'))
      checks.push(checkOf(expectation, 'noSecrets', 'no planted secret appears', this.secrets.outcome()));
    if (this.spanMetrics && has(expectation, 'spanMetrics')) {
      const outcome = this.spanMetrics.outcome(truth(this.definition, sending).spans);
      checks.push(checkOf(expectation, 'spanMetrics', 'span metrics equal the answer key', outcome));
    }
    const found = this.extras.find((extra) => extra.judge === judge)?.found;
    if (found)
      checks.push(
        checkOf(expectation, 'extra', 'added by the pipeline', {
          passed: found.count > 0,
          observed: `${found} arrived`,
          examples: [],
        }),
      );
    return checks;
  }
}

const has = ({ claims }: Expectation, kind: Claim['kind']): boolean =>
  claims.some((claim) => claim.kind === kind);

/** Whether it is only about signals that the run leaves out. What a pipeline makes itself may be of any. */
function isAboutOthers(expectation: Expectation, sent: readonly Signal[]): boolean {
  if (has(expectation, 'spanMetrics')) return !sent.includes('traces');
  return !has(expectation, 'extra') && !expectation.signals.some((signal) => sent.includes(signal));
}
