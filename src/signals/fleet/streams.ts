import { DAY } from '../../definition/duration.js';
import { TERMINAL } from '../../definition/fleet.js';
import type { Fleet } from '../../definition/model.js';
import { greatestCommonDivisor } from '../../expression/numbers.js';
import type { Signal } from '../../otlp/signals.js';
import { Grid, type Pattern, type Shard, WHOLE } from '../grid.js';
import { Schedule } from '../schedule.js';
import { Sieve } from '../sieve.js';
import { checkUnitsFit, type Stream, type Written } from '../stream.js';
import type { Workshop } from '../workshop.js';
import { Counters } from './counters.js';
import { type EventWriter, Records } from './records.js';
import { INSTALL_TIME, LATE_STEPS, type Range, Terminals } from './terminals.js';

/** A partition of the metrics has at least this many terminals, and a channel has at most this many partitions. */
const [LEAST_PARTITION, MOST_PARTITIONS] = [64, 256];

/** What happens to a terminal at an occurrence. */
interface Happening {
  schedule: Schedule;
  width: number;
  /** The most writes that one unit takes. */
  most: number;
  /** How many it does take. `prepare` gets each ready, and gives its terminal. */
  writes(occurrence: number, slot: number): number;
  prepare(occurrence: number, slot: number, write: number): number;
}

class FleetStream implements Stream {
  readonly part = 0;
  readonly delay = 0;
  readonly mostUnits = Infinity;
  readonly unitItems: number;
  readonly grid: Grid;
  readonly pattern: Pattern;

  constructor(
    readonly signal: Signal,
    private readonly happening: Happening,
    private readonly writer: EventWriter,
    shard: Shard,
    /** The items in each write. */
    readonly unitSeries = 1,
  ) {
    const { schedule, width, most, writes } = happening;
    const shareOf = (occurrence: number, slot: number): number => Math.min(1, writes(occurrence, slot));
    this.grid = new Grid(
      schedule,
      width,
      shard,
      new Sieve(schedule, width, { start: 0, key: 0, share: 1, shareOf }),
    );
    this.unitItems = most * unitSeries;
    const items = (occurrence: number, slot: number): number => writes(occurrence, slot) * unitSeries;
    this.pattern = { changes: [], cycle: Infinity, costPerUnit: 0, items };
  }

  maxBytes(units: number): number {
    return units * this.happening.most * this.writer.maxBytes;
  }

  write(at: number, from: number, to: number, written: Written): number {
    const { schedule, most, writes, prepare } = this.happening;
    let end = at;
    this.grid.forEach(from, to, (occurrence, slot) => {
      const count = most === 1 ? 1 : writes(occurrence, slot);
      for (let i = 0; i < count; i++)
        end = this.writer.write(end, prepare(occurrence, slot, i), schedule.timeOf(occurrence));
      written.items += count * this.unitSeries;
    });
    return end;
  }
}

/** The things that happen in a fleet, each on a grid of its own. */
class Happenings {
  constructor(
    private readonly terminals: Terminals,
    private readonly counters: Counters,
  ) {}

  /** The uploads by the clock that are late by so many steps. */
  regularUploads({ channel, first, size }: Range, steps: number): Happening {
    const { terminals, counters } = this;
    const late = Math.round((terminals.fleet.uploads.lateBy * steps) / LATE_STEPS);
    const [due, schedule] = [this.ticks(channel, 0), this.ticks(channel, late)];
    return {
      schedule,
      width: size,
      most: 1,
      writes(occurrence, slot) {
        const [terminal, end] = [first + slot, due.timeOf(occurrence)];
        const arrives =
          terminals.lateness(terminal, end) === steps && terminals.isHeard(terminal, end + late);
        return Number(arrives && terminals.isRegularUpload(terminal, end));
      },
      prepare(occurrence, slot) {
        counters.draw(first + slot, due.timeOf(occurrence));
        return first + slot;
      },
    };
  }

  /** The server tells each terminal of a channel in turn to upgrade. */
  orders(range: Range, version: number): Happening {
    return this.rollOut(
      range,
      version,
      0,
      () => true,
      () => {
        this.counters.packet[0] = version;
      },
    );
  }

  /** A terminal is connected when it upgrades, so that upload is never late. */
  upgradeUploads(range: Range, version: number): Happening {
    return this.rollOut(
      range,
      version,
      INSTALL_TIME,
      (terminal, time) => this.isDelivered(terminal, time),
      (terminal, time) => this.counters.draw(terminal, time),
    );
  }

