import { looksLikeDuration, MILLISECOND, SECOND } from './duration.js';
import type { Fields } from './fields.js';
import { LIMITS } from './limits.js';
import type { Definition, Expression, Incident } from './model.js';
import { Names, namesOf } from './names.js';
import type { Reader } from './reader.js';
import type * as schema from './schema.js';
import { toSelections } from './signal.js';
import { allSpans } from './trees.js';

type IncidentFields = Fields<typeof schema.incident.shape>;

const EFFECTS = [
  'latency',
  'extraLatency',
  'errorRate',
  'traffic',
  'metrics',
  'severityOrderFunction',
  'outage',
  'restart',
] as const;

export function readIncidents(
  reader: Reader,
  all: IncidentFields[],
  definition: Definition,
  types: Names,
): Incident[] {
  const names = {
    types,
    incidents: new Names(reader, 'incident'),
    spans: namesOf(reader, 'span', allSpans(definition)),
    metrics: namesOf(reader, 'metric', definition.metrics),
  };
  return reader.limited(all, LIMITS.incidents, 'incidents').map((fields) => readIncident(fields, names));
}

function readLatency(fields: IncidentFields): number | undefined {
  const node = fields.node('latency');
  if (node?.kind !== 'scalar' || !looksLikeDuration(node.text)) return fields.number('latency');
  return fields.reader.wrongType(node, '"latency"', 'a factor', 'To add a time, use "extraLatency".');
}

function readIncident(
  fields: IncidentFields,
  names: Record<'types' | 'incidents' | 'spans' | 'metrics', Names>,
): Incident {
  const { reader, at } = fields;
  names.incidents.declare(fields.get('name'), fields.placeOf('name'));
  if (!EFFECTS.some((effect) => fields.has(effect)))
    reader.report(at, 'the incident has no effect', `Add one of: ${EFFECTS.join(', ')}.`);
  const from = fields.time('start', SECOND) ?? 0;
  const restart = fields.get('restart') ?? false;
  const selections = toSelections(
    reader,
    fields.texts('resources'),
    fields.entries('filteredResources'),
    names.types,
  );
  const spans = fields.texts('spans');
  for (const span of spans) names.spans.expect(span.text, span.at);
  if (restart && spans.length > 0)
    reader.report(fields.placeOf('spans'), 'a restart is of entities, not of spans', 'Remove "spans".');
  const metrics = new Map<string, Expression>();
  for (const entry of fields.entries('metrics')) {
    names.metrics.expect(entry.key, entry.at);
    const effect = reader.expression(entry.node, 'effect');
    if (effect) metrics.set(entry.key, effect);
  }
  return {
    name: fields.get('name') ?? '',
    at,
    from,
    to: from + (fields.time('duration', SECOND) ?? 0),
    entities: [...selections.values()],
    spans: spans.map(({ text }) => text),
    latency: readLatency(fields) ?? 1,
    extraLatency: fields.time('extraLatency', MILLISECOND) ?? 0,
    errorRate: fields.number('errorRate') ?? 0,
    traffic: fields.number('traffic') ?? 1,
    metrics,
    severity: reader.expression(fields.node('severityOrderFunction'), 'severity'),
    outage: restart || (fields.get('outage') ?? false),
    restart,
  };
}
