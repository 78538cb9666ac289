import { entryOf } from '../entry-of.js';
import { describePosition } from '../errors.js';
import { identityOfSyntax, type Syntax } from '../expression/syntax.js';
import { grouped } from '../words.js';
import { type Entry, isEmpty } from './document.js';
import { SECOND } from './duration.js';
import { flag } from './field-types.js';
import type { Fields, FieldsWith } from './fields.js';
import { LIMITS } from './limits.js';
import type { Attributes, Expression, Metric, MetricType, SpanMetrics } from './model.js';
import type { Names } from './names.js';
import type { Reader } from './reader.js';
import * as schema from './schema.js';
import { DEFAULT_PERIOD, readItem, readSelections, readTiming, type TimingDefaults } from './signal.js';

type MetricFields = Fields<typeof schema.metric.shape>;

const DEFAULT_QUANTILES = [0, 0.5, 1];
/** The OpenTelemetry SDK's default. */
const DEFAULT_BOUNDS = [0, 5, 10, 25, 50, 75, 100, 250, 500, 750, 1000, 2500, 5000, 7500, 10000];

export function readMetric(
  fields: MetricFields,
  types: Names,
  defaults: TimingDefaults,
  keyOf: (name: string) => string,
): Metric | undefined {
  const name = fields.get('name');
  const type = fields.get('otelType');
  const value = readValue(fields, type);
  if (fields.isBlank('reportingResources') && fields.isBlank('filteredReportingResources')) {
    fields.reader.report(
      fields.at,
      'no entity type reports this metric',
      'Add "reportingResources: [TYPE]".',
    );
  }
  const item = readItem(fields);
  // Dividing by 100 would give 0.9990000000000001 for 99.9.
  const quantiles = fields.numbers('quantiles').map((q) => (q > 1 ? Number(`${q}e-2`) : q));
  const rest = {
    ...item,
    unit: fields.get('unit') ?? '',
    description: fields.get('description') ?? '',
    timing: readTiming(fields, defaults),
    reporters: [...readSelections(fields, types).values()],
    isIncrement: fields.has('incrementFunction'),
    temporality: fields.get('aggregationTemporality') ?? 'cumulative',
    isMonotonic: fields.get('isMonotonic') ?? false,
    isDouble: fields.get('isDouble'),
    quantiles: sortedList(fields, 'quantiles', quantiles) ?? DEFAULT_QUANTILES,
    bounds: sortedList(fields, 'bounds', fields.numbers('bounds')) ?? DEFAULT_BOUNDS,
    series: readSeries(fields, item.attributes),
  };
  return name && type && value ? { name, key: keyOf(name), type, value, ...rest } : undefined;
}

function readValue(fields: MetricFields, type: MetricType | undefined): Expression | undefined {
  const { reader } = fields;
  fields.atMostOne('valueFunction', 'incrementFunction');
  if (!fields.has('incrementFunction')) {
    if (!fields.has('valueFunction')) reader.report(fields.at, 'a metric needs "valueFunction"');
    return reader.expression(
      fields.node('valueFunction'),
      type === 'gauge' || type === 'sum' ? 'metric' : 'distribution',
    );
  }
  if (type && type !== 'sum') {
    const message = `only a sum may have "incrementFunction", and this metric's type is ${type}`;
    reader.report(fields.placeOf('incrementFunction'), message, 'Use "valueFunction".');
  }
  return reader.expression(fields.node('incrementFunction'), 'metric');
}

function sortedList<Key extends 'quantiles' | 'bounds'>(
  fields: FieldsWith<Pick<typeof schema.metric.shape, Key>>,
  key: Key,
  numbers: number[],
): number[] | undefined {
  if (!fields.has(key)) return undefined;
  if (numbers.length > LIMITS.bounds) {
    const message = `found ${grouped(numbers.length)} ${key}, and the limit is ${grouped(LIMITS.bounds)}`;
    fields.reader.report(fields.placeOf(key), message);
  }
  return [...new Set(numbers)].sort((a, b) => a - b);
}

