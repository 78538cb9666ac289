import type { FinishedRun } from '../analysis/trials/gather.js';
import { hasFailed } from '../analysis/trials/judge.js';
import type { TestTrials, TrialSample, Trials } from '../analysis/trials/result.js';
import { printable } from '../text.js';
import { percent } from '../words.js';
import { formatCount, indented, pClause, table } from './format.js';

const MOST_TESTS = 20;
const HEADINGS = ['failures', 'runs', 'rate', '95% interval', 'errors', 'skipped'];

const labelsOf = (samples: unknown[]): string[] => (samples.length > 1 ? ['before', 'after'] : ['']);

function cellsOf({ failures, runs, rate, wilson, errors, skipped }: TrialSample): string[] {
  const estimate = rate === null || !wilson ? ['', ''] : [percent(rate), wilson.map(percent).join(' to ')];
  return [formatCount(failures), formatCount(runs), ...estimate, formatCount(errors), formatCount(skipped)];
}

function sampleTable(samples: TrialSample[]): string {
  if (samples.length === 1) return table([HEADINGS, cellsOf(samples[0])]);
  return table([
    ['', ...HEADINGS],
    ...labelsOf(samples).map((label, side) => [label, ...cellsOf(samples[side])]),
  ]);
}

function significance({ chiSquared, fisher, adjustedP }: TestTrials): string[] {
  if (typeof chiSquared?.p !== 'number' || !fisher || adjustedP === null) return [];
  const corrected = adjustedP === fisher.p ? '' : `, corrected for several tests ${pClause(adjustedP)}`;
  return [`Chi-squared ${pClause(chiSquared.p)}. Fisher ${pClause(fisher.p)}${corrected}.`];
}

function conclusion({ verdict, reason }: Trials | TestTrials): string {
  return verdict ? `${verdict[0].toUpperCase()}${verdict.slice(1)}. ${reason}` : reason;
}

function describeTest(test: TestTrials): string {
  const body = [sampleTable(test.samples), ...significance(test), conclusion(test)].join('\n');
  return test.name ? `${printable(test.name)}\n${indented(body)}` : body;
}

function describeSuite(trials: Trials): string[] {
  const failing = trials.tests.filter(hasFailed);
  const hidden = failing.length - MOST_TESTS;
  return [
    ...failing.slice(0, MOST_TESTS).map(describeTest),
    ...(hidden > 0 ? [`${formatCount(hidden)} more failed. --json has every test.`] : []),
    `All tests\n${indented(sampleTable(trials.samples))}`,
    conclusion(trials),
  ];
}

/** Without a final newline, or the warnings. */
export function describeTrials(trials: Trials): string {
  const { sources, tests } = trials;
  const origins = labelsOf(sources).map((label, side) => `${label || 'from'}: ${printable(sources[side])}`);
  return [origins.join('\n'), ...(tests.length > 1 ? describeSuite(trials) : tests.map(describeTest))].join(
    '\n\n',
  );
}

/** A run that did not pass, with the end of its output if that is wanted. */
export function describeFinishedRun(
  { number, outcome, ending, output }: FinishedRun,
  withOutput: boolean,
): string {
  const heading = `run ${formatCount(number)} ${outcome === 'errors' ? 'could not test' : 'failed'}: it ${ending}`;
  const lines = withOutput && output ? output.split('\n') : [];
  return [heading, ...lines.map((line) => indented(printable(line)))].join('\n');
}
