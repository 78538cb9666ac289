import { counted, firstFew } from '../../words.js';
import { findCombinations } from './combinations.js';
import type { EventData, RolloutData, TableData, Versions } from './data.js';
import { type Decision, decide } from './decision.js';
import { History, HOUR, isoTime } from './history.js';
import { DEFAULT_LOOKS, takeLooks, timeOfLook } from './looks.js';
import { changesOf, type Paired, pairOfWindows, pairsOfTable, summarizePairs } from './pairs.js';
import type { Rollout, Site } from './result.js';
import { silenceAt } from './silence.js';
import { groupByName, judgeSites, type SiteGroups } from './sites.js';
import { timelineOf } from './timeline.js';
import { type Comparison, compareAt, LEAST_CONTROLS, windowsOf } from './windows.js';

export interface JudgeOptions extends Versions {
  /** When a verdict may be taken, in hours after the first upgrade. The default is 24, 48 and 72. */
  looks?: number[];
  /** Which of the data's sites are one line. By default, those of one name. */
  groups?: SiteGroups;
}

type Findings = Omit<Rollout, 'version' | keyof Versions>;

const NO_BRICKS =
  "Without Upgrade events to Beta, bricked devices can't be seen: they never send a Beta packet.";
const NO_CONTROLS =
  `Without ${LEAST_CONTROLS} controls, devices that stayed on Stable over the same time, ` +
  `a fleet-wide shock can't be told from the firmware.`;
const SITES_AND_SHOCKS =
  "A bad day for the whole fleet that strikes a single site can't be told from a rise at that site.";
const BY_NUMBER =
  'Sites are matched by number, so a line that only moved looks like a new site. --repo follows the lines.';
const SWAPPED = 'Most devices ran Beta before Stable. Are --beta and --stable swapped?';
const MOST_NAMED = 5;
const FEW_ERRORS = 'Most devices logged no error on either version, which pulls the ratio towards 1x.';

/** Decides whether Beta is safe to promote. docs/rollout-method.md gives the rule and its reasons. */
export function judgeRollout(
  data: RolloutData,
  { beta, stable, looks = DEFAULT_LOOKS, groups }: JudgeOptions,
): Rollout {
  const planned = [...new Set(looks)].sort((a, b) => a - b);
  return {
    version: 1,
    beta,
    stable,
    ...(data.kind === 'table' ? judgeTable(data) : judgeEvents(data, planned, groups)),
  };
}

function judgeTable({ rows }: TableData): Findings {
  const pairs = pairsOfTable(rows);
  const decision = decide({ pairs: changesOf(pairs), controls: [], looks: 1 });
  return {
    ...verdictOf(decision),
    isOpen: false,
    looks: [decision.look],
    ...summarizePairs(pairs),
    silent: [],
    sites: [],
    combinations: [],
    timeline: [],
    notes: [NO_CONTROLS, NO_BRICKS, ...notesOn(pairs)],
  };
}

function judgeEvents(data: EventData, planned: number[], groups = groupByName(data.sites)): Findings {
  const history = new History(data);
  const decisions = takeLooks(history, planned);
  const last = decisions.at(-1);
  const everything = { time: Infinity, horizon: Infinity };
  const windows = history.devices
    .filter((device) => history.upgradedAt[device] < Infinity)
    .flatMap((device) => windowsOf(history, device, everything) ?? []);
  const pairs = windows.map((each) => pairOfWindows(history.names[each.device], each));
  const latest = latestComparison(history, planned);
  const sites = judgeSites(history, data.sites, groups, windows, latest);
  const silence = silenceAt(history, history.end);
  const { silent, lostBefore } = silence;
  const notes = [
    windows.filter(({ from, upgrade }) => upgrade < from).length > windows.length / 2 && SWAPPED,
    (last?.look.controls ?? latest.controls.length) === 0 && pairs.length > 0 && NO_CONTROLS,
    !history.hasUpgradeEvents && NO_BRICKS,
    lostBefore > 0 &&
      `Left out, as silent before being told to upgrade or never heard: ${counted(lostBefore, 'devices')}.`,
    sites.some(({ hasRisen }) => hasRisen) && SITES_AND_SHOCKS,
    ...notesOnMatching(sites),
  ];
  return {
    ...(last ? verdictOf(last) : { verdict: 'inconclusive', reason: whyNoLook(history, planned[0]) }),
    isOpen: decisions.length < planned.length && (!last || last.look.verdict === 'inconclusive'),
    looks: decisions.map(({ look }) => look),
    ...summarizePairs(pairs),
    silent: silent.map(({ device, lastHeard }) => ({
      device: history.names[device],
      lastHeard: isoTime(lastHeard),
    })),
    sites,
    combinations: last?.look.verdict === 'halt' ? findCombinations(data.upgrades, latest, silence) : [],
    timeline: timelineOf(history, planned.length),
    notes: [...notes.filter((note) => note !== false), ...notesOn(pairs)],
  };
}

function verdictOf({ look, moreDevices }: Decision): Pick<Rollout, 'verdict' | 'reason' | 'moreDevices'> {
  return { verdict: look.verdict, reason: look.reason, ...(moreDevices && { moreDevices }) };
}

function whyNoLook({ start, end }: History, hours: number): string {
  if (start === Infinity) return 'No device has run Beta, or been told to.';
  const passed = Math.floor((10 * Math.max(0, end - start)) / HOUR) / 10;
  return `It is too early: the data ends ${passed} h after the first upgrade, and the first look is at ${hours} h.`;
}

/** At the end of the data or, if the controls have been upgraded by then, at the last look that had some. */
function latestComparison(history: History, planned: number[]): Comparison {
  const atEnd = compareAt(history, history.end);
  if (atEnd.controls.length > 0) return atEnd;
  for (const hours of planned.toReversed()) {
    const time = timeOfLook(history, hours);
    const earlier = time < history.end && compareAt(history, time);
    if (earlier && earlier.controls.length > 0) return earlier;
  }
  return atEnd;
}

function notesOn(pairs: Paired[]): string[] {
  const idle = pairs.filter(({ change }) => !change).length;
  const errorless = pairs.filter(({ stable, beta }) => stable.rate + beta.rate === 0).length;
  return [
    idle > 0 &&
      `Left out of the verdict, with no debug lines on one of the versions: ${counted(idle, 'devices')}.`,
    errorless > pairs.length / 2 && FEW_ERRORS,
  ].filter((note) => note !== false);
}

function notesOnMatching(sites: Site[]): (string | false)[] {
  const unmatched = (kind: Site['change'], cause: string): string | false => {
    const names = sites
      .filter(({ change }) => change === kind)
      .map(({ site, candidates }) => (candidates ? `${site} (${candidates.join(' or ')})` : site));
    return names.length > 0 && `Matched by number, as ${cause}: ${firstFew(names, MOST_NAMED)}.`;
  };
  return [
    sites.some(({ change }) => !change) && BY_NUMBER,
    unmatched('ambiguous', 'the file name is ambiguous'),
    unmatched('unknown', 'the repository has no such file and line'),
  ];
}
