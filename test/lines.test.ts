import { createHash } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { mapLines, Repository } from '../src/index.js';
import { meltgen } from './support/cli.js';
import { buildRepository, runGit, temporaryFolder } from './support/repository.js';

const BODY = ['one', 'two', 'three', 'four', 'five', 'six'];

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const ids = (dir: string, file: string, rev = 'main') =>
  meltgen('lines', 'ids', '--repo', dir, `--rev=${rev}`, '--json', '--', file);

const map = (dir: string, place: string, from = 'main~1', to = 'main', ...flags: string[]) =>
  meltgen('lines', 'map', '--repo', dir, `--from=${from}`, `--to=${to}`, ...flags, '--', place);

async function idsOf(dir: string, file: string, rev = 'main') {
  const { stdout, stderr } = await ids(dir, file, rev);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

async function expectRefusal(command: ReturnType<typeof meltgen>, message: string | RegExp) {
  const { stdout, stderr, exitCode } = await command;
  expect(stderr).toMatch(message);
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 2 });
}

const movedFile = (from = 'src/a.c', to = 'src/b.c') =>
  buildRepository([
    { files: { [from]: BODY } },
    { files: { [from]: null, [to]: ['zero', ...BODY.slice(0, 5)] } },
  ]);

describe('identity', () => {
  test('an id is the hash that the manual gives, printed beside its line', async () => {
    const { dir, commits } = movedFile();
    const id = createHash('sha256').update(`${commits[0]}:src/a.c:1`).digest('hex').slice(0, 20);
    const { stdout } = await meltgen('lines', 'ids', 'src/b.c', '--repo', dir);
    expect(stdout.split('\n')[1]).toBe(`${id}  2  one`);
  });

  test('a line is followed forwards and backwards, or is gone', async () => {
    const { dir } = movedFile();
    expect((await map(dir, 'src/a.c:2')).stdout).toBe('src/b.c:3\n');
    expect((await map(dir, 'src/b.c:3', 'main', 'main~1')).stdout).toBe('src/a.c:2\n');
    expect(await map(dir, 'src/a.c:6')).toMatchObject({
      stdout: expect.stringMatching(/^gone/),
      exitCode: 0,
    });
    const { stdout } = await map(dir, 'src/a.c:6', 'main~1', 'main', '--json');
    expect(JSON.parse(stdout)).toEqual({ version: 1, from: { path: 'src/a.c', line: 6 }, to: null });
  });

  test('a line that was edited and restored is new', async () => {
    const { dir } = buildRepository(
      [
        ['a', 'b'],
        ['a', 'x'],
        ['a', 'b'],
      ].map((f) => ({ files: { f } })),
    );
    const mapping = await mapLines(await Repository.open(dir), 'main~2', 'main');
    expect([mapping.follow('f', 2), mapping.newLines('f')]).toEqual([undefined, [[2, 2]]]);
  });

  test("when a merge keeps both new names of a file, the first parent's has the old lines", async () => {
    const { dir, commits } = buildRepository([
      { files: { old: BODY } },
      { files: { old: null, ours: BODY } },
      { files: { old: null, a: [...BODY, 'seven'] }, parents: [0] },
      { files: { a: [...BODY, 'seven'] }, parents: [1, 2] },
    ]);
    const repo = await Repository.open(dir);
    expect(await repo.lines('main', 'ours')).toEqual(await repo.lines(commits[0], 'old'));
    const births = (await repo.lines('main', 'a')).map(({ commit }) => commits.indexOf(commit));
    expect(births).toEqual([3, 3, 3, 3, 3, 3, 2]);
  });

  test('a file is followed even when none of its lines is', async () => {
    const { dir } = buildRepository([
      { files: { rewritten: ['x'], deleted: ['y'], same: ['z'], a: BODY } },
      { files: { rewritten: ['p', 'q'], deleted: null, a: null, b: BODY, empty: '' } },
    ]);
    const mapping = await mapLines(await Repository.open(dir), 'main~1', 'main');
    const paths = ['rewritten', 'deleted', 'same', 'a', 'b'].map(mapping.fileAt);
    expect(paths).toEqual(['rewritten', undefined, 'same', 'b', undefined]);
    expect(['rewritten', 'same', 'empty'].map(mapping.newLines)).toEqual([[[1, 2]], [], []]);
  });
});

