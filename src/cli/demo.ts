import type { Command } from 'commander';
import { STARTER } from './init.js';
import { type Io, printResult } from './io.js';
import { readDefinition } from './options.js';

const MINUTES = 5;

const NEXT_STEPS = `Try next (in a clone, write "npm start --" for "meltgen"):
  meltgen init shop.yaml                                   this definition, to edit
  meltgen run shop.yaml --duration 1h --out fixtures       the same files every time
  meltgen run shop.yaml --endpoint http://localhost:4318   live, to your collector`;

async function demo(json: boolean, io: Io): Promise<void> {
  const { fileURLToPath } = await import('node:url');
  const { endpointDestination } = await import('../delivery/endpoint.js');
  const { describeSink } = await import('../report/sink-summary.js');
  const { startSink } = await import('../sink/sink.js');
  const { runAttended } = await import('./run-action.js');
  const definition = await readDefinition([fileURLToPath(STARTER)], {});
  const sink = await startSink({ port: 0 });
  try {
    const destination = endpointDestination({ endpoint: sink.url });
    if (!json)
      io.stderr.write(`Sending ${MINUTES} minutes of a small shop to the built-in sink at ${sink.url}\n\n`);
    await runAttended(definition, { destination, duration: `${MINUTES}m`, fast: true }, io);
  } finally {
    await sink.close();
  }
  printResult(io, json, sink.summary(), (summary) => `${describeSink(summary).trimEnd()}\n\n${NEXT_STEPS}`);
}

export function addDemoCommand(program: Command, io: Io): void {
  program
    .command('demo')
    .option('--json', 'print what arrived as JSON')
    .action(({ json = false }: { json?: boolean }) => demo(json, io));
}
