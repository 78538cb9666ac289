import type { Roster } from '../../entities/lifetimes.js';
import { sum } from '../../numbers.js';
import type { Grid, Pattern } from '../grid.js';
import { chainByEntity, rows } from '../rows.js';
import type { Stream, Written } from '../stream.js';
import type { ResourceWriter } from '../workshop.js';
import { ABSENT, cells, FAILED } from './layout.js';
import type { Occasion } from './pattern.js';
import { type NodeWriter, traceIds } from './record.js';
import type { Traces } from './traces.js';

const { occurrences, copies, entities, next } = rows;
const { states, lengths } = cells;

/** A node's span, or a log inside it, ready to be written. */
export interface Spot extends Occasion {
  parentKey: number;
  flags: number;
  writer: NodeWriter;
}

/** The records that one type of entity reports. */
export interface Reporter {
  type: string;
  roster: Roster;
  resource: ResourceWriter;
  spots: Spot[];
}

/** The spans of a root's traces or the logs inside them: usually all, and a slice where they are many. */
export class TraceStream implements Stream {
  readonly signal: Stream['signal'];
  readonly part: number;
  readonly delay: number;
  readonly pattern: Pattern;
  readonly grid: Grid;
  readonly lifetime: Stream['lifetime'];
  readonly unitItems: number;
  readonly mostUnits: number;
  private readonly recordBytes: number;
  private firstRow = 0;
  private spots: Spot[] = [];
  private records = 0;

  constructor(
    private readonly traces: Traces,
    private readonly reporters: Reporter[],
    { signal, part, delay, pattern }: Pick<Stream, 'signal' | 'part' | 'delay' | 'pattern'>,
  ) {
    const spots = reporters.flatMap((reporter) => reporter.spots);
    this.signal = signal;
    this.part = part;
    this.delay = delay;
    this.pattern = pattern;
    this.grid = traces.grid;
    this.lifetime = traces.layer.lifetime;
    this.unitItems = sum(spots.map((spot) => spot.writer.most));
    this.mostUnits = traces.mostRows;
    this.recordBytes = sum(spots.map((spot) => spot.writer.maxBytes));
  }

  maxBytes(units: number): number {
    let bytes = units * this.recordBytes;
    for (const { roster, resource } of this.reporters)
      bytes += Math.min(units, roster.size) * resource.maxBytes;
    return bytes;
  }

  write(at: number, from: number, to: number, written: Written): number {
    const { traces } = this;
    written.ends = Math.max(written.ends, traces.layOut(from, to));
    if (written.ends > written.now) return at;
    for (let row = 0; row < traces.count; row++)
      traces.ids.put(traceIds, row * 4, occurrences[row], copies[row]);
    this.records = 0;
    let end = at;
    for (const reporter of this.reporters) end = this.writeReporter(end, reporter);
    written.items += this.records;
    return end;
  }

  /** Lays the traces out as `write` does, and shows each span instead of writing it. */
  forEachSpan(
    from: number,
    to: number,
    visit: (type: string, entity: number, nanoseconds: number, failed: boolean) => void,
  ): void {
    const { traces } = this;
    traces.layOut(from, to);
    for (const { type, roster, spots } of this.reporters) {
      traces.chooseEntities(roster);
      for (const { index } of spots) {
        for (let row = 0, cell = index * traces.count; row < traces.count; row++, cell++)
          if (states[cell] !== ABSENT) visit(type, entities[row], lengths[cell], states[cell] === FAILED);
      }
    }
  }

  private writeReporter(at: number, { roster, resource, spots }: Reporter): number {
    this.traces.chooseEntities(roster);
    this.spots = spots;
    let end = at;
    for (const row of chainByEntity(this.traces.count, roster.size)) {
      const before = this.records;
      this.firstRow = row;
      const after = resource.write(end, entities[row], this.writeChain);
      // A resource whose records were all left out is written over.
      if (this.records > before) end = after;
    }
    return end;
  }

  private readonly writeChain = (at: number): number => {
    const { firstRow } = this;
    const { count } = this.traces;
    const entity = entities[firstRow];
    let end = at;
    let records = 0;
    for (const { index, least, key, parentKey, flags, writer } of this.spots) {
      for (let row = firstRow; row >= 0; row = next[row]) {
        const cell = index * count + row;
        if (states[cell] < least) continue;
        end = writer.write(end, row, entity, cell, key, parentKey, flags);
        records++;
      }
    }
    this.records += records;
    return end;
  };
}
