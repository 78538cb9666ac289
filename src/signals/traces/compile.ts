import type { Definition, RootSpan, Span, SpanLog } from '../../definition/model.js';
import { allSpans } from '../../definition/trees.js';
import { entryOf, remembered } from '../../entry-of.js';
import type { SharedCode } from '../../expression/code.js';
import type { Signal } from '../../otlp/signals.js';
import { type Shard, WHOLE } from '../grid.js';
import type { Reach } from '../incidents.js';
import { type Layer, layersOf } from '../layers.js';
import { type Stream, sliceToFit } from '../stream.js';
import type { Workshop } from '../workshop.js';
import { compileDraw } from './draw.js';
import { TraceIds } from './ids.js';
import { type Draw, FAILED, Layout, PASSED } from './layout.js';
import { type LinkTarget, linkTarget } from './links.js';
import { patternOf } from './pattern.js';
import { compileSpan, compileSpanLog, LOCAL_FLAGS, type NodeWriter, REMOTE_FLAGS } from './record.js';
import { type Reporter, TraceStream } from './stream.js';
import { Traces } from './traces.js';
import { growTree, type Node, rootKey } from './tree.js';

/** Past this, optimising each span's code apart takes longer than it saves. */
const MANY_SPANS = 50;

/** A node's span, or a log inside it. */
interface NodeRecord {
  node: Node;
  log?: SpanLog;
}

/** How long the first traces take, as a guide to when the rest will have ended. */
function usualLength(traces: Traces): number {
  const lengths = [0, 1, 2, 3, 4].map((occurrence) => {
    traces.decideOne(occurrence, 0);
    return Math.max(0, traces.layout.place(1) - traces.grid.schedule.timeOf(occurrence));
  });
  return lengths.sort((a, b) => a - b)[2];
}

/** Compiles each span once, whichever roots it serves. */
export class TraceCompiler {
  private readonly workshop: Workshop;
  private readonly roots: Map<string, RootSpan>;
  private readonly shared?: SharedCode;

  constructor(
    definition: Definition,
    private readonly workshops: Record<Signal, Workshop>,
  ) {
    this.workshop = workshops.traces;
    this.roots = new Map(definition.rootSpans.map((root) => [root.name, root]));
    if (allSpans(definition).size > MANY_SPANS) this.shared = new Map();
  }

  /** The root's traces in one shard, a layer after another. */
  tracesOf(root: RootSpan, shard: Shard): Traces[] {
    const ids = new TraceIds(root, this.workshop.context);
    return this.layersOf(root, shard).map((layer) => new Traces(this.layoutOf(root), layer, ids));
  }

  streamsOf(root: RootSpan): Stream[] {
    const { postOrder } = this.layoutOf(root).tree;
    const parts = root.payloadParts;
    const cut = (part: number): number => Math.ceil((part * postOrder.length) / parts);
    const logs = postOrder.flatMap((node) => node.span.logs.map((log) => ({ node, log })));
    return this.tracesOf(root, this.workshop.shardFor(root.name)).flatMap((traces) => {
      const length = usualLength(traces);
      const period = traces.grid.schedule.shortestGap * (root.traffic?.poissonGrid ?? 1);
      const gap = parts === 1 ? 0 : Math.floor(Math.min(period, root.completionTimeout / (parts - 1)));
      const spanStreams = Array.from({ length: parts }).flatMap((_, part) => {
        const spans = postOrder.slice(cut(part), cut(part + 1)).map((node) => ({ node }));
        return this.sliced(traces, spans, { signal: 'traces', part, delay: length + part * gap });
      });
      return [...spanStreams, ...this.sliced(traces, logs, { signal: 'logs', part: 0, delay: length })];
    });
  }

  private reachesOf(span: Span): Reach[] {
    return this.workshop.incidents.onSpan(span, this.workshop.population(span.entityType));
  }