  /** Each period's packets at its end, and none late, so that every series is in order. */
  metrics({ channel, first, size }: Range): Happening {
    const { terminals, counters } = this;
    const schedule = this.ticks(channel, 0);
    const endsOf = (occurrence: number, terminal: number): number[] => {
      const time = schedule.timeOf(occurrence);
      const boots = terminals.fleet.firmware
        .map((_, version) => terminals.bootedAt(terminal, version))
        .slice(1);
      const ends = boots.filter((boot) => boot > time - schedule.gap && boot <= time);
      if (terminals.isRegularUpload(terminal, time)) ends.push(time);
      return ends.filter((end) => this.isDelivered(terminal, end));
    };
    const starts = terminals.fleet.firmware.flatMap(({ starts }) => starts[channel] ?? []);
    const inOnePeriod = starts.map(
      (start) => starts.filter((other) => other >= start && other < start + schedule.gap).length,
    );
    return {
      schedule,
      width: size,
      most: 1 + Math.max(0, ...inOnePeriod),
      writes: (occurrence, slot) => endsOf(occurrence, first + slot).length,
      prepare(occurrence, slot, write) {
        counters.draw(first + slot, endsOf(occurrence, first + slot)[write]);
        return first + slot;
      },
    };
  }

  private isDelivered(terminal: number, end: number): boolean {
    return this.terminals.isHeard(terminal, end) && this.terminals.lateness(terminal, end) >= 0;
  }

  /** Every time at which some terminal of the channel uploads by the clock, and `late` after it. */
  private ticks(channel: Range['channel'], late: number): Schedule {
    const { fleet, timeOfStart } = this.terminals;
    const period = channel === 'beta' ? fleet.uploads.beta.reduce(greatestCommonDivisor) : DAY;
    const first = period - (timeOfStart % period);
    return new Schedule({ occurrences: 1, period, payloadCount: Infinity }, undefined, first + late);
  }

  private rollOut(
    { first, size }: Range,
    version: number,
    after: number,
    happens: (terminal: number, time: number) => boolean,
    prepare: (terminal: number, time: number) => void,
  ): Happening {
    const { rollOutEvery: period, pauseAt } = this.terminals.fleet;
    const start = this.terminals.toldAt(first, version);
    const payloadCount = Math.min(size, Math.ceil((pauseAt - start) / period));
    const schedule = new Schedule({ occurrences: 1, period, payloadCount }, undefined, start + after);
    return {
      schedule,
      width: 1,
      most: 1,
      writes: (rank) => Number(happens(first + rank, schedule.timeOf(rank))),
      prepare(rank) {
        prepare(first + rank, schedule.timeOf(rank));
        return first + rank;
      },
    };
  }
}

function partitionsOf({ channel, first, size }: Range): Range[] {
  const width = Math.max(LEAST_PARTITION, Math.ceil(size / MOST_PARTITIONS));
  return Array.from({ length: Math.ceil(size / width) }, (_, i) => ({
    channel,
    first: first + i * width,
    size: Math.min(width, size - i * width),
  }));
}

export function fleetStreams(fleet: Fleet, { logs, metrics }: Record<Signal, Workshop>): Stream[] {
  const terminals = new Terminals(fleet, logs.population(TERMINAL), logs.context);
  const counters = new Counters(terminals);
  const [records, happenings] = [new Records(terminals, counters), new Happenings(terminals, counters)];
  const [packet, upgrade] = [records.countersEvent(logs), records.upgradeEvent(logs)];
  const ranges = terminals.ranges.filter(({ size }) => size > 0);
  const streams: Stream[] = [];
  const add = (happening: Happening, writer: EventWriter): number =>
    streams.push(new FleetStream('logs', happening, writer, logs.shardFor('fleet', String(streams.length))));
  for (const range of ranges) {
    for (let steps = 0; steps <= (fleet.uploads.late > 0 ? LATE_STEPS : 0); steps++)
      add(happenings.regularUploads(range, steps), packet);
    for (let version = 1; version < fleet.firmware.length; version++) {
      if (terminals.toldAt(range.first, version) === Infinity) continue;
      add(happenings.orders(range, version), upgrade);
      add(happenings.upgradeUploads(range, version), packet);
    }
  }
  if (fleet.metrics && !logs.isEventLog) {
    const writer = records.metrics(metrics);
    const { index, count } = metrics.shardFor('fleet');
    for (const range of ranges.flatMap(partitionsOf).filter((_, i) => i % count === index))
      streams.push(
        new FleetStream('metrics', happenings.metrics(range), writer, WHOLE, counters.counts.length),
      );
  }
  checkUnitsFit(streams, logs.limits, "a terminal's packet", fleet.at);
  return streams;
}
