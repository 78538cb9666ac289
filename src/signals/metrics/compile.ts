import type { Metric, Selection } from '../../definition/model.js';
import type { Roster } from '../../entities/lifetimes.js';
import { entryOf } from '../../entry-of.js';
import { code, compile, lines } from '../../expression/code.js';
import { sum } from '../../numbers.js';
import { type Stream, sliceToFit } from '../stream.js';
import type { ResourceWriter, Workshop } from '../workshop.js';
import { Outages } from './outages.js';
import { compileMetric, type MetricWriter } from './record.js';
import { type Group, MetricStream, type SeriesRange } from './stream.js';
import type { PointTimes } from './times.js';

const MOST_PARTITION_POINTS = 2048;

/** Small groups are still cut this many ways, so that shards get equal work. */
const LEAST_PARTITIONS = 128;

/** The planner looks at every partition for each window. */
const MOST_PARTITIONS = 10_000;

/** A call of its own for each metric, which V8 can make directly, as it can't from a loop. */
function writerOf(ranges: SeriesRange[]): Group['write'] {
  const calls = ranges.map(
    ({ writer, from, to }) => code`p = ${writer.write}(p, entity, position, ${from}, ${to});`,
  );
  return compile(code`p, entity, position`, code`${lines(calls)}\nreturn p;`);
}

interface Reported {
  metric: Metric;
  selection: Selection;
}

/** Cuts the metrics' series into runs that fit a batch. Usually there is one, with all of them. */
function sliceSeries(
  reported: Reported[],
  resource: ResourceWriter,
  times: PointTimes,
  workshop: Workshop,
): SeriesRange[][] {
  const series = reported.flatMap(({ metric, selection }) => {
    const writer = compileMetric(metric, selection, times, workshop);
    return writer?.most ? metric.series.map((_, index) => ({ metric, writer, index })) : [];
  });
  const limits = { ...workshop.limits, bytes: workshop.limits.bytes - resource.maxBytes };
  const slices = sliceToFit(series, limits, ({ metric, writer }) => ({
    items: writer.most,
    bytes: writer.maxSeriesBytes,
    name: `a point of ${metric.name}`,
    at: metric.at,
  }));
  return slices.map((slice) => {
    const ranges = new Map<MetricWriter, SeriesRange>();
    for (const { writer, index } of slice)
      ranges.set(writer, { writer, from: ranges.get(writer)?.from ?? index, to: index + 1 });
    return [...ranges.values()];
  });
}

/** How many entities a partition has, when each has so many points. */
function partitionWidth(roster: Roster, points: number): number {
  const wanted = Math.min(roster.mostLiving() / LEAST_PARTITIONS, MOST_PARTITION_POINTS / points);
  return Math.max(1, Math.floor(wanted), Math.ceil(roster.size / MOST_PARTITIONS));
}

function groupStreams(
  identity: string,
  reported: Reported[],
  times: PointTimes,
  workshop: Workshop,
): Stream[] {
  const [{ metric, selection }] = reported;
  const population = workshop.population(selection.type);
  const roster = population.select(selection);
  const resource = workshop.resourceWriter(population);
  const schedule = workshop.schedule(metric.timing);
  const reaches = workshop.incidents.onEntities(population).filter(({ incident }) => incident.outage);
  const outages = reaches.length > 0 ? new Outages(reaches, schedule) : undefined;
  const groups = sliceSeries(reported, resource, times, workshop).map((ranges) => ({
    roster,
    resource,
    schedule,
    times,
    outages,
    ranges,
    write: writerOf(ranges),
  }));
  const points = sum(reported.map((each) => each.metric.series.length));
  const width = partitionWidth(roster, points);
  const shard = workshop.shardFor(identity);
  const streams: Stream[] = [];
  for (let first = shard.index * width; first < roster.size; first += shard.count * width) {
    for (const group of groups)
      streams.push(new MetricStream(group, first, Math.min(width, roster.size - first)));
  }
  return streams;
}

export function metricStreams(metrics: Metric[], times: PointTimes, workshop: Workshop): Stream[] {
  const groups = new Map<string, Reported[]>();
  for (const metric of metrics) {
    for (const selection of metric.reporters) {
      const identity = JSON.stringify([selection.type, selection.filters, metric.timing]);
      entryOf(groups, identity, () => []).push({ metric, selection });
    }
  }
  return [...groups].flatMap(([identity, reported]) => groupStreams(identity, reported, times, workshop));
}
