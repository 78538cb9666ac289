import type { Log } from '../../definition/model.js';
import type { Roster } from '../../entities/lifetimes.js';
import { remainder } from '../../expression/numbers.js';
import type { Grid, Pattern } from '../grid.js';
import { type Layer, layersOf } from '../layers.js';
import { chainByEntity, MOST_ROWS, rows, setRow } from '../rows.js';
import { checkUnitsFit, type Stream, type Written } from '../stream.js';
import type { ResourceWriter, Workshop } from '../workshop.js';
import { compileLog, type LogWriter } from './record.js';

const { entities, next } = rows;

/** One log from one type of entity. */
interface Reporters {
  record: LogWriter;
  resource: ResourceWriter;
  roster: Roster;
  typeSize: number;
  /** How many report at a time, if so many are alive. */
  most: number;
}

/** The position of an occurrence's first reporter. The rest follow it. */
function firstReporter({ roster, most }: Reporters, epoch: number, occurrence: number): number {
  const spare = roster.living(epoch) - most;
  return roster.first[epoch] + (spare > 0 ? remainder(occurrence, spare + 1) : 0);
}

/** An occurrence's slots hold each reporter's copies in turn. */
class LogStream implements Stream {
  readonly signal = 'logs';
  readonly part = 0;
  readonly unitItems: number;
  readonly mostUnits = MOST_ROWS;
  readonly delay: number;
  readonly grid: Grid;
  readonly lifetime: Layer['lifetime'];
  readonly pattern: Pattern;
  private rowCount = 0;
  private firstRow = 0;

  constructor(
    private readonly reporters: Reporters,
    private readonly layer: Layer,
  ) {
    const { roster, record } = reporters;
    this.unitItems = record.most;
    this.grid = layer.grid;
    this.lifetime = layer.lifetime;
    this.delay = layer.firstCopy + layer.copies - 1;
    this.pattern = {
      changes: roster.changes,
      cycle: record.items ? Infinity : 1,
      costPerUnit: record.items ? 1 : 0,
      items: (occurrence, slot, units) => this.count(occurrence, slot, units),
    };
  }

  maxBytes(units: number): number {
    const { record, resource, roster } = this.reporters;
    return units * record.maxBytes + Math.min(units, roster.size) * resource.maxBytes;
  }

  write(at: number, from: number, to: number, written: Written): number {
    const { resource, typeSize } = this.reporters;
    this.rowCount = 0;
    this.grid.forEach(from, to, this.addRows);
    written.items += this.rowCount;
    let position = at;
    for (const row of chainByEntity(this.rowCount, typeSize)) {
      this.firstRow = row;
      position = resource.write(position, entities[row], this.writeChain);
    }
    return position;
  }

  private count(occurrence: number, firstSlot: number, units: number): number {
    const { roster, record } = this.reporters;
    const { copies, firstCopy, grid } = this.layer;
    const epoch = roster.epochAt(grid.schedule.timeOf(occurrence));
    const filled = this.filled(epoch, firstSlot, units);
    if (!record.items) return filled;
    const first = firstReporter(this.reporters, epoch, occurrence);
    let items = 0;
    for (let i = 0, slot = firstSlot; i < filled; i++, slot += grid.shard.count) {
      const entity = roster.entityAt(first + Math.floor(slot / copies));
      items += record.items(occurrence, firstCopy + (slot % copies), entity, 0);
    }
    return items;
  }

  /** How many of the units have a reporter. While few entities are alive, the last slots are empty. */
  private filled(epoch: number, slot: number, units: number): number {
    const { most, roster } = this.reporters;
    if (roster.living(epoch) >= most) return units;
    const slots = roster.living(epoch) * this.layer.copies;
    return Math.max(0, Math.min(units, Math.ceil((slots - slot) / this.grid.shard.count)));
  }

  private readonly addRows = (occurrence: number, firstSlot: number, units: number): void => {
    const { roster } = this.reporters;
    const { copies, firstCopy, grid } = this.layer;
    const time = grid.schedule.timeOf(occurrence);
    const rounding = grid.schedule.roundingOf(occurrence);
    const epoch = roster.epochAt(time);
    const first = firstReporter(this.reporters, epoch, occurrence);
    const end = (this.rowCount + this.filled(epoch, firstSlot, units)) | 0;
    const step = grid.shard.count;
    for (let row = this.rowCount, slot = firstSlot; row < end; row++, slot += step) {
      const reporter = copies === 1 ? slot : Math.floor(slot / copies);
      const copy = (firstCopy + slot - reporter * copies) | 0;
      setRow(row, roster.entityAt((first + reporter) | 0), occurrence, copy, time, rounding);
    }
    this.rowCount = end;
  };

  private readonly writeChain = (at: number): number => {
    const { write } = this.reporters.record;
    const entity = entities[this.firstRow];
    let position = at;
    for (let row = this.firstRow; row >= 0; row = next[row]) position = write(position, row, entity);
    return position;
  };
}

function streamsOf(log: Log, selection: Log['reporters'][number], workshop: Workshop): Stream[] {
  const population = workshop.population(selection.type);
  const roster = population.select(selection);
  const reporters = {
    record: compileLog(log, population, workshop),
    resource: workshop.resourceWriter(population),
    roster,
    typeSize: population.roster.size,
    most: Math.min(selection.most, roster.mostLiving()),
  };
  if (reporters.most === 0 || reporters.record.most === 0) return [];
  const schedule = workshop.schedule(log.timing);
  const path = [log.key, selection.type];
  const source = {
    ...log,
    path,
    reporters: reporters.most,
    reaches: workshop.incidents.onEntities(population),
    entityOf: (occurrence: number, reporter: number): number =>
      roster.entityAt(
        firstReporter(reporters, roster.epochAt(schedule.timeOf(occurrence)), occurrence) + reporter,
      ),
  };
  return layersOf(source, workshop, workshop.shardFor(...path)).map(
    (layer) => new LogStream(reporters, layer),
  );
}

export function logStreams(log: Log, workshop: Workshop): Stream[] {
  const streams = log.reporters.flatMap((selection) => streamsOf(log, selection, workshop));
  checkUnitsFit(streams, workshop.limits, 'a log', log.at);
  return streams;
}
