import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';

const [, RECORD] = /```sh\n(.*?)```/s.exec(readFileSync('examples/ci/README.md', 'utf8'));
const { steps } = parse(readFileSync('examples/ci/rollout.yml', 'utf8')).jobs.gate;
const [CHECK, JUDGE] = steps.flatMap(({ run = '' }) => /^npx --no -- (.*)/.exec(run)?.[1] ?? []);

const PRELUDE = `meltgen() { "${process.execPath}" "${resolve('dist/cli/bin.js')}" "$@"; }\n`;
const COMMIT = 'git -c user.name=test -c user.email=test@example.com commit -qam fleet';

const shell = (script, cwd) => spawnSync('sh', ['-ec', PRELUDE + script], { cwd, encoding: 'utf8' });

test('the job in examples/ci passes a good fleet, and fails on drift and on a regression', () => {
  const root = mkdtempSync(join(tmpdir(), 'meltgen-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [origin, checkout] = [join(root, 'origin'), join(root, 'checkout')];
  mkdirSync(origin);
  const definition = join(origin, 'fleet.yaml');
  copyFileSync('examples/ci/fleet.yaml', definition);

  /** Commits, and checks out afresh as git does on Windows. */
  function push(script) {
    rmSync(checkout, { recursive: true, force: true });
    const { status, stderr } = shell(
      `${script}\n${COMMIT}\ngit clone -qc core.autocrlf=true . ../checkout`,
      origin,
    );
    expect(status, stderr).toBe(0);
  }
  const outcome = (status, words) => ({ status, stdout: expect.stringMatching(words) });

  push(`git init -q\n${RECORD}`);
  expect(shell(`${CHECK}\n${JUDGE}`, checkout)).toMatchObject(outcome(0, /PROMOTE/));

  writeFileSync(definition, readFileSync(definition, 'utf8').replace('factor: 1.0', 'factor: 5.0'));
  push('');
  expect(shell(CHECK, checkout)).toMatchObject(outcome(1, /rows, the run no longer makes [1-9]/));

  push(RECORD);
  expect(shell(`${CHECK}\n${JUDGE}`, checkout)).toMatchObject(outcome(1, /HALT.*ReceiptPrinter\.88/s));
}, 120_000);
