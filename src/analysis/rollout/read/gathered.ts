import type { Position } from '../../../errors.js';
import { Column, Names } from './columns.js';
import { COUNTERS, countOf, type Event, type Fields, fieldsOf, nameOf, timeOf, UPGRADE } from './event.js';
import { unexpected } from './problems.js';

export interface UpgradeEvent {
  device: number;
  version: number;
  time: number | undefined;
  attributes: Record<string, string>;
}

/** The packets that came from one file. */
export interface FilePart {
  file: string;
  from: number;
  to: number;
}

type ColumnName = keyof Gathered['packets'] | keyof Gathered['sites'];

/** What one thread gathered, in a form that can be sent to another. */
export interface Part {
  names: [devices: string[], versions: string[], sites: string[]];
  columns: Record<ColumnName, Float64Array>;
  upgrades: UpgradeEvent[];
}

/** Sites are those of ERROR and CRITICAL lines. */
const isSite = (key: string): boolean => key[0] === '[' && (key.startsWith('[E].') || key.startsWith('[C].'));

/** What the verdict needs of each event, in the order of reading, with any repeats. */
export class Gathered {
  readonly devices = new Names();
  readonly versions = new Names();
  readonly siteNames = new Names();
  readonly upgrades: UpgradeEvent[] = [];
  readonly packets = {
    device: new Column(),
    version: new Column(),
    start: new Column(),
    end: new Column(),
    received: new Column(),
    errors: new Column(),
    debugs: new Column(),
    /** The sum of all its counts, by which a changed copy shows. */
    total: new Column(),
    /** Where its sites end in `sites`. */
    sitesEnd: new Column(),
    line: new Column(),
  };
  readonly sites = { site: new Column(), count: new Column() };
  private readonly files: { file: string; firstPacket: number }[] = [];

  get size(): number {
    return this.packets.device.length;
  }

  beginFile(file: string): void {
    this.files.push({ file, firstPacket: this.size });
  }

  add({ name, device, time, data, attributes }: Event, line: number): void {
    if (name !== COUNTERS && name !== UPGRADE) return;
    const fields = data as Fields;
    const number = this.devices.numberOf(device as string);
    const version = this.versions.numberOf(nameOf('firmwareVersion', fields.firmwareVersion));
    if (name === COUNTERS) this.addPacket(number, version, time, fields, line);
    else this.upgrades.push({ device: number, version, time, attributes: attributes ?? {} });
  }

  toPart(): Part {
    const columns = this.columns().map(([name, { values, length }]) => [name, values.slice(0, length)]);
    const names: Part['names'] = [this.devices.list, this.versions.list, this.siteNames.list];
    return { names, columns: Object.fromEntries(columns), upgrades: this.upgrades };
  }

  addPart({ names, columns, upgrades }: Part, linesBefore: number): void {
    const [devices, versions, sites] = [this.devices, this.versions, this.siteNames].map((ours, i) =>
      names[i].map((name) => ours.numberOf(name)),
    );
    const { device, version, sitesEnd, line, site } = columns;
    for (let i = 0; i < device.length; i++) {
      device[i] = devices[device[i]];
      version[i] = versions[version[i]];
      sitesEnd[i] += this.sites.site.length;
      line[i] += linesBefore;
    }
    for (let i = 0; i < site.length; i++) site[i] = sites[site[i]];
    for (const [name, column] of this.columns()) column.append(columns[name]);
    for (const each of upgrades)
      this.upgrades.push({ ...each, device: devices[each.device], version: versions[each.version] });
  }

  fileParts(): FilePart[] {
    return this.files.map(({ file, firstPacket }, i) => ({
      file,
      from: firstPacket,
      to: this.files[i + 1]?.firstPacket ?? this.size,
    }));
  }

  positionOf(packet: number): Position {
    const file = this.files.findLast(({ firstPacket }) => firstPacket <= packet)?.file as string;
    return { file, line: this.packets.line.values[packet], column: 1 };
  }

  /** Where a packet's sites begin and end in `sites`. */
  siteRange(packet: number): [number, number] {
    const ends = this.packets.sitesEnd.values;
    return [packet === 0 ? 0 : ends[packet - 1], ends[packet]];
  }

  private columns(): [ColumnName, Column][] {
    return Object.entries({ ...this.packets, ...this.sites }) as [ColumnName, Column][];
  }

  private addPacket(
    device: number,
    version: number,
    time: number | undefined,
    data: Fields,
    line: number,
  ): void {
    const { packets } = this;
    const start = timeOf('startTime', data.startTime);
    const end = timeOf('endTime', data.endTime);
    if (end < start)
      throw unexpected('endTime', data.endTime, `no earlier than the startTime, ${data.startTime}`);
    const counts = fieldsOf('counts', data.counts);
    const errors = countOf('ERROR', counts.ERROR);
    const debugs = countOf('DEBUG', counts.DEBUG);
    packets.total.push(this.addSites(counts));
    packets.sitesEnd.push(this.sites.site.length);
    packets.device.push(device);
    packets.version.push(version);
    packets.start.push(start);
    packets.end.push(end);
    packets.received.push(time ?? end);
    packets.errors.push(errors);
    packets.debugs.push(debugs);
    packets.line.push(line);
  }

  /** Gives the sum of all the counts. */
  private addSites(counts: Fields): number {
    let total = 0;
    for (const key in counts) {
      const value = counts[key];
      total += Math.trunc(typeof value === 'object' ? 0 : (value as number)) || 0;
      const count = isSite(key) ? countOf(key, value) : 0;
      if (count === 0) continue;
      this.sites.site.push(this.siteNames.numberOf(key));
      this.sites.count.push(count);
    }
    return total;
  }
}
