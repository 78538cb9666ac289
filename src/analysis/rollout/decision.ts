import { fisher } from '../../statistics/proportions.js';
import { grouped, timesText } from '../../words.js';
import { countSpikes, outliersOf, shockOf } from './exposure.js';
import {
  alphasOf,
  type Changes,
  devicesToSettle,
  estimateRatio,
  HALT_ABOVE,
  LEAST_PAIRS,
  PROMOTE_UNDER,
} from './ratio.js';
import type { Look, Ratio } from './result.js';
import type { Silence } from './silence.js';
import { LEAST_CONTROLS } from './windows.js';

const [HALTING_SPIKES, HALTING_OUTLIERS] = [2, 3];

/** Spikes and silence that are less likely than this by chance hold a promotion back. */
const DOUBTFUL_P = { spikes: 0.2, silence: 0.05 };

/** Without controls to say what is usual, this share of silent devices holds a promotion back. */
const DOUBTFUL_SILENCE = 0.1;

/** Over a short time most devices log no error on either version, and any release looks as good as the last. */
const LEAST_HOURS = { withControls: 12, without: 24 };

export interface Evidence extends Changes {
  /** How many looks share the chance of a wrong verdict. */
  looks: number;
  /** How long after the first upgrade the compared periods end. A table has neither this nor `silence`. */
  hours?: number;
  silence?: Silence;
}

export interface Decision {
  look: Look;
  moreDevices?: number;
}

const outOf = (count: number, all: number): string => `${grouped(count)} of ${grouped(all)}`;

const higherP = (k1: number, n1: number, k2: number, n2: number): number =>
  k1 > 0 && n2 > 0 ? fisher(k1, n1, k2, n2).greater : 1;

/** What one kind of evidence says: halt, or don't promote yet. If it has no objection, it says nothing. */
type Objection = { halts: boolean; reason: string } | undefined;

function ratioText({ estimate }: Ratio, { controls }: Evidence): string {
  const against = controls.length > 0 ? ', allowing for the change in the controls' : '';
  return `Beta logs ${timesText(estimate)} the errors of Stable${against}`;
}

function fromRatio(evidence: Evidence, ratio?: Ratio): Objection {
  const count = evidence.pairs.length;
  if (ratio && ratio.lower > 1 && ratio.estimate > HALT_ABOVE)
    return { halts: true, reason: `${ratioText(ratio, evidence)}, and at least ${timesText(ratio.lower)}.` };
  if (!ratio || count < LEAST_PAIRS) {
    const reason = `Too few devices: ${count || 'none'} can be compared on both versions, and it takes ${LEAST_PAIRS}.`;
    return { halts: false, reason };
  }
  if (ratio.upper < PROMOTE_UNDER) return undefined;
  const range = `${timesText(ratio.lower)} to ${timesText(ratio.upper)}`;
  const reason =
    `${ratioText(ratio, evidence)}, but it could be anything from ${range}, ` +
    `and a promotion needs under ${PROMOTE_UNDER}x.`;
  return { halts: false, reason };
}

function fromSpikes({ pairs, controls, looks }: Evidence): Objection {
  const shock = shockOf(controls);
  const [spikes, usual] = [countSpikes(pairs, shock), countSpikes(controls, shock)];
  const p = higherP(spikes, pairs.length, usual, controls.length);
  if (p > DOUBTFUL_P.spikes) return undefined;
  // Controls keep their version. Where any new one moves rates widely, Beta's spikes would always beat theirs.
  const standApart = outliersOf(pairs).length >= HALTING_SPIKES;
  return {
    halts: standApart && spikes >= HALTING_SPIKES && p < alphasOf(looks, true).halt,
    reason:
      `Errors rose tenfold or more on ${outOf(spikes, pairs.length)} Beta devices, ` +
      `against ${outOf(usual, controls.length)} controls.`,
  };
}

function fromOutliers({ pairs }: Evidence): Objection {
  const { length } = outliersOf(pairs);
  if (length === 0) return undefined;
  return {
    halts: length >= HALTING_OUTLIERS,
    reason: `Errors rose tenfold or more, and far more than on the rest, on ${outOf(length, pairs.length)} Beta devices.`,
  };
}

function fromSilence({ silence, looks }: Evidence): Objection {
  if (!silence) return undefined;
  const { told, silent, overdue, controls, silentControls } = silence;
  const pOf = (count: number): number => higherP(count, told, silentControls, controls);
  const against = controls > 0 ? `, against ${outOf(silentControls, controls)} controls` : '';
  const text = (count: number, state: string): string =>
    `${outOf(count, told)} devices that were told to upgrade ${state}${against}: they may be bricked.`;
  if (pOf(silent.length) < alphasOf(looks, true).halt)
    return { halts: true, reason: text(silent.length, 'went silent') };
  const missing = silent.length + overdue;
  const isDoubtful =
    controls < LEAST_CONTROLS ? missing > DOUBTFUL_SILENCE * told : pOf(missing) < DOUBTFUL_P.silence;
  return isDoubtful ? { halts: false, reason: text(missing, 'missed an upload or more') } : undefined;
}

function fromTime({ hours = Infinity, controls }: Evidence): Objection {
  const least = controls.length > 0 ? LEAST_HOURS.withControls : LEAST_HOURS.without;
  if (hours >= least) return undefined;
  return { halts: false, reason: `A promotion needs ${least} hours on Beta that can be compared.` };
}

/** The verdict of one look. */
export function decide(evidence: Evidence): Decision {
  const { pairs, controls, looks } = evidence;
  const ratio = estimateRatio(evidence, looks);
  const facts = { pairs: pairs.length, controls: controls.length, ...(ratio && { ratio }) };
  const onRatio = fromRatio(evidence, ratio);
  const onDevices = controls.length > 0 ? fromSpikes(evidence) : fromOutliers(evidence);
  const objections = [onRatio, onDevices, fromSilence(evidence), fromTime(evidence)].filter((each) => !!each);
  if (ratio && objections.length === 0) {
    const reason =
      `${ratioText(ratio, evidence)}, and at most ${timesText(ratio.upper)}, ` +
      `which is under the limit of ${PROMOTE_UNDER}x.`;
    return { look: { verdict: 'promote', reason, ...facts } };
  }
  const halting = objections.filter(({ halts }) => halts);
  const reason = (halting.length > 0 ? halting : objections).map((each) => each.reason).join(' ');
  if (halting.length > 0) return { look: { verdict: 'halt', reason, ...facts } };
  return {
    look: { verdict: 'inconclusive', reason, ...facts },
    moreDevices: onRatio && devicesToSettle(evidence, looks),
  };
}
