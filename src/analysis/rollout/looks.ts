import { type Decision, decide } from './decision.js';
import { type History, HOUR, isoTime } from './history.js';
import { silenceAt } from './silence.js';
import { compareAt } from './windows.js';

/** In hours after the first upgrade. */
export const DEFAULT_LOOKS = [24, 48, 72];

export const timeOfLook = ({ start }: History, hours: number): number => start + hours * HOUR;

/** Takes the looks that the data reaches, in order, up to the first that decides. */
export function takeLooks(history: History, planned: number[]): Decision[] {
  const decisions: Decision[] = [];
  for (const hours of planned) {
    const time = timeOfLook(history, hours);
    if (time > history.end) break;
    const { pairs, controls, horizon } = compareAt(history, time);
    const { look, moreDevices } = decide({
      pairs,
      controls,
      looks: planned.length,
      hours: Math.min(hours, (horizon - history.start) / HOUR),
      silence: silenceAt(history, time),
    });
    decisions.push({ look: { hours, time: isoTime(time), ...look }, moreDevices });
    if (look.verdict !== 'inconclusive') break;
  }
  return decisions;
}
