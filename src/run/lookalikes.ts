import type { Definition, EntityType } from '../definition/model.js';
import { allSpans } from '../definition/trees.js';
import type { Population } from '../entities/population.js';
import type { Mistake } from '../errors.js';
import { type Entity, entitiesOf } from './entities.js';

const MOST_COMPARED = 100_000;

/** Of a resource's attributes, Prometheus by default puts only these on its series, as `job` and `instance`. */
const PROMETHEUS_IDENTITY = ['service.namespace', 'service.name', 'service.instance.id'];

function typesWithSeries(definition: Definition): EntityType[] {
  const spans = definition.spanMetrics ? [...allSpans(definition)] : [];
  const names = new Set([
    ...definition.metrics.flatMap(({ reporters }) => reporters.map(({ type }) => type)),
    ...spans.map(({ entityType }) => entityType),
  ]);
  return definition.entities.filter(({ name }) => names.has(name));
}

function hasRepeats(population: Population, identify: (entity: Entity) => unknown): boolean {
  const seen = new Set<string>();
  for (const entity of entitiesOf(population)) {
    const identity = JSON.stringify(identify(entity), (_, value) =>
      typeof value === 'bigint' ? String(value) : value,
    );
    if (seen.has(identity)) return true;
    if (seen.add(identity).size === MOST_COMPARED) break;
  }
  return false;
}

function collidingTypes(
  definition: Definition,
  populations: Map<string, Population>,
  identify: (entity: Entity) => unknown,
): EntityType[] {
  return typesWithSeries(definition).filter(({ name }) =>
    hasRepeats(populations.get(name) as Population, identify),
  );
}

const instanceIdFor = (type: string): string => `service.instance.id: 'counter("${type}-")'`;

/** Entities with the same attributes write the same series, and a backend rejects all but one's points. */
export function lookalikes(definition: Definition, populations: Map<string, Population>): Mistake[] {
  return collidingTypes(definition, populations, (entity) => entity).map(({ name, at }) => ({
    at,
    message: `several ${name} entities have identical attributes, so their series collide`,
    hint: `Add one that differs, such as ${instanceIdFor(name)}.`,
  }));
}

/** Prometheus answers 200 to a request whose series collide, so the report can't show what it drops. */
export function prometheusLookalikes(
  definition: Definition,
  populations: Map<string, Population>,
): Mistake[] {
  const identify = (entity: Entity): unknown => PROMETHEUS_IDENTITY.map((key) => entity[key]);
  return collidingTypes(definition, populations, identify).map(({ name, at }) => ({
    at,
    message:
      `several ${name} entities have the same job and instance in Prometheus, ` +
      `which silently drops samples whose labels collide`,
    hint: `Add ${instanceIdFor(name)}, unless Prometheus promotes an attribute that differs. See docs/prometheus.md.`,
  }));
}
