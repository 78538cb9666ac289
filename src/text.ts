import { InputError } from './errors.js';

// Users' text, on its way in and out.

/** `file` names the bytes in the error. */
export function decodeUtf8(
  file: string,
  bytes: Uint8Array,
  hint = 'Save it again with the encoding UTF-8.',
): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file} is not UTF-8 text`, hint);
  }
}

/** For a caller to whom text that is not JSON is no mistake. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most)}...` : text;

/** Leaves no character that steers a terminal or the text's direction. */
export const harmless = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, '\ufffd');

/** In quotes, with its escapes shown, and short. */
export const quote = (text: string): string => harmless(JSON.stringify(shortened(text, 100)));

/** On one line, of at most `most` characters. */
export function printable(text: string, most = 300): string {
  const characters = [...text.slice(0, 2 * most + 1)];
  const short = characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
  return harmless(short.replace(/[\t\n\r]/g, ' '));
}

export const isHttpUrl = (text: string): boolean => /^https?:\/\//i.test(text.trim()) && URL.canParse(text);

/** A character for each byte. */
export const asLatin1 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
