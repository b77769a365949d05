import { AfsError, ignoring } from '../../../common/errors.js';
import { checkMode, conditionFailed, type ObjectHead, type VersionInfo, type Written } from '../object-store.js';
import type { S3Bucket } from './s3-bucket.js';
import { deleteVersion, versionsOfKey } from './s3-versions.js';

/*
 * MinIO takes `If-Match` on a missing key as met, so an edit that a delete overtakes would bring the file back. With
 * versioning, a writer therefore looks at what lies beneath its new version, and takes that back if no file did.
 *
 * In that moment another writer may build on the false version. It must give up too, or the first writer's retry would
 * double its change. So each update carries a mark, and a marked version right above a delete marker is known to be false.
 * Its writer may have died, so after `SETTLED_MS` it counts as the file, and nobody starts to take one back that late.
 */

const UPDATE_MARK = 'afs-if-match';
export const SETTLED_MS = 4000;
const CHECK_LIMIT_MS = 2000;
/** By this age, an update's check has ended or counts no more. The server tells its time in whole seconds. */
export const CHECKED_MS = CHECK_LIMIT_MS + 1000;
const UPDATES_REMEMBERED = 256;
const VERSIONS_CHECKED = 32;

interface Update {
  key: string;
  etag: string;
  signal?: AbortSignal;
}

interface Calls {
  head(versionId?: string): Promise<ObjectHead | null>;
  put(metadata: Record<string, string>): Promise<Written>;
}

export const isUpdate = ({ metadata }: ObjectHead): boolean => UPDATE_MARK in metadata;

export async function putIfMatch(bucket: S3Bucket, update: Update, calls: Calls): Promise<Written> {
  const { key, etag, signal } = update;
  // Without versions nothing can be taken back, and a look just before the put is all that can be done.
  if (!bucket.hasShownVersions) checkMode({ kind: 'update', etag }, (await calls.head())?.etag);
  const written = await calls.put({ [UPDATE_MARK]: '1' });
  const { versionId } = written;
  if (!versionId) return written;
  const landedAt = performance.now();
  // The put has landed, so it stands if it cannot be checked.
  const isFalse = await revivesFile(bucket, update, versionId, calls).catch(ignoring());
  if (!isFalse || performance.now() - landedAt > CHECK_LIMIT_MS) {
    rememberChecked(bucket, versionId);
    return written;
  }
  await deleteVersion(bucket, key, versionId, signal).catch((cause) => {
    throw new AfsError('unavailable', 'Storage failed while a write was checked.', { cause, transient: true });
  });
  throw conditionFailed();
}

function rememberChecked({ checkedUpdates }: S3Bucket, versionId: string): void {
  checkedUpdates.add(versionId);
  const [oldest] = checkedUpdates;
  if (checkedUpdates.size > UPDATES_REMEMBERED) checkedUpdates.delete(oldest as string);
}

async function revivesFile(bucket: S3Bucket, { key, etag, signal }: Update, versionId: string, calls: Calls) {
  const { versions, next } = await versionsOfKey(bucket, key, { limit: VERSIONS_CHECKED, signal });
  const at = versions.findIndex((version) => version.versionId === versionId);
  const own = versions[at];
  // The put's answer may have been slow, and a purge waits only for so long.
  const isInTime = ({ modifiedAt }: VersionInfo) => bucket.serverTime - modifiedAt.getTime() <= CHECK_LIMIT_MS;
  if (!own || !isInTime(own)) return false;
  // A purge leaves no marker. The ETag is looked for since some servers list versions in another order.
  if (own === versions.at(-1)) return !next && !versions.some((other) => other !== own && other.etag === etag);
  const first = versions[versions.findIndex((version, index) => index > at && version.deleted) - 1];
  if (!first || first === own) return first === own;
  if (own.modifiedAt.getTime() - first.modifiedAt.getTime() >= SETTLED_MS) return false;
  const head = await calls.head(first.versionId);
  return isInTime(own) && (!head || isUpdate(head));
}
