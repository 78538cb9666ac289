import type { Command } from 'commander';
import { checkWritable, saveFile } from '../delivery/saving.js';
import { type PreviewOptions, preview } from '../preview/preview.js';
import { previewPage } from '../report/preview-page.js';
import { describePreview } from '../report/preview-text.js';
import { printable } from '../text.js';
import { type Io, printResult, warn } from './io.js';
import { type DefinitionFlags, definitionCommand, readDefinition } from './options.js';

interface PreviewFlags extends DefinitionFlags, PreviewOptions {
  html?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  meltgen preview shop
  meltgen preview shop.yaml --duration 7d --html shop.html`;

export function addPreviewCommand(program: Command, io: Io): void {
  definitionCommand(program, 'preview')
    .option('--start <time>', "the run's start, 2025-01-01T00:00:00Z by default")
    .option('--duration <time>', "how much to cover: by default to the definition's end, or an hour")
    .option('--skip <time>', 'leave out this much at the beginning')
    .option('--load <stages>', 'how much more often everything occurs, as for run')
    .option('--html <file>', 'write a page with the service map, waterfalls and charts')
    .option('--json', 'print the preview as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: PreviewFlags) => {
      if (flags.html !== undefined) checkWritable(flags.html, paths);
      const result = preview(await readDefinition(paths, flags), flags);
      for (const { at, message, hint } of result.volumes.warnings)
        warn(io, { at, message: printable(message), hint: hint && printable(hint) });
      printResult(io, flags.json, result, describePreview);
      if (flags.html !== undefined) saveFile(flags.html, previewPage(result, paths.join(' ')));
    });
}
