import { MINUTE, SECOND } from '../definition/duration.js';
import { entryOf } from '../entry-of.js';
import { InputError } from '../errors.js';
import { lastWhere, sum } from '../numbers.js';
import type { Signal } from '../otlp/signals.js';
import type { Generator, Piece } from '../signals/generator.js';
import { addCounts, type Count } from '../signals/grid.js';
import type { Stream } from '../signals/stream.js';
import type { Batching } from './batching.js';
import type { Period } from './period.js';

/** One batch, not yet generated. Times are on the run's clock. */
export interface Job {
  signal: Signal;
  /** Metrics' jobs have one. A lane's jobs are sent one at a time, by one thread, which has their state. */
  lane?: number;
  pieces: Piece[];
  /** When its first item falls due, and when it is to be sent, which is once its last has. */
  opens: number;
  due: number;
}

/** How far a stream has been planned, in its units. */
interface Cursor {
  index: number;
  stream: Stream;
  next: number;
  /** The occurrence at which the run's part of it ends. */
  end: number;
}

/** No partition gets further ahead of another than this. */
export const MOST_SKEW = 10 * MINUTE;

const BATCHES_IN_WINDOW = 64;
const SHORTEST_WINDOW = 1e6;
const LEAST_LANE_POINTS = 512;
const LEAST_LANES = 8;

const dueAt = ({ grid, delay }: Stream, unit: number): number =>
  grid.schedule.timeOf(grid.occurrenceOf(unit)) + delay;
const itemsEachTime = ({ grid, unitItems, isCut }: Stream, share = grid.sieve?.peakShare ?? 1): number =>
  isCut ? 0 : (grid.width * unitItems * share) / grid.shard.count;

/**
 * Cuts a run into batches, a window of time after another. It works on ranges and on bounds of size,
 * never on data, so it takes no time for each item and gives the same batches on every run.
 */
export class Planner {
  /** The length of a window in the past, and of one whose items are waited for. */
  readonly window: { past: number; live: number };
  private readonly cursors: Cursor[];
  /** The cursors that may share a batch. */
  private readonly lanes: Cursor[][];

  constructor(
    private readonly generator: Generator,
    { from, to }: Period,
    batching: Batching,
  ) {
    this.cursors = generator.streams.map((stream, index) => {
      const { grid, lifetime = { from, to } } = stream;
      const next = grid.unitsBeforeTime(Math.max(from, lifetime.from));
      const end = grid.schedule.countBefore(Math.min(to, lifetime.to));
      if (Math.max(next * grid.shard.count, end < Infinity ? end * grid.width : 0) > 2 ** 52) {
        throw new InputError(
          'the run has more than 2^52 items',
          'Lower the rate, the copy count or the duration.',
        );
      }
      return { index, stream, next, end };
    });
    this.lanes = intoLanes(this.cursors, batching.items);
    const batchTime = 1 / sum(generator.streams.map((stream) => batchRate(stream, batching)));
    const past = Math.ceil(Math.min(MOST_SKEW / 2, Math.max(SHORTEST_WINDOW, batchTime * BATCHES_IN_WINDOW)));
    // A little under a batch, so that a late timer seldom makes two of it.
    const live = Math.ceil(Math.min(past, batching.age, Math.max(SHORTEST_WINDOW, batchTime * 0.75)));
    this.window = { past, live: Math.max(1, live) };
  }

  /** When the earliest item that isn't planned yet falls due, or Infinity at the end. */
  nextDue(): number {
    let earliest = Infinity;
    for (const cursor of this.cursors) {
      if (cursor.next < this.limit(cursor, Infinity))
        earliest = Math.min(earliest, dueAt(cursor.stream, cursor.next));
    }
    return earliest;
  }

  /** When the last item that falls due before `time` does. For Infinity, that is the run's end. */
  lastDueBefore(time: number): number {
    let latest = -Infinity;
    for (const cursor of this.cursors) {
      const limit = this.limit(cursor, time);
      if (limit === Infinity) return Infinity;
      if (cursor.next < limit) latest = Math.max(latest, dueAt(cursor.stream, limit - 1));
    }
    return latest;
  }

  /** The jobs for all that falls due before `time`. Lanes take turns, so that they can be sent side by side. */
  *take(time: number): Iterable<Job> {
    const open = new Set(
      this.lanes.map((cursors, index) => {
        const { signal, isCut } = cursors[0].stream;
        const lane = signal === 'metrics' ? index : undefined;
        return isCut ? this.single(cursors, lane, time) : this.pack(cursors, lane, time);
      }),
    );
    while (open.size > 0) {
      for (const jobs of open) {
        const job = jobs.next();
        if (job.done) open.delete(jobs);
        else yield job.value;
      }
    }
  }

  /** About how many items a second fall due at a time. */
  rateAt(time: number): number {
    const rates = this.cursors.map(({ stream, end }) => {
      const { schedule } = stream.grid;
      const isActive =
        time >= (stream.lifetime?.from ?? 0) && schedule.countBefore(time - stream.delay) < end;
      return isActive ? itemsEachTime(stream, stream.grid.sieve?.shareAt(time)) * schedule.rateAt(time) : 0;
    });
    return sum(rates) * SECOND;
  }

