import { DAY } from '../../definition/duration.js';
import type { Firmware } from '../../definition/model.js';
import { poisson, quickExp, standardNormal } from '../../expression/distributions.js';
import { hashItem, keyOf, mix } from '../../expression/hash.js';
import { sum } from '../../numbers.js';
import type { Terminals } from './terminals.js';

/** Counters that belong together: the keys in a packet are a prefix and a label. */
export interface Family {
  prefix: string;
  labels: string[];
  /** As a metric: its name and unit, and the attribute that holds the label. */
  metric: string;
  unit: string;
  attribute: string;
}

const LEVELS: Family = {
  prefix: '',
  labels: ['ERROR', 'WARNING', 'INFO', 'DEBUG'],
  metric: 'terminal.log.lines',
  unit: '{line}',
  attribute: 'level',
};
const BIT_ERRORS: Family = {
  prefix: 'CSQ.BitErrors.',
  labels: ['0', '1', '2', '3', '4', '5'],
  metric: 'terminal.csq.bit_errors',
  unit: '{reading}',
  attribute: 'bucket',
};
const STRENGTH: Family = {
  prefix: 'CSQ.SignalStrength.',
  labels: ['0-5', '6-11', '12-17', '18-23', '24-29', '30-32'],
  metric: 'terminal.csq.signal_strength',
  unit: '{reading}',
  attribute: 'bucket',
};
const CONNECTIONS: Family = {
  prefix: 'GPRS.TimeToConnect.',
  labels: ['0-20', '20-40', '40-60', '60-80'],
  metric: 'terminal.gprs.time_to_connect',
  unit: '{connection}',
  attribute: 'bucket',
};

/** Where each family begins among the counts. The sites come last, since their number varies. */
const [ERROR, WARNING, INFO, DEBUG, FIRST_BIT_ERROR, FIRST_STRENGTH, FIRST_CONNECTION, FIRST_SITE] = [
  0, 1, 2, 3, 4, 10, 16, 20,
];

const [WARNINGS_PER_DEBUG, INFOS_PER_DEBUG] = [0.004, 0.054];
const [READINGS_A_DAY, CONNECTIONS_A_DAY] = [48, 2];
const [STRENGTH_BUCKET, STRENGTH_SPREAD] = [6, 5];

/** A version's errors, by site. */
interface Errors {
  driftKey: number;
  shares: Float64Array;
  /** A site of -1 stands for all. */
  regressions: { affected: Uint8Array; factor: number; site: number }[];
}

/** Draws one packet's counters at a time, into arrays that generated code reads. */
export class Counters {
  readonly families: Family[];
  readonly counts: Float64Array;
  /** The packet's version, and when its counters began and ended. */
  readonly packet = new Float64Array(3);
  private readonly versions: Errors[];
  private readonly means: Float64Array;
  private readonly keys: Record<'counts' | 'day' | 'fleet', number>;
  /** What each counter adds to a packet's bits. It comes from the name, so that a new site shifts no other. */
  private readonly salts: Int32Array;

  constructor(private readonly terminals: Terminals) {
    const { firmware } = terminals.fleet;
    const named = firmware.flatMap(({ sites, regressions }) => [
      ...sites.keys(),
      ...regressions.flatMap(({ site }) => site ?? []),
    ]);
    const sites = [...new Set(named)].sort();
    const siteFamily = {
      prefix: '[E].',
      labels: sites,
      metric: 'terminal.errors',
      unit: '{line}',
      attribute: 'site',
    };
    this.families = [LEVELS, BIT_ERRORS, STRENGTH, CONNECTIONS, siteFamily];
    this.salts = Int32Array.from(
      this.families.flatMap(({ prefix, labels }) => labels.map((label) => keyOf(prefix, label))),
    );
    this.counts = new Float64Array(this.salts.length);
    this.means = new Float64Array(this.salts.length);
    this.versions = firmware.map((each) => this.errorsOf(each, sites));
    this.keys = {
      counts: terminals.keyFor('counts'),
      day: terminals.keyFor('day'),
      fleet: terminals.keyFor('shock'),
    };
  }

