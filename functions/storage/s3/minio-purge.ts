import pMap from 'p-map';
import { sleep } from '../../../common/deadline.js';
import type { ObjectHead } from '../object-store.js';
import type { KeyVersion } from './listing-xml.js';
import { CHECKED_MS, isUpdate, SETTLED_MS } from './minio-update.js';
import type { S3Bucket } from './s3-bucket.js';

/*
 * The writer of an update judges it by the versions beneath it (see minio-update.ts). A purge that removed those before
 * the writer had looked would make a true update look false, and the writer would delete the file's only version. So a
 * purge that leaves a version above one that it removes waits until no writer can be misled.
 */

export interface PurgeCalls {
  head(key: string, versionId: string): Promise<ObjectHead | null>;
  signal?: AbortSignal;
}

/** Waits until the doomed among the versions, given in a listing's order, can go. Gives the keys that it waited for. */
export async function waitForWriters(
  bucket: S3Bucket,
  versions: KeyVersion[],
  doomed: KeyVersion[],
  { head, signal }: PurgeCalls,
): Promise<string[]> {
  if (bucket.isAws) return [];
  const isDoomed = new Set(doomed);
  const listedAt = bucket.serverTime;

  const measureWait = async (kept: KeyVersion, at: number): Promise<number> => {
    const { key, versionId, deleted, modifiedAt } = kept;
    const beneath = versions[at + 1];
    if (deleted || isDoomed.has(kept) || beneath?.key !== key || !isDoomed.has(beneath)) return 0;
    const age = Math.max(0, listedAt - modifiedAt.getTime());
    // Above a delete marker, the updates that follow this version are judged by what lies beneath it too.
    const isAboveMarker = !beneath.deleted && versions.slice(at).some((older) => older.key === key && older.deleted);
    if (isAboveMarker) return SETTLED_MS + CHECKED_MS - age;
    if (age >= CHECKED_MS || bucket.checkedUpdates.has(versionId)) return 0;
    const found = await head(key, versionId);
    return found && isUpdate(found) ? CHECKED_MS - age : 0;
  };

  const waits = await pMap(versions, measureWait, { concurrency: 16 });
  const longest = Math.max(0, ...waits);
  if (longest > 0) await sleep(longest, signal);
  return versions.filter((_, at) => (waits[at] as number) > 0).map(({ key }) => key);
}
