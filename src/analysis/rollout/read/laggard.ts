import { greatest } from '../../../numbers.js';
import type { FilePart, Gathered } from './gathered.js';

/** A growing file that is behind the others. Its devices would look silent at any later look. */
export interface Laggard {
  file: string;
  /** When its last packet arrived, and by when that packet's device should have sent the next. */
  last: number;
  due: number;
}

function extentOf({ packets }: Gathered, { file, from, to }: FilePart): Laggard & { first: number } {
  const extent = { file, first: Infinity, last: -Infinity, due: -Infinity };
  for (let i = from; i < to; i++) {
    const received = packets.received.values[i];
    const due = received + packets.end.values[i] - packets.start.values[i];
    extent.first = Math.min(extent.first, received);
    if (received > extent.last || (received === extent.last && due < extent.due))
      [extent.last, extent.due] = [received, due];
  }
  return extent;
}

/** The file that is furthest behind, if any is. `db` holds what the files held before, and so doesn't count. */
export function findLaggard(gathered: Gathered, db: string | undefined): Laggard | undefined {
  const extents = gathered
    .fileParts()
    .filter(({ file, from, to }) => file !== db && from < to)
    .map((part) => extentOf(gathered, part));
  const end = greatest(extents.map(({ last }) => last));
  const latestBeginning = greatest(extents.map(({ first }) => first));
  // A file is finished if another took over from it, as when logs are rotated.
  const open = extents.filter(({ first, last }) => latestBeginning <= (first + last) / 2);
  return open.filter(({ due }) => due < end).sort((a, b) => a.due - b.due)[0];
}
