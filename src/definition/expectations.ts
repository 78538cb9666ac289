import { InputError } from '../errors.js';
import { evaluateConstant } from '../expression/check.js';
import { parseExpression } from '../expression/parse.js';
import type { Syntax } from '../expression/syntax.js';
import type { AnyValue } from '../otlp/data.js';
import { SIGNALS } from '../otlp/signals.js';
import { SECOND } from './duration.js';
import { flag } from './field-types.js';
import type { Fields } from './fields.js';
import { LIMITS } from './limits.js';
import type { Claim, Definition, Expectation, Expression } from './model.js';
import type { Reader } from './reader.js';
import * as schema from './schema.js';

type ExpectationFields = Fields<typeof schema.expectation.shape>;
type Key = keyof typeof schema.expectation.shape;

const OF_ARRIVAL = ['kept', 'dropped', 'sampled', 'maxLoss'] as const;
const OF_KEYS = ['present', 'absent', 'changed', 'mayChange'] as const;
const OF_SENT = [
  ...OF_ARRIVAL,
  'whole',
  'maxDelay',
  ...OF_KEYS,
  'equal',
  'noSecrets',
  'spanMetrics',
] as const;
const CLAIMS = [...OF_SENT, 'extra'] as const;

/** The keys that can't stand beside a claim, and why. */
const EXCLUSIONS: [claim: Key, others: readonly Key[], reason: string][] = [
  ['noSecrets', ['where', 'signal', 'per'], 'looks at all that arrives'],
  ['spanMetrics', ['where', 'per'], 'is about all spans'],
  ['extra', ['per', ...OF_SENT], 'is about items that were never sent'],
];

const DEFAULT_CONFIDENCE = 0.999;

/** That of the Collector's span_metrics connector. */
const DEFAULT_NAMESPACE = 'traces.span.metrics';

export function readExpectations(
  reader: Reader,
  given: ExpectationFields[],
  definition: Definition,
): Expectation[] {
  const all = reader.limited(given, LIMITS.expectations, 'expectations');
  // A mistake so far may have hidden a fault or a span.
  if (reader.mistakes.list().length === 0) for (const fields of all) checkNeeds(fields, definition);
  for (const fields of all.filter((each) => each.node('spanMetrics')).slice(1))
    reader.report(
      fields.placeOf('spanMetrics'),
      'another expectation has "spanMetrics"',
      'Keep one of them.',
    );
  return all.map(readExpectation);
}

function checkNeeds(fields: ExpectationFields, { faults, rootSpans }: Definition): void {
  const { reader } = fields;
  if (fields.node('noSecrets') && !faults.some(({ kind }) => kind === 'secret')) {
    const hint = 'Add to "faults": { name: leak, kind: secret, secret: email, signal: logs, every: 10 }.';
    reader.report(fields.placeOf('noSecrets'), '"noSecrets" needs a secret, and none is planted', hint);
  }
  if (fields.node('spanMetrics') && rootSpans.length === 0)
    reader.report(fields.placeOf('spanMetrics'), '"spanMetrics" needs spans, and the definition has none');
}

function readExpectation(fields: ExpectationFields): Expectation {
  checkCombination(fields);
  const perTrace = readPerTrace(fields);
  const signal = perTrace ? 'traces' : fields.get('signal');
  return {
    name: fields.get('name') ?? fields.get('where')?.trim().replace(/\s+/g, ' ') ?? signal ?? 'all items',
    at: fields.at,
    signals: signal ? [signal] : [...SIGNALS],
    where: readWhere(fields),
    perTrace,
    claims: readClaims(fields, perTrace),
  };
}

function checkCombination(fields: ExpectationFields): void {
  const { reader } = fields;
  if (CLAIMS.every((key) => fields.isBlank(key)))
    reader.report(fields.at, 'the expectation claims nothing', `Add one of: ${CLAIMS.join(', ')}.`);
  const [arrival, ...rivals] = OF_ARRIVAL.filter((key) => fields.node(key));
  for (const rival of rivals) fields.atMostOne(arrival, rival);
  if (fields.node('confidence') && !fields.has('sampled'))
    reader.report(fields.placeOf('confidence'), '"confidence" means nothing without "sampled"', 'Remove it.');
  for (const [claim, others, reason] of EXCLUSIONS) {
    for (const other of others.filter((key) => fields.node(claim) && fields.node(key))) {
      const message = `"${claim}" ${reason}, so it can't have "${other}" beside it`;
      reader.report(fields.placeOf(other), message, `Give "${claim}" an entry of its own.`);
    }
  }
}

