import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, NotThereYet } from '../../errors.js';
import { headOf, inspect } from '../../input-files.js';
import { storedFiles } from '../../otlp/files.js';
import { quote } from '../../text.js';
import { counted, grouped } from '../../words.js';
import { emptyHistory, type Selection, TrialRecord, UNNAMED } from './record.js';

const MOST_RUNS = 1e9;
const COUNTS = /^\s*(\d+|\d{1,3}(?:,\d{3})+)\s*\/\s*(\d+|\d{1,3}(?:,\d{3})+)\s*$/;
const KINDS = 'Give counts such as 14/1000, JUnit XML, or OTLP spans, in a file or a folder.';

function readCounts(text: string): TrialRecord {
  const [failures, runs] = text.split('/').map((part) => Number(part.replaceAll(',', '')));
  if (failures > runs)
    throw new InputError(`${text} has more failures than runs`, 'Write failures/runs, such as 14/1000.');
  if (runs < 1 || runs > MOST_RUNS)
    throw new InputError(`${text} must have from 1 to ${grouped(MOST_RUNS)} runs`);
  const record = new TrialRecord(`${failures}/${runs}`);
  record.tests.set(UNNAMED, { ...emptyHistory(), failures, passes: runs - failures });
  return record;
}

async function xmlFilesIn(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) for (const file of await xmlFilesIn(path)) files.push(file);
    else if (/\.xml$/i.test(entry.name)) files.push(path);
  }
  return files.sort();
}

async function xmlFilesAt(path: string): Promise<string[]> {
  if ((await inspect(path, KINDS)).isDirectory()) return xmlFilesIn(path);
  return /\.xml$/i.test(path) || /^\s*</.test(String(await headOf(path))) ? [path] : [];
}

async function readReports(path: string, files: string[], selection: Selection): Promise<TrialRecord> {
  const { readJunit } = await import('./junit.js');
  const record = new TrialRecord(path, selection);
  let reports = 0;
  let badTime: string | undefined;
  for (const file of files) {
    const trials = await readJunit(file, (timestamp) => {
      badTime ??= `${quote(timestamp)} in ${file}`;
    });
    if (trials) reports++;
    for (const trial of trials ?? []) record.add(trial);
  }
  if (reports === 0)
    throw new InputError(`${path} has no JUnit report: expected XML that begins <testsuites> or <testsuite>`);
  if (files[0] !== path) record.source = `${counted(reports, 'JUnit reports')} in ${path}`;
  if (badTime)
    record.warnings.push(
      `Timestamps such as ${badTime} are not ISO 8601, so failures that cluster in time may go unseen.`,
    );
  return record;
}

async function readPath(path: string, selection: Selection): Promise<TrialRecord> {
  const files = await xmlFilesAt(path);
  if (files.length > 0) return readReports(path, files, selection);
  await storedFiles(path).catch((error) => {
    if (!(error instanceof NotThereYet)) throw error;
    throw new InputError(`the folder ${path} has no .xml reports and no OTLP files`, KINDS);
  });
  return (await import('./spans.js')).readSpans(path, (source) => new TrialRecord(source, selection));
}

/** Reads counts, JUnit reports or spans. The record has at least one test. */
export async function readSample(source: string, selection: Selection): Promise<TrialRecord> {
  if (COUNTS.test(source)) return readCounts(source);
  const record = await readPath(source, selection);
  const { test } = selection;
  if (record.tests.size === 0) {
    if (test === undefined) throw new InputError(`${source} has no test cases or spans`, KINDS);
    throw new InputError(
      `${source} has no test with ${quote(test)} in its name`,
      'Leave out --test to list them.',
    );
  }
  if (test !== undefined && record.tests.has(test))
    for (const name of record.tests.keys()) if (name !== test) record.tests.delete(name);
  return record;
}
