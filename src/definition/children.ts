import { entryOf } from '../entry-of.js';
import type { Position } from '../errors.js';
import type { Syntax } from '../expression/syntax.js';
import { sum } from '../numbers.js';
import { grouped } from '../words.js';
import { type Fields, readMap } from './fields.js';
import { LIMITS } from './limits.js';
import type { Child, Definition, Span } from './model.js';
import { type Names, namesOf } from './names.js';
import type { Reader } from './reader.js';
import * as schema from './schema.js';
import { SPAN_KINDS } from './span-kinds.js';
import { plainSpan, type SpanFields, type SpanNames } from './spans.js';

type ChildFields = Fields<typeof schema.child.shape>;

/** An entry of a span's `childSpans`. */
interface Entry {
  span: Span;
  chance: number;
  weight?: number;
  least: number;
  most: number;
}

const [INTERNAL, SERVER, CONSUMER] = ['INTERNAL', 'SERVER', 'CONSUMER'].map(
  (kind) => SPAN_KINDS.indexOf(kind) + 1,
);

/** What a call takes on top of the span that it calls. */
const NETWORK_TIME: Syntax = {
  kind: 'call',
  name: 'logNormal',
  args: [0.5, 3].map((value) => ({ kind: 'literal', value })),
};

/** Gives spans their children, making the spans that `calls` stands for. */
export class ChildReader {
  private readonly named: Map<string, Span>;
  private readonly callable: Names;
  private readonly made = new Map<string, Span>();

  constructor(
    private readonly reader: Reader,
    private readonly definition: Definition,
    private readonly names: SpanNames,
  ) {
    this.named = new Map(definition.childSpans.map((span) => [span.name, span]));
    this.callable = namesOf(reader, 'child span or entity type', [
      ...definition.childSpans,
      ...definition.entities,
    ]);
    this.callable.complete = names.children.complete && names.types.complete;
  }

  childrenOf(parent: Span, fields: SpanFields): Child[] {
    const entries = fields.items('childSpans').flatMap((node): Entry[] => {
      if (node.kind !== 'scalar') {
        const child = readMap(this.reader, node, schema.child, 'a child');
        return (child && this.readEntry(parent, child)) ?? [];
      }
      const span = this.find(node.text, node.at);
      return span ? [{ span, chance: 1, least: 1, most: 1 }] : [];
    });
    const places = sum(entries.map(({ most }) => most));
    if (places > LIMITS.treeSpans) {
      const message =
        `"${parent.name}" can have ${grouped(places)} children, ` +
        `and a tree's limit is ${grouped(LIMITS.treeSpans)} spans`;
      return this.reader.report(fields.placeOf('childSpans'), message) ?? [];
    }
    if (entries.some(({ weight }) => weight === 0) && !entries.some(({ weight }) => weight)) {
      return this.reader.report(fields.placeOf('childSpans'), 'every "weight" is 0') ?? [];
    }
    return expand(entries);
  }

  private find(name: string, at: Position, known = this.names.children): Span | undefined {
    const hint = this.names.roots.has(name)
      ? 'It is a root span. A child must be under "childSpans".'
      : undefined;
    known.expect(name, at, hint);
    return this.named.get(name);
  }

  private readEntry(parent: Span, fields: ChildFields): Entry[] | undefined {
    fields.atMostOne('chance', 'weight');
    const [name, calls] = [fields.get('name'), fields.get('calls')];
    const least = fields.number('repeat') ?? 1;
    const most = fields.number('repeatUpTo') ?? least;
    if (most < least)
      return this.reader.report(
        fields.placeOf('repeatUpTo'),
        `"repeatUpTo" is ${most}, which is less than "repeat"`,
      );
    if (!fields.has('name') && !fields.has('calls'))
      return this.reader.report(fields.at, 'a child needs "name" or "calls"');
    if (fields.has('messaging') && !fields.has('calls'))
      return this.reader.report(fields.placeOf('messaging'), '"messaging" goes only with "calls"');
    const span =
      calls === undefined
        ? name && this.find(name, fields.placeOf('name'))
        : this.call(parent, calls, fields);
    return span
      ? [{ span, least, most, chance: fields.number('chance') ?? 1, weight: fields.number('weight') }]
      : undefined;
  }

  private callee(calls: string, fields: ChildFields): Span | undefined {
    const at = fields.placeOf('calls');
    const isDetailed = fields.has('name') || fields.has('messaging');
    if (this.names.types.has(calls) && (isDetailed || !this.named.has(calls))) {
      const [name, kind] = [fields.get('name') ?? calls, fields.get('messaging') ? 'CONSUMER' : 'SERVER'];
      return this.once(['callee', name, kind, calls], () => plainSpan(name, kind, calls, at));
    }
    if (isDetailed) {
      this.names.types.expect(calls, at, '"name" and "messaging" go only with a call of an entity type.');
      return undefined;
    }
    const span = this.find(calls, at, this.callable);
    if (span?.kind === INTERNAL) span.kind = SERVER;
    if (!span || span.kind === SERVER || span.kind === CONSUMER) return span;
    return this.reader.report(at, `"${calls}" is called, so its spanKind must be SERVER or CONSUMER`);
  }

  private call(caller: Span, calls: string, fields: ChildFields): Span | undefined {
    const callee = this.callee(calls, fields);
    if (!callee) return undefined;
    const isMessage = callee.kind === CONSUMER;
    const service = this.definition.entities
      .find(({ name }) => name === callee.entityType)
      ?.attributes.get('service.name');
    const peer = service?.syntax.kind === 'literal' ? service : undefined;
    const identity = [
      'call',
      caller.entityType,
      callee.entityType,
      callee.name,
      callee.kind,
      this.named.get(callee.name) === callee,
    ];
    return this.once(identity, () => ({
      ...plainSpan(callee.name, isMessage ? 'PRODUCER' : 'CLIENT', caller.entityType, fields.at),
      // Service maps still read the older key.
      attributes: new Map(peer ? ['service.peer.name', 'peer.service'].map((key) => [key, peer]) : []),
      duration: { syntax: NETWORK_TIME, at: fields.at },
      children: [{ span: callee }],
      isCall: true,
      propagatesErrors: !isMessage,
    }));
  }

  private once(identity: unknown[], make: () => Span): Span {
    return entryOf(this.made, JSON.stringify(identity), make);
  }
}

/**
 * Each entry has a stretch of one uniform draw: the weighted ones share a draw, and the rest have their own.
 * Later repeats have less and less of the stretch, so that every number of them is as likely.
 */
function expand(entries: Entry[]): Child[] {
  const total = sum(entries.map(({ weight = 0 }) => weight));
  const namesakes = new Map<string, number>();
  let weighed = 0;
  return entries.flatMap(({ span, chance, weight, least, most }) => {
    const order = namesakes.get(span.name) ?? 0;
    namesakes.set(span.name, order + 1);
    const draw = weight === undefined ? `${order} ${span.name}` : 'weight';
    const [from, width] = weight === undefined ? [0, chance] : [weighed / total, weight / total];
    weighed += weight ?? 0;
    return Array.from({ length: most }, (_, repeat): Child => {
      const to = from + width * Math.min(1, (most - repeat) / (most - least + 1));
      return from === 0 && to === 1 ? { span } : { span, chance: { draw, from, to } };
    });
  });
}
