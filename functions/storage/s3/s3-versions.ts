import { DeleteObjectCommand, ListObjectVersionsCommand } from '@aws-sdk/client-s3';
import { badCursorError } from '../../../common/errors.js';
import { compareKeys, isInRange } from '../listing.js';
import {
  type DeletedOptions,
  type DeletedPage,
  MAX_COUNTED_VERSIONS,
  MAX_PAGE,
  type ObjectInfo,
  type OldVersions,
  type VersionsOptions,
} from '../object-store.js';
import { type KeyVersion, parseVersions } from './listing-xml.js';
import type { S3Bucket } from './s3-bucket.js';
import { isMissing } from './s3-calls.js';

/** One page of the versions under a prefix. It starts past `afterKey`, or past the version `after` of that key or of the prefix. */
export function listVersions(bucket: S3Bucket, prefix: string, options: VersionsOptions & { afterKey?: string }) {
  const { after, afterKey, limit = MAX_PAGE, signal } = options;
  const input = {
    Bucket: bucket.name,
    Prefix: prefix,
    KeyMarker: afterKey ?? (after === undefined ? undefined : prefix),
    VersionIdMarker: after,
    MaxKeys: Math.min(limit, MAX_PAGE),
    EncodingType: 'url' as const,
  };
  return bucket.calls.repeatable(signal, (attempt) =>
    bucket.sendForXml(new ListObjectVersionsCommand(input), attempt).then(parseVersions, (cause) => {
      if (after === undefined || cause?.name !== 'InvalidArgument') throw cause;
      throw badCursorError();
    }),
  );
}

export async function versionsOfKey(
  bucket: S3Bucket,
  key: string,
  options: VersionsOptions,
): Promise<{ versions: KeyVersion[]; next?: string }> {
  // S3 lists versions by prefix only. The key itself sorts before every longer one.
  const page = await listVersions(bucket, key, options);
  const versions = page.versions.filter((version) => version.key === key);
  const more = page.truncated && versions.length === page.versions.length;
  return { versions, next: more ? versions.at(-1)?.versionId : undefined };
}

export async function deleteVersion(bucket: S3Bucket, key: string, versionId: string, signal?: AbortSignal) {
  await bucket.calls.repeatable(signal, (attempt) =>
    bucket
      .send(new DeleteObjectCommand({ Bucket: bucket.name, Key: key, VersionId: versionId }), attempt)
      .catch((error) => {
        if (!isMissing(error)) throw error;
      }),
  );
}

export async function countOldVersions(bucket: S3Bucket, prefix: string, signal?: AbortSignal): Promise<OldVersions> {
  const old = { count: 0, bytes: 0, complete: false };
  let last: KeyVersion | undefined;
  for (let seen = 0; seen < MAX_COUNTED_VERSIONS && !old.complete; seen += MAX_PAGE) {
    const page = await listVersions(bucket, prefix, { after: last?.versionId, afterKey: last?.key, signal });
    for (const version of page.versions) {
      // Each key's newest version comes first.
      if (version.key === last?.key && !version.deleted) {
        old.count++;
        old.bytes += version.size;
      }
      last = version;
    }
    old.complete = !page.truncated;
  }
  return old;
}

/** S3 cannot list delete markers alone, so this reads every version: a request for each 1,000. */
export async function listDeleted(bucket: S3Bucket, options: DeletedOptions): Promise<DeletedPage> {
  const { prefix, after, signal } = options;
  const objects: ObjectInfo[] = [];
  // A start outside the prefix comes either after all its keys or before them all, so it is never sent.
  if (!after?.startsWith(prefix) && !isInRange(prefix, options)) return { objects };
  let last: KeyVersion | undefined;
  /** The delete marker on top of the last key, while no content has shown beneath it. */
  let marker: KeyVersion | undefined;
  for (;;) {
    const afterKey = last?.key ?? (after?.startsWith(prefix) ? after : undefined);
    const page = await listVersions(bucket, prefix, { afterKey, after: last?.versionId, signal });
    for (const version of page.versions) {
      const { key, size, etag, deleted } = version;
      if (key !== last?.key) marker = deleted ? version : undefined;
      else if (marker && !deleted) {
        if (isInRange(key, options)) objects.push({ key, size, etag, modifiedAt: marker.modifiedAt });
        marker = undefined;
      }
      last = version;
    }
    if (page.truncated && (marker || !last || !isInRange(last.key, options))) continue;
    return { objects: objects.sort((a, b) => compareKeys(a.key, b.key)), next: page.truncated ? last?.key : undefined };
  }
}