function readSeries(fields: MetricFields, shared: Attributes): Attributes[] {
  const { reader } = fields;
  const node = fields.node('series');
  if (!node) return [new Map()];
  if (node.kind === 'scalar')
    return reader.wrongType(node, '"series"', 'a list of maps or a map of lists') ?? [];
  const read = (entries: Entry[]) => {
    for (const { key, at } of entries) {
      if (shared.has(key))
        reader.report(at, `"${key}" is in both "attributes" and "series"`, 'Keep one of them.');
    }
    return reader.attributes(entries, 'value');
  };
  // The series are every way of taking one attribute set from each axis. A list is a single axis.
  const axes =
    node.kind === 'list'
      ? [node.items.map((item) => read(reader.entries(item, 'series')))]
      : node.entries.map((entry) =>
          reader.items(entry.node, entry.key).map((node) => read([{ ...entry, node }])),
        );
  const count = axes.reduce((product, axis) => product * axis.length, 1);
  if (count >= 1 && count <= LIMITS.series) return crossProduct(axes, count);
  const isWrongType =
    node.kind === 'map' && node.entries.some(({ node }) => node.kind !== 'list' && !isEmpty(node));
  if (!isWrongType) {
    reader.report(
      node.at,
      `"series" gives ${grouped(count)} series, but must give from 1 to ${grouped(LIMITS.series)}`,
    );
  }
  return [];
}

/** The last axis changes fastest. */
function crossProduct(axes: Attributes[][], count: number): Attributes[] {
  return Array.from({ length: count }, (_, index) => {
    let stride = count;
    return new Map(
      axes.flatMap((axis) => {
        stride /= axis.length;
        return [...axis[Math.floor(index / stride) % axis.length]];
      }),
    );
  });
}

/** Two writers of one stream give points with the same time and identity, which backends drop or refuse. */
export function checkStreams(reader: Reader, metrics: Metric[]): void {
  const writers = new Map<string, Map<string, Metric>>();
  for (const metric of metrics) {
    const shared = identify(metric.attributes);
    if (!shared) continue;
    const copied = metric.copyResourceAttributes.toSorted();
    for (const series of metric.series) {
      const own = identify(series);
      if (!own) continue;
      const stream = JSON.stringify([metric.name, copied, [...shared, ...own].sort()]);
      const byType = entryOf(writers, stream, () => new Map<string, Metric>());
      for (const { type, filters } of metric.reporters) {
        if (filters.length > 0) continue;
        const first = byType.get(type);
        if (first) reportSameStream(reader, metric, first, type);
        else byType.set(type, metric);
      }
    }
  }
}

function reportSameStream(reader: Reader, metric: Metric, first: Metric, type: string): void {
  const message =
    first === metric
      ? `two series of "${metric.name}" have the same attributes`
      : `"${metric.name}" is already reported by "${type}" with the same attributes, at ${describePosition(first.at)}`;
  reader.report(metric.at, message, 'Tell them apart with an attribute, or remove one.');
}

/** A text for each attribute, or undefined unless they are all constant. */
function identify(attributes: Attributes): string[] | undefined {
  const pairs = [...attributes].map(([key, { syntax }]) => [key, syntax] as const);
  if (!pairs.every(([, syntax]) => isConstant(syntax))) return undefined;
  return pairs.map(([key, syntax]) => JSON.stringify(key) + identityOfSyntax(syntax));
}

function isConstant(syntax: Syntax): boolean {
  if (syntax.kind === 'list') return syntax.items.every(isConstant);
  if (syntax.kind === 'map') return syntax.entries.every(([, value]) => isConstant(value));
  return syntax.kind === 'literal';
}

export function readSpanMetrics(
  file: Fields<typeof schema.definitionFile.shape> | undefined,
): SpanMetrics | undefined {
  const node = file?.node('spanMetrics');
  if (!file || !node || (node.kind === 'scalar' && !file.reader.scalar(node, flag, 'spanMetrics')))
    return undefined;
  const fields = node.kind === 'scalar' ? undefined : file.object('spanMetrics', schema.spanMetrics);
  return {
    at: node.at,
    period: fields?.time('payloadFrequencySeconds', SECOND) ?? DEFAULT_PERIOD,
    temporality: fields?.get('aggregationTemporality') ?? 'cumulative',
    bounds: (fields && sortedList<'bounds'>(fields, 'bounds', fields.numbers('bounds'))) ?? DEFAULT_BOUNDS,
  };
}
