import { constant, type Value } from '../../expression/value.js';

const LEVELS = [
  { name: 'TRACE', message: 'Entering handleRequest' },
  { name: 'DEBUG', message: 'Took a connection from the pool' },
  { name: 'INFO', message: 'Handled the request' },
  { name: 'WARN', message: 'The request was slow and will be retried' },
  { name: 'ERROR', message: 'The request failed: connection refused' },
  { name: 'FATAL', message: 'Out of memory, shutting down' },
];

/** Other sources' spellings (Kubernetes, syslog, java.util.logging, .NET), as OpenTelemetry maps them. */
const SPELLINGS: Record<string, string> = {
  NORMAL: 'INFO',
  WARNING: 'WARN',
  INFORMATION: 'INFO',
  INFORMATIONAL: 'INFO',
  NOTICE: 'INFO2',
  ERR: 'ERROR',
  CRIT: 'ERROR2',
  CRITICAL: 'ERROR2',
  ALERT: 'ERROR3',
  EMERG: 'FATAL',
  EMERGENCY: 'FATAL',
  SEVERE: 'ERROR',
  VERBOSE: 'TRACE',
  FINEST: 'TRACE',
  FINER: 'DEBUG',
  FINE: 'DEBUG2',
};

/** OTLP's SeverityNumber, or 0 for a name that has none. */
export function severityNumber(text: string): number {
  const upper = text.toUpperCase();
  const [, name, rank] = /^([A-Z]+)([2-4]?)$/.exec(SPELLINGS[upper] ?? upper) ?? [];
  const level = LEVELS.findIndex((candidate) => candidate.name === name);
  return level < 0 ? 0 : level * 4 + Number(rank || 1);
}

/** What follows the time in a line in log4j's usual pattern. */
export function lineAfterClock(severity: string): Value {
  const level = LEVELS[Math.ceil((severityNumber(severity) || 9) / 4) - 1];
  return constant(` [main] ${severity.padEnd(5)} com.example.Application - ${level.message}`);
}
