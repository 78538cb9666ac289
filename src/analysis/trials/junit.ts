import { readFile, stat } from 'node:fs/promises';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { parseTime } from '../../definition/time.js';
import { InputError } from '../../errors.js';
import { decodeUtf8 } from '../../text.js';
import type { Trial, TrialOutcome } from './record.js';

const MOST_MEBIBYTES = 128;

/** Surefire keeps a test's other attempts inside its one element. */
const RETRIES = {
  flakyFailure: 'failures',
  flakyError: 'errors',
  rerunFailure: 'failures',
  rerunError: 'errors',
} as const;

const VERSION_PROPERTY = /^(version|service\.version|commit|revision|vcs\.ref\.head\.revision)$/i;
const ATTRIBUTES = new Set(['name', 'classname', 'timestamp', 'status', 'value']);
const UNREAD = ['system-out', 'system-err', 'failure', 'error', 'skipped', ...Object.keys(RETRIES)];

/** Attributes, whose keys begin with @, and the children of each name. */
type Element = { [attribute: `@${string}`]: string | undefined } & {
  [child in
    | 'testsuites'
    | 'testsuite'
    | 'testcase'
    | 'properties'
    | 'property'
    | 'failure'
    | 'error'
    | 'skipped'
    | keyof typeof RETRIES]?: Element[];
};

/** What an element takes from those around it. */
interface Context {
  suites: string[];
  time?: number;
  version?: string;
  onBadTime(timestamp: string): void;
}

const parser = new XMLParser({
  attributeNamePrefix: '@',
  ignoreAttributes: (name) => !ATTRIBUTES.has(name),
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  alwaysCreateTextNode: true,
  removeNSPrefix: true,
  htmlEntities: true,
  stopNodes: UNREAD.map((name) => `*.${name}`),
});

/** The original format has no zone. Such times only order the runs, so any fixed zone serves. */
function timeOf({ '@timestamp': timestamp }: Element, outer: Context): number | undefined {
  if (!timestamp) return outer.time;
  const time = parseTime(timestamp);
  if (!Number.isNaN(time)) return time;
  outer.onBadTime(timestamp);
  return outer.time;
}

function contextOf(element: Element, outer: Context): Context {
  const version = element.properties
    ?.flatMap(({ property = [] }) => property)
    .find((property) => VERSION_PROPERTY.test(property['@name'] ?? ''))?.['@value'];
  return { ...outer, time: timeOf(element, outer), version: version ?? outer.version };
}

/** Suites' names can hold the time of the run, so they stand in only for a missing class. Node's is always "test". */
function nameOf(testcase: Element, suites: string[]): string {
  const [owner = '', name = ''] = [testcase['@classname'], testcase['@name']];
  const owners = owner === '' || owner === 'test' ? suites : [owner];
  return [...owners.filter((part) => part !== '' && part !== name), name].join(' > ');
}

function outcomeOf(testcase: Element): TrialOutcome {
  if (testcase.failure) return 'failures';
  if (testcase.error) return 'errors';
  return testcase.skipped || /^(notrun|disabled|skipped)$/.test(testcase['@status'] ?? '')
    ? 'skipped'
    : 'passes';
}

function* trialsIn(suite: Element, outer: Context): Iterable<Trial> {
  const context = contextOf(suite, outer);
  for (const testcase of suite.testcase ?? []) {
    const { time, version } = contextOf(testcase, context);
    const trial = { test: nameOf(testcase, context.suites), time, version };
    for (const [child, outcome] of Object.entries(RETRIES))
      for (const _attempt of testcase[child as keyof typeof RETRIES] ?? []) yield { ...trial, outcome };
    yield { ...trial, outcome: outcomeOf(testcase) };
  }
  for (const inner of suite.testsuites ?? []) yield* trialsIn(inner, context);
  for (const inner of suite.testsuite ?? [])
    yield* trialsIn(inner, { ...context, suites: [...context.suites, inner['@name'] ?? ''] });
}

async function readXml(file: string): Promise<Element> {
  if ((await stat(file)).size > MOST_MEBIBYTES * 2 ** 20)
    throw new InputError(`${file} is over ${MOST_MEBIBYTES} MiB, which is the limit for a JUnit report`);
  const text = decodeUtf8(file, await readFile(file));
  if (text.includes('\0'))
    throw new InputError(`${file} is not UTF-8 text`, 'If it is UTF-16, save it again as UTF-8.');
  // The parser alone accepts a report that was cut short.
  const validity = XMLValidator.validate(text);
  if (validity !== true) {
    const { line, col, msg } = validity.err;
    const hint = 'A report must be one whole XML document. If its run was cut short, delete it.';
    const message = `this is not well-formed XML: ${msg.replace(/\s+/g, ' ').slice(0, 200)}`;
    throw new InputError([{ at: { file, line, column: col ?? 1 }, message, hint }]);
  }
  try {
    return parser.parse(text);
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${(error as Error).message}`);
  }
}

/** The trials in a JUnit report, or `undefined` if the file is other XML. */
export async function readJunit(
  file: string,
  onBadTime: Context['onBadTime'],
): Promise<Iterable<Trial> | undefined> {
  const document = await readXml(file);
  return document.testsuites || document.testsuite
    ? trialsIn(document, { suites: [], onBadTime })
    : undefined;
}
