import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { checkWritable } from '../../delivery/saving.js';
import { InputError } from '../../errors.js';
import { defineSpace } from '../../space/load.js';
import type { Configuration, Option, OptionValue, SpaceModel } from '../../space/model.js';
import { jsonOrNothing } from '../../text.js';
import type { Run } from './result.js';

const FORMAT = 'meltgen-explore-results';
const VERSION = 1;
const OPENING = `{"format":"${FORMAT}"`;
const USE_ANOTHER = 'Give --results a new file.';

const value = z.union([z.string(), z.number(), z.boolean()]);
export const namedValuesSchema = z.record(z.string(), value);

const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  /** Names the exploration, so that a resumed one knows its own jobs in a queue. */
  id: z.string(),
  options: z.array(z.object({ name: z.string(), values: z.array(value) })),
  constraints: z.array(z.string()),
});

export const testResultSchema = z.object({
  outcome: z.union([
    z.object({ kind: z.enum(['pass', 'error']) }),
    z.object({ kind: z.literal('fail'), failure: z.string() }),
  ]),
  /** When it began, in ISO 8601. */
  time: z.string(),
  milliseconds: z.number(),
  /** Such as "exited with code 1". */
  ending: z.string(),
  /** The last lines of stdout and stderr. */
  output: z.string(),
});

const runSchema = testResultSchema.extend({
  id: z.string(),
  options: namedValuesSchema,
  /** Why this configuration was chosen. */
  reason: z.string(),
  worker: z.string().optional(),
});

type Header = z.infer<typeof headerSchema>;
export type TestResult = z.infer<typeof testResultSchema>;
export type RunRecord = z.infer<typeof runSchema>;
type StoredRun = Run & { id: string };

export interface ResultsFile {
  id: string;
  /** Those that it held when it was opened. */
  runs: StoredRun[];
  append(run: RunRecord): void;
}

/** Undefined unless `named` gives one of its values to each option, and nothing else. */
export function configurationOf(
  options: Option[],
  named: Record<string, OptionValue>,
): Configuration | undefined {
  const places = options.map(({ name, values }) => values.indexOf(named[name]));
  return places.includes(-1) || Object.keys(named).length !== options.length ? undefined : places;
}

/** Whether a file that begins with this text is a results file. */
const isResults = (text: string): boolean => text.trimStart().startsWith(OPENING);

function mistakeAt(file: string, line: number, message: string, hint: string): InputError {
  return new InputError([{ message, hint, at: { file, line, column: 1 } }]);
}

/** The last header holds, since a later one only adds values. `torn` is a last line that was cut short. */
function parse(file: string, text: string) {
  const lines = text.split('\n');
  const torn = jsonOrNothing(lines[lines.length - 1].trim()) ? '' : (lines.pop() as string);
  const records: { line: number; run: RunRecord }[] = [];
  let header: Header | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const data = jsonOrNothing(line.trim()) as { format?: unknown; version?: unknown } | undefined;
    if (data?.format === FORMAT && data.version !== VERSION) {
      const message = `these results have version ${data.version}, and this meltgen reads version ${VERSION}`;
      throw mistakeAt(file, index + 1, message, 'Upgrade meltgen.');
    }
    const entry = (data?.format === FORMAT ? headerSchema : runSchema).safeParse(data).data;
    if (!entry)
      throw mistakeAt(file, index + 1, 'this line is neither a header nor a run', 'Repair or remove it.');
    if ('format' in entry) header = entry;
    else records.push({ line: index + 1, run: entry });
  }
  const runsIn = (options: Option[]): StoredRun[] =>
    records.map(({ line, run }) => {
      const configuration = configurationOf(options, run.options);
      if (configuration) return { id: run.id, configuration, outcome: run.outcome };
      throw mistakeAt(file, line, "this run's options are not those of the header", 'Repair or remove it.');
    });
  return { header, torn, runsIn };
}

export function readResults(file: string): { space: SpaceModel; runs: Run[] } {
  const text = readFileSync(file, 'utf8');
  const stored = isResults(text) ? parse(file, text) : undefined;
  if (!stored?.header) throw new InputError(`${file} is not a results file of meltgen explore`);
  const { options, constraints } = stored.header;
  const space = defineSpace({
    options: Object.fromEntries(options.map(({ name, values }) => [name, values])),
    constraints,
  });
  return { space, runs: stored.runsIn(space.options) };
}

/** What keeps earlier runs from counting in the space as it is now. */
function breakingChange(before: Header, now: Header): string | undefined {
  for (const { name, values } of before.options) {
    const option = now.options.find((other) => other.name === name);
    if (!option) return `the option "${name}" is gone`;
    const lost = values.find((one) => !option.values.includes(one));
    if (lost !== undefined) return `"${name}" no longer has the value ${JSON.stringify(lost)}`;
  }
  const added = now.options.find(({ name }) => !before.options.some((other) => other.name === name));
  if (added) return `the option "${added.name}" is new`;
  const [was, is] = [before, now].map(({ constraints }) => constraints.toSorted().join('\n'));
  return was === is ? undefined : 'the constraints differ';
}

/** Opens a file to append to, or starts one. It is not touched unless it is ours and fits the space. */
export function openResults(file: string, space: SpaceModel): ResultsFile {
  checkWritable(file);
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const text = bytes.toString();
  if (text !== '' && !isResults(text))
    throw new InputError(
      `${file} is not a results file of meltgen explore, so it is left alone`,
      USE_ANOTHER,
    );
  const stored = parse(file, text);
  const header: Header = {
    format: FORMAT,
    version: VERSION,
    id: stored.header?.id ?? randomUUID(),
    options: space.options.map(({ name, values }) => ({ name, values })),
    constraints: space.constraints.map((constraint) => constraint.text),
  };
  const change = stored.header && breakingChange(stored.header, header);
  if (change)
    throw new InputError(
      `${file} holds the results of another space: ${change}`,
      `Only values can be added. ${USE_ANOTHER}`,
    );
  const runs = stored.runsIn(space.options);
  const append = (entry: Header | RunRecord) => appendFileSync(file, `${JSON.stringify(entry)}\n`);
  mkdirSync(dirname(file), { recursive: true });
  if (stored.torn) truncateSync(file, bytes.lastIndexOf('\n') + 1);
  else if (text !== '' && !text.endsWith('\n')) appendFileSync(file, '\n');
  if (JSON.stringify(header) !== JSON.stringify(stored.header)) append(header);
  return { id: header.id, runs, append };
}