function readPerTrace(fields: ExpectationFields): boolean {
  const [per, signal = 'traces'] = [fields.get('per'), fields.get('signal')];
  if (per !== 'trace' && !fields.node('whole')) return false;
  if (per === 'item')
    fields.reader.report(fields.placeOf('per'), '"whole" is about traces, not items', 'Remove "per".');
  if (signal !== 'traces') {
    const key = per === 'trace' ? 'per: trace' : 'whole';
    fields.reader.report(fields.placeOf('signal'), `"${key}" is about traces, not ${signal}`);
  }
  return true;
}

/** Its names and types are checked when it is compiled. */
function readWhere(fields: ExpectationFields): Expression | undefined {
  const [text, at] = [fields.get('where'), fields.placeOf('where')];
  if (text === undefined) return undefined;
  try {
    return { syntax: parseExpression(text), at };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [{ message, hint = 'Write it like status == "ERROR" || duration > 500.' }] = error.mistakes;
    return fields.reader.report(at, `cannot read "where": ${message}`, hint);
  }
}

function readClaims(fields: ExpectationFields, perTrace: boolean): Claim[] {
  const flagged = (kind: 'kept' | 'dropped' | 'whole' | 'noSecrets' | 'extra'): Claim[] =>
    isClaimed(fields, kind) ? [{ kind }] : [];
  const sampled = readSampled(fields);
  const [share, nanoseconds] = [fields.number('maxLoss'), fields.time('maxDelay', SECOND)];
  const isWhole = isClaimed(fields, 'whole') || (perTrace && sampled.length > 0);
  return [
    ...flagged('kept'),
    ...flagged('dropped'),
    ...sampled,
    ...(share === undefined ? [] : [{ kind: 'maxLoss', share } as const]),
    ...(isWhole ? [{ kind: 'whole' } as const] : []),
    ...(nanoseconds === undefined ? [] : [{ kind: 'maxDelay', nanoseconds } as const]),
    ...OF_KEYS.flatMap((kind) => fields.texts(kind).map(({ text }) => ({ kind, key: text }))),
    ...readEqual(fields),
    ...flagged('noSecrets'),
    ...readSpanMetricsClaim(fields),
    ...flagged('extra'),
  ];
}

/** `kept: false` could mean "dropped" or "never mind", so it is refused. */
function isClaimed(fields: ExpectationFields, key: Key): boolean {
  const node = fields.node(key);
  const given = node && fields.reader.scalar(node, flag, key);
  if (given !== false) return given ?? false;
  const hint = key === 'kept' ? 'Write "dropped: true", or remove it.' : 'Remove it.';
  return fields.reader.report(fields.placeOf(key), `"${key}: false" claims nothing`, hint) ?? false;
}

function readSampled(fields: ExpectationFields): Claim[] {
  const [share, confidence = DEFAULT_CONFIDENCE] = [fields.number('sampled'), fields.number('confidence')];
  if (share === 0 || share === 1) {
    const message = `"sampled" must be above 0 and below 1, but found ${share}`;
    fields.reader.report(fields.placeOf('sampled'), message, `Write "${share ? 'kept' : 'dropped'}: true".`);
  }
  return share === undefined ? [] : [{ kind: 'sampled', share, confidence }];
}

function readEqual(fields: ExpectationFields): Claim[] {
  const { reader } = fields;
  return [...fields.attributes('equal')].flatMap(([key, { syntax, at }]): Claim[] => {
    const value = reader.mistakes.attempt(at, () => toAnyValue(syntax, reader));
    return value ? [{ kind: 'equal', key, value }] : [];
  });
}

function toAnyValue(syntax: Syntax, reader: Reader): AnyValue {
  if (syntax.kind === 'list')
    return { arrayValue: { values: syntax.items.map((item) => toAnyValue(item, reader)) } };
  if (syntax.kind === 'map') {
    const values = syntax.entries.map(([key, value]) => ({ key, value: toAnyValue(value, reader) }));
    return { kvlistValue: { values } };
  }
  const scalar = evaluateConstant(syntax, reader);
  if (typeof scalar === 'string') return { stringValue: scalar };
  if (typeof scalar === 'boolean') return { boolValue: scalar };
  return typeof scalar === 'bigint' ? { intValue: scalar } : { doubleValue: scalar };
}

function readSpanMetricsClaim(fields: ExpectationFields): Claim[] {
  const isMap = fields.node('spanMetrics')?.kind === 'map';
  if (!isMap && !isClaimed(fields, 'spanMetrics')) return [];
  const names = isMap ? fields.object('spanMetrics', schema.derivedNames) : undefined;
  const namespace = names?.get('namespace') ?? DEFAULT_NAMESPACE;
  const nameOf = (key: 'calls' | 'duration') => names?.get(key) ?? (namespace ? `${namespace}.${key}` : key);
  return [{ kind: 'spanMetrics', calls: nameOf('calls'), duration: nameOf('duration') }];
}
