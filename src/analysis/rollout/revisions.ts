import { InputError } from '../../errors.js';
import { quote } from '../../text.js';
import type { Repository } from '../lines/repository.js';

/** A bare id needs 7 digits, or a build number such as 4264 would name some commit by chance. */
const COMMIT_ID = /(?<=-g)[\da-f]{4,64}(?![\da-z])|(?<=^|[^\da-z]g?)[\da-f]{7,64}(?![\da-z])/gi;

/** The commit that a firmware version was built from: that of its tag, or the one whose id it holds. */
export async function commitOfVersion(repo: Repository, version: string): Promise<string> {
  const ids = version.match(COMMIT_ID) ?? [];
  for (const revision of [`refs/tags/${version}`, `refs/tags/v${version}`, ...ids.toReversed()]) {
    try {
      return await repo.resolve(revision);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  const lacks = ids.length > 0 ? `no commit ${ids.join(' or ')}` : 'the version holds no commit id';
  throw new InputError(
    `cannot find the firmware version ${quote(version)} in ${repo.root}: there is no such tag, and ${lacks}`,
    'Expected a tag, `git describe` output, or an id of 7 or more digits as in 4264-548923b591c6. ' +
      'The clone may need `git fetch --tags`, with `--unshallow` if it is shallow.',
  );
}
