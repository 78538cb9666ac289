import { InputError } from '../errors.js';
import { greatest, sum } from '../numbers.js';
import { firstFew } from '../words.js';
import { Ledger } from './ledger.js';
import type { Report } from './report.js';
import { parseShard } from './shard.js';
import { checkReport } from './stored-report.js';

const MOST_LISTED = 10;

/** The seed is part of the hash too, and so comes first to be named as the cause. */
const IN_COMMON: Record<string, (report: Report) => string | number> = {
  'numbers of shards': ({ shard }) => parseShard(shard).count,
  seeds: ({ seed }) => seed,
  starts: ({ start }) => start,
  windows: ({ window: { skip, duration } }) =>
    `${duration === undefined ? 'all' : `${duration} s`} after ${skip} s`,
  'definitions, params, counts, loads or releases of meltgen': ({ definitionHash }) =>
    `hash ${definitionHash}`,
};

const nameOf = ({ shard }: Report): string => (shard === undefined ? 'an unsharded run' : `shard ${shard}`);

function checkSameRun([first, ...others]: Report[]): void {
  for (const [what, read] of Object.entries(IN_COMMON)) {
    const odd = others.find((report) => read(report) !== read(first));
    if (!odd) continue;
    throw new InputError(
      `the reports have different ${what}: ${read(first)} in ${nameOf(first)}, and ${read(odd)} in ${nameOf(odd)}`,
      'Only the shards of one run can be merged. Give them all the same command but for --shard.',
    );
  }
}

function checkEachShardOnce(reports: Report[]): void {
  const { count } = parseShard(reports[0].shard);
  const missing = new Set(Array(count).keys());
  for (const report of reports) {
    if (missing.delete(parseShard(report.shard).index)) continue;
    throw new InputError(
      `there are two reports of ${nameOf(report)}`,
      'Leave out a copy. If it ran twice, the receiver has some of its data twice.',
    );
  }
  if (missing.size === 0) return;
  const names = [...missing].map((index) => `${index + 1}/${count}`);
  throw new InputError(
    `there is no report of shard ${firstFew(names, MOST_LISTED)}`,
    'The totals need every shard. One that is still running, or was killed, has no report.',
  );
}

/** Makes the whole run's report from one of each shard. */
export function mergeReports(given: Report[]): Report {
  if (given.length === 0) throw new InputError('there are no reports to merge');
  const reports = given.map((report, index) => checkReport(report, `report ${index + 1}`));
  checkSameRun(reports);
  checkEachShardOnce(reports);
  const ledger = new Ledger();
  for (const report of reports) ledger.merge(report);
  const totals = ledger.totals();
  const longest = (read: (report: Report) => number): number => greatest(reports.map(read), 0);
  const stopped = reports.filter(({ ended }) => ended !== 'complete');
  const { shard: _, ...common } = reports[0];
  return {
    ...common,
    ...totals,
    destination: [...new Set(reports.map(({ destination }) => destination))].join(', '),
    workers: sum(reports.map(({ workers }) => workers)),
    seconds: longest(({ seconds }) => seconds),
    ended: (stopped.find(({ ended }) => ended === 'failed') ?? stopped[0])?.ended ?? 'complete',
    problems: [
      ...totals.problems,
      ...stopped.map((report) => `${nameOf(report)} ended early: ${report.ended}`),
    ],
    heldBack: {
      generator: longest(({ heldBack }) => heldBack.generator),
      receiver: longest(({ heldBack }) => heldBack.receiver),
    },
  };
}
