import { SIGNALS } from '../otlp/signals.js';
import type { Chart, EntitySample, Line, LogSample, Preview } from '../preview/result.js';
import { printable } from '../text.js';
import { formatBytes, formatCount, itemsLabel } from './format.js';
import { type Html, html } from './html.js';
import { htmlTable, page } from './page.js';
import { describeInterval, describeWindow, formatOffset, traceFacts, traceTitle } from './preview-words.js';
import { serviceMap } from './service-map.js';
import { PAGE_STYLE } from './style.js';
import { colourClass } from './svg.js';
import { timeChart } from './time-chart.js';
import { waterfall } from './waterfall.js';

const MOST_MAPPED = 40;
const MOST_ATTRIBUTES = 12;
const SEVERITY_WARN = 13;

function section(id: string, title: string, items: unknown[], content: () => Html): Html {
  return items.length > 0 ? html`<section id="${id}"><h2>${title}</h2>\n${content()}</section>\n` : html``;
}

function volumes({ volumes: { signals, series }, entities }: Preview): Html {
  const tile = (figure: string, what: string, detail: string): Html =>
    html`<div class="card"><b>${figure}</b>${what}<span class="muted">, ${detail}</span></div>\n`;
  const tiles = SIGNALS.map((signal) => {
    const { items, exact, bytes } = signals[signal];
    const what = itemsLabel(signal);
    return tile(
      `${exact ? '' : 'about '}${formatCount(items)}`,
      what,
      `${formatBytes(bytes.protobuf)} of protobuf`,
    );
  });
  const living = entities.reduce((all, { count }) => all + count, 0);
  return html`<section id="volumes" class="tiles">${tiles}
${tile(formatCount(living), 'entities', `${formatCount(series)} metric series`)}</section>`;
}

function map({ services, calls }: Preview): Html {
  const part = services.length > MOST_MAPPED ? ` These are the ${MOST_MAPPED} busiest.` : '';
  return html`<figure class="wide">${serviceMap(services.slice(0, MOST_MAPPED), calls)}
<figcaption class="muted">Boxes count spans.
Arrows count calls from a client or producer span to another service.${part}</figcaption></figure>`;
}

function legend(lines: Line[]): Html {
  const entry = ({ label }: Line, index: number): Html =>
    html`<span><i class="${colourClass(index)}"></i>${printable(label, 80)}</span>`;
  return html`<div class="legend">${lines.map(entry)}</div>`;
}

function charts(all: Chart[], { window, incidents }: Preview, legends: 'each' | 'shared'): Html {
  const figure = (chart: Chart): Html => html`<figure>
<figcaption><b>${printable(chart.name)}</b> <span class="muted">${printable(chart.measure)}</span></figcaption>
${timeChart(chart, window, incidents)}${legends === 'each' ? legend(chart.lines) : ''}</figure>\n`;
  return html`<div class="cards">${all.map(figure)}</div>${legends === 'shared' ? legend(all[0].lines) : ''}`;
}

function waterfalls({ traces, services }: Preview): Html {
  const names = services.map(({ name }) => name);
  const figures = traces.map(
    (trace) => html`<figure class="wide"><figcaption><b>${printable(traceTitle(trace))}</b>
<span class="muted">${traceFacts(trace)}, id <code>${trace.traceId}</code></span></figcaption>
${waterfall(trace, names)}</figure>\n`,
  );
  return html`<div class="stack">${figures}</div>`;
}

function tableCard(headings: string[], rows: Html[][]): Html {
  return html`<div class="card">${htmlTable([headings, ...rows])}</div>`;
}

function logRow({ time, severity, severityNumber, service, body, traceId }: LogSample): Html[] {
  return [
    html`${formatOffset(time)}`,
    html`<span class="${severityNumber >= SEVERITY_WARN ? 'bad' : 'muted'}">${printable(severity, 20)}</span>`,
    html`${printable(service, 60)}`,
    html`<span class="long">${printable(body)}</span>`,
    html`<code class="muted">${traceId}</code>`,
  ];
}

function entityRow({ type, count, parents, attributes }: EntitySample): Html[] {
  const pairs = attributes
    .slice(0, MOST_ATTRIBUTES)
    .map(
      ([key, value]) =>
        html`<code class="pair"><span class="muted">${printable(key)}=</span>${printable(value)}</code>`,
    );
  const more = attributes.length > MOST_ATTRIBUTES ? `and ${attributes.length - MOST_ATTRIBUTES} more` : '';
  return [
    html`<b>${printable(type)}</b>`,
    html`${formatCount(count)}`,
    html`${printable(parents.join(', '))}`,
    html`<span class="long">${pairs}${more}</span>`,
  ];
}

/** `name` says which definition it is of. */
export function previewPage(preview: Preview, name: string): string {
  const { services, spanCharts, metricCharts, traces, logs, entities, incidents, notes } = preview;
  const title = `Preview of ${printable(name)}`;
  const planted = incidents.map(
    (incident) =>
      html` <span class="bad">Incident: ${printable(incident.name)}, ${describeInterval(incident)}.</span>`,
  );
  const body = html`<header><h1>${title}</h1>
<p><span class="muted">${describeWindow(preview)}.</span>${planted}</p></header>
${volumes(preview)}
${[
  section('map', 'Services', services, () => map(preview)),
  section('spans', 'Spans by service', spanCharts, () => charts(spanCharts, preview, 'shared')),
  section('metrics', 'Metrics', metricCharts, () => charts(metricCharts, preview, 'each')),
  section('traces', 'Traces', traces, () => waterfalls(preview)),
  section('logs', 'Logs', logs, () =>
    tableCard(['at', 'severity', 'service', 'body', 'trace'], logs.map(logRow)),
  ),
  section('entities', 'Entities', entities, () =>
    tableCard(['type', 'count', 'parents', "the first one's attributes"], entities.map(entityRow)),
  ),
  section(
    'notes',
    'What was sampled',
    notes,
    () => html`<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`,
  ),
]}`;
  return page(title, PAGE_STYLE, body);
}
