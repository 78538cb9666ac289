import { DEVICE_ID } from '../../definition/fleet.js';
import type { Writer } from '../../encode/encoder.js';
import { eventRow } from '../../encode/event-log.js';
import {
  anyValue,
  type Content,
  eachOption,
  type Flow,
  keyValues,
  members,
  message,
  time,
} from '../../encode/shape.js';
import { ENTITY } from '../../entities/population.js';
import { type Code, code } from '../../expression/code.js';
import { choice, constant, int, join, type Value } from '../../expression/value.js';
import { clockText } from '../clock-text.js';
import { severityNumber } from '../logs/severity.js';
import { TEMPORALITY } from '../metrics/record.js';
import type { Workshop } from '../workshop.js';
import type { Counters } from './counters.js';
import type { Terminals } from './terminals.js';

/** Writes a whole resource or row. `arrival` is when the server logs it. */
export type EventWriter = Writer<[terminal: number, arrival: number]>;

const ARRIVAL = code`arrival`;

/** Far above any real count. It keeps the room that is set aside for one small. */
const MOST_COUNT = Number.MAX_SAFE_INTEGER;

/** The shapes of a fleet's events and metrics. They read what `counters` drew last. */
export class Records {
  private readonly version: Code;
  private readonly from: Code;
  private readonly end: Code;

  constructor(
    private readonly terminals: Terminals,
    private readonly counters: Counters,
  ) {
    [this.version, this.from, this.end] = [
      code`(${counters.packet}[0] | 0)`,
      code`${counters.packet}[1]`,
      code`${counters.packet}[2]`,
    ];
  }

  countersEvent(workshop: Workshop): EventWriter {
    const { start } = workshop.context;
    const keys = this.counters.families.flatMap(({ prefix, labels }) =>
      labels.map((label) => prefix + label),
    );
    const entries = keys.map((key, i) => {
      const entry = (after: string): Value =>
        join([constant(`${JSON.stringify(key)}:`), this.count(i), constant(after)]);
      // Only DEBUG is written when it is 0. It goes last, so that every other entry can end in a comma.
      return key === 'DEBUG'
        ? entry('')
        : choice(code`(${this.counters.counts}[${i}] > 0 ? 1 : 0)`, [constant(''), entry(',')]);
    });
    const debug = entries.splice(keys.indexOf('DEBUG'), 1);
    const packet = join([
      constant('{"counts":{'),
      ...entries,
      ...debug,
      constant('},"firmwareVersion":'),
      this.versionText(JSON.stringify),
      constant(',"startTime":"'),
      clockText(start, this.from),
      constant('","endTime":"'),
      clockText(start, this.end),
      constant('"}'),
    ]);
    return this.event('Counters', packet, this.end, workshop);
  }

  /** Reads only the packet's version. */
  upgradeEvent(workshop: Workshop): EventWriter {
    const data = join([constant('{"firmwareVersion":'), this.versionText(JSON.stringify), constant('}')]);
    return this.event('Upgrade', data, ARRIVAL, workshop);
  }

  /** A delta sum for each family, with a point for each of its counters. */
  metrics(workshop: Workshop): EventWriter {
    const { start } = workshop.context;
    let counter = 0;
    const metrics = this.counters.families.map(({ labels, metric, unit, attribute }) => {
      const dataPoints = labels.map((label) =>
        message({
          attributes: keyValues([
            [attribute, constant(label)],
            ['firmware.version', this.versionText(String)],
          ]),
          startTimeUnixNano: time(start, this.from, code`0`),
          timeUnixNano: time(start, this.end, code`0`),
          asInt: this.count(counter++),
        }),
      );
      const sum = message({ dataPoints, aggregationTemporality: TEMPORALITY.delta, isMonotonic: true });
      return message({ name: metric, unit, sum });
    });
    return this.inResource(metrics, workshop);
  }

  private count(counter: number): Value {
    return int(code`${this.counters.counts}[${counter}]`, MOST_COUNT);
  }

  private versionText(spell: (version: string) => string): Value {
    return choice(
      this.version,
      this.terminals.fleet.firmware.map(({ version }) => constant(spell(version))),
    );
  }

  private event(name: string, data: Value, happened: Code, workshop: Workshop): EventWriter {
    const { start } = workshop.context;
    const { population } = this.terminals;
    if (workshop.isEventLog) {
      return eventRow(code`${ENTITY}, ${ARRIVAL}`, {
        device: population.attribute(DEVICE_ID, ENTITY),
        name,
        timestamp: clockText(start, ARRIVAL),
        data,
        attributes: name === 'Upgrade' ? population.resource().filter(([key]) => key !== DEVICE_ID) : [],
      });
    }
    const record = message(
      {
        timeUnixNano: time(start, happened, code`0`),
        observedTimeUnixNano: time(start, ARRIVAL, code`0`),
        severityNumber: BigInt(severityNumber('INFO')),
        severityText: 'INFO',
        eventName: name,
      },
      ...eachOption(data, (option) => members({ body: anyValue(option) })),
    );
    return this.inResource([record], workshop);
  }

  private inResource(records: Flow<Content>[], workshop: Workshop): EventWriter {
    const resource = workshop.resourceWriter(this.terminals.population);
    const inner = workshop.encoder.record<[arrival: number]>(ARRIVAL, records);
    return {
      maxBytes: resource.maxBytes + inner.maxBytes,
      write: (at, terminal, arrival) =>
        resource.write(at, terminal, (position) => inner.write(position, arrival)),
    };
  }
}
