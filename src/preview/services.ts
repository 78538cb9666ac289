import { MILLISECOND, SECOND } from '../definition/duration.js';
import { entryOf } from '../entry-of.js';
import { sum } from '../numbers.js';
import type { Piece } from '../signals/generator.js';
import { grouped } from '../words.js';
import type { Chart, Interval, Service } from './result.js';
import type { Sampler } from './sampler.js';
import { stepsOf, type Window } from './window.js';

const STEPS = 60;
/** Where entities are many, each span has a resource of its own, which costs several times as much. */
const MOST_SPANS = { usually: 1_500_000, amongMany: 250_000 };
const MANY_ENTITIES = 1000;
/** Any further ones are left out, since each entity may be a service of its own. */
const MOST_SERVICES = 500;
const MOST_LINES = 12;

interface Totals {
  spans: number;
  errors: number;
  nanoseconds: number;
}

const noTotals = (): Totals => ({ spans: 0, errors: 0, nanoseconds: 0 });

/** The totals of a sample's spans, by type and then entity. */
function countSpans(sampler: Sampler, pieces: Piece[]): Map<string, Map<number, Totals>> {
  const byType = new Map<string, Map<number, Totals>>();
  const noEntities = () => new Map<number, Totals>();
  sampler.forEachSpan(pieces, (type, entity, nanoseconds, failed) => {
    const totals = entryOf(entryOf(byType, type, noEntities), entity, noTotals);
    totals.spans++;
    totals.errors += Number(failed);
    totals.nanoseconds += nanoseconds;
  });
  return byType;
}

function chartsOf(services: [string, Totals[]][], steps: Interval[]): Chart[] {
  const chart = (
    name: string,
    measure: string,
    read: (totals: Totals, seconds: number) => number,
  ): Chart => ({
    name,
    measure,
    lines: services.map(([label, totals]) => ({
      label,
      points: steps.map(({ from, to }, step) => {
        const value = read(totals[step], (to - from) / SECOND);
        return [(from + to) / 2 / SECOND, Number.isNaN(value) ? null : value];
      }),
    })),
  });
  return [
    chart('span.calls', 'spans a second', ({ spans }, seconds) => spans / seconds),
    chart('span.errors', '% of spans', ({ spans, errors }) => (100 * errors) / spans),
    chart('span.duration', 'mean ms', ({ spans, nanoseconds }) => nanoseconds / spans / MILLISECOND),
  ];
}

/** Each service's spans over time, the busiest first. */
export function measureServices(
  sampler: Sampler,
  window: Window,
): { services: Service[]; charts: Chart[]; notes: string[] } {
  const steps = stepsOf(window, STEPS);
  const sources = sampler.sources('traces');
  const entities = sum([...sampler.generator.populations.values()].map(({ roster }) => roster.size));
  const most = entities > MANY_ENTITIES ? MOST_SPANS.amongMany : MOST_SPANS.usually;
  const byService = new Map<string, Totals[]>();
  const totalsOf = (name: string) =>
    byService.size < MOST_SERVICES
      ? entryOf(byService, name, () => steps.map(noTotals))
      : byService.get(name);
  let [counted, isWhole] = [0, true];
  steps.forEach((time, step) => {
    for (const source of sources) {
      const { pieces, weight } = sampler.sample(source, time, most / steps.length / sources.length);
      isWhole &&= weight === 1;
      for (const [type, byEntity] of countSpans(sampler, pieces)) {
        for (const [entity, { spans, errors, nanoseconds }] of byEntity) {
          const totals = totalsOf(sampler.serviceOf(type, entity))?.[step];
          if (!totals) continue;
          totals.spans += spans * weight;
          totals.errors += errors * weight;
          totals.nanoseconds += nanoseconds * weight;
          counted += spans;
        }
      }
    }
  });
  if (counted === 0) return { services: [], charts: [], notes: [] };

  const services = [...byService]
    .map(([name, totals]) => {
      const spans = sum(totals.map((each) => each.spans));
      const errorShare = sum(totals.map((each) => each.errors)) / spans;
      return { name, rate: (spans * SECOND) / (window.to - window.from), errorShare };
    })
    .sort((a, b) => b.rate - a.rate);
  const charted = services
    .slice(0, MOST_LINES)
    .map(({ name }): [string, Totals[]] => [name, byService.get(name) as Totals[]]);
  const notes = [
    isWhole
      ? `The services' figures count all of their ${grouped(counted)} spans.`
      : `The services' figures are estimated from ${grouped(counted)} spans, spread over the window.`,
  ];
  if (services.length === MOST_SERVICES)
    notes.push(`Only the first ${MOST_SERVICES} services were followed.`);
  if (services.length > MOST_LINES) notes.push(`The span charts show the ${MOST_LINES} busiest services.`);
  return { services, charts: chartsOf(charted, steps), notes };
}
