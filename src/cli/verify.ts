import { type Command, Option } from 'commander';
import type { Destination } from '../delivery/destination.js';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { milliseconds } from '../delivery/settings/flags.js';
import { EXIT, InputError } from '../errors.js';
import { junitReport } from '../report/junit.js';
import { describeVerification } from '../report/verification.js';
import { DEFAULT_SETTLE, DEFAULT_TIMEOUT, type Stage, type VerifyOptions } from '../verify/options.js';
import { verify } from '../verify/verify.js';
import { openEndpoint } from './endpoint.js';
import { addEndpointOptions, type EndpointFlags } from './endpoint-flags.js';
import { type Io, printResult, warn } from './io.js';
import { addRunOptions, type DefinitionFlags, definitionCommand, readDefinition } from './options.js';

interface VerifyFlags extends DefinitionFlags, EndpointFlags, VerifyOptions {
  requestTimeout?: string;
  junit?: string;
  json?: boolean;
}

const STAGES: Record<Stage, string> = {
  starting: 'Waiting for the pipeline',
  sending: 'Sending',
  settling: 'Waiting for the output to settle',
  judging: 'Judging',
};

const EXAMPLES = `
Examples:
  meltgen verify starter --duration 1m --fast --endpoint http://localhost:4318 --listen 4319
  meltgen verify shop.yaml --duration 5m --fast --exec "otelcol --config c.yaml" --junit verify.xml
  meltgen verify shop.yaml --duration 5m --start 2025-06-01T12:00:00Z --received out/`;

function openInput(paths: string[], flags: VerifyFlags, io: Io): Destination {
  if ((flags.listen ?? flags.listenGrpc ?? flags.exec) === undefined) {
    throw new InputError(
      "nothing says where the pipeline's output is",
      'Give --listen the port that it exports to, --exec the command that runs it, or --received its files.',
    );
  }
  const { timeout = DEFAULT_TIMEOUT, retryFor = timeout, requestTimeout } = flags;
  // Read here first, so that a mistake is not put down to the options that they stand in for.
  milliseconds('--timeout', timeout);
  milliseconds('--request-timeout', requestTimeout);
  // A container's port accepts connections before the pipeline in it answers, hence the wait.
  return openEndpoint(paths, { ...flags, timeout: requestTimeout, wait: timeout, retryFor }, io);
}

async function verifyAction(paths: string[], flags: VerifyFlags, io: Io): Promise<void> {
  if (flags.junit !== undefined) checkWritable(flags.junit, [...paths, flags.target, flags.received]);
  const definition = await readDefinition(paths, flags);
  const destination = flags.received === undefined ? openInput(paths, flags, io) : undefined;
  const began = performance.now();
  const interruption = new AbortController();
  const stopListening = io.onInterrupt(() => interruption.abort());
  const verification = await verify(definition, {
    ...flags,
    destination,
    env: io.env,
    signal: interruption.signal,
    onListening: ({ url, grpcUrl }) =>
      io.stderr.write(`Listening for OTLP/HTTP at ${url} and OTLP/gRPC at ${grpcUrl}\n`),
    onStage(stage) {
      // Judging keeps the thread busy, and has nothing to clean up, so Ctrl-C is left to end the process.
      if (stage === 'judging') stopListening();
      io.stderr.write(`${STAGES[stage]}\n`);
    },
    onWarning: (mistake) => warn(io, mistake),
  }).finally(stopListening);
  printResult(io, flags.json, verification, describeVerification);
  if (interruption.signal.aborted) io.exitCode = EXIT.interrupted;
  else io.exitCode = verification.passed ? EXIT.success : EXIT.failed;
  if (flags.junit !== undefined)
    saveFile(flags.junit, junitReport(verification, (performance.now() - began) / 1000));
}

/** Here --timeout is the pipeline's, and also does the work of --wait. */
function addSendingOptions(command: Command): void {
  const usual = command.createCommand();
  addEndpointOptions(usual);
  for (const option of usual.options)
    if (!['timeout', 'wait'].includes(option.name())) command.addOption(option);
  command.addOption(
    new Option('--request-timeout <time>', 'the limit for each request, 10s by default').helpGroup(
      'Sending:',
    ),
  );
}

export function addVerifyCommand(program: Command, io: Io): void {
  const command = definitionCommand(program, 'verify');
  addSendingOptions(command);
  command.on('option:exec', () =>
    command.showHelpAfterError('  The whole command after --exec goes in quotes.'),
  );
  command
    .option('--listen <address>', 'where the pipeline exports OTLP/HTTP to: a port, host:port or URL')
    .option('--listen-grpc <address>', 'the same for OTLP/gRPC')
    .option(
      '--exec <command>',
      'start the pipeline with this shell command, in quotes, and stop it afterwards',
    )
    .addOption(
      new Option(
        '--received <path>',
        'send nothing, and judge the file or folder that a pipeline wrote',
      ).conflicts(['endpoint', 'listen', 'listenGrpc', 'exec', 'fast']),
    )
    .option('--settle <time>', `how long the output must be quiet, ${DEFAULT_SETTLE} by default`)
    .option(
      '--timeout <time>',
      `how long the pipeline has to start, and to settle, ${DEFAULT_TIMEOUT} by default`,
    )
    .option('--allow-empty', 'do not fail just because nothing arrives');
  addRunOptions(command)
    .option('--junit <file>', 'write the checks to a JUnit XML file')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: VerifyFlags) => verifyAction(paths, flags, io));
}
