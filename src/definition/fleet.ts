import type { Position } from '../errors.js';
import { parseExpression } from '../expression/parse.js';
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from './duration.js';
import type { Fields, FieldsWith } from './fields.js';
import * as schema from './fleet-schema.js';
import { LIMITS } from './limits.js';
import type { Affected, Channel, EntityType, Expression, Firmware, Fleet } from './model.js';
import { Names } from './names.js';
import { readEntitySpace } from './space.js';

export type FleetFields = Fields<typeof schema.fleet.shape>;
type FirmwareFields = Fields<typeof schema.firmware.shape>;

export const TERMINAL = 'terminal';
export const DEVICE_ID = 'device.id';
const CHANNELS: Channel[] = ['beta', 'stable'];

const DEFAULT_SITES = new Map([
  ['EventsManager.423', 2],
  ['GPSManager.259', 1],
  ['SlaveCommsDispatcher.158', 2],
  ['SlaveCommsDispatcher.311', 1],
  ['SlaveCommsDispatcher.395', 1],
]);

const written = (source: string, at: Position): Expression => ({ syntax: parseExpression(source), at });

export function readTerminals(fields: FleetFields): EntityType {
  const { at } = fields;
  const defaults: [string, Expression][] = [
    ['service.name', written(`"${TERMINAL}"`, at)],
    [DEVICE_ID, written('counter("T")', at)],
  ];
  return {
    name: TERMINAL,
    at,
    count: fields.number('count') ?? 1,
    attributes: new Map([...defaults, ...fields.attributes('attributes', 'entity')]),
    space: readEntitySpace(fields.reader, fields.node('space'), fields.entries('attributes')),
    children: new Map(),
    operations: [],
    modifications: [],
  };
}

/** `count` is the number of terminals, which an option may have replaced. */
export function readFleet(fields: FleetFields, count: number): Fleet {
  const { reader, at } = fields;
  const beta = fields.number('beta') ?? 0;
  if (beta > count)
    reader.report(fields.placeOf('beta'), `"beta" is ${beta}, and the fleet has only ${count} terminals`);
  const trait = (key: 'usage' | 'errorRate' | 'signal', usual: string): Expression =>
    reader.expression(fields.node(key), 'number') ?? written(usual, at);
  const drift = fields.object('drift', schema.drift);
  const silent = fields.object('silent', schema.silent);

  return {
    at,
    beta,
    usage: trait('usage', 'logNormal(360000, 3700000)'),
    errorRate: trait('errorRate', 'logNormal(20, 205)'),
    signal: trait('signal', 'normal(16, 5)'),
    drift: {
      day: drift?.number('day') ?? 0.5,
      version: drift?.number('version') ?? 0.3,
      fleet: drift?.number('fleet') ?? 0,
    },
    badDays: readBadDays(fields),
    uploads: readUploads(fields.object('uploads', schema.uploads)),
    silent: { share: silent?.number('share') ?? 0, within: silent?.time('within', SECOND) ?? 0 },
    firmware: readVersions(fields, beta),
    rollOutEvery: fields.time('rollOutEvery', SECOND) ?? 2 * MINUTE,
    pauseAt: fields.time('pauseAt', SECOND) ?? Infinity,
    metrics: fields.get('metrics') ?? false,
  };
}

function readBadDays(fleet: FleetFields): Fleet['badDays'] {
  const days = new Names(fleet.reader, 'bad day');
  return new Map(
    fleet.objects('badDays', schema.badDay, 'a bad day').map((fields) => {
      const day = fields.number('day');
      days.declare(day?.toString(), fields.placeOf('day'));
      return [(day ?? 1) - 1, fields.number('factor') ?? 1];
    }),
  );
}

