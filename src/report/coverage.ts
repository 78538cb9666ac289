import { sumCounts } from '../analysis/coverage/analyze.js';
import { countLines, type LineRange, rangesOf } from '../analysis/coverage/hits.js';
import type {
  Coverage,
  CoverageCounts,
  CoverageDifference,
  FileCoverage,
} from '../analysis/coverage/result.js';
import { entryOf } from '../entry-of.js';
import { printable } from '../text.js';
import { counted } from '../words.js';
import { formatCount, percentDown, table } from './format.js';

const MOST_FILES = 40;

const describeRanges = (ranges: LineRange[]) =>
  ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ');

const shareOf = ({ covered, coverable }: CoverageCounts) =>
  coverable === 0 ? '' : percentDown(covered / coverable);

function rowOf(name: string, counts: CoverageCounts): string[] {
  const { covered, coverable, unknown } = counts;
  return [
    printable(name),
    formatCount(covered),
    formatCount(coverable),
    shareOf(counts),
    formatCount(unknown),
  ];
}

/** Each file if they are few, or else the entries of the deepest folder that holds them all. */
function groupsOf(files: FileCoverage[]): [name: string, files: FileCoverage[]][] {
  if (files.length <= MOST_FILES) return files.map((file) => [file.path, [file]]);
  for (let depth = 1; ; depth++) {
    const groups = new Map<string, FileCoverage[]>();
    for (const file of files) {
      const parts = file.path.split('/');
      const name = parts.length > depth ? `${parts.slice(0, depth).join('/')}/` : file.path;
      entryOf(groups, name, () => []).push(file);
    }
    if (groups.size > 1) return [...groups];
  }
}

function describeLines({ hits, unknownLines }: FileCoverage): string {
  const uncovered = rangesOf(hits.filter(([, count]) => count === 0).map(([line]) => line));
  return `Not covered: ${describeRanges(uncovered) || 'none'}\nUnknown: ${describeRanges(unknownLines) || 'none'}`;
}

function describeDifferences(side: string, other: string, differences: CoverageDifference[]): string[] {
  const headings = { missed: `missed by ${other}`, unseen: `unknown to ${other}` };
  return (['missed', 'unseen'] as const).map((kind) => {
    const files = differences.filter((file) => file[kind].length > 0);
    const count = countLines(files.flatMap((file) => file[kind]));
    const rows = files.map((file) => `\n  ${printable(file.path)}: ${describeRanges(file[kind])}`);
    return `Covered by ${side}, ${headings[kind]}: ${counted(count, 'lines')}${rows.join('')}`;
  });
}

export function describeCoverage(coverage: Coverage): string {
  const { commit, covered, coverable, unknown, files, comparison } = coverage;
  const share = coverable > 0 ? ` (${shareOf(coverage)})` : '';
  const summary = `At ${commit.slice(0, 12)}, the runs cover ${formatCount(covered)} of ${counted(coverable, 'lines')}${share}.`;
  const shadow = unknown > 0 ? ` Unknown, since no run saw them: ${counted(unknown, 'lines')}.` : '';
  const rows = groupsOf(files).map(([name, group]) => rowOf(name, sumCounts(group)));
  const parts = [table([['', 'covered', 'coverable', 'share', 'unknown'], ...rows])];
  if (files.length === 1) parts.push(describeLines(files[0]));
  parts.push(summary + shadow);
  if (comparison) {
    parts.push(
      ...describeDifferences('the runs', '--compare', comparison.onlyRuns),
      ...describeDifferences('--compare', 'the runs', comparison.onlyCompared),
    );
  }
  return parts.join('\n\n');
}
