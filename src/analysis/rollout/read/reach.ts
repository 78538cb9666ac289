import type { FilePart, Gathered } from './gathered.js';

/** By when the device that was heard last should have sent its next packet. */
function reachOf({ packets }: Gathered, { from, to }: FilePart): number {
  let [last, due] = [-Infinity, Infinity];
  for (let i = from; i < to; i++) {
    const received = packets.received.values[i];
    const next = received + packets.end.values[i] - packets.start.values[i];
    if (received > last || (received === last && next < due)) [last, due] = [received, next];
  }
  return due;
}

/** For each file, the time after which its devices look silent. Without packets, that is never. */
export function reachesOf(gathered: Gathered): Map<string, number> {
  return new Map(gathered.fileParts().map((part) => [part.file, reachOf(gathered, part)]));
}
