import type { Write } from '../../encode/encoder.js';
import type { Roster } from '../../entities/lifetimes.js';
import { sum } from '../../numbers.js';
import { Grid, type Pattern, WHOLE } from '../grid.js';
import { setRow } from '../rows.js';
import type { Schedule } from '../schedule.js';
import type { Stream, Written } from '../stream.js';
import type { ResourceWriter } from '../workshop.js';
import type { Outages } from './outages.js';
import { isStale, type MetricWriter } from './record.js';
import type { PointTimes } from './times.js';

/** A range of one metric's series, for any one entity. */
export interface SeriesRange {
  writer: MetricWriter;
  from: number;
  to: number;
}

/** Metrics that the same entities report at the same times, so that one resource can hold them all. */
export interface Group {
  roster: Roster;
  resource: ResourceWriter;
  schedule: Schedule;
  times: PointTimes;
  outages?: Outages;
  ranges: SeriesRange[];
  /** Writes all of the ranges. */
  write: Write<[entity: number, position: number]>;
}

/** One partition: a group's series for a range of its entities. Each entity is a slot. */
export class MetricStream implements Stream {
  readonly signal = 'metrics';
  readonly part = 0;
  readonly delay = 0;
  readonly mostUnits = Infinity;
  readonly unitItems: number;
  readonly unitSeries: number;
  readonly grid: Grid;
  readonly pattern: Pattern;
  readonly lifetime: { from: number; to: number };
  private readonly unitBytes: number;
  private readonly hasState: boolean;
  private readonly readsPrevious: boolean;
  /** The unit that the series' state has been brought up to. */
  private reached: number;
  private position = 0;
  /** What `times.seriesStart` was last set for. */
  private began = -1;

  constructor(
    private readonly group: Group,
    private readonly first: number,
    width: number,
  ) {
    const { roster, resource, schedule, ranges, outages } = group;
    this.grid = new Grid(schedule, width, WHOLE);
    this.lifetime = { from: roster.bornAt(first), to: roster.retiredAt(first + width - 1) };
    this.reached = this.grid.unitsBeforeTime(this.lifetime.from);
    this.unitSeries = sum(ranges.map(({ from, to }) => to - from));
    this.unitItems = sum(ranges.map(({ writer, from, to }) => (to - from) * writer.most));
    this.unitBytes =
      resource.maxBytes +
      sum(
        ranges.map(({ writer, from, to }) => Math.min(writer.maxBytes, (to - from) * writer.maxSeriesBytes)),
      );
    this.hasState = ranges.some(({ writer }) => writer.replay);
    this.readsPrevious = ranges.some(({ writer }) => writer.readsPrevious);
    const faultsCount = ranges.some(({ writer }) => writer.items);
    this.pattern = {
      changes: [...roster.changesAmong(first, first + width), ...(outages?.changes() ?? [])].sort(
        (a, b) => a - b,
      ),
      cycle: faultsCount ? Infinity : 1,
      costPerUnit: faultsCount ? this.unitSeries : 0,
      items: (occurrence, slot, units) => {
        const [from, to] = this.livingAmong(occurrence, slot, units);
        if (!outages && !faultsCount) return Math.max(0, to - from) * this.unitItems;
        let points = 0;
        for (let position = from; position < to; position++) {
          const entity = roster.entityAt(position);
          if (outages?.conditionOf(occurrence, entity) === 'silent') continue;
          points += faultsCount ? this.pointsOf(occurrence, entity) : this.unitItems;
        }
        return points;
      },
    };
  }

  maxBytes(units: number): number {
    return units * this.unitBytes;
  }

  write(at: number, from: number, to: number, written: Written): number {
    if (this.hasState) this.visit(at, this.reached, from);
    this.reached = to;
    return this.visit(at, from, to, written);
  }

  private pointsOf(occurrence: number, entity: number): number {
    let points = 0;
    for (const { writer, from, to } of this.group.ranges)
      for (let series = from; series < to; series++)
        points += writer.items?.(occurrence, 0, entity, series) ?? 1;
    return points;
  }

  private livingAmong(occurrence: number, slot: number, units: number): [from: number, to: number] {
    const { roster, schedule } = this.group;
    const epoch = roster.epochAt(schedule.timeOf(occurrence));
    const from = this.first + slot;
    return [Math.max(from, roster.first[epoch]), Math.min(from + units, roster.end[epoch])];
  }

  /**
   * Writes the living entities of the units, or without `written` only moves their state on. It walks the
   * grid itself: `Grid.forEach` would cost a lone entity more than its point does.
   */
  private visit(at: number, from: number, to: number, written?: Written): number {
    const { roster, schedule, times } = this.group;
    const { width } = this.grid;
    let occurrence = this.grid.occurrenceOf(from);
    let slot = (from - occurrence * width) | 0;
    let end = at;
    this.began = -1;
    for (let left = to - from; left > 0; left -= width - slot, slot = 0, occurrence++) {
      times.now.set(schedule, occurrence);
      if (this.readsPrevious) times.previous.set(schedule, occurrence - 1);
      const epoch = roster.epochAt(schedule.timeOf(occurrence));
      const first = Math.max(this.first + slot, roster.first[epoch]) | 0;
      const last = Math.min(this.first + Math.min(slot + left, width), roster.end[epoch]) | 0;
      for (let position = first; position < last; position++)
        end = this.visitEntity(end, occurrence, position, written);
    }
    return end;
  }

  private visitEntity(at: number, occurrence: number, position: number, written?: Written): number {
    const { roster, schedule, times, outages, resource } = this.group;
    const entity = roster.entityAt(position);
    const born = roster.bornAt(position);
    const began = outages ? Math.max(born, outages.lastRestart(schedule.timeOf(occurrence), entity)) : born;
    if (began !== this.began) {
      this.began = began;
      times.seriesStart.set(schedule, schedule.countBefore(began) - 1);
    }
    this.position = position;
    setRow(0, entity, occurrence, 0, schedule.timeOf(occurrence), schedule.roundingOf(occurrence));
    const condition = outages?.conditionOf(occurrence, entity) ?? 'up';
    if (!written || condition === 'silent') {
      this.replay(entity);
      return at;
    }
    isStale[0] = Number(condition === 'stale');
    written.items += this.unitSeries;
    return resource.write(at, entity, this.writeMetrics);
  }

  private readonly writeMetrics = (at: number): number =>
    this.group.write(at, this.group.roster.entityAt(this.position), this.position);

  private replay(entity: number): void {
    for (const { writer, from, to } of this.group.ranges) writer.replay?.(entity, this.position, from, to);
  }
}
