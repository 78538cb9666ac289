import type { Command } from 'commander';
import { type Io, printResult } from './io.js';

export function addListCommand(program: Command, io: Io): void {
  program
    .command('list')
    .option('--json', 'print them as JSON, with the path of each file')
    .action(async (flags: { json?: boolean }) => {
      const { describeShipped } = await import('../definition/files.js');
      const { table } = await import('../report/format.js');
      const shipped = describeShipped();
      const rows = shipped.map(({ name, description }) => [name, description]);
      printResult(io, flags.json, shipped, () => table(rows));
    });
}