  /** The same at the highest load. */
  peakRate(): number {
    return (
      sum(this.cursors.map(({ stream }) => itemsEachTime(stream) / stream.grid.schedule.shortestGap)) * SECOND
    );
  }

  /** The most items that fall due before `time` and aren't in a job yet. */
  mostItemsBefore(time: number): number {
    return sum(
      this.cursors.map(
        (cursor) =>
          Math.max(0, this.limit(cursor, time) - cursor.next) *
          cursor.stream.unitItems *
          (cursor.stream.grid.sieve?.peakShare ?? 1),
      ),
    );
  }

  /** Every job, with no waiting. */
  *all(): Iterable<Job> {
    for (let due = this.nextDue(); due < Infinity; due = this.nextDue())
      yield* this.take(due + this.window.past);
  }

  /** What falls due before `time` and isn't in a job yet. */
  rest(signal: Signal, time: number): Piece[] {
    return this.cursors
      .filter((cursor) => cursor.stream.signal === signal)
      .map((cursor) => ({ stream: cursor.index, from: cursor.next, to: this.limit(cursor, time) }))
      .filter(({ from, to }) => from < to);
  }

  count(pieces: Piece[]): Count {
    return addCounts(
      pieces.map(({ stream, from, to }) => {
        const { grid, pattern } = this.generator.streams[stream];
        return grid.count(from, to, pattern);
      }),
    );
  }

  private limit({ stream: { grid, delay }, end }: Cursor, time: number): number {
    return grid.unitsBefore(Math.min(end, grid.schedule.countBefore(time - delay)));
  }

  /** A job for each unit that has an item. */
  private *single(cursors: Cursor[], lane: Job['lane'], time: number): Iterator<Job> {
    for (const cursor of cursors) {
      const { signal, grid, pattern } = cursor.stream;
      for (const limit = this.limit(cursor, time); cursor.next < limit; ) {
        const from = cursor.next++;
        let items = 0;
        grid.forEach(from, from + 1, (occurrence, slot) => {
          items = pattern.items(occurrence, slot, 1);
        });
        if (items === 0) continue;
        const due = dueAt(cursor.stream, from);
        const pieces = [{ stream: cursor.index, from, to: from + 1 }];
        yield { signal, lane, pieces, opens: due, due };
      }
    }
  }

  private *pack(cursors: Cursor[], lane: Job['lane'], time: number): Iterator<Job> {
    const { signal } = cursors[0].stream;
    const limits = this.generator.limits(signal);
    const fresh = (): Job => ({
      signal,
      lane,
      pieces: [],
      opens: Infinity,
      due: -Infinity,
    });
    let job = fresh();
    let room = { ...limits };
    for (const cursor of cursors) {
      const { stream } = cursor;
      for (const limit = this.limit(cursor, time); cursor.next < limit; ) {
        const wanted = Math.min(
          limit - cursor.next,
          stream.mostUnits,
          Math.floor(room.items / stream.unitItems),
        );
        const fitting = unitsThatFit(stream, wanted, room.bytes);
        if (fitting === 0) {
          yield job;
          [job, room] = [fresh(), { ...limits }];
          continue;
        }
        const from = cursor.next;
        const { to, units } = stream.grid.take(from, limit, fitting);
        cursor.next = to;
        if (units === 0) continue;
        job.pieces.push({ stream: cursor.index, from, to });
        job.opens = Math.min(job.opens, dueAt(stream, from));
        job.due = Math.max(job.due, dueAt(stream, to - 1));
        room.items -= units * stream.unitItems;
        room.bytes -= stream.maxBytes(units);
      }
    }
    if (job.pieces.length > 0) yield job;
  }
}

/** About how many batches a stream fills in a nanosecond. */
function batchRate(stream: Stream, { items, bytes }: Batching): number {
  const units = itemsEachTime(stream) / stream.unitItems / stream.grid.schedule.shortestGap;
  return units * Math.max(stream.unitItems / items, stream.maxBytes(1000) / 1000 / bytes);
}

function unitsThatFit(stream: Stream, wanted: number, bytes: number): number {
  if (stream.maxBytes(wanted) <= bytes) return wanted;
  return lastWhere(0, wanted, (units) => stream.maxBytes(units) <= bytes);
}

/** Metric partitions fill lanes of up to a batch each. Logs share a lane, and so does each part of the traces. */
function intoLanes(cursors: Cursor[], batchItems: number): Cursor[][] {
  const points = sum(cursors.map(({ stream }) => (stream.signal === 'metrics' ? itemsEachTime(stream) : 0)));
  // Equal lanes give threads equal work. The quarter is room for a lane's last partition to run over.
  const lanePoints = Math.min(batchItems * 0.75, Math.max(LEAST_LANE_POINTS, points / LEAST_LANES));
  const lanes = new Map<string, Cursor[]>();
  let pointsBefore = 0;
  for (const cursor of cursors) {
    const { stream } = cursor;
    const isMetric = stream.signal === 'metrics';
    const part = isMetric ? Math.floor(pointsBefore / lanePoints) : stream.part;
    const name = `${stream.signal} ${stream.isCut ? 'cut' : part}`;
    if (isMetric) pointsBefore += itemsEachTime(stream);
    entryOf(lanes, name, () => []).push(cursor);
  }
  return [...lanes.values()];
}
