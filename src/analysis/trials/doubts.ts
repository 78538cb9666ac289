import { densestCluster } from '../../statistics/cluster.js';
import { quote } from '../../text.js';
import { firstFew, grouped } from '../../words.js';
import { type History, type TrialRecord, UNNAMED } from './record.js';

// The statistics hold only for runs of one system, each as likely to fail as the next.

/** How often a sample of independent runs may get a warning of clusters. */
const FALSE_ALARMS = 0.01;
const VERSIONS_NAMED = 5;

function mixedVersions({ source, tests }: TrialRecord): string[] {
  const mixed = [...tests.values()].filter(({ versions }) => versions.size > 1);
  const versions = [...new Set(mixed.flatMap(({ versions }) => [...versions]))].sort();
  if (versions.length === 0) return [];
  const named = firstFew(versions.map(quote), VERSIONS_NAMED);
  return [`The runs mix the versions ${named} (${source}), so the rate is that of no one version.`];
}

function describeCluster({ times, failed }: History, alpha: number): string | undefined {
  const order = [...times.keys()].sort((a, b) => times[a] - times[b]);
  const cluster = densestCluster(order.map((index) => failed[index]));
  if (!cluster || cluster.p >= alpha) return undefined;
  const { first, last, events } = cluster;
  const [from, to] = [first, last].map(
    (place) => `${new Date(times[order[place]]).toISOString().slice(0, 19)}Z`,
  );
  const share = `${grouped(events)} of ${grouped(failed.filter(Boolean).length)}`;
  return `${share} are in ${grouped(last - first + 1)} of the ${grouped(times.length)} runs, from ${from} to ${to}`;
}

function clusters({ source, tests }: TrialRecord): string[] {
  const failing = [...tests].filter(([, { failures }]) => failures > 0);
  return failing.flatMap(([name, history]) => {
    const cluster = describeCluster(history, FALSE_ALARMS / failing.length);
    const subject = name === UNNAMED ? 'The failures' : `The failures of ${quote(name)}`;
    return cluster ? [`${subject} cluster in time (${source}): ${cluster}. The bug may not be random.`] : [];
  });
}

export function doubtsAbout(record: TrialRecord): string[] {
  return [...record.warnings, ...mixedVersions(record), ...clusters(record)];
}
