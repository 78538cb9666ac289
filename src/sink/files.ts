import {
  accessSync,
  appendFileSync,
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
} from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors.js';
import { fileNameOf } from '../otlp/files.js';
import type { Signal } from '../otlp/signals.js';

export function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(
      `cannot write to the folder ${folder}: ${(error as Error).message}`,
      'Give --out a folder that you can write to.',
    );
  }
}

/** Synchronous, so that lines never interleave and a request is answered only once it is in the file. */
export function appendLine(folder: string, signal: Signal, line: string): void {
  const file = openSync(join(folder, fileNameOf(signal, 'json')), 'a');
  const { size } = fstatSync(file);
  try {
    appendFileSync(file, line);
  } catch (error) {
    // A full disk must not leave half a line for the next one to be joined to.
    ftruncateSync(file, size);
    throw error;
  } finally {
    closeSync(file);
  }
}