  private layersOf(root: RootSpan, shard: Shard): Layer[] {
    const { roster } = this.workshop.population(root.entityType);
    const schedule = this.workshop.schedule(root.timing);
    const entityOf = (occurrence: number, _: number, copy: number): number =>
      roster.takeTurn(schedule.timeOf(occurrence), occurrence, copy);
    const source = { ...root, path: [root.name], reporters: 1, reaches: this.reachesOf(root), entityOf };
    return layersOf(source, this.workshop, shard);
  }

  private readonly layoutOf = remembered((root: RootSpan): Layout => {
    const tree = growTree(root, this.workshop.context.seed);
    // A root's own outage thins its traffic instead.
    const exposed = tree.preOrder.filter(
      ({ span, parent }) => parent && this.reachesOf(span).some(({ incident }) => incident.outage),
    );
    return new Layout(
      tree,
      tree.preOrder.map(({ span }) => this.drawOf(span)),
      tree.preOrder.map(({ span }) => this.workshop.population(span.entityType).roster),
      new Set(exposed),
    );
  });

  private readonly drawOf = remembered((span: Span): Draw => compileDraw(span, this.workshop, this.shared));

  private readonly targetOf = remembered((name: string): LinkTarget => {
    const root = this.roots.get(name) as RootSpan;
    const { roster } = this.workshop.population(root.entityType);
    return linkTarget(
      this.layersOf(root, WHOLE)[0],
      roster,
      new TraceIds(root, this.workshop.context),
      rootKey(root),
    );
  });

  private readonly writersOf = remembered((span: Span) => ({
    span: compileSpan(span, this.targetOf, this.workshop),
    logs: new Map(span.logs.map((log) => [log, compileSpanLog(span, log, this.workshops.logs)])),
  }));

  private writerOf({ node, log }: NodeRecord): NodeWriter {
    const writers = this.writersOf(node.span);
    return log ? (writers.logs.get(log) as NodeWriter) : writers.span;
  }

  private sliced(
    traces: Traces,
    records: NodeRecord[],
    place: Pick<Stream, 'signal' | 'part' | 'delay'>,
  ): Stream[] {
    const workshop = this.workshops[place.signal];
    const mayFail = (span: Span): boolean =>
      span.errorRate !== undefined || this.reachesOf(span).some(({ incident }) => incident.errorRate > 0);
    const sent = records.filter((record) => this.writerOf(record).most > 0);
    const slices = sliceToFit(sent, workshop.limits, (record) => {
      const { name, at, entityType } = record.node.span;
      const bytes =
        this.writerOf(record).maxBytes + workshop.resourceWriter(workshop.population(entityType)).maxBytes;
      return {
        items: this.writerOf(record).most,
        bytes,
        name: record.log ? `a log in ${name}` : `the span ${name}`,
        at,
      };
    });
    return slices.map((slice) => {
      const reporters = this.reporters(slice, workshop);
      const spots = reporters.flatMap((reporter) => reporter.spots);
      return new TraceStream(traces, reporters, { ...place, pattern: patternOf(traces, spots, mayFail) });
    });
  }

  private reporters(records: NodeRecord[], workshop: Workshop): Reporter[] {
    const byType = new Map<string, Reporter>();
    for (const record of records.toSorted((a, b) => a.node.index - b.node.index)) {
      const { span, index, key, parent } = record.node;
      const population = workshop.population(span.entityType);
      const reporter = entryOf(byType, span.entityType, () => ({
        type: span.entityType,
        roster: population.roster,
        resource: workshop.resourceWriter(population),
        spots: [],
      }));
      const isRemote = parent && (parent.span.isCall || parent.span.entityType !== span.entityType);
      reporter.spots.push({
        index,
        least: record.log?.onError ? FAILED : PASSED,
        key,
        parentKey: parent?.key ?? 0,
        flags: isRemote ? REMOTE_FLAGS : LOCAL_FLAGS,
        writer: this.writerOf(record),
      });
    }
    return [...byType.values()];
  }
}
