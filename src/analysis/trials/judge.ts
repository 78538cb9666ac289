import { lastWhere } from '../../numbers.js';
import { holm } from '../../statistics/adjust.js';
import { chiSquared, fisher, runsForPower, wilson } from '../../statistics/proportions.js';
import { rate } from '../../statistics/rules/evidence.js';
import { grouped } from '../../words.js';
import type { History, TrialOutcome } from './record.js';
import type { Comparison, TestTrials, TrialSample, Trials, TrialsVerdict } from './result.js';

const ALPHA = 0.05;
const POWER = 0.8;
const MOST_CLEAN_RUNS = 1e12;

/** The first that any test has is the verdict on all. */
const PRECEDENCE: (TrialsVerdict | null)[] = ['worse', 'not shown', 'improved', 'fixed'];

type Finding = Pick<TestTrials, 'verdict' | 'reason' | 'moreRuns'>;

export const hasFailed = ({ samples }: Comparison): boolean => samples.some(({ failures }) => failures > 0);

function sampleOf(histories: History[]): TrialSample {
  const sum = (outcome: TrialOutcome) => histories.reduce((total, history) => total + history[outcome], 0);
  const [failures, runs] = [sum('failures'), sum('failures') + sum('passes')];
  return {
    failures,
    runs,
    errors: sum('errors'),
    skipped: sum('skipped'),
    rate: runs > 0 ? failures / runs : null,
    wilson: runs > 0 ? wilson(failures, runs) : null,
  };
}

function compare(samples: TrialSample[]): Comparison {
  if (samples.length < 2) return { samples, chiSquared: null, fisher: null };
  const [before, after] = samples;
  const table = [before.failures, before.runs, after.failures, after.runs] as const;
  return {
    samples,
    chiSquared: chiSquared(...table) ?? { statistic: null, p: null },
    fisher: { p: fisher(...table).p },
  };
}

/** How many runs without a failure, beyond `done`, would give the verdict "fixed". */
function cleanRunsNeeded({ failures, runs }: TrialSample, done: number, alpha: number): number | undefined {
  const shows = (clean: number) => fisher(failures, runs, 0, clean).p < alpha;
  let [tooFew, enough] = [done, done + 1];
  while (!shows(enough)) {
    if (enough > MOST_CLEAN_RUNS) return undefined;
    [tooFew, enough] = [enough, 2 * enough];
  }
  return lastWhere(tooFew, enough, (clean) => !shows(clean)) + 1 - done;
}

function awaitCleanRuns(before: TrialSample, done: number, alpha: number): Omit<Finding, 'verdict'> {
  const more = cleanRunsNeeded(before, done, alpha);
  if (more === undefined)
    return { reason: 'The failures are too rare for any runs to show a fix.', moreRuns: null };
  const runs = `${grouped(more)} ${done > 0 ? 'more ' : ''}run${more > 1 ? 's' : ''}`;
  return { reason: `${runs} without a failure would show a fix.`, moreRuns: [0, more] };
}

function unsettled(before: TrialSample, after: TrialSample, alpha: number): Omit<Finding, 'verdict'> {
  if (before.runs === 0) return { reason: 'It has no runs from before to compare with.', moreRuns: null };
  if (before.failures + after.failures === 0)
    return { reason: 'It never failed, so there is no bug to show fixed.', moreRuns: null };
  if (after.failures === 0) {
    const { reason, moreRuns } = awaitCleanRuns(before, after.runs, alpha);
    return {
      reason: `${after.runs > 0 ? 'It may only have been lucky' : 'It has not run since'}. ${reason}`,
      moreRuns,
    };
  }
  if (rate(before) === rate(after)) return { reason: 'It fails as often as before.', moreRuns: null };
  // The formula is for the chi-squared test, and can be met by a few runs that Fisher's does not accept.
  const each = Math.max(
    Math.ceil(runsForPower(rate(before), rate(after), POWER, alpha)),
    Math.min(before.runs, after.runs) + 1,
  );
  const [early, late] = [before, after].map(({ runs }) => Math.max(0, each - runs));
  return {
    reason:
      `The difference may be chance. Telling these rates apart takes about ${grouped(each)} runs of each: ` +
      `${grouped(early)} more before, and ${grouped(late)} more after.`,
    moreRuns: [early, late],
  };
}

function describeOne(sample: TrialSample, alpha: number): Finding {
  if (sample.failures > 0) return { verdict: null, ...awaitCleanRuns(sample, 0, alpha) };
  return {
    verdict: null,
    reason: sample.runs > 0 ? 'It never failed.' : 'No run passed or failed.',
    moreRuns: null,
  };
}

function find([before, after]: TrialSample[], p: number | null, alpha: number): Finding {
  if (!after) return describeOne(before, alpha);
  if (p === null || p >= ALPHA) return { verdict: 'not shown', ...unsettled(before, after, alpha) };
  const settled = (verdict: TrialsVerdict, reason: string) => ({ verdict, reason, moreRuns: null });
  if (rate(after) > rate(before)) return settled('worse', 'It fails more often, beyond chance.');
  if (after.failures > 0) return settled('improved', 'It fails less often, beyond chance, but still fails.');
  return settled('fixed', 'It has stopped failing, for longer than chance explains.');
}

function judgeTests(histories: Map<string, History[]>): TestTrials[] {
  const tests = [...histories].map(([name, sides]) => ({
    name,
    ...compare(sides.map((side) => sampleOf([side]))),
  }));
  // A test that never failed, or never passed, has a p of 1 whatever the truth, and need not weaken the others.
  const family = tests.filter((test) => typeof test.chiSquared?.p === 'number');
  const adjusted = holm(family.map((test) => test.fisher?.p ?? 1));
  const adjustedOf = new Map(family.map(({ name }, index) => [name, adjusted[index]]));
  // Enough runs for this level are enough under Holm's correction, whatever the other tests do.
  const alpha = ALPHA / Math.max(1, tests.filter(hasFailed).length);
  return tests.map((test) => {
    const adjustedP = adjustedOf.get(test.name) ?? null;
    return { ...test, adjustedP, ...find(test.samples, adjustedP, alpha) };
  });
}

function conclude(tests: TestTrials[]): Pick<Trials, 'verdict' | 'reason'> {
  const failing = tests.filter(hasFailed);
  const { verdict, reason } = tests[0];
  if (tests.length === 1) return { verdict, reason };
  const count = `${grouped(failing.length)} of ${grouped(tests.length)} tests failed at least once`;
  const kinds = PRECEDENCE.flatMap((kind) => {
    const { length } = failing.filter((test) => test.verdict === kind);
    return length > 0 ? [`${grouped(length)} ${kind}`] : [];
  });
  return { verdict, reason: kinds.length > 0 ? `${count}: ${kinds.join(', ')}.` : `${count}.` };
}

/** Judges at least one test, each with a history for every sample. */
export function judgeTrials(
  histories: Map<string, History[]>,
): Comparison & Pick<Trials, 'verdict' | 'reason' | 'tests'> {
  const tests = judgeTests(histories).sort(
    (a, b) =>
      Number(hasFailed(b)) - Number(hasFailed(a)) ||
      PRECEDENCE.indexOf(a.verdict) - PRECEDENCE.indexOf(b.verdict) ||
      (b.samples[0].rate ?? 0) - (a.samples[0].rate ?? 0),
  );
  const all = [...histories.values()];
  const totals = all[0].map((_, side) => sampleOf(all.map((sides) => sides[side])));
  return { ...conclude(tests), ...compare(totals), tests };
}
