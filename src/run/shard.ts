import { InputError } from '../errors.js';
import type { Shard } from '../signals/grid.js';

const MOST_SHARDS = 100_000;

/** As reports spell it. */
export const shardName = (text: string | undefined): string | undefined => text?.replaceAll(' ', '');

/** Reads `3/8`, which counts from 1. */
export function parseShard(text = '1/1'): Shard {
  const [, number, count] = (/^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text) ?? []).map(Number);
  if (number >= 1 && number <= count && count <= MOST_SHARDS) return { index: number - 1, count };
  throw new InputError(
    `the shard is "${text}", expected a part and a number of parts, such as 3/8`,
    `Parts count from 1, and there may be up to ${MOST_SHARDS}.`,
  );
}
