import { SECOND } from '../definition/duration.js';
import type { Definition } from '../definition/model.js';
import { listEntities } from '../run/entities.js';
import { forecast } from '../run/forecast.js';
import type { PeriodOptions } from '../run/period.js';
import { sampleLogs } from './logs.js';
import { chartMetrics } from './metrics.js';
import type { EntitySample, Interval, Preview } from './result.js';
import { Sampler } from './sampler.js';
import { measureServices } from './services.js';
import { dataText } from './text.js';
import { studyTraces } from './traces.js';
import { resolveWindow } from './window.js';

export type PreviewOptions = PeriodOptions;

function sampleEntities(definition: Definition, start: Date): EntitySample[] {
  const entities = listEntities(definition, { start });
  return definition.entities.map(({ name, count }) => {
    const [first = {}] = entities.get(name) ?? [];
    return {
      type: name,
      count,
      parents: definition.entities.filter(({ children }) => children.has(name)).map((parent) => parent.name),
      attributes: Object.entries(first).map(([key, value]) => [key, dataText(value)]),
    };
  });
}

const inSeconds = ({ from, to }: Interval): Interval => ({ from: from / SECOND, to: to / SECOND });

/** Generates small parts of a run, to show what it is like. It sends and writes nothing. */
export function preview(given: Definition, options: PreviewOptions = {}): Preview {
  const definition = { ...given, faults: [] };
  const window = resolveWindow(definition, options);
  const start = new Date(window.start);
  const volumes = forecast(definition, {
    start,
    skip: options.skip,
    duration: `${window.to - window.from}ns`,
  });

  const sampler = new Sampler({ ...definition, metrics: [], spanMetrics: undefined }, window.start);
  const services = measureServices(sampler, window);
  const traces = studyTraces(sampler, window);
  const metrics = chartMetrics(definition, window);
  return {
    version: 1,
    seed: definition.seed,
    start: start.toISOString(),
    window: inSeconds(window),
    volumes,
    entities: sampleEntities(definition, start),
    incidents: window.incidents.map((incident) => ({ name: incident.name, ...inSeconds(incident) })),
    services: services.services,
    calls: traces.calls,
    traces: traces.samples,
    spanCharts: services.charts,
    metricCharts: metrics.charts,
    logs: sampleLogs(sampler, window),
    notes: [
      ...(given.faults.length > 0
        ? ["The definition's faults are left out: this is the data without them."]
        : []),
      ...services.notes,
      ...traces.notes,
      ...metrics.notes,
    ],
  };
}
