import type { Encoding } from '../otlp/signals.js';
import {
  type Batch,
  type Destination,
  notWritten,
  type Outcome,
  untilGivenUp,
  written,
} from './destination.js';

export interface CustomOptions {
  /** The default is protobuf. */
  encoding?: Encoding;
  /** Whether each batch waits for its time to come. By default all come at once, in order. */
  live?: boolean;
  /** What the report calls it. */
  name?: string;
}

/**
 * Gives each batch to a function, which may keep it. The batch is accepted if the function returns,
 * and has failed if it throws. Once `giveUp` fires, the run no longer waits for it.
 */
export function customDestination(
  take: (batch: Batch, giveUp: AbortSignal) => unknown,
  { encoding = 'protobuf', live = false, name = 'a custom destination' }: CustomOptions = {},
): Destination {
  async function deliver(batch: Batch, giveUp: AbortSignal): Promise<Outcome> {
    try {
      await take({ ...batch, body: Buffer.from(batch.body) }, giveUp);
      return written(batch.items);
    } catch (error) {
      return notWritten(batch.items, `${name} failed: ${error instanceof Error ? error.message : error}`);
    }
  }

  const send = (batch: Batch, giveUp: AbortSignal): Promise<Outcome> =>
    untilGivenUp(batch.items, giveUp, `stopped waiting for ${name}`, () => deliver(batch, giveUp));

  return { name, encoding, live, send, close: async () => {} };
}
