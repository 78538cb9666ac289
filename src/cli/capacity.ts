import { type Command, InvalidArgumentError } from 'commander';
import { findCapacity } from '../capacity/capacity.js';
import type { Capacity } from '../capacity/result.js';
import type { CapacityOptions } from '../capacity/settings.js';
import { endpointDestination } from '../delivery/endpoint.js';
import { ENDPOINTS, type EndpointOptions } from '../delivery/endpoint-options.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { EXIT } from '../errors.js';
import { describeCapacity, describeStep } from '../report/capacity.js';
import { capacityPage } from '../report/capacity-page.js';
import { openEndpoint } from './endpoint.js';
import { addEndpointOptions, type EndpointFlags } from './endpoint-flags.js';
import { type Io, interruptible, printResult, warn } from './io.js';
import {
  addBatchOptions,
  addSignalsOption,
  type DefinitionFlags,
  definitionCommand,
  readDefinition,
  wholeNumber,
} from './options.js';

interface CapacityFlags extends DefinitionFlags, EndpointFlags, Omit<CapacityOptions, 'openDestination'> {
  html?: string;
  json?: boolean;
}

const EXIT_CODES: Record<Capacity['outcome'], number> = {
  found: EXIT.success,
  inconclusive: EXIT.inconclusive,
  none: EXIT.failed,
  unreachable: EXIT.failed,
  interrupted: EXIT.interrupted,
};

const EXAMPLES = `
Examples:
  meltgen capacity starter --endpoint http://localhost:4318
  meltgen capacity shop.yaml --from 50000 --p99 250ms --hold 1m --html capacity.html`;

/** The sign is required, since a bare 0.5 could mean a half or half a percent. */
function percentage(text: string): number {
  if (/^(0|(\d+\.?\d*|\.\d+) ?%)$/.test(text)) return Number.parseFloat(text) / 100;
  throw new InvalidArgumentError('Expected a percentage with its sign, such as 0.5%.');
}

async function capacityAction(paths: string[], flags: CapacityFlags, io: Io): Promise<void> {
  if (flags.html !== undefined) checkWritable(flags.html, [...paths, flags.target]);
  const definition = await readDefinition(paths, flags);
  const first = openEndpoint(paths, flags, io);
  await first.close(false);
  const capacity = await interruptible(io, (signal) =>
    findCapacity(definition, {
      ...flags,
      openDestination: () => endpointDestination(ENDPOINTS.get(first) as EndpointOptions),
      signal,
      onStep: (step) => io.stderr.write(`${describeStep(step)}\n`),
      onWarning: (mistake) => warn(io, mistake),
    }),
  );
  printResult(io, flags.json, capacity, describeCapacity);
  io.exitCode = EXIT_CODES[capacity.outcome];
  if (flags.html !== undefined) saveFile(flags.html, capacityPage(capacity));
}

export function addCapacityCommand(program: Command, io: Io): void {
  const command = definitionCommand(program, 'capacity');
  addEndpointOptions(command);
  addSignalsOption(command)
    .option('--from <rate>', 'the lowest rate to try, in items a second; 1000 by default', wholeNumber(1))
    .option('--max <rate>', 'the highest rate to try', wholeNumber(1))
    .option('--precision <percent>', 'how closely to find the rate, 2% by default', percentage)
    .option('--hold <time>', 'how long each step is judged, 10s by default')
    .option('--confirm <time>', 'the hold that confirms the result, three holds by default')
    .option('--warm-up <time>', 'load before each hold that is not judged, 2s by default')
    .option('--rest <time>', 'the pause before each step, 1s by default')
    .option('--p99 <time>', 'the limit on latency from the scheduled send time, 1s by default')
    .option(
      '--max-rejected <percent>',
      'most items rejected, failed or throttled, 0.1% by default',
      percentage,
    )
    .option('--max-lag <time>', 'how late a batch may be started, 1s by default')
    .option(
      '--workers <n>',
      "threads that generate, chosen from each step's load by default",
      wholeNumber(1),
    );
  addBatchOptions(command, {
    age: 'longest that an item waits for its batch, 100ms by default',
    inFlight: 'most requests under way, by default all that --p99 allows',
  })
    .option('--html <file>', 'write a page that draws latency against rate')
    .option('--json', 'print the result and its steps as JSON')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: CapacityFlags) => capacityAction(paths, flags, io));
}
