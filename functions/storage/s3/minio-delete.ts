import pMap from 'p-map';
import { AfsError, ignoring } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { findVersions } from '../find-versions.js';
import {
  checkMode,
  conditionFailed,
  type DeleteResult,
  type Deletion,
  type HeadOptions,
  type ObjectStore,
  type VersionInfo,
} from '../object-store.js';
import type { S3Bucket } from './s3-bucket.js';
import { deleteTogether } from './s3-delete-objects.js';
import { deleteVersion, versionsOfKey } from './s3-versions.js';

/*
 * MinIO ignores the condition on a delete. So the ETag is checked first and, with versioning, afterwards too: if our
 * delete marker covers a version other than the one that the caller meant to delete, the marker is removed again.
 */

type Marker = { versionId?: string };

/** A write that slips in after the first check comes at most this long before the delete that hits it. */
const CHECK_TO_DELETE_MS = 2 * LIMITS.requestMs;
/** More writes than this do not fit between a check and its delete. */
const VERSIONS_SEARCHED = 100;

export async function deleteIfMatch(
  bucket: S3Bucket,
  store: ObjectStore,
  deletion: Deletion,
  signal?: AbortSignal,
): Promise<Marker> {
  checkMode({ kind: 'update', etag: deletion.ifMatch }, (await store.head(deletion.key, { signal }))?.etag);
  return checkMarker(bucket, deletion, await store.delete(deletion.key, { signal }), [], signal);
}

/**
 * The same for many keys, with a listing for each of the two checks. It gives no result for a key that must be deleted
 * singly. Without versioning that is every key, since nothing can be taken back, and so each check must come just
 * before its delete.
 */
export async function deleteManyIfMatch(
  bucket: S3Bucket,
  store: ObjectStore,
  deletions: Deletion[],
  signal?: AbortSignal,
): Promise<Map<string, DeleteResult>> {
  const list = (some: Deletion[], expected?: number) => {
    const keys = some.map(({ key }) => key);
    return findVersions(store, keys, { signal, expected }).catch(ignoring());
  };
  const isVersioned = deletions.length > 1 && (await store.keepsVersions({ signal }).catch(ignoring()));
  const before = isVersioned ? await list(deletions) : undefined;
  const unchanged = deletions.filter(({ key, ifMatch }) => before?.get(key)?.[0]?.etag === ifMatch);
  const results = await deleteTogether(bucket, unchanged, signal);
  const made = unchanged.filter(({ key }) => results.get(key)?.versionId !== undefined);
  const after = await list(made, [...(before?.values() ?? [])].flat().length + made.length);
  const check = async (deletion: Deletion) => {
    const { key } = deletion;
    const checking = checkMarker(bucket, deletion, results.get(key) as Marker, after?.get(key) ?? [], signal);
    results.set(key, await checking.catch((error: unknown) => ({ error })));
  };
  await pMap(made, check, { concurrency: 16 });
  return results;
}

/**
 * The second check, for a delete whose answer never named its marker. A marker does not say who made it, so the first
 * one since `versionId` counts as ours if it has followed a change closely. Should it be somebody else's, a deleted
 * file comes back, which does less harm than a lost write.
 */
export async function takeBackStrayDelete(
  bucket: S3Bucket,
  key: string,
  { versionId = 'null', signal }: HeadOptions,
): Promise<boolean> {
  const { versions } = await versionsOfKey(bucket, key, { limit: VERSIONS_SEARCHED, signal });
  const at = versions.findIndex((version) => version.versionId === versionId);
  const [marker, ...writes] = versions.slice(0, Math.max(at, 0));
  const [covered] = writes;
  if (!marker?.deleted || !covered || writes.some(({ deleted }) => deleted)) return false;
  const followsClosely = marker.modifiedAt.getTime() - covered.modifiedAt.getTime() <= CHECK_TO_DELETE_MS;
  if (!followsClosely || covered.etag === versions[at]?.etag) return false;
  await deleteVersion(bucket, key, marker.versionId, signal);
  return true;
}

/** Takes back a marker that covers something else. If `listed` does not show what it covers, a request does. */
async function checkMarker(
  bucket: S3Bucket,
  { key, ifMatch }: Deletion,
  { versionId }: Marker,
  listed: VersionInfo[],
  signal?: AbortSignal,
): Promise<Marker> {
  if (!versionId) return {};
  try {
    const covered =
      listed.find((_, at) => listed[at - 1]?.versionId === versionId) ??
      (await versionsOfKey(bucket, key, { after: versionId, limit: 1, signal })).versions[0];
    if (!covered || covered.etag === ifMatch) return { versionId };
    await deleteVersion(bucket, key, versionId, signal);
  } catch (cause) {
    throw new AfsError('unavailable', 'Storage failed while a delete was checked.', { cause, transient: true });
  }
  throw conditionFailed();
}
