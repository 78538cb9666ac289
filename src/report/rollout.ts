import type { Combination, Look, Pair, Rollout, Site } from '../analysis/rollout/result.js';
import { printable } from '../text.js';
import { counted, timesText } from '../words.js';
import { conditionText, evidenceText } from './configurations.js';
import { formatCount, formatFigure, formatP, indented, pClause, table } from './format.js';

/** The JSON has the rest. */
const MOST_ROWS = 10;

/** To seven figures, as R prints intervals and estimates. */
const figure = (value: number, digits = 7): string => formatFigure(value, digits);

const rateText = (rate: number): string => (rate >= 100 ? formatCount(rate) : figure(rate, 3));

export const timeText = (time = ''): string => time.slice(0, 16).replace('T', ' ');

/** The worst first. */
export const worstOutliers = (devices: Pair[]): Pair[] =>
  devices.filter(({ isOutlier }) => isOutlier).sort((a, b) => b.beta.rate - a.beta.rate);

function section(title: string, heading: string[], rows: string[][]): string | false {
  const rest = rows.length > MOST_ROWS ? `\nand ${formatCount(rows.length - MOST_ROWS)} more` : '';
  return rows.length > 0 && `${title}\n${indented(table([heading, ...rows.slice(0, MOST_ROWS)]) + rest)}`;
}

function verdictLines({ verdict, reason, isOpen, moreDevices, looks }: Rollout): string {
  const hours = looks.at(-1)?.hours;
  return [
    `${verdict.toUpperCase()}${hours === undefined ? '' : ` at ${hours} h`}: ${reason}`,
    moreDevices && `About ${counted(moreDevices, 'devices')} more on Beta would settle it.`,
    isOpen && 'A later look may decide.',
  ]
    .filter(Boolean)
    .join('\n');
}

const SYMPTOMS = {
  spike: 'Errors rose tenfold or more',
  rise: 'Errors at least doubled',
  silence: 'Devices went silent',
};

export const combinationText = ({ symptom, when, hit, devices, wilson }: Combination): string =>
  `${SYMPTOMS[symptom]} ${conditionText(when)}: ${evidenceText(hit, devices, wilson)}`;

function looksTable(looks: Look[]): string | false {
  const rows = looks.map(({ hours, time, verdict, pairs, controls, ratio }) => [
    `${hours} h`,
    timeText(time),
    formatCount(pairs),
    formatCount(controls),
    ...(ratio ? [ratio.estimate, ratio.lower, ratio.upper].map(timesText) : ['', '', '']),
    verdict,
  ]);
  const heading = ['after', 'time (UTC)', 'pairs', 'controls', 'ratio', 'at least', 'at most', 'verdict'];
  return looks[0]?.time !== undefined && `Looks\n${indented(table([heading, ...rows]))}`;
}

export const changeText = ({ change = 'unknown', from }: Site): string =>
  from ? `moved from ${printable(from.path, 80)}:${from.line}` : change;

export const commitText = ({ commit, subject = '' }: Site): string =>
  commit ? `${commit.slice(0, 12)} ${printable(subject, 50)}` : '';

function siteSections({ sites, commits }: Rollout): (string | false)[] {
  const heading = [
    'site',
    'Stable',
    'Beta',
    'spikes',
    'corrected p',
    ...(commits ? ['line', 'written in'] : []),
  ];
  const row = (site: Site): string[] => [
    printable(site.site, 80),
    rateText(site.stable.rate),
    rateText(site.beta.rate),
    formatCount(site.spikes),
    formatP(site.p),
    ...(commits ? [changeText(site), commitText(site)] : []),
  ];
  const risen = sites.filter(({ hasRisen }) => hasRisen);
  const others = sites
    .filter(({ hasRisen, change }) => !hasRisen && change)
    .sort((a, b) => Number(a.change === 'same') - Number(b.change === 'same'));
  return [
    section('Sites that rose, in errors for each million debug lines', heading, risen.map(row)),
    section('Sites that did not rise, changed lines first', heading, others.map(row)),
  ];
}

function tTestLines({ tTest, pairs }: Rollout): string {
  const name = 'Paired t-test on log10 rates';
  if (!tTest)
    return `${name}: ${pairs < 2 ? 'too few devices' : 'every device changed alike, so there is no t'}`;
  const { t, df, p, ci, mean, geometricMean } = tTest;
  return `${name}: t = ${figure(t, 5)}, df = ${df}, ${pClause(p)}
  mean ${figure(mean)}, 95% interval ${figure(ci[0])} to ${figure(ci[1])}; geometric mean ${figure(geometricMean)}`;
}

function wilcoxonLines({ wilcoxon, pairs }: Rollout): string {
  const name = 'Wilcoxon signed-rank test on rates';
  if (!wilcoxon) return `${name}: ${pairs === 0 ? 'too few devices' : "no device's rate changed"}`;
  const { V, p, ci, estimate } = wilcoxon;
  const middle = estimate === null ? '' : `pseudomedian ${figure(estimate)}, `;
  const interval = ci
    ? `95% interval ${figure(ci[0])} to ${figure(ci[1])}`
    : 'too few devices with distinct changes for a 95% interval';
  return `${name}: V = ${V}, ${pClause(p)}\n  ${middle}${interval}`;
}

/** The verdict and its evidence, for a terminal. */
export function describeRollout(rollout: Rollout): string {
  const { beta, stable, pairs, devices, silent, combinations, notes } = rollout;
  const parts = [
    `Beta ${printable(beta)} against Stable ${printable(stable)}: ${counted(pairs, 'devices')} ran both.`,
    verdictLines(rollout),
    combinations.length > 0 && `Which devices\n${indented(combinations.map(combinationText).join('\n'))}`,
    looksTable(rollout.looks),
    section(
      'Outliers, in errors for each million debug lines',
      ['device', 'Stable', 'Beta'],
      worstOutliers(devices).map((pair) => [
        printable(pair.device, 60),
        rateText(pair.stable.rate),
        rateText(pair.beta.rate),
      ]),
    ),
    section(
      'Silent since being told to upgrade',
      ['device', 'last heard (UTC)'],
      silent.map(({ device, lastHeard }) => [printable(device, 60), timeText(lastHeard)]),
    ),
    ...siteSections(rollout),
    `Tests on all the data, which the verdict does not use\n${indented(`${tTestLines(rollout)}\n${wilcoxonLines(rollout)}`)}`,
    notes.map((note) => `Note: ${printable(note, 2000)}`).join('\n'),
  ];
  return parts.filter(Boolean).join('\n\n');
}
