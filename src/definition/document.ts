import * as yaml from 'yaml';
import { InputError, type Mistake, type Mistakes, type Position } from '../errors.js';
import type { Scalar } from '../expression/syntax.js';
import { quote, shortened } from '../text.js';
import { grouped } from '../words.js';
import { LIMITS } from './limits.js';

/** A YAML or JSON value and its place. Aliases and merges are resolved, by sharing nodes. */
export type Node = ScalarNode | { kind: 'list'; items: Node[]; at: Position } | MapNode;

export interface ScalarNode {
  kind: 'scalar';
  value: Scalar | null;
  /** As written, without quotes: `1.10` where the value is 1.1. */
  text: string;
  at: Position;
}

export interface MapNode {
  kind: 'map';
  entries: Entry[];
  at: Position;
}

export interface Entry {
  key: string;
  /** The key's place. */
  at: Position;
  node: Node;
}

const QUOTE_IT = `Put the whole value in single quotes, as in name: '"web-".concat(counter("a"))'.`;

const STRAIGHTEN = 'Replace the curly quotes with straight ones.';
const QUOTE_NEGATION = 'Put single quotes around an expression that starts with ! or ".';

/** Likely causes of a syntax error, by what is on its line. */
const SYNTAX_HINTS: [sign: RegExp, hint: string][] = [
  [/^```/, 'Remove the ``` lines around the definition.'],
  [/^\s*\/[/*]/, 'JSON has no comments, and those of YAML start with #.'],
  [/[“”‘’]/, STRAIGHTEN],
  [/\u00a0/, 'This line has a non-breaking space, as pasted from a web page. Replace it with a plain one.'],
  [/(^\s*-|:) +(!|"[^"]*" *[=!i])/, QUOTE_NEGATION],
  [/"[A-Za-z]:\\/, 'Between double quotes \\ starts an escape. Put a Windows path in single quotes.'],
  [/\w\(|\$\{/, QUOTE_IT],
];

/** Text without quotes that YAML takes as it is, although it looks like something else. */
const LOOKALIKES: [sign: RegExp, found: string, hint: string][] = [
  [/^(?:[“„][^“”]*[”“]|‘[^‘’]*’)$/, 'is in curly quotes, which YAML takes for a part of it', STRAIGHTEN],
  [
    /^(?:[\w.-]+:)?[\u00a0\u200b]|[\u00a0\u200b]$/,
    'has a non-breaking or zero-width space, as pasted from a web page',
    'Replace it with a plain one, or put the text in straight quotes to keep it.',
  ],
];

export function isEmpty(node: Node): boolean {
  return node.kind === 'scalar' && node.value === null;
}

/** How a message names what it found. */
export function describeNode(node: Node): string {
  if (node.kind !== 'scalar') return `a ${node.kind}`;
  if (node.value === null) return 'no value';
  if (typeof node.value !== 'string') return node.text;
  return JSON.stringify(shortened(node.text, 60));
}

/** The documents of a file that hold anything. Throws if the file can't be read to its end. */
export function parseDocuments(file: string, text: string, mistakes: Mistakes): Node[] {
  const lines = new yaml.LineCounter();
  const place = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const documents = parseYaml(text, lines, file);
  // After a syntax error the parser is guessing, so only each document's first is worth showing.
  const errors = documents.flatMap(({ errors, warnings }) =>
    [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')].slice(0, 1),
  );
  if (errors.length > 0)
    throw new InputError(errors.map((error) => explain(error, text, place(error.pos[0]))));
  const converter = new Converter(place, mistakes);
  return documents.map(({ contents }) => converter.convert(contents, 0, 1)).filter((node) => !isEmpty(node));
}

function parseYaml(text: string, lines: yaml.LineCounter, file: string): yaml.Document.Parsed[] {
  try {
    // YAML counts a lone carriage return as a line break, but the library doesn't.
    return yaml.parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), {
      lineCounter: lines,
      schema: 'core',
      intAsBigInt: true,
      resolveKnownTags: false,
      prettyErrors: false,
      // The library's own check of keys, like its search for an alias's anchor, takes quadratic time.
      uniqueKeys: false,
    });
  } catch (error) {
    // The parser recurses, so extreme nesting overflows the stack before it can be measured.
    if (error instanceof RangeError) throw new InputError([tooDeep({ file, line: 1, column: 1 })]);
    throw error;
  }
}

function explain(error: yaml.YAMLError, text: string, at: Position): Mistake {
  if (error.code === 'RESOURCE_EXHAUSTION') return tooDeep(at);
  const start = error.pos[0] - at.column + 1;
  const line = text.slice(start, start + 1000).split('\n')[0];
  const message = `not valid YAML or JSON: ${error.message.slice(0, 200)}`;
  if (error.code === 'TAB_AS_INDENT') return { at, message, hint: 'Indent with spaces.' };
  const hint = SYNTAX_HINTS.find(([sign]) => sign.test(line))?.[1];
  return {
    at,
    message,
    hint: hint ?? 'Check the indentation, quotes, commas and brackets here and just above.',
  };
}

function tooDeep(at: Position): Mistake {
  return { at, message: `the file nests deeper than the limit of ${LIMITS.fileDepth} levels` };
}

class Converter {
  private readonly anchors = new Map<string, { node: Node; bytes: number }>();
  private expandedBytes = 0;

  constructor(
    private readonly place: (offset: number) => Position,
    private readonly mistakes: Mistakes,
  ) {}

  /** `near` is the offset to blame when the value is left out. */
  convert(source: yaml.ParsedNode | null, near: number, depth: number): Node {
    const at = this.place(source?.range[0] ?? near);
    if (!source) return { kind: 'scalar', value: null, text: '', at };
    if (depth > LIMITS.fileDepth) throw new InputError([tooDeep(at)]);
    if (yaml.isAlias(source)) return this.resolve(source.source, at);
    const before = this.expandedBytes;
    const node = this.convertContent(source, at, depth);
    this.expandedBytes += 2 + (node.kind === 'scalar' ? node.text.length : 0);
    if (source.anchor) this.anchors.set(source.anchor, { node, bytes: this.expandedBytes - before });
    return node;
  }

  private resolve(name: string, at: Position): Node {
    const anchor = this.anchors.get(name);
    if (!anchor) {
      const hint = 'An alias must come after the whole of its anchor. Quote text that starts with "*".';
      throw new InputError([{ at, message: `the alias *${name} has no anchor &${name} before it`, hint }]);
    }
    this.expandedBytes += anchor.bytes;
    if (this.expandedBytes > LIMITS.expandedBytes) {
      const message = `aliases expand the file beyond the limit of ${grouped(LIMITS.expandedBytes)} bytes`;
      throw new InputError([{ at, message }]);
    }
    return anchor.node;
  }

  private convertContent(
    source: Exclude<yaml.ParsedNode, yaml.Alias.Parsed>,
    at: Position,
    depth: number,
  ): Node {
    if (yaml.isScalar(source)) {
      if (source.type === 'PLAIN') this.checkUnquoted(source, at);
      return { kind: 'scalar', value: source.value as Scalar | null, text: source.source, at };
    }
    if (yaml.isSeq(source)) {
      if (source.flow) for (const item of source.items) this.refuseSplitCall(item);
      return { kind: 'list', items: source.items.map((item) => this.convert(item, 0, depth + 1)), at };
    }
    if (source.flow) for (const { value } of source.items) this.refuseSplitCall(value);
    return { kind: 'map', entries: this.convertEntries(source, depth), at };
  }

  private convertEntries(source: yaml.YAMLMap.Parsed, depth: number): Entry[] {
    const entries = new Map<string, Entry>();
    const merged: Node[] = [];
    for (const pair of source.items) {
      const key = this.convert(pair.key, source.range[0], depth + 1);
      const node = this.convert(pair.value, (pair.key ?? source).range[0], depth + 1);
      const { at } = key;
      if (key.kind !== 'scalar') {
        this.mistakes.add({ at, message: `a key must be text, but found a ${key.kind}`, hint: QUOTE_IT });
      } else if (key.text === '<<') {
        merged.push(node);
      } else if (entries.has(key.text)) {
        const first = entries.get(key.text)?.at.line;
        this.mistakes.add({ at, message: `the key "${key.text}" is already given on line ${first}` });
      } else {
        entries.set(key.text, { key: key.text, at, node });
      }
    }
    for (const node of merged.flatMap((node) => (node.kind === 'list' ? node.items : [node]))) {
      if (node.kind !== 'map') {
        this.mistakes.add({ at: node.at, message: `"<<" merges maps, but found ${describeNode(node)}` });
        continue;
      }
      for (const entry of node.entries) if (!entries.has(entry.key)) entries.set(entry.key, entry);
    }
    return [...entries.values()];
  }

  private checkUnquoted({ tag, source }: yaml.Scalar.Parsed, at: Position): void {
    if (tag === '!') {
      const message = `YAML takes the ! before ${quote(source)} for a tag, and drops it`;
      this.mistakes.add({ at, message, hint: QUOTE_NEGATION });
    }
    for (const [sign, found, hint] of LOOKALIKES)
      if (sign.test(source)) this.mistakes.add({ at, message: `${quote(source)} ${found}`, hint });
  }

  /** Between brackets, YAML cuts a bare `random(1, 5)` in two at the comma, and says nothing. */
  private refuseSplitCall(source: yaml.ParsedNode | null): void {
    if (!yaml.isScalar(source) || source.type !== 'PLAIN') return;
    if (source.source.lastIndexOf('(') <= source.source.lastIndexOf(')')) return;
    const message = `\`${source.source}\` is cut short: between { } or [ ], a comma ends a value without quotes`;
    throw new InputError([{ at: this.place(source.range[0]), message, hint: QUOTE_IT }]);
  }
}
