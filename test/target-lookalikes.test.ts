import { expect, test } from 'vitest';
import { findTargetFiles } from '../src/definition/files.js';
import { loadDefinition, parseDefinition } from '../src/definition/load.js';
import { folderOf } from './support/trials.js';

test('a fleet with an attribute called username is not taken for a target file', () => {
  const text = 'fleet: { count: 3, attributes: { username: kiosk }, firmware: [{ version: a }] }';
  expect(parseDefinition(text).entities[0].attributes.has('username')).toBe(true);
});

test("a folder's file of expectations is read although it names a password", () => {
  const folder = folderOf({ 'expect.yaml': 'expect: [{ name: masked, equal: { password: hidden } }]' });
  expect(loadDefinition(['starter', folder]).expectations.map(({ name }) => name)).toContain('masked');
});

test('a space file with an option called username is neither a target nor a definition', () => {
  const folder = folderOf({
    'logins.yaml': 'options:\n  username: [admin, guest]\n  password: [short, long]',
  });
  expect(findTargetFiles([folder])).toEqual([]);
  expect(loadDefinition(['starter', folder])).toEqual(loadDefinition(['starter']));
});
