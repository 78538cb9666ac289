import type { Command } from 'commander';
import { type Io, warn } from './io.js';
import { type DefinitionFlags, definitionCommand, readDefinition } from './options.js';

interface EntitiesFlags extends DefinitionFlags {
  start?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen entities shop.yaml
  meltgen entities shop.yaml --count pod=5000 --json > pods.json`;

export function addEntitiesCommand(program: Command, io: Io): void {
  definitionCommand(program, 'entities')
    .option('--start <time>', 'the start of the run, on which uuid() depends')
    .option('--json', 'print all of them as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: EntitiesFlags) => {
      const definition = await readDefinition(paths, flags);
      const { listEntities } = await import('../run/entities.js');
      const { describeEntities, entitiesAsJson } = await import('../report/entities.js');
      const { pipeline } = await import('node:stream/promises');
      const entities = listEntities(definition, {
        start: flags.start,
        onWarning: (mistake) => warn(io, mistake),
      });
      if (flags.json) await pipeline(entitiesAsJson(entities), io.stdout, { end: false });
      else io.stdout.write(`${describeEntities(entities, definition.entities)}\n`);
    });
}