function readUploads(fields: Fields<typeof schema.uploads.shape> | undefined): Fleet['uploads'] {
  const type = schema.uploads.shape.beta.def.innerType.def.element;
  const beta = (fields?.items('beta') ?? []).flatMap((node) => {
    const every = fields?.reader.time(node, type, 'beta', SECOND);
    if (every === undefined || (DAY % every === 0 && every % MINUTE === 0)) return every ?? [];
    const message = `uploads every ${formatDuration(every)} are not whole minutes that divide a day`;
    return fields?.reader.report(node.at, message, 'Write a time such as 30m, 2h or 12h.') ?? [];
  });
  return {
    beta: beta.length > 0 ? beta : [2, 4, 8, 12].map((hours) => hours * HOUR),
    late: fields?.number('late') ?? 0,
    lateBy: fields?.time('lateBy', SECOND) ?? 6 * HOUR,
    lost: fields?.number('lost') ?? 0,
  };
}

function readVersions(fleet: FleetFields, beta: number): Firmware[] {
  const { reader } = fleet;
  const all = fleet.objects('firmware', schema.firmware, 'a firmware version');
  if (fleet.node('firmware') && fleet.isBlank('firmware'))
    reader.report(fleet.placeOf('firmware'), 'a fleet needs a firmware version');

  const names = new Names(reader, 'firmware version');
  const versions: Firmware[] = [];
  for (const fields of reader.limited(all, LIMITS.firmware, 'firmware versions')) {
    names.declare(fields.get('version'), fields.placeOf('version'));
    const bricks = fields.object('bricks', schema.affected);
    versions.push({
      version: fields.get('version') ?? '',
      starts: readStarts(fields, versions, beta),
      sites: readSites(fields) ?? versions.at(-1)?.sites ?? DEFAULT_SITES,
      regressions: fields.objects('regressions', schema.regression, 'a regression').map((each) => {
        const [factor, site] = [each.number('factor') ?? 1, each.get('site')];
        if (site !== undefined) checkSite(fields, site, each.placeOf('site'));
        if (site !== undefined && factor < 1)
          reader.report(
            each.placeOf('factor'),
            'a site can only add errors, so the factor must be at least 1',
          );
        return { ...readAffected(each), factor, site };
      }),
      bricks: bricks && readAffected(bricks),
    });
  }
  return versions;
}

function readStarts(fields: FirmwareFields, earlier: Firmware[], beta: number): Firmware['starts'] {
  const { reader } = fields;
  if (earlier.length === 0) {
    for (const key of [...CHANNELS, 'bricks'] as const)
      if (fields.node(key))
        reader.report(
          fields.placeOf(key),
          `every terminal starts on the first version, so it takes no "${key}"`,
        );
    return {};
  }
  if (!CHANNELS.some((channel) => fields.has(channel)))
    reader.report(fields.at, 'this version is never rolled out', 'Add when, such as "beta: 7d".');
  if (fields.has('beta') && beta === 0)
    reader.report(fields.placeOf('beta'), 'no terminal is on the Beta channel', 'Give the fleet "beta: 30".');
  const starts = { beta: fields.time('beta', SECOND), stable: fields.time('stable', SECOND) };
  for (const channel of CHANNELS) {
    const rival = earlier.find((other) => (other.starts[channel] ?? -1) >= (starts[channel] ?? Infinity));
    if (rival)
      reader.report(fields.placeOf(channel), `the roll-out must begin after that of ${rival.version}`);
  }
  return starts;
}

function checkSite({ reader }: FirmwareFields, site: string, at: Position): void {
  if (!/^[^[].*\.\d+$/.test(site))
    reader.report(at, `found the site "${site}", expected a file and a line, such as GPSManager.259`);
}

function readSites(fields: FirmwareFields): Firmware['sites'] | undefined {
  const sites = fields.reader.limited(fields.counts('sites'), LIMITS.sites, 'sites');
  if (sites.length === 0) return undefined;
  for (const { key, at } of sites) checkSite(fields, key, at);

  if (sites.every(({ count }) => count === 0))
    return fields.reader.report(fields.placeOf('sites'), 'every site has the weight 0');
  return new Map(sites.map(({ key, count = 0 }) => [key, count]));
}

function readAffected(fields: FieldsWith<typeof schema.affected.shape>): Affected {
  fields.atMostOne('share', 'devices');
  return {
    at: fields.at,
    where: fields.reader.expression(fields.node('where'), 'condition'),
    share: fields.number('share') ?? 1,
    devices: fields.number('devices'),
  };
}
