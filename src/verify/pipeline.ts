import { systemClock } from '../clock.js';
import type { Destination } from '../delivery/destination.js';
import { dial } from '../delivery/socket.js';
import { InputError } from '../errors.js';
import { describeExit, type Exit, type ShellCommand, startShell } from '../process.js';
import type { Listening, VerifyOptions } from './options.js';
import { formatMilliseconds } from './outlet.js';
import type { Check } from './result.js';
import { check } from './verification.js';

const POLL_MILLISECONDS = 50;
const CONNECT_MILLISECONDS = 2000;
/** How long a pipeline has to flush and end. After an interruption, what it would flush is not wanted. */
const GRACE_MILLISECONDS = { usual: 10_000, interrupted: 2000 };

function hostAndPort(text: string): string {
  const { hostname, port, protocol } = new URL(text);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

const asLoopback = (address: string): string =>
  address.replace(/^(localhost|0\.0\.0\.0|\[::1?\]):/, '127.0.0.1:');

async function accepts(address: string): Promise<boolean> {
  const peer = { url: new URL(`http://${address}`), tls: {} };
  const socket = await dial(peer, 'http/1.1', AbortSignal.timeout(CONNECT_MILLISECONDS)).catch(
    () => undefined,
  );
  socket?.destroy();
  return socket !== undefined;
}

/** The pipeline under test, which is either a command to run or somebody else's to start and stop. */
export class Pipeline {
  /** Fires when the command ends by itself, or the user interrupts. */
  readonly halted: AbortSignal;
  private readonly death = new AbortController();
  /** Each `host:port` that is sent to. A program's own destination has none. */
  private readonly addresses: string[];
  private command?: ShellCommand;
  private exit?: Exit;

  constructor(
    destination: Destination,
    private readonly options: VerifyOptions,
    private readonly timeout: number,
  ) {
    if (options.exec?.trim() === '')
      throw new InputError('--exec is empty', 'Give the command that runs the pipeline.');
    this.addresses = [...new Set(destination.origins?.map(hostAndPort))];
    this.halted = AbortSignal.any([this.death.signal, ...(options.signal ? [options.signal] : [])]);
  }

  /** Runs the command, if there is one, and waits until the endpoint accepts connections. */
  async start(listening: Listening): Promise<Check[]> {
    this.refuseShortCircuit(listening);
    const { exec } = this.options;
    if (exec !== undefined) await this.execute(exec, listening);
    return this.addresses.length > 0 ? [await this.waitForEndpoint()] : [];
  }

  /** Ask before `stop`. */
  survival(): Check[] {
    if (!this.command) return [];
    const observed = this.exit ? `it ${describeExit(this.exit)}` : 'it ran until it was stopped';
    return [check('the pipeline stays up', !this.exit, observed)];
  }

  /** Gives the command's last output. */
  async stop(): Promise<string | undefined> {
    const grace = GRACE_MILLISECONDS[this.options.signal?.aborted ? 'interrupted' : 'usual'];
    await this.command?.stop(Math.min(grace, this.timeout));
    return this.command?.output();
  }

  /** Data that meltgen sent straight to itself would always pass. */
  private refuseShortCircuit({ url, grpcUrl }: Listening): void {
    const own = [url, grpcUrl].map(hostAndPort).map(asLoopback);
    const address = this.addresses.find((each) => own.includes(asLoopback(each)));
    if (!address) return;
    throw new InputError(
      `the endpoint ${address} is where meltgen itself listens, so no pipeline would be tested`,
      '--endpoint is where the pipeline receives, and --listen is where it exports to. Give them different ports.',
    );
  }

  private async execute(exec: string, { url, grpcUrl }: Listening): Promise<void> {
    const taken = await this.acceptingAddress();
    if (taken) {
      throw new InputError(
        `something already accepts connections at ${taken}, and would be judged in place of the --exec command`,
        'Stop it, choose another --endpoint, or leave out --exec to verify it.',
      );
    }
    this.command = await startShell(exec, {
      ...this.options.env,
      MELTGEN_ENDPOINT: this.addresses[0],
      MELTGEN_LISTEN: url,
      MELTGEN_LISTEN_GRPC: grpcUrl,
    });
    void this.command.exited.then((exit) => {
      this.exit = exit;
      this.death.abort();
    });
  }

  private async acceptingAddress(): Promise<string | undefined> {
    const answers = await Promise.all(this.addresses.map(accepts));
    return this.addresses[answers.indexOf(true)];
  }

  private async waitForEndpoint(): Promise<Check> {
    const name = 'the pipeline starts';
    const began = performance.now();
    const waited = (): number => performance.now() - began;
    do {
      const address = await this.acceptingAddress();
      if (address)
        return check(name, true, `${address} accepted a connection after ${formatMilliseconds(waited())}`);
      await systemClock.sleep(POLL_MILLISECONDS, this.halted);
    } while (waited() < this.timeout && !this.halted.aborted);
    const where = this.addresses.join(' or ');
    const observed = this.exit
      ? `it ${describeExit(this.exit)} before ${where} accepted a connection`
      : `${where} accepted no connection within ${formatMilliseconds(this.timeout)}`;
    return check(name, false, observed);
  }
}
