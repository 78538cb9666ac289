import { pathsOf } from '../otlp/paths.js';
import { SIGNALS, type Signal } from '../otlp/signals.js';
import { MILLISECOND, MINUTE, SECOND } from './duration.js';
import type { Fields } from './fields.js';
import { LIMITS } from './limits.js';
import type { Definition, Fault } from './model.js';
import { Names, namesOf } from './names.js';
import type { Reader } from './reader.js';
import type * as schema from './schema.js';
import { allSpans } from './trees.js';

type FaultFields = Fields<typeof schema.fault.shape>;

const SETTINGS = ['field', 'attribute', 'by', 'ahead', 'bytes', 'secret'] as const;
type Setting = (typeof SETTINGS)[number];

interface Usage {
  /** By default, all three. */
  signals?: Signal[];
  needs?: Setting;
  takes?: Setting[];
  /** The default of `by`. */
  by?: number;
}

const ID_USAGE: Usage = { signals: ['traces', 'logs'], takes: ['field'] };
const ID_FIELDS = ['traceId', 'spanId', 'parentSpanId'];

const USAGE: Record<Fault['kind'], Usage> = {
  omit: { needs: 'field' },
  'wrong-type': { needs: 'field' },
  'zero-id': ID_USAGE,
  'short-id': ID_USAGE,
  'end-before-start': { signals: ['traces', 'metrics'], takes: ['by'], by: MILLISECOND },
  'clock-skew': { signals: ['traces', 'logs'], takes: ['by', 'ahead'], by: 5 * MINUTE },
  orphan: { signals: ['traces'] },
  duplicate: {},
  late: { takes: ['by'], by: 60 * MINUTE },
  'out-of-order': { signals: ['metrics'] },
  'inconsistent-histogram': { signals: ['metrics'] },
  'invalid-utf8': { takes: ['attribute'] },
  'huge-value': { takes: ['attribute', 'bytes'] },
  'duplicate-key': { takes: ['attribute'] },
  truncated: {},
  secret: { needs: 'secret', takes: ['attribute'] },
};

const DEFAULT_BYTES = 100_000;

export function readFaults(reader: Reader, all: FaultFields[], definition: Definition): Fault[] {
  const spans = [...allSpans(definition)];
  const logs = definition.logs.map(({ key, at }) => ({ name: key, at }));
  const items = {
    traces: namesOf(reader, 'span', spans),
    metrics: namesOf(reader, 'metric', definition.metrics),
    logs: namesOf(reader, 'log or span with logs', [
      ...logs,
      ...spans.filter((span) => span.logs.length > 0),
    ]),
  };
  const names = new Names(reader, 'fault');
  return reader.limited(all, LIMITS.faults, 'faults').flatMap((fields) => {
    names.declare(fields.get('name'), fields.placeOf('name'));
    return readFault(fields, items) ?? [];
  });
}

function readFault(fields: FaultFields, items: Record<Signal, Names>): Fault | undefined {
  const [kind, signal] = [fields.get('kind'), fields.get('signal')];
  fields.atMostOne('every', 'share');
  if (!fields.has('every') && !fields.has('share'))
    fields.reader.report(fields.at, 'a fault needs "every" or "share"', 'Add one, such as every: 10.');
  if (!kind || !signal) return undefined;
  checkUsage(fields, kind, signal);
  const names = fields.texts('names');
  for (const { text, at } of names) items[signal].expect(text, at);
  return {
    name: fields.get('name') ?? '',
    at: fields.at,
    kind,
    signal,
    names: names.map(({ text }) => text),
    every: fields.number('every'),
    share: fields.number('share') ?? 0,
    paths: readPaths(fields, USAGE[kind], signal),
    attribute: fields.get('attribute'),
    shift: (fields.time('by', SECOND) ?? USAGE[kind].by ?? 0) * (fields.get('ahead') ? 1 : -1),
    bytes: fields.number('bytes') ?? DEFAULT_BYTES,
    secret: fields.get('secret'),
  };
}

function checkUsage(fields: FaultFields, kind: Fault['kind'], signal: Signal): void {
  const { reader } = fields;
  const { signals = SIGNALS, needs, takes = [] } = USAGE[kind];
  if (!signals.includes(signal))
    reader.report(
      fields.placeOf('signal'),
      `"${kind}" is a fault of ${signals.join(' and ')}, not of ${signal}`,
    );
  if (needs && !fields.has(needs)) reader.report(fields.at, `a fault of the kind "${kind}" needs "${needs}"`);
  for (const setting of SETTINGS) {
    if (fields.node(setting) && setting !== needs && !takes.includes(setting))
      reader.report(
        fields.placeOf(setting),
        `"${setting}" means nothing to the kind "${kind}"`,
        'Remove it.',
      );
  }
}

function readPaths(fields: FaultFields, usage: Usage, signal: Signal): string[][] {
  const [field, at] = [fields.get('field'), fields.placeOf('field')];
  if (field === undefined) return usage === ID_USAGE ? [['traceId']] : [];
  if (usage === ID_USAGE && !ID_FIELDS.includes(field))
    return (
      fields.reader.report(at, `"field" must be one of ${ID_FIELDS.join(', ')}, but found "${field}"`) ?? []
    );
  return fields.reader.mistakes.attempt(at, () => pathsOf(signal, field)) ?? [];
}
