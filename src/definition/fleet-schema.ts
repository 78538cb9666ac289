import * as z from 'zod/mini';
import {
  between,
  delay,
  flag,
  formula,
  mapOf,
  name,
  optional,
  period,
  required,
  share,
  text,
  value,
  whole,
} from './field-types.js';
import { LIMITS } from './limits.js';
import { entitySpace } from './space-schema.js';

const factor = between(0, 1e6);
const spread = between(0, 3);

export const affected = z.strictObject({
  where: optional(text, 'A condition on the terminal, such as attr("modem") == "sim900". By default, all.'),
  share: optional(share, 'The chance for each of those terminals. Default 1.'),
  devices: optional(
    whole(0),
    'In place of a share: exactly this many Beta terminals, and that share of the rest.',
  ),
});

export const regression = z.strictObject({
  factor: required(factor, 'How many times as many errors they log.'),
  site: optional(name, 'The File.line that logs the further errors. By default, all sites do.'),
  ...affected.shape,
});

export const firmware = z.strictObject({
  version: required(name, 'Such as 4264-548923b591c6.'),
  beta: optional(delay, "When its roll-out to the Beta channel begins, on the run's clock."),
  stable: optional(delay, 'The same for the Stable channel.'),
  sites: optional(
    mapOf(between(0, 1e9)),
    'A weight for each File.line that logs errors. By default, as in the version before.',
  ),
  regressions: optional(z.array(regression), 'The further errors that it causes.'),
  bricks: optional(affected, 'The terminals that never start again after installing it.'),
});

export const drift = z.strictObject({
  day: optional(
    spread,
    "How a terminal's error rate varies from day to day, as the sd of its log. Default 0.5.",
  ),
  version: optional(spread, 'The same from version to version. Default 0.3.'),
  fleet: optional(spread, 'The same from day to day, for the whole fleet at once. Default 0.'),
});

export const badDay = z.strictObject({
  day: required(whole(1), 'The day in UTC, counting that of the start as 1.'),
  factor: required(factor, 'How many times as many errors every terminal logs.'),
});

export const uploads = z.strictObject({
  beta: optional(
    z.array(period),
    'How often Beta terminals upload, which take these in turn. Default 2h, 4h, 8h, 12h.',
  ),
  late: optional(share, 'The chance that an upload is late. Default 0.'),
  lateBy: optional(period, 'It is late by a third, two thirds or all of this. Default 6h.'),
  lost: optional(share, 'The chance that an upload is lost. Default 0.'),
});

export const silent = z.strictObject({
  share: required(share, 'The share of the terminals that fall silent for good, whatever their firmware.'),
  within: required(period, 'Each does so at a random time before this.'),
});

export const fleet = z.strictObject({
  count: required(
    whole(1, LIMITS.entities),
    'How many terminals there are. Their entity type is "terminal".',
  ),
  beta: optional(whole(0), 'How many of them are on the Beta channel. Default 0.'),
  attributes: optional(
    mapOf(value),
    'Their attributes, beside service.name and device.id, which have defaults.',
  ),
  space: entitySpace,
  usage: optional(formula, "A terminal's debug lines a day. Default logNormal(360000, 3700000)."),
  errorRate: optional(
    formula,
    "A terminal's errors for each million debug lines. Default logNormal(20, 205).",
  ),
  signal: optional(formula, "A terminal's usual signal strength, from 0 to 32. Default normal(16, 5)."),
  drift: optional(drift, 'How error rates vary by chance.'),
  badDays: optional(z.array(badDay), 'Days on which the whole fleet logs more errors.'),
  uploads: optional(uploads, 'When counters reach the server.'),
  silent: optional(silent, 'Terminals that stop reporting for reasons of their own.'),
  firmware: required(z.array(firmware), 'The versions, oldest first. Every terminal starts on the first.'),
  rollOutEvery: optional(
    period,
    'The time from telling one terminal of a channel to upgrade to telling the next. Default 2m.',
  ),
  pauseAt: optional(delay, 'No terminal is told to upgrade from this time on.'),
  metrics: optional(flag, 'Whether the counters are also sent as metrics. Default false.'),
});
