import { InputError, type Mistake, Mistakes, type Position } from '../errors.js';
import { bySignal, SIGNALS, type Signal } from '../otlp/signals.js';
import { suggest } from '../suggest.js';
import { isHttpUrl } from '../text.js';
import { type Entry, isEmpty, type Node, parseDocuments } from './document.js';
import { definitionFile, otherSpelling } from './schema.js';

// A slip of the hand can put a password anywhere in the file, so no message here quotes a value.

export type Auth =
  | { kind: 'basic'; username: string; password: string }
  | { kind: 'oauth'; tokenUrl: string; clientId: string; clientSecret: string; scope?: string };

/** What a target file of the Java tool says: where to send, and as whom. */
export interface Target {
  file: string;
  address?:
    | { kind: 'rest'; base: string; urls: Record<Signal, string | undefined> }
    | { kind: 'grpc'; hostAndPort: string };
  auth?: Auth;
}

const AUTH_MODES = ['none', 'basic', 'oauth'];
const CREDENTIAL_KEYS = ['username', 'password', 'tokenURL', 'clientId', 'clientSecret', 'scope'];
const KEYS = ['authMode', ...CREDENTIAL_KEYS, 'restURL', 'grpchost', 'grpcport'];
const REST_KEYS = ['baseURL', ...SIGNALS.map((signal) => `${signal}Path`)];

const keyAmong = (keys: string[]) => new RegExp(`(^|[{,])[ \\t]*["']?(${keys.join('|')})["']?[ \\t]*:`, 'im');
const TARGET_KEY = keyAmong(KEYS.filter((key) => key !== 'scope'));
/** Those that a definition or a space file has at its top. */
const OTHER_KEY = keyAmong([
  ...Object.keys(definitionFile.shape)
    .filter((key) => key !== '$schema')
    .flatMap((key) => [key, otherSpelling(key)]),
  'options',
]);
const QUOTE_IT = 'Put single quotes around a value that has signs such as * ! { [ # @ or ": ".';

/** Judges by the text, so that a target file with a syntax error is never quoted as a definition would be. */
export function isTarget(text: string): boolean {
  return TARGET_KEY.test(text) && !OTHER_KEY.test(text);
}

/** Throws one InputError that holds every mistake. */
export function parseTarget(file: string, text: string): Target {
  const mistakes = new Mistakes();
  const fields = new TargetFields(parseQuietly(file, text), KEYS, mistakes);
  const target = { file, address: readAddress(fields), auth: readAuth(fields) };
  mistakes.throwIfAny();
  return target;
}

function parseQuietly(file: string, text: string): Node {
  const mistakes = new Mistakes();
  const documents = mistakes.attempt(undefined, () => parseDocuments(file, text, mistakes));
  if (!documents || mistakes.list().length > 0) throw new InputError(mistakes.list().map(withoutQuotation));
  if (documents.length === 1) return documents[0];
  const at = documents[1]?.at ?? { file, line: 1, column: 1 };
  const message = documents[1]
    ? 'a target file names one target, and a second begins here'
    : 'the file is empty';
  throw new InputError([{ at, message }]);
}

function withoutQuotation({ at, message, hint }: Mistake): Mistake {
  const repeat = /is already given on line \d+$/.exec(message);
  if (repeat) return { at, message: `this key ${repeat[0]}` };
  return {
    at,
    message: 'not valid YAML or JSON (the text is not shown, since it may be a secret)',
    // A hint never quotes the file, but those about expressions don't fit here.
    hint: hint && !/concat|expression/.test(hint) ? hint : QUOTE_IT,
  };
}

/** The entries of a map, by their keys in any case. A blank value is no value, as in the Java tool. */
class TargetFields {
  private readonly entries = new Map<string, Entry>();
  readonly at: Position;

  constructor(
    node: Node,
    keys: string[],
    readonly mistakes: Mistakes,
  ) {
    this.at = node.at;
    if (node.kind !== 'map') {
      const message = `expected a map with keys such as "${keys[0]}", but found ${node.kind === 'list' ? 'a list' : 'text'}`;
      throw new InputError([{ at: node.at, message, hint: 'Write each line as "key: value".' }]);
    }
    for (const entry of node.entries) {
      const key = keys.find((known) => known.toLowerCase() === entry.key.toLowerCase());
      if (key === undefined) mistakes.add(unknownKey(entry, keys));
      else if (this.entries.has(key)) this.report(key, 'is given twice');
      else this.entries.set(key, entry);
    }
  }

