import { SIGNALS } from '../otlp/signals.js';
import type { Forecast } from '../run/forecast.js';
import { formatBytes, formatCount, signalLabel, table } from './format.js';

export function volumeRows({ signals }: Forecast): string[][] {
  const rows = SIGNALS.map((signal) => {
    const { items, exact, bytes } = signals[signal];
    return [
      signalLabel(signal),
      `${exact ? '' : 'about '}${formatCount(items)}`,
      formatBytes(bytes.protobuf),
      formatBytes(bytes.json),
    ];
  });
  return [['', 'items', 'protobuf', 'JSON'], ...rows];
}

export function describeForecast(forecast: Forecast): string {
  const { entities, series, endless } = forecast;
  const types = Object.entries(entities).map(([type, count]) => `${formatCount(count)} ${type}`);
  return [
    'The definition is valid.',
    `Entities: ${types.join(', ') || 'none'}`,
    `Metric series: ${formatCount(series)}`,
    '',
    endless
      ? 'It has no end without --duration. Its first hour makes (sizes are estimates):'
      : 'A run makes (sizes are estimates):',
    table(volumeRows(forecast)),
  ].join('\n');
}
