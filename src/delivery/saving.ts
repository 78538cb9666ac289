import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../errors.js';

export function describeWriteError(target: string, error: unknown): string {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
  const cause = code === 'EPIPE' ? 'the reader closed the pipe' : getSystemErrorMap().get(errno)?.[1];
  return `cannot write to ${target}: ${cause ?? message}`;
}

/** Finds out, touching nothing, whether a file and its missing folders could be written, and no input lost. */
export function checkWritable(file: string, inputs: (string | undefined)[] = []): void {
  const path = resolve(file);
  if (inputs.some((input) => input !== undefined && resolve(input) === path))
    throw new InputError(`the output would overwrite ${file}, which is an input`, 'Give it another name.');
  let existing = path;
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  try {
    const isFolder = statSync(existing).isDirectory();
    if (existing === path && isFolder) throw new Error('it is a folder');
    if (existing !== path && !isFolder) throw new Error(`${existing} is not a folder`);
    accessSync(existing, constants.W_OK);
  } catch (error) {
    throw new InputError(describeWriteError(file, error));
  }
}

/** Writes a report or a page, and any folders that it needs. */
export function saveFile(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
