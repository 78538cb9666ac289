import { InputError, placing } from '../../errors.js';
import type { KeyValue, Resource, Span } from '../../otlp/data.js';
import { decodeRequest } from '../../otlp/decode.js';
import { readRequests, type StoredRequest } from '../../otlp/files.js';
import { STATUS_ERROR } from '../../otlp/schema.js';
import { type Group, groupsOf } from '../../otlp/walk.js';
import { quote } from '../../text.js';
import { grouped } from '../../words.js';
import { MOST_TRIALS, type Trial, type TrialOutcome } from './record.js';

const NAME = 'test.case.name';
const RESULT = 'test.case.result.status';

/** The semantic conventions name the first two, and allow others. */
const RESULTS: [pattern: RegExp, outcome: TrialOutcome][] = [
  [/^(pass(ed)?|success|ok)$/i, 'passes'],
  [/^fail(ed|ure)?$/i, 'failures'],
  [/^(error|aborted)$/i, 'errors'],
  [/^skip(ped)?$/i, 'skipped'],
];

export interface TrialTaker {
  warnings: string[];
  add(trial: Trial, resource: Resource): void;
}

export const outcomeOfWord = (word: string): TrialOutcome | undefined =>
  RESULTS.find(([pattern]) => pattern.test(word))?.[1];

function textOf(attributes: KeyValue[], name: string): string | undefined {
  return attributes.find(({ key }) => key === name)?.value.stringValue;
}

function outcomeOf(span: Span, result: string | undefined): TrialOutcome {
  if (result === undefined) return span.status.code === STATUS_ERROR ? 'failures' : 'passes';
  const known = outcomeOfWord(result);
  if (known) return known;
  throw new InputError(
    `the span ${quote(span.name)} has the ${RESULT} ${quote(result)}, expected pass, fail, error or skipped`,
  );
}

class SpanReader<Taker extends TrialTaker> {
  private readonly tests: Taker;
  /** These count only if no span is marked as a test. Otherwise they are the tests' steps and suites. */
  private readonly others: Taker;
  private readonly seen = new Set<string>();
  private hasTests = false;
  private repeats = 0;

  constructor(
    private readonly path: string,
    newTaker: (source: string) => Taker,
  ) {
    this.tests = newTaker(`test spans in ${path}`);
    this.others = newTaker(`spans in ${path}`);
  }

  read({ encoding, body, at }: StoredRequest): void {
    placing(at, () => {
      for (const group of groupsOf(decodeRequest('traces', encoding, body))) this.readGroup(group);
    });
  }

  finish(): Taker {
    const record = this.hasTests ? this.tests : this.others;
    if (this.repeats > 0)
      record.warnings.push(`${this.path} has ${grouped(this.repeats)} repeats of spans, which are left out.`);
    return record;
  }

  private readGroup({ resource, spans }: Group): void {
    const version =
      textOf(resource.attributes, 'service.version') ?? textOf(resource.attributes, 'vcs.ref.head.revision');
    for (const span of spans) {
      const [name, result] = [textOf(span.attributes, NAME), textOf(span.attributes, RESULT)];
      const isTest = name !== undefined || result !== undefined;
      this.hasTests ||= isTest;
      if ((this.hasTests && !isTest) || this.isRepeat(span)) continue;
      const trial = {
        test: name ?? span.name,
        outcome: outcomeOf(span, result),
        time: Number(span.startTimeUnixNano) / 1e6,
        version,
      };
      (isTest ? this.tests : this.others).add(trial, resource);
    }
  }

  /** An exporter that retries can deliver a span twice. */
  private isRepeat({ traceId, spanId }: Span): boolean {
    if (spanId === '') return false;
    const { size } = this.seen;
    if (size >= MOST_TRIALS) throw new InputError(`there are over ${grouped(MOST_TRIALS)} spans, the limit`);
    const isRepeat = this.seen.add(Buffer.from(traceId + spanId, 'hex').toString('latin1')).size === size;
    if (isRepeat) this.repeats++;
    return isRepeat;
  }
}

/** Gives the taker of the spans that are marked as tests or, if none is, the taker of them all. */
export async function readSpans<Taker extends TrialTaker>(
  path: string,
  newTaker: (source: string) => Taker,
): Promise<Taker> {
  const reader = new SpanReader(path, newTaker);
  for await (const request of readRequests(path)) if (request.signal === 'traces') reader.read(request);
  return reader.finish();
}
