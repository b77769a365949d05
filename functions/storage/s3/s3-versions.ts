import { DeleteObjectCommand, ListObjectVersionsCommand } from '@aws-sdk/client-s3';
import { badCursorError } from '../../../common/errors.js';
import { MAX_PAGE, type VersionsOptions } from '../object-store.js';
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
  return bucket.calls.listing(signal, (attempt) =>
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
