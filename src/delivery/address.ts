import { unescape as percentDecode } from 'node:querystring';
import { InputError } from '../errors.js';
import { isHttpUrl } from '../text.js';
import type { Secrets } from './secrets.js';

/** Leaves out the credentials and the query, which may be secret. */
export const publicName = (url: URL): string => url.origin + url.pathname.replace(/\/+$/, '');

/** `role` and `example` are for the error. What the URL holds in secret is added to `secrets`. */
export function parseUrl(text: string, role: string, example: string, secrets: Secrets): URL {
  const url = isHttpUrl(text) ? new URL(text) : undefined;
  // A slash in a password ends the host early, which would put the rest of it in the public path.
  if (!url || (url.pathname + url.hash).includes('@')) {
    const shown = text.replace(/^(\w+:\/\/)?.*@/s, '$1').replace(/[?#].*/s, '');
    const credentials = text.includes('@') ? ', and percent-encode any user name and password' : '';
    throw new InputError(
      `${role} "${shown}" is not an http:// or https:// URL`,
      `Write it like ${example}${credentials}`,
    );
  }
  secrets.add(percentDecode(url.username), percentDecode(url.password), url.search.slice(1));
  for (const [name, value] of url.searchParams) secrets.add(value || name);
  return url;
}

export function basicAuthorization(username: string, password: string, secrets: Secrets): string {
  const pair = Buffer.from(`${username}:${password}`).toString('base64');
  secrets.add(password, pair);
  return `Basic ${pair}`;
}

/** The header for a user name and password that were written into a URL. */
export function authorizationIn({ username, password }: URL, secrets: Secrets): string | undefined {
  if (!username && !password) return undefined;
  return basicAuthorization(percentDecode(username), percentDecode(password), secrets);
}
