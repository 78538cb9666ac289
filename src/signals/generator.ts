import { type Definition, timedSignals } from '../definition/model.js';
import { type Context, type Population, populate } from '../entities/population.js';
import { InputError, type Mistake, Mistakes } from '../errors.js';
import { scratch } from '../otlp/scratch.js';
import { bySignal, type Signal } from '../otlp/signals.js';
import { derivedStreams } from './derived/stream.js';
import { addedItems, Planter } from './faults/planter.js';
import { fleetStreams } from './fleet/streams.js';
import { Incidents } from './incidents.js';
import { logStreams } from './logs/streams.js';
import { metricStreams } from './metrics/compile.js';
import { pointTimes } from './metrics/times.js';
import { scheduler } from './schedule.js';
import type { BatchLimits, Stream, Written } from './stream.js';
import { TraceCompiler } from './traces/compile.js';
import type { Witness } from './witness.js';
import { type Setting, type StreamOptions, Workshop } from './workshop.js';

/** A range of the units of one of a generator's streams. */
export interface Piece {
  stream: number;
  from: number;
  to: number;
}

/** A request in the scratch buffer, or the run-clock time before which it can't be sent. */
export type Encoded = { items: number; body: Uint8Array } | { notBefore: number };

/** The entities of a definition, for a run that starts at `start`. */
export function compileEntities(
  definition: Definition,
  start: number,
): { context: Context; populations: Map<string, Population> } {
  const { seed, params, functions } = definition;
  const context = { seed, params, functions, start, mistakes: new Mistakes(), warnings: new Mistakes() };
  const populations = populate(definition.entities, context);
  context.mistakes.throwIfAny();
  return { context, populations };
}

function compileStreams(definition: Definition, setting: Setting) {
  const { start, mistakes } = setting.context;
  const workshops = bySignal((signal) => new Workshop(signal, setting));
  const times = pointTimes(workshops.metrics.encoder, start);
  const traces = new TraceCompiler(definition, workshops);
  const steps = [
    () => metricStreams(definition.metrics, times, workshops.metrics),
    () => derivedStreams(definition, traces, times, workshops.metrics),
    ...definition.logs.map((log) => () => logStreams(log, workshops.logs)),
    ...definition.rootSpans.map((root) => () => traces.streamsOf(root)),
    () => (definition.fleet ? fleetStreams(definition.fleet, workshops) : []),
  ];
  const streams = steps.flatMap((step) => mistakes.attempt(undefined, step) ?? []);
  mistakes.throwIfAny();
  return { streams, workshops };
}

/** The streams of truncated requests: the definition once more, in slices of one item. */
function cutStreams(definition: Definition, setting: Setting): Stream[] {
  const { faults, seed } = definition;
  if (!faults.some(({ kind }) => kind === 'truncated')) return [];
  const planter = new Planter(faults, seed, setting.witness, true);
  const options = { ...setting.options, limits: { ...setting.options.limits, items: 1 } };
  const { streams } = compileStreams(
    { ...definition, spanMetrics: undefined, fleet: undefined },
    { ...setting, planter, options, witness: undefined },
  );
  return streams.map((stream) => Object.assign(stream, { isCut: true }));
}

function ofChosenSignals(streams: Stream[], { signals }: Definition, { shard }: StreamOptions): Stream[] {
  if (!signals) return streams;
  const chosen = streams.filter(({ signal }) => signals.includes(signal));
  // One shard of several may rightly have none.
  if (chosen.length > 0 || shard.count > 1) return chosen;
  throw new InputError(
    `the run makes no ${signals.join(' or ') || 'signal'}`,
    'Name another signal in --signals, or leave it out.',
  );
}

function checkEventLog(definition: Definition): void {
  const { fleet } = definition;
  const [other] = timedSignals(definition);
  if (fleet && !other) return;
  const cause = fleet ? 'this is another signal' : 'the definition has no "fleet"';
  const message = `an event log holds only a fleet's events, and ${cause}`;
  throw new InputError([{ at: other?.at, message, hint: 'Use --format json or protobuf.' }]);
}

/** A definition, compiled. Any thread that compiles it with the same options has the same streams. */
export class Generator {
  readonly streams: Stream[];
  readonly populations: Map<string, Population>;
  readonly warnings: Mistake[];
  private readonly workshops: Record<Signal, Workshop>;

  constructor(definition: Definition, start: number, options: StreamOptions, witness?: Witness) {
    if (options.encoding === 'event-log') checkEventLog(definition);
    const { context, populations } = compileEntities(definition, start);
    const [schedule, incidents] = [scheduler(definition.load), new Incidents(definition.incidents)];
    const planter = new Planter(definition.faults, definition.seed, witness, false);
    const setting = { context, populations, schedule, incidents, planter, options, witness };
    const { streams, workshops } = compileStreams(definition, setting);
    for (const misfit of planter.misfits()) context.mistakes.add(misfit);
    context.mistakes.throwIfAny();
    this.streams = ofChosenSignals([...streams, ...cutStreams(definition, setting)], definition, options);
    this.populations = populations;
    this.warnings = context.warnings.list();
    this.workshops = workshops;
  }

  /** The room that a batch has for pieces. */
  limits(signal: Signal): BatchLimits {
    return this.workshops[signal].limits;
  }

  /** Writes at `start` in the scratch buffer, until the next call does. `now` is the time on the run's clock. */
  encode(pieces: Piece[], now: number, start = 0): Encoded {
    const written: Written = { items: 0, ends: -Infinity, now };
    const { signal, isCut } = this.streams[pieces[0].stream];
    const { encoder, isEventLog } = this.workshops[signal];
    const writePieces = (at: number): number =>
      pieces.reduce((end, { stream, from, to }) => this.streams[stream].write(end, from, to, written), at);
    addedItems[0] = 0;
    // The last row's newline is left to the destination, which ends every batch with one.
    const last = isEventLog ? writePieces(start) - 1 : encoder.request.write(start, writePieces);
    if (written.ends > now) return { notBefore: written.ends };
    return {
      items: written.items + addedItems[0],
      body: scratch.bytes.subarray(start, isCut ? (start + last) >> 1 : last),
    };
  }
}