describe('files', () => {
  const ODD = ['a b ', 'a\nb', 'a"b\\c', 'größe/文.c', '--output=x', ':(top)a', '*.[ch]', 'a:1'];

  test.each(ODD)('a file may be called %j', async (name) => {
    const { dir } = movedFile(name, `${name}2`);
    expect((await map(dir, `${name}:1`)).stdout).toBe(`${name}2:2\n`);
    expect((await idsOf(dir, `${name}2`)).slice(1)).toEqual((await idsOf(dir, name, 'main~1')).slice(0, 5));
  });

  test.each([
    ['CRLF', 'a\r\nb\r\n', 'new\r\na\r\nb\r\n'],
    ['no final newline', 'a\nb', 'new\na\nb'],
    ['a lone CR and text like a diff', 'a\nb\n', 'x\r@@ -1,9 +1 @@\rindex 0..0\na\nb\n'],
  ])('%s', async (_, before, after) => {
    const { dir } = buildRepository([{ files: { f: before } }, { files: { f: after } }]);
    expect(await idsOf(dir, 'f')).toEqual([expect.any(String), ...(await idsOf(dir, 'f', 'main~1'))]);
    expect((await map(dir, 'f:2')).stdout).toBe('f:3\n');
  });

  test('binary files and submodules are refused, and disturb no other file', async () => {
    const submodule = (digit: string) => ({ mode: '160000', target: digit.repeat(40) });
    const { dir } = buildRepository([
      { files: { a: '\0a', lib: submodule('1'), link: ['x'], was: submodule('3'), z: BODY } },
      {
        files: {
          a: '\0b',
          lib: submodule('2'),
          link: { mode: '120000', target: 'z' },
          was: ['x'],
          z: ['0', ...BODY],
        },
      },
    ]);
    await expectRefusal(ids(dir, 'a'), 'is a binary file');
    await expectRefusal(ids(dir, 'lib/x.c'), 'submodule');
    expect((await map(dir, 'z:1')).stdout).toBe('z:2\n');
    expect((await map(dir, 'link:1')).stdout).toMatch(/^gone/);
    expect(await idsOf(dir, 'was')).toHaveLength(1);
  });

  test('a file is named from the current folder, absolutely, or through a link', async () => {
    const { dir } = movedFile();
    const expected = await idsOf(dir, 'src/b.c');
    const link = join(temporaryFolder(), 'link');
    symlinkSync(dir, link);
    expect(await idsOf(dir, join(link, 'src/b.c'))).toEqual(expected);
    mkdirSync(join(dir, 'src'));
    vi.spyOn(process, 'cwd').mockReturnValue(join(dir, 'src'));
    expect(await idsOf(dir, 'b.c')).toEqual(expected);
    expect(await idsOf(dir, '../src/b.c')).toEqual(expected);
    await expectRefusal(ids(dir, join(link, '../b.c')), 'is outside the repository');
  });
});

describe('mistakes', () => {
  test.each(['nope', '--output=x', '', '^main', 'main~1..main', 'main:src'])('the revision %j', (rev) =>
    expectRefusal(ids(movedFile().dir, 'src/b.c', rev), `unknown revision ${JSON.stringify(rev)}`),
  );

  test('a missing file, line, repository or git', async () => {
    const { dir } = movedFile();
    await expectRefusal(ids(dir, 'src/a.c'), 'there is no file "src/a.c" at main');
    await expectRefusal(map(dir, 'src/a.c:7'), 'there is no line 7');
    await expectRefusal(map(dir, 'src/a.c:0'), 'expected FILE:LINE');
    await expectRefusal(ids(temporaryFolder(), 'f'), 'cannot open a git repository');
    await expectRefusal(ids(join(dir, 'nowhere'), 'f'), 'cannot open a git repository');
    vi.stubEnv('PATH', temporaryFolder());
    await expectRefusal(ids(dir, 'f'), 'Install git');
  });

  test('a shallow, bare clone answers only what its history decides', async () => {
    const { dir, commits } = buildRepository([
      { files: { old: BODY } },
      { files: { side: ['s'] } },
      { files: { old: ['0', ...BODY] }, parents: [0] },
      { files: { side: ['s'] }, parents: [2, 1] },
      { files: { old: ['-1', '0', ...BODY], young: ['y'] } },
    ]);
    const clone = temporaryFolder();
    runGit(clone, ['clone', '--quiet', '--bare', '--depth=3', pathToFileURL(dir).href, '.']);
    expect(await idsOf(clone, 'young')).toEqual(await idsOf(dir, 'young'));
    expect((await map(clone, 'old:2')).stdout).toBe('old:3\n');
    await expectRefusal(ids(clone, 'old'), /shallow clone.*git fetch --unshallow/s);
    await expectRefusal(map(clone, 'old:2', commits[1]), 'shallow clone lacks');
    await expectRefusal(ids(clone, 'old', commits[0]), /unknown revision.*shallow clone/s);
  });
});
