import type { Command } from 'commander';
import { InputError } from '../errors.js';
import type { Io } from './io.js';

export const STARTER = new URL('../../definitions/starter.yaml', import.meta.url);

async function copyStarter(file: string): Promise<void> {
  const { mkdir, readFile, writeFile } = await import('node:fs/promises');
  const { dirname } = await import('node:path');
  const { checkWritable } = await import('../delivery/saving.js');
  checkWritable(file);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, await readFile(STARTER), { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
    throw new InputError(`${file} already exists`, 'Give another name: meltgen init other.yaml');
  });
}

export function addInitCommand(program: Command, io: Io): void {
  program
    .command('init')
    .argument('[file]', 'a YAML file that does not exist yet', 'meltgen.yaml')
    .action(async (file: string) => {
      if (!/\.ya?ml$/i.test(file))
        throw new InputError(`"${file}" does not end in .yaml or .yml`, 'The starter is YAML.');
      await copyStarter(file);
      io.stdout.write(
        `Wrote ${file}. Edit it, then try:\n  meltgen validate ${file}\n  meltgen run ${file} --duration 10m --out fixtures\n`,
      );
    });
}
