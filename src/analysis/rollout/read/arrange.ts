import { describePosition, InputError } from '../../../errors.js';
import { quote } from '../../../text.js';
import {
  BETA,
  type EventData,
  OTHER,
  type Packets,
  type SiteCounts,
  STABLE,
  type Upgrade,
  type Versions,
} from '../data.js';
import type { Column } from './columns.js';
import type { Gathered } from './gathered.js';
import { BadRows } from './problems.js';

export interface Arranged {
  data: EventData;
  /** The packets, by their order of reading, that are copies of one logged no later. */
  repeats: number[];
  notes: string[];
}

/** By device, then by start and end, and among copies the first to be logged. */
function packetOrder({ packets, size }: Gathered, places: Int32Array): Int32Array {
  const [device, start, end, received] = [packets.device, packets.start, packets.end, packets.received].map(
    ({ values }) => values,
  );
  const bounds = new Int32Array(places.length + 1);
  for (let i = 0; i < size; i++) bounds[places[device[i]]]++;
  for (let place = 1; place < bounds.length; place++) bounds[place] += bounds[place - 1];
  const order = new Int32Array(size);
  for (let i = size - 1; i >= 0; i--) order[--bounds[places[device[i]]]] = i;
  const byTime = (a: number, b: number): number =>
    start[a] - start[b] || end[a] - end[b] || received[a] - received[b] || a - b;
  for (let place = 0; place < places.length; place++)
    order.subarray(bounds[place], bounds[place + 1]).sort(byTime);
  return order;
}

function sitesAsText(gathered: Gathered, packet: number): string {
  const { site, count } = gathered.sites;
  const [from, to] = gathered.siteRange(packet);
  const entries = Array.from(
    { length: to - from },
    (_, i) => `${site.values[from + i]}:${count.values[from + i]}`,
  );
  return entries.sort().join();
}

function conflictBetween(gathered: Gathered, first: number, copy: number): InputError | undefined {
  const { device, version, start, errors, debugs, total } = gathered.packets;
  const differs = ({ values }: Column): boolean => values[first] !== values[copy];
  const isRecounted =
    [errors, debugs, total].some(differs) || sitesAsText(gathered, first) !== sitesAsText(gathered, copy);
  if (!isRecounted && !differs(version)) return undefined;
  const name = quote(gathered.devices.list[device.values[copy]]);
  const time = new Date(start.values[copy]).toISOString();
  const other = describePosition(gathered.positionOf(first));
  return new InputError(
    `the packet of ${name} from ${time} is also at ${other}, with ${isRecounted ? 'other counts' : 'another version'}`,
    'Remove the wrong copy. Data from two fleets needs different device ids.',
  );
}

function withoutRepeats(gathered: Gathered, order: Int32Array): { kept: Int32Array; repeats: number[] } {
  const { packets } = gathered;
  const [device, start, end] = [packets.device.values, packets.start.values, packets.end.values];
  const conflicts = new BadRows();
  const repeats: number[] = [];
  let last = -1;
  const kept = order.filter((i) => {
    if (last < 0 || device[i] !== device[last] || start[i] !== start[last] || end[i] !== end[last]) {
      last = i;
      return true;
    }
    const conflict = conflictBetween(gathered, last, i);
    if (conflict) conflicts.add(gathered.positionOf(i), conflict);
    repeats.push(i);
    return false;
  });
  conflicts.throwIfAny();
  return { kept, repeats };
}

function packetsOf({ packets }: Gathered, kept: Int32Array, places: Int32Array, roles: number[]): Packets {
  const picked = ({ values }: Column): Float64Array => {
    const result = new Float64Array(kept.length);
    for (let i = 0; i < kept.length; i++) result[i] = values[kept[i]];
    return result;
  };
  return {
    device: kept.map((i) => places[packets.device.values[i]]),
    version: new Uint8Array(kept.map((i) => roles[packets.version.values[i]])),
    start: picked(packets.start),
    end: picked(packets.end),
    received: picked(packets.received),
    errors: picked(packets.errors),
    debugs: picked(packets.debugs),
  };
}

function sitesOf(gathered: Gathered, kept: Int32Array, { device, version }: Packets): SiteCounts {
  const hasRunBeta = new Uint8Array(gathered.devices.list.length);
  for (let i = 0; i < kept.length; i++) if (version[i] === BETA) hasRunBeta[device[i]] = 1;
  const { names, places } = gathered.siteNames.sorted();
  const [{ values: sites, length: most }, { values: counts }] = [gathered.sites.site, gathered.sites.count];
  const [packet, site, count] = [new Int32Array(most), new Int32Array(most), new Float64Array(most)];
  let size = 0;
  for (let i = 0; i < kept.length; i++) {
    if (!hasRunBeta[device[i]] || version[i] === OTHER) continue;
    const range = gathered.siteRange(kept[i]);
    for (let entry = range[0]; entry < range[1]; entry++, size++) {
      packet[size] = i;
      site[size] = places[sites[entry]];
      count[size] = counts[entry];
    }
  }
  return {
    names,
    packet: packet.subarray(0, size),
    site: site.subarray(0, size),
    count: count.subarray(0, size),
  };
}

function firstOfEachDevice(upgrades: Upgrade[]): Upgrade[] {
  const inOrder = upgrades.toSorted((a, b) => a.device - b.device || a.time - b.time);
  return inOrder.filter(({ device }, i) => device !== inOrder[i - 1]?.device);
}

/** Puts events in the order that the verdict needs, each packet once. */
export function arrange(gathered: Gathered, { beta, stable }: Versions): Arranged {
  const { names: devices, places } = gathered.devices.sorted();
  const roles = gathered.versions.list.map((name) =>
    name === beta ? BETA : name === stable ? STABLE : OTHER,
  );
  const { kept, repeats } = withoutRepeats(gathered, packetOrder(gathered, places));
  const packets = packetsOf(gathered, kept, places, roles);
  const told = gathered.upgrades.filter(({ version }) => roles[version] === BETA);
  const timed = told.flatMap(({ device, time, attributes }) =>
    time === undefined ? [] : { device: places[device], time, attributes },
  );
  const untimed = told.length - timed.length;
  return {
    data: {
      kind: 'events',
      devices,
      packets,
      sites: sitesOf(gathered, kept, packets),
      upgrades: firstOfEachDevice(timed),
    },
    repeats,
    notes:
      untimed > 0 ? [`Upgrade events without a timestamp can't be used, and the data has ${untimed}.`] : [],
  };
}
