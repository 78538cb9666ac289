import { InputError } from '../errors.js';
import { shortened } from '../text.js';
import { curlyQuotesError, parseExpression, QUOTED_TEXT } from './parse.js';
import type { Syntax } from './syntax.js';

const LOOKS_LIKE_EXPRESSION = /^\s*["'[{]|\b[A-Za-z_]\w*\(/;
const IN_CURLY_QUOTES = /^\s*[“‘„].*[”’“]\s*$/s;
const MOST_SHOWN = 60;

/** Reads a string of a definition as a template, an expression or plain text. */
export function parseValue(text: string): Syntax {
  if (text.includes('${')) {
    return explaining('template', text, 'To send "${" as text, write "$${".', () => parseTemplate(text));
  }
  if (IN_CURLY_QUOTES.test(text)) throw curlyQuotesError();
  if (!LOOKS_LIKE_EXPRESSION.test(text)) return { kind: 'literal', value: text };
  return explaining('expression', text, quotingHint(text), () => parseExpression(text));
}

/** How to keep a string that looks like an expression as text. */
export function quotingHint(text: string): string {
  const shown = text.length > MOST_SHOWN ? '...' : text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  return `If it is meant as text, quote it twice: '"${shown.replaceAll("'", "''")}"'`;
}

function explaining(what: string, text: string, hint: string, parse: () => Syntax): Syntax {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [cause] = error.mistakes;
    // `a=f(1)` may as well be meant as text.
    const isAboutOperator = cause.hint && cause.message.startsWith('unexpected');

    throw new InputError(
      `cannot read the ${what} \`${shortened(text, MOST_SHOWN)}\`: ${cause.message}`,
      isAboutOperator ? `${cause.hint} ${hint}` : (cause.hint ?? hint),
    );
  }
}

function parseTemplate(text: string): Syntax {
  const args: Syntax[] = [];
  const opener = /\$?\$\{/g;
  let gap = '';
  let from = 0;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    gap += text.slice(from, match.index);
    from = opener.lastIndex;
    if (match[0] === '$${') {
      gap += '${';
      continue;
    }
    const end = closingBrace(text, from);
    args.push({ kind: 'literal', value: gap }, parseExpression(text.slice(from, end)));
    gap = '';
    from = end + 1;
    opener.lastIndex = from;
  }
  const rest: Syntax = { kind: 'literal', value: gap + text.slice(from) };
  return args.length === 0 ? rest : { kind: 'call', name: 'concat', args: [...args, rest] };
}

function closingBrace(text: string, from: number): number {
  const scanner = new RegExp(`${QUOTED_TEXT.source}|[{}"']`, 'gs');
  scanner.lastIndex = from;
  let depth = 1;
  for (const { 0: found, index } of text.matchAll(scanner)) {
    // To search on from each later quote would take quadratic time.
    if (found === '"' || found === "'")
      throw new InputError(`the ${found} at character ${index + 1} is never closed`);
    if (found === '{') depth++;
    if (found === '}' && --depth === 0) return index;
  }
  throw new InputError(`the \${ at character ${from - 1} is never closed`);
}
