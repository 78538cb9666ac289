import type { Difference } from '../otlp/differences.js';
import type { ExpectationJudge } from './expectation.js';
import type { Fate } from './fate.js';
import { holdsSecret } from './secrets.js';

/** What the expectations say of one sent item. They are asked only if need be, since that decodes it. */
export class Expected {
  private found?: ExpectationJudge[];

  constructor(
    private readonly fate: Fate,
    private readonly judges: ExpectationJudge[],
    private readonly forbidsSecrets: boolean,
  ) {}

  get matching(): ExpectationJudge[] {
    this.found ??= this.judges.filter((judge) => judge.matches(this.fate));
    return this.found;
  }

  get isDropped(): boolean {
    return this.matching.find((judge) => judge.arrival)?.arrival === 'dropped';
  }

  allows(difference: Difference): boolean {
    if (this.matching.some((judge) => judge.allows(difference))) return true;
    return this.forbidsSecrets && holdsSecret(difference.from ?? '');
  }
}
