import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError, NotThereYet } from '../../../errors.js';
import { headOf, inspect } from '../../../input-files.js';
import { isParquet } from '../../table.js';

export interface Source {
  file: string;
  kind: 'json' | 'protobuf' | 'database' | 'table';
  /** Changes whenever the file does. */
  stamp: string;
  /** When it last did, in milliseconds since 1970. */
  changedAt: number;
}

const DATA_FILE = /^[^.].*\.(jsonl?|ndjson|pb|binpb|proto|csv|tsv|parquet)(\.gz|\.zst)?$/i;
const EVENT_KEY = /"(resourceLogs|resourceSpans|resourceMetrics|device_id|event|event_data)"\s*:/;

export const isDatabase = (head: Buffer): boolean => head.toString('latin1', 8, 12) === 'DUCK';

function kindOf(file: string, head: Buffer): Source['kind'] {
  if (isDatabase(head)) return 'database';
  if (isParquet(head)) return 'table';
  if (/\.(gz|zst|zip)$/i.test(file)) throw new InputError(`${file} is compressed`, 'Unpack it first.');
  if (/\.(xlsx?|ods)$/i.test(file))
    throw new InputError(`${file} is a workbook`, 'Save its sheet as "CSV UTF-8".');
  // A request's length comes first, and its first byte is below that of any text.
  if (head[0] < '\t'.charCodeAt(0)) return 'protobuf';
  const text = head.toString().trimStart();
  if (/^\[\s*\{/.test(text))
    throw new InputError(
      `${file} is one JSON list, expected an event on each line`,
      "jq -c '.[]' converts it.",
    );
  return text === '' || text.startsWith('{') || /\.(jsonl?|ndjson)$/i.test(file) ? 'json' : 'table';
}

async function sourceOf(file: string): Promise<Source> {
  const found = await inspect(file);
  return {
    file,
    kind: kindOf(file, await headOf(file)),
    stamp: `${found.size} ${found.mtimeMs} ${found.ino}`,
    changedAt: found.mtimeMs,
  };
}

/** A folder may also hold other JSON, such as reports. */
async function isData(file: string): Promise<boolean> {
  if (!DATA_FILE.test(basename(file)) || !(await stat(file)).isFile()) return false;
  return !/\.json$/i.test(file) || EVENT_KEY.test((await headOf(file)).toString());
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await inspect(path)).isDirectory()) return [path];
  const files: string[] = [];
  for (const name of (await readdir(path)).sort())
    if (await isData(join(path, name))) files.push(join(path, name));
  if (files.length > 0) return files;
  throw new NotThereYet(`the folder ${path} has no .ndjson, .jsonl, .json, .pb, .csv, .tsv or .parquet data`);
}

export async function findSources(paths: string[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of paths) for (const file of await filesAt(path)) sources.push(await sourceOf(file));
  return sources;
}