  node(key: string): Node | undefined {
    const node = this.entries.get(key)?.node;
    return !node || isEmpty(node) || (node.kind === 'scalar' && !node.text.trim()) ? undefined : node;
  }

  text(key: string): string | undefined {
    const node = this.node(key);
    if (node?.kind === 'scalar') return node.text;
    return node && this.report(key, `must be text, but found a ${node.kind}`, QUOTE_IT);
  }

  required(key: string, neededBy: string): string {
    if (!this.node(key)) this.report(key, `has no value, and ${neededBy} needs one`);
    return this.text(key) ?? '';
  }

  url(key: string, neededBy: string): string {
    const text = this.required(key, neededBy).trim();
    if (text && (!isHttpUrl(text) || /\s/.test(text)))
      this.report(key, 'must be an http:// or https:// URL', 'Write it like https://collector.example:4318.');
    return text;
  }

  report(key: string, complaint: string, hint?: string): undefined {
    this.mistakes.add({
      at: this.entries.get(key)?.node.at ?? this.at,
      message: `"${key}" ${complaint}`,
      hint,
    });
  }
}

function unknownKey({ key, at }: Entry, keys: string[]): Mistake {
  const hint = suggest(key, keys);
  const isMisspelling = hint?.startsWith('Did') && /^[a-z_-]+$/i.test(key);
  return { at, message: isMisspelling ? `unknown key "${key}"` : 'unknown key', hint };
}

function readAddress(fields: TargetFields): Target['address'] {
  const rest = fields.node('restURL');
  if (rest?.kind === 'scalar') return wholeUrl(fields.url('restURL', 'a target'));
  const hasGrpc = fields.node('grpchost') || fields.node('grpcport');
  if (rest) {
    const restFields = new TargetFields(rest, REST_KEYS, fields.mistakes);
    if (restFields.node('baseURL') || !hasGrpc) return readRest(restFields);
  }
  return hasGrpc && readGrpc(fields);
}

/** The Java tool's first releases took one URL, and posted every signal to it. */
function wholeUrl(url: string): Target['address'] {
  const hasPath = URL.canParse(url) && new URL(url).pathname !== '/';
  return { kind: 'rest', base: url, urls: bySignal(() => (hasPath ? url : undefined)) };
}

function readRest(fields: TargetFields): Target['address'] {
  const base = fields.url('baseURL', '"restURL"');
  const urls = bySignal((signal) => {
    const path = fields.text(`${signal}Path`)?.trim();
    if (path && /^https?:/i.test(path))
      fields.report(`${signal}Path`, `must be a path such as /v1/${signal}, not a URL`);
    return path && `${base.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
  });
  return { kind: 'rest', base, urls };
}

function readGrpc(fields: TargetFields): Target['address'] {
  const host = fields.required('grpchost', '"grpcport"').trim();
  const port = fields.required('grpcport', '"grpchost"').trim();
  const bracketed = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : host;
  if (host && !/^([\p{L}\d_.-]+|\[[\da-f:.]+\])$/iu.test(bracketed))
    fields.report('grpchost', 'must be a host name or an IP address', 'Leave out the scheme and the port.');
  if (port && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65535))
    fields.report('grpcport', 'must be a whole number from 1 to 65535', 'The usual port is 4317.');
  return { kind: 'grpc', hostAndPort: `${bracketed}:${port}` };
}

function readAuth(fields: TargetFields): Target['auth'] {
  const mode = fields.text('authMode')?.trim().toLowerCase();
  if (mode === 'none') return undefined;
  if (mode === 'oauth') {
    return {
      kind: 'oauth',
      tokenUrl: fields.url('tokenURL', 'OAuth'),
      clientId: fields.required('clientId', 'OAuth'),
      clientSecret: fields.required('clientSecret', 'OAuth'),
      scope: fields.text('scope'),
    };
  }
  if (mode === 'basic') {
    const [username, password] = ['username', 'password'].map((key) => fields.required(key, 'basic auth'));
    return { kind: 'basic', username, password };
  }
  if (mode !== undefined)
    return fields.report('authMode', 'must be none, basic or oauth', suggest(mode, AUTH_MODES));
  if (CREDENTIAL_KEYS.some((key) => fields.node(key)))
    fields.report(
      'authMode',
      'has no value, but credentials are given',
      'Write "authMode: basic", oauth or none.',
    );
}
