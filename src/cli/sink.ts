import type { Command } from 'commander';
import { LONGEST_TIMER } from '../clock.js';
import { MILLISECOND, parseDuration } from '../definition/duration.js';
import { EXIT, InputError } from '../errors.js';
import type { Io } from './io.js';
import { toJson } from './options.js';

interface SinkFlags {
  port: string;
  grpcPort: string;
  host: string;
  out?: string;
  duration?: string;
  strict?: boolean;
  require?: string[];
  json?: boolean;
}

export function addSinkCommand(program: Command, io: Io): void {
  program
    .command('sink')
    .option('--port <number>', 'the port for HTTP; 0 takes any free one', '4318')
    .option('--grpc-port <number>', 'the port for gRPC; 0 takes any free one', '4317')
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--out <dir>', 'append what arrives to traces.jsonl, metrics.jsonl and logs.jsonl there')
    .option('--duration <time>', 'stop after this long, such as 30s (default: at Ctrl-C)')
    .option('--strict', 'also flag late items, skewed clocks, repeated logs, huge values and fake secrets')
    .option('--require <field...>', 'flag items that lack an optional field, such as traces.kind')
    .option('--json', 'print the summary as JSON')
    .action((flags: SinkFlags) => runSink(flags, io));
}

async function runSink({ port, grpcPort, duration, json, ...options }: SinkFlags, io: Io): Promise<void> {
  const milliseconds = duration === undefined ? Infinity : parseDuration(duration) / MILLISECOND;
  const { startSink } = await import('../sink/sink.js');
  const { describeSink } = await import('../report/sink-summary.js');

  const sink = await startSink({
    port: parsePort('--port', port),
    grpcPort: parsePort('--grpc-port', grpcPort),
    ...options,
  });
  const stopped = untilStopped(milliseconds, io);
  io.stderr.write(
    `Listening for OTLP/HTTP at ${sink.url} and OTLP/gRPC at ${sink.grpcUrl}\nPress Ctrl-C to stop and see the summary.\n`,
  );
  await stopped;
  await sink.close();

  const summary = sink.summary();
  io.stdout.write(json ? toJson(summary) : `${describeSink(summary)}\n`);
  if (summary.violations.length > 0) io.exitCode = EXIT.failed;
}

function parsePort(flag: string, text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InputError(`${flag} is "${text}", expected a whole number from 0 to 65535`);
}

/** A wait that is too long for one timer is made of several. */
function untilStopped(milliseconds: number, io: Io): Promise<void> {
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout;
    const stop = () => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const wait = (left: number) => {
      const step = Math.min(left, LONGEST_TIMER);
      timer = setTimeout(() => (left > step ? wait(left - step) : stop()), step);
    };
    const stopListening = io.onInterrupt(stop);
    wait(milliseconds);
  });
}
