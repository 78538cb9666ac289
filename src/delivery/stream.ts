import { frame } from '../otlp/files.js';
import type { Format } from '../otlp/signals.js';
import {
  type Batch,
  type Destination,
  notWritten,
  type Outcome,
  untilGivenUp,
  written,
} from './destination.js';
import { describeWriteError } from './saving.js';

/** Writes every signal to one stream, which it leaves open. */
export function streamDestination(
  stream: NodeJS.WritableStream,
  format: Format,
  name = 'stdout',
): Destination {
  let problem: string | undefined;
  const noteError = (error: unknown) => {
    problem ??= describeWriteError(name, error);
  };
  stream.on('error', noteError);

  const write = ({ items, body }: Batch) =>
    new Promise<Outcome>((resolve) => {
      // A copy, because a stream may keep a chunk after calling back.
      stream.write(Buffer.concat(frame(body, format)), (error) => {
        if (error) noteError(error);
        resolve(error && problem ? { ...notWritten(items, problem), uncertain: items } : written(items));
      });
    });

  return {
    name,
    encoding: format,
    live: false,
    async send(batch, giveUp) {
      if (problem) return { ...notWritten(batch.items, problem), requests: 0 };
      return untilGivenUp(batch.items, giveUp, `stopped waiting for the reader of ${name}`, () =>
        write(batch),
      );
    },
    async close() {
      // A failed stream may still have its error event to come.
      if (!problem) stream.off('error', noteError);
    },
  };
}
