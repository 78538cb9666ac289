import type { Command } from 'commander';
import { systemClock } from '../clock.js';
import { MILLISECOND, parseDuration } from '../definition/duration.js';
import { EXIT } from '../errors.js';
import { type Io, interruptible, printResult } from './io.js';
import { wholeNumber } from './options.js';

interface SinkFlags {
  port: number;
  grpcPort: number;
  host: string;
  out?: string;
  duration?: string;
  strict?: boolean;
  require?: string[];
  json?: boolean;
}

const port = wholeNumber(0, 65535);

export function addSinkCommand(program: Command, io: Io): void {
  program
    .command('sink')
    .option('--port <number>', 'the port for HTTP; 0 takes any free one', port, 4318)
    .option('--grpc-port <number>', 'the port for gRPC; 0 takes any free one', port, 4317)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--out <dir>', 'append what arrives to traces.jsonl, metrics.jsonl and logs.jsonl there')
    .option('--duration <time>', 'stop after this long, such as 30s (default: at Ctrl-C)')
    .option('--strict', 'also flag late items, skewed clocks, repeated logs, huge values and fake secrets')
    .option('--require <field...>', 'flag items that lack an optional field, such as traces.kind')
    .option('--json', 'print the summary as JSON')
    .action((flags: SinkFlags) => runSink(flags, io));
}

async function runSink({ duration, json, ...options }: SinkFlags, io: Io): Promise<void> {
  const milliseconds = duration === undefined ? Infinity : parseDuration(duration) / MILLISECOND;
  const { startSink } = await import('../sink/sink.js');
  const { describeSink } = await import('../report/sink-summary.js');

  const sink = await startSink(options);
  const stopped = interruptible(io, (signal) => systemClock.sleep(milliseconds, signal));
  io.stderr.write(
    `Listening for OTLP/HTTP at ${sink.url} and OTLP/gRPC at ${sink.grpcUrl}\nPress Ctrl-C to stop and see the summary.\n`,
  );
  await stopped;
  await sink.close();

  const summary = sink.summary();
  printResult(io, json, summary, describeSink);
  if (summary.violations.length > 0) io.exitCode = EXIT.failed;
}