  /** Fills in the packet that a terminal's counters make when they are reset at `end`. */
  draw(terminal: number, end: number): void {
    const { terminals, counts, means, packet, salts } = this;
    const version = terminals.versionBefore(terminal, end);
    const from = terminals.resetBefore(terminal, end);
    packet[0] = version;
    packet[1] = from;
    packet[2] = end;
    const days = (end - from) / DAY;
    const debugs = terminals.usage[terminal] * days;
    means[WARNING] = debugs * WARNINGS_PER_DEBUG;
    means[INFO] = debugs * INFOS_PER_DEBUG;
    means[DEBUG] = debugs;
    this.expectRadio(terminals.signal[terminal], days);
    this.expectErrors(terminal, version, debugs * this.errorRate(terminal, version, from));
    const bits = hashItem(this.keys.counts, terminal, end / 1e6, 0);
    let errors = 0;
    for (let i = WARNING; i < counts.length; i++) {
      counts[i] = means[i] > 0 ? poisson(mix(bits ^ salts[i]), means[i]) : 0;
      if (i >= FIRST_SITE) errors += counts[i];
    }
    counts[ERROR] = errors;
  }

  private errorsOf({ version, sites, regressions }: Firmware, all: string[]): Errors {
    const total = sum(sites.values());
    return {
      driftKey: this.terminals.keyFor('version', version),
      shares: Float64Array.from(all, (site) => (sites.get(site) ?? 0) / total),
      regressions: regressions.map((regression, i) => ({
        affected: this.terminals.select(regression, 'regression', version, i),
        factor: regression.factor,
        site: regression.site === undefined ? -1 : all.indexOf(regression.site),
      })),
    };
  }

  /** Errors for each debug line, before any regression. No packet spans midnight. */
  private errorRate(terminal: number, version: number, from: number): number {
    const { terminals, keys } = this;
    const { drift, badDays } = terminals.fleet;
    const day = Math.floor((from + terminals.timeOfStart) / DAY) | 0;
    const noise =
      drift.day * standardNormal(mix(hashItem(keys.day, terminal, day, 0))) +
      drift.version * standardNormal(mix(hashItem(this.versions[version].driftKey, terminal, 0, 0))) +
      drift.fleet * standardNormal(mix(hashItem(keys.fleet, 0, day, 0)));
    return (terminals.errorRate[terminal] / 1e6) * quickExp(noise) * (badDays.get(day) ?? 1);
  }

  private expectErrors(terminal: number, version: number, usual: number): void {
    const { means } = this;
    const { shares, regressions } = this.versions[version];
    let everywhere = usual;
    for (const { affected, factor, site } of regressions)
      if (affected[terminal] && site < 0) everywhere *= factor;
    for (let site = 0; site < shares.length; site++) means[FIRST_SITE + site] = everywhere * shares[site];
    for (const { affected, factor, site } of regressions)
      if (affected[terminal] && site >= 0) means[FIRST_SITE + site] += everywhere * (factor - 1);
  }

  /** A weak signal brings more bit errors and slower connections. */
  private expectRadio(signal: number, days: number): void {
    const { means } = this;
    const weakness = 0.6 - signal / 60;
    let total = 0;
    for (let i = FIRST_STRENGTH; i < FIRST_CONNECTION; i++) {
      const distance = ((i - FIRST_STRENGTH + 0.5) * STRENGTH_BUCKET - signal) / STRENGTH_SPREAD;
      means[i] = quickExp((-distance * distance) / 2);
      total += means[i];
    }
    for (let i = FIRST_STRENGTH; i < FIRST_CONNECTION; i++) means[i] *= (READINGS_A_DAY * days) / total;
    this.expectFalling(FIRST_BIT_ERROR, FIRST_STRENGTH, READINGS_A_DAY * days, weakness / 2);
    this.expectFalling(FIRST_CONNECTION, FIRST_SITE, CONNECTIONS_A_DAY * days, weakness);
  }

  /** Each bucket passes a share of what is left on to those after it. */
  private expectFalling(first: number, end: number, total: number, share: number): void {
    let left = total;
    for (let i = first; i < end - 1; i++, left *= share) this.means[i] = left * (1 - share);
    this.means[end - 1] = left;
  }
}
