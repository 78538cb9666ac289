import { isAscii, isUtf8 } from 'node:buffer';
import { InputError, NotThereYet, placing, prefixed } from '../../../errors.js';
import { ALL_BYTES, type ByteRange, blocksOf, linesIn } from '../../../input-files.js';
import { decodeRequest } from '../../../otlp/decode.js';
import { readRequests } from '../../../otlp/files.js';
import { type Event, eventOfRow, type Fields, fieldsOf, parseJson } from './event.js';
import { eventOfRecord, recordsOf } from './otlp.js';
import type { BadRows } from './problems.js';

/** Where the events of one file go. */
export interface Intake {
  file: string;
  /** Throws an InputError if the event is bad. */
  take(event: Event, line: number): void;
  badRows: BadRows;
  /** Whether its end may be half written. */
  isGrowing: boolean;
}

const OTHER_SIGNAL = /^\{\s*"resource(Spans|Metrics)"/;

function takeRequest(request: unknown, line: number, { file, take, badRows }: Intake): void {
  for (const [i, [record, resource]] of recordsOf(request).entries()) {
    try {
      const event = eventOfRecord(record, resource);
      if (event) take(event, line);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      badRows.add({ file, line, column: 1 }, prefixed(`record ${i + 1}`, error));
    }
  }
}

function rowOf(line: string | undefined): Fields | undefined {
  if (line === undefined) throw new InputError('the line is not UTF-8 text');
  const text = line.trim();
  if (text === '' || text === '{}' || OTHER_SIGNAL.test(text)) return undefined;
  return fieldsOf(
    'the line',
    parseJson('the line', text, 'Each line must be one whole event or OTLP request.'),
  );
}

/**
 * Calls back within each block, since a promise for each of millions of lines would take seconds.
 * A line that is not UTF-8 has no text. Only a file's last line may be unfinished.
 */
async function forEachLine(
  file: string,
  range: ByteRange,
  onLine: (text: string | undefined, isFinished: boolean) => void,
): Promise<void> {
  for await (const block of blocksOf(file, range)) {
    const isPlain = isAscii(block);
    for (const [start, end] of linesIn(block)) {
      const isText = isPlain || isUtf8(block.subarray(start, end));
      onLine(
        isText ? block.toString(isPlain ? 'latin1' : 'utf8', start, end) : undefined,
        end < block.length,
      );
    }
  }
}

/** Reads lines that are rows of an event log, or OTLP requests. Gives how many there were. */
export async function readJsonLines(intake: Intake, range = ALL_BYTES, linesBefore = 0): Promise<number> {
  const { file, take, badRows, isGrowing } = intake;
  let line = linesBefore;
  await forEachLine(file, range, (text, isFinished) => {
    line++;
    let row: Fields | undefined;
    try {
      row = rowOf(text);
      if (row?.resourceLogs) takeRequest(row, line, intake);
      else if (row) take(eventOfRow(row), line);
    } catch (error) {
      const isHalfWritten = isGrowing && !isFinished && !row;
      if (!isHalfWritten) badRows.add({ file, line, column: 1 }, error);
    }
  });
  return line - linesBefore;
}

/** A request's number stands for its line. */
export async function readProtobuf(intake: Intake): Promise<void> {
  let number = 0;
  try {
    for await (const { signal, body } of readRequests(intake.file)) {
      if (signal !== 'logs') return;
      const at = { file: intake.file, line: ++number, column: 1 };
      const request = placing(at, () => decodeRequest('logs', 'protobuf', body));
      takeRequest(request, number, intake);
    }
  } catch (error) {
    if (!(intake.isGrowing && error instanceof NotThereYet)) throw error;
  }
}
