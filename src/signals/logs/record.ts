import type { Expression, Log, LogContent } from '../../definition/model.js';
import type { Writer } from '../../encode/encoder.js';
import {
  anyValue,
  branch,
  type Content,
  eachOption,
  type Flow,
  keyValues,
  type Member,
  members,
  message,
  prepare,
} from '../../encode/shape.js';
import { ENTITY, type Population } from '../../entities/population.js';
import { type Code, code } from '../../expression/code.js';
import { type Scope, within } from '../../expression/scope.js';
import { mapSeverities } from '../../expression/uses.js';
import { asText, choice, constant, join, typeOf, type Value } from '../../expression/value.js';
import { clockText } from '../clock-text.js';
import type { Site, Yield } from '../faults/planter.js';
import type { Reach } from '../incidents.js';
import { READ_ROW, ROW, rowTime } from '../rows.js';
import type { Workshop } from '../workshop.js';
import { lineAfterClock, severityNumber } from './severity.js';

export type LogWriter = Writer<[row: number, entity: number]> & Yield;

function severityMembers(severity: Value): Flow<Member>[] {
  return mapSeverities<Flow<Member>[]>(
    severity,
    (name) => members({ severityNumber: BigInt(severityNumber(name)), severityText: name }),
    (index, arms) => [branch(index, arms)],
  );
}

function eventName(log: LogContent, attributes: Map<string, Value>): Value | undefined {
  if (log.eventName !== undefined) return constant(log.eventName);
  const attribute = attributes.get('event.name');
  return attribute && typeOf(attribute) === 'text' ? asText(attribute) : undefined;
}

/** The log's own severity, or that of the last incident that covers the record. */
function severityOf(log: LogContent, scope: Scope, reaches: Reach[], workshop: Workshop): Value {
  const compile = (expression: Expression, ...path: string[]): Value =>
    workshop.compile(expression, within(scope, 'severity', ...path), (value) =>
      mapSeverities(value, constant, choice),
    ) ?? constant('');
  return reaches.reduce((usual, reach) => {
    const { name, severity } = reach.incident;
    return severity ? choice(code`(${reach.test(ENTITY)} ? 1 : 0)`, [usual, compile(severity, name)]) : usual;
  }, compile(log.severity));
}

/** Where a log record is made. */
export interface LogPlace {
  /** Names it in the answer key. */
  name: string;
  scope: Scope;
  population: Population;
  reaches: Reach[];
  /** Nanoseconds after the row's occurrence. */
  delta: Code;
  site: Pick<Site, 'entity' | 'branch' | 'staggers'>;
}

/** A record with its time, severity, body and attributes, and any further members. */
export function logRecord(
  log: LogContent,
  place: LogPlace,
  workshop: Workshop,
  ...more: Flow<Member>[]
): Yield & { shape: Flow<Content>[] } {
  const { name, scope, population, delta } = place;
  const reaches = place.reaches.filter(({ incident }) => incident.severity);
  const severity = severityOf(log, scope, reaches, workshop);
  const body =
    (log.body && workshop.compile(log.body, within(scope, 'body'), (value) => value)) ??
    join([
      clockText(scope.start, code`(${ROW.time} + ${delta})`),
      mapSeverities(severity, lineAfterClock, choice),
    ]);
  const attributes = workshop.itemAttributes(log, scope, population);
  const stamp = rowTime(scope.start, delta);
  const record = message(
    { timeUnixNano: stamp, observedTimeUnixNano: stamp },
    ...severityMembers(severity),
    ...eachOption(body, (option) => members({ body: anyValue(option) })),
    ...members({ attributes: keyValues(attributes), eventName: eventName(log, attributes) }),
    ...more,
  );
  const planted = workshop.planter.plant(record, { ...place.site, signal: 'logs', name, path: scope.path });
  return { ...planted, shape: [prepare(workshop.testimony(reaches, name, population)), planted.shape] };
}

export function compileLog(log: Log, population: Population, workshop: Workshop): LogWriter {
  const scope = workshop.scope(population, [log.key, population.name], log.timing.payloadCount);
  const reaches = workshop.incidents.onEntities(population);
  const site = {
    entity: ENTITY,
    branch: code`0`,
    staggers: log.reporters.every(({ most }) => most === Infinity),
  };
  // Each copy is a nanosecond later, or backends would discard it as a duplicate.
  const place = { name: log.key, scope, population, reaches, delta: ROW.copy, site };
  const { shape, ...yields } = logRecord(log, place, workshop);
  return { ...workshop.encoder.record(code`row, entity`, [prepare(READ_ROW), ...shape]), ...yields };
}
