import { type EntityType, type Modification, stepsOf } from '../definition/model.js';
import { countUpTo, remainder } from '../expression/numbers.js';

/**
 * Who is alive when. The oldest always retire first and the next in sequence start, so the living are
 * one range of positions. An epoch is the time between two changes.
 */
export class Roster {
  /** How many ever live. */
  readonly size: number;

  constructor(
    /** When each epoch but the first begins. */
    readonly changes: number[],
    /** The living positions of each epoch, from `first` up to `end`. */
    readonly first: number[],
    readonly end: number[],
    /** The entity at each position, where only some of a type are on the roster. */
    private readonly entities?: Int32Array,
  ) {
    this.size = end[end.length - 1];
  }

  epochAt(time: number): number {
    return this.changes.length === 0 ? 0 : countUpTo(this.changes, time);
  }

  living(epoch: number): number {
    return this.end[epoch] - this.first[epoch];
  }

  mostLiving(): number {
    return this.end.reduce((most, _, epoch) => Math.max(most, this.living(epoch)), 0);
  }

  isEverEmpty(): boolean {
    return this.end.some((_, epoch) => this.living(epoch) === 0);
  }

  entityAt(position: number): number {
    return this.entities ? this.entities[position] : position;
  }

  bornAt(position: number): number {
    return position < this.end[0] ? 0 : this.changes[countUpTo(this.end, position) - 1];
  }

  retiredAt(position: number): number {
    return this.changes[countUpTo(this.first, position) - 1] ?? Infinity;
  }

  /** The living entity whose turn it is in a trace, or -1 if none is alive. */
  takeTurn(time: number, occurrence: number, copy: number): number {
    const epoch = this.epochAt(time);
    const living = this.living(epoch);
    return living === 0
      ? -1
      : this.entityAt(this.first[epoch] + (remainder(occurrence + 1 + copy, living) | 0));
  }

  /** The times at which an entity in a range of positions starts or retires. */
  changesAmong(from: number, to: number): number[] {
    const crossing = (edges: number[]): number[] =>
      this.changes.slice(Math.max(0, countUpTo(edges, from) - 1), countUpTo(edges, to - 1));
    return [...crossing(this.end), ...crossing(this.first)].sort((a, b) => a - b);
  }

  /** The times at which the last entity retires, or one starts after that. */
  gaps(): number[] {
    return this.changes.filter((_, epoch) => (this.living(epoch) === 0) !== (this.living(epoch + 1) === 0));
  }

  /** The roster of only these entities, which are in ascending order. */
  only(entities: Int32Array): Roster {
    const position = (entity: number): number => countUpTo(entities, entity - 1);
    return new Roster(this.changes, this.first.map(position), this.end.map(position), entities);
  }
}

function eventsOf(modification: Modification): { time: number; retire: number; start: number }[] {
  const { kind, quantity, every, startAfter } = modification;
  return Array.from({ length: stepsOf(modification) }, (_, k) => ({
    time: startAfter + (k + 1) * every,
    retire: kind === 'add' ? 0 : quantity,
    start: kind === 'remove' ? 0 : quantity,
  }));
}

export function rosterOf(type: EntityType): Roster {
  const events = type.modifications.flatMap(eventsOf);
  events.sort((a, b) => a.time - b.time);
  const [first, end] = [[0], [type.count]];
  for (const [epoch, { retire, start }] of events.entries()) {
    first.push(Math.min(first[epoch] + retire, end[epoch]));
    end.push(end[epoch] + start);
  }
  return new Roster(
    events.map((event) => event.time),
    first,
    end,
  );
}
