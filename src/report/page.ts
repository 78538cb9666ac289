import { hash } from 'node:crypto';
import { type Html, html } from './html.js';

const sourceOf = ({ text }: Html): string => `'sha256-${hash('sha256', text, 'base64')}'`;

/** A page that needs nothing else. Its policy lets it fetch nothing, and use only `style` and `script`. */
export function page(title: string, style: Html, body: Html, script?: Html): string {
  const scripts = script ? ` script-src ${sourceOf(script)};` : '';
  const policy = `default-src 'none'; style-src ${sourceOf(style)};${scripts} base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${style}</style>
${body}${script ? html`\n<script>${script}</script>` : ''}
</html>
`.text;
}

/** The first row is the heading. */
export function htmlTable([heading, ...rows]: (string | Html)[][]): Html {
  return html`<table><tr>${heading.map((cell) => html`<th>${cell}</th>`)}</tr>
${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</table>`;
}

export const paragraphs = (lines: string[]): Html[] => lines.map((line) => html`<p>${line}</p>`);
