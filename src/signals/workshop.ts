import type { Attributes, Expression, Timing } from '../definition/model.js';
import { Encoder, type Write, type Writer } from '../encode/encoder.js';
import { keyValues } from '../encode/shape.js';
import { type Context, ENTITY, type Population } from '../entities/population.js';
import { entryOf } from '../entry-of.js';
import { type Code, code, lines } from '../expression/code.js';
import { compileExpression } from '../expression/compile.js';
import { keyOf } from '../expression/hash.js';
import { type Scope, within } from '../expression/scope.js';
import { constant, type Value } from '../expression/value.js';
import { type Encoding, type Format, formatOf, type Signal } from '../otlp/signals.js';
import type { Planter } from './faults/planter.js';
import type { Shard } from './grid.js';
import type { Incidents, Reach } from './incidents.js';
import { ROW } from './rows.js';
import type { Schedule } from './schedule.js';
import type { BatchLimits } from './stream.js';
import type { Witness } from './witness.js';

export type ResourceWriter = Writer<[entity: number, records: Write]>;

export interface StreamOptions {
  encoding: Format | Record<Signal, Encoding>;
  limits: BatchLimits;
  shard: Shard;
}

/** What one compilation shares between its signals. */
export interface Setting {
  context: Context;
  populations: Map<string, Population>;
  schedule(timing: Timing): Schedule;
  incidents: Incidents;
  planter: Planter;
  options: StreamOptions;
  witness?: Witness;
}

/** What the three signals all need to compile their streams. */
export class Workshop {
  readonly encoder: Encoder;
  readonly isEventLog: boolean;
  /** The room in a batch, inside the request's own wrapping. */
  readonly limits: BatchLimits;
  readonly context: Context;
  readonly schedule: Setting['schedule'];
  readonly incidents: Incidents;
  readonly planter: Planter;
  readonly witness?: Witness;
  private readonly resources = new Map<Population, ResourceWriter>();

  constructor(
    readonly signal: Signal,
    private readonly setting: Setting,
  ) {
    const { encoding, limits } = setting.options;
    const format = formatOf(encoding, signal);
    this.isEventLog = format === 'event-log';
    this.encoder = new Encoder(signal, format === 'event-log' ? 'json' : format);
    this.limits = { items: limits.items, bytes: limits.bytes - this.encoder.request.maxBytes };
    this.context = setting.context;
    this.schedule = setting.schedule;
    this.incidents = setting.incidents;
    this.planter = setting.planter;
    this.witness = setting.witness;
  }

  /** Statements that tell the witness, if there is one, of an item that incidents touch. */
  testimony(reaches: Reach[], name: string, { name: type }: Population): Code {
    const { witness, signal } = this;
    if (!witness) return code``;
    return lines(
      reaches.map(
        (reach) =>
          code`if (${reach.test(ENTITY)}) ${witness.touched(reach.incident, signal, name, type)}(${ENTITY});`,
      ),
    );
  }

  population(type: string): Population {
    return this.setting.populations.get(type) as Population;
  }

  resourceWriter(population: Population): ResourceWriter {
    return entryOf(this.resources, population, () => this.encoder.resource(keyValues(population.resource())));
  }

  /** This run's shard, turned by a name so that the first unit of every stream isn't the same shard's. */
  shardFor(...path: string[]): Shard {
    const { index, count } = this.setting.options.shard;
    return { index: (index + (keyOf(...path) >>> 1)) % count, count };
  }

  /** The scope of an item in the current row. */
  scope(population: Population, path: string[], payloadCount: number, entity: Code = ENTITY): Scope {
    const { params, functions, seed, start } = this.context;
    return {
      params,
      functions,
      start,
      payloadCount,
      path: [seed, this.signal, ...path],
      step: ROW.occurrence,
      index: entity,
      occurrence: ROW.occurrence,
      copy: ROW.copy,
      time: ROW.time,
      hash: [ROW.firstHalf, ROW.secondHalf],
      attribute: (key) => population.attribute(key, entity),
    };
  }

  /** Compiles an expression for a use. After a mistake it notes that and gives `undefined`, to find more. */
  compile<T>({ syntax, at }: Expression, scope: Scope, use: (value: Value) => T): T | undefined {
    return this.context.mistakes.attempt(at, () => use(compileExpression(syntax, scope)));
  }

  attributes(attributes: Attributes, scope: Scope): Map<string, Value> {
    const values = new Map<string, Value>();
    for (const [key, expression] of attributes) {
      this.compile(expression, within(scope, 'attribute', key), (value) => values.set(key, value));
    }
    return values;
  }

  /** An item's own attributes, and then those that it repeats from its entity. */
  itemAttributes(
    item: { attributes: Attributes; copyResourceAttributes: string[] },
    scope: Scope,
    population: Population,
  ): Map<string, Value> {
    const values = this.attributes(item.attributes, scope);
    for (const key of item.copyResourceAttributes) {
      if (!values.has(key)) values.set(key, population.has(key) ? scope.attribute(key) : constant(''));
    }
    return values;
  }
}
