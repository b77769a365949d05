import type { BigIntStats } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf } from '../../../common/paths.js';
import { createdAt, getCreationTime } from '../creation-time.js';
import type { DiskVersion } from './disk-history.js';
import { statBlocking } from './disk-io.js';

/* Another program's change may be noticed days later. These date it by when it happened, as far as the disk tells. */

const keepInOrder = (time: bigint, previous: DiskVersion | undefined, now: number): number =>
  Math.max(previous?.modifiedAt ?? 0, Math.min(Number(time), now));

/**
 * A write is dated by the change time, since `mv`, `cp -p` and `unzip` bring an older modification time along. If the
 * name had no file that we know of, one may still have been there since it was born or last modified.
 */
export function describeOutsideWrite(
  stats: BigIntStats,
  previous: DiskVersion | undefined,
  now: number,
): Pick<DiskVersion, 'modifiedAt' | 'metadata'> {
  const earliest = Math.min(Number(stats.birthtimeMs), Number(stats.mtimeMs));
  return {
    modifiedAt: keepInOrder(stats.ctimeMs, previous, now),
    metadata: createdAt(previous?.stamp ? (getCreationTime(previous) ?? 0) : earliest),
  };
}

/** A delete changes the nearest directory that outlasts it, so it came no later than that directory's last change. */
export function dateOutsideDelete(root: string, previous: DiskVersion, now: number): number {
  for (const directory of ['', ...ancestorsOf(previous.key)].reverse()) {
    const stats = statBlocking(join(root, directory));
    if (stats?.isDirectory()) return keepInOrder(stats.mtimeMs, previous, now);
  }
  return now;
}
