import type { Roster } from '../../entities/lifetimes.js';
import type { Grid } from '../grid.js';
import type { Layer } from '../layers.js';
import { MOST_ROWS, rows, setRow } from '../rows.js';
import type { TraceIds } from './ids.js';
import { type Layout, MOST_CELLS } from './layout.js';

const { occurrences, times, copies, entities } = rows;

/** One layer of the traces of a root span. Each copy is a slot. Spans, their logs and metrics all start here. */
export class Traces {
  readonly grid: Grid;
  /** The most that can be laid out at once. */
  readonly mostRows: number;
  /** How many rows are filled. */
  count = 0;

  constructor(
    readonly layout: Layout,
    readonly layer: Layer,
    readonly ids: TraceIds,
  ) {
    this.grid = layer.grid;
    this.mostRows = Math.min(MOST_ROWS, Math.floor(MOST_CELLS / layout.tree.preOrder.length));
  }

  /** Fills the rows with a range of traces, lays them out, and returns the time at which the last span ends. */
  layOut(from: number, to: number): number {
    this.count = 0;
    this.grid.forEach(from, to, this.addRows);
    this.layout.decide(this.count);
    return this.layout.place(this.count);
  }

  /** Decides which spans one trace has, in row 0. */
  decideOne(occurrence: number, slot: number): void {
    this.count = 0;
    this.addRows(occurrence, slot, 1);
    this.layout.decide(1);
  }

  /** Sets `rows.entities` to each trace's entity of one type. */
  chooseEntities(roster: Roster): void {
    for (let row = 0; row < this.count; row++)
      entities[row] = roster.takeTurn(times[row], occurrences[row], copies[row]);
  }

  private readonly addRows = (occurrence: number, slot: number, units: number): void => {
    const { schedule, shard } = this.grid;
    const first = this.layer.firstCopy + slot;
    const time = schedule.timeOf(occurrence);
    const rounding = schedule.roundingOf(occurrence);
    for (let i = 0; i < units; i++)
      setRow(this.count++, 0, occurrence, (first + i * shard.count) | 0, time, rounding);
  };
}
