import pMap from 'p-map';
import { MAX_PAGE, type PurgeAllOptions, type PurgeOptions } from '../object-store.js';
import type { KeyVersion } from './listing-xml.js';
import { type PurgeCalls, waitForWriters } from './minio-purge.js';
import type { S3Bucket } from './s3-bucket.js';
import { fitsInXml, sendDeletes } from './s3-delete-objects.js';
import { deleteVersion, listVersions, versionsOfKey } from './s3-versions.js';

type Doomed = Pick<KeyVersion, 'key' | 'versionId'>;

/** Removes every version of `prefix` itself (`exact`), or of every key that starts with it. */
export async function purgeVersions(
  bucket: S3Bucket,
  prefix: string,
  exact: boolean,
  options: PurgeAllOptions & PurgeCalls,
) {
  const { signal } = options;
  const spared = new Set(options.spare);
  // A spared key is waited for once, or a steady writer would keep the purge from ending.
  const waitedFor = new Set<string>();
  let afterKey: string | undefined;
  for (;;) {
    const { versions, truncated } = await listVersions(bucket, prefix, { afterKey, signal });
    const unfinished = truncated && versions.length > 1 ? versions.at(-1)?.key : undefined;
    const named = versions.filter(({ key }) => (exact ? key === prefix : !waitedFor.has(key) || key === unfinished));
    // A key's newest version goes last, so that a purge that is cut short brings back no older text or deleted file.
    const isNewest = (version: KeyVersion, at: number) => named[at - 1]?.key !== version.key;
    const older = named.filter((version, at) => !isNewest(version, at));
    const newest = named
      .filter(isNewest)
      .filter(({ key, deleted }) => key !== unfinished && (deleted || !spared.has(key)));
    if (older.length + newest.length === 0) {
      if (!truncated || exact || versions.length === 0) return;
      // The page holds only spared keys, but for its last, with which the next page starts.
      afterKey = versions.findLast(({ key }) => key !== unfinished)?.key;
    }
    const beneathSpared = [...older, ...newest].filter(({ key }) => spared.has(key));
    for (const key of await waitForWriters(bucket, named, beneathSpared, options))
      if (key !== unfinished) waitedFor.add(key);
    await deleteVersions(bucket, older, signal);
    await deleteVersions(bucket, newest, signal);
  }
}

/** Removes some versions of one key. They are given newest first, and the newest goes last. */
export async function purgeListed(
  bucket: S3Bucket,
  key: string,
  { versionIds = [], areAll }: PurgeOptions,
  calls: PurgeCalls,
) {
  const { signal } = calls;
  if (!bucket.isAws && !areAll && versionIds.length > 0) {
    const [ids, { versions: listed }] = [new Set(versionIds), await versionsOfKey(bucket, key, { signal })];
    const doomed = listed.filter(({ versionId }) => ids.has(versionId));
    await waitForWriters(bucket, listed, doomed, calls);
  }
  const versions = versionIds.map((versionId) => ({ key, versionId }));
  while (versions.length > 1)
    await deleteVersions(bucket, versions.splice(Math.max(1, versions.length - MAX_PAGE)), signal);
  await deleteVersions(bucket, versions, signal);
}

/** What a batch cannot take, or fails to delete, is deleted singly. That retries, and names the cause of a refusal. */
async function deleteVersions(bucket: S3Bucket, versions: Doomed[], signal?: AbortSignal): Promise<void> {
  const batch = new Set(versions.filter(({ key }) => fitsInXml(key)));
  const failed = batch.size > 1 ? await deleteBatch(bucket, [...batch], signal) : [...batch];
  const singles = [...failed, ...versions.filter((version) => !batch.has(version))];
  // After a failure no further delete starts, and those under way are awaited, so none outlives the answer.
  const errors: unknown[] = [];
  const deleteOne = async ({ key, versionId }: Doomed) => {
    if (errors.length === 0) await deleteVersion(bucket, key, versionId, signal).catch((error) => errors.push(error));
  };
  await pMap(singles, deleteOne, { concurrency: 16 });
  if (errors.length > 0) throw errors[0];
}

/** Gives the versions that may be left. */
async function deleteBatch(bucket: S3Bucket, versions: Doomed[], signal?: AbortSignal): Promise<Doomed[]> {
  const Objects = versions.map(({ key, versionId }) => ({ Key: key, VersionId: versionId }));
  const answers = await bucket.calls.repeatable(signal, (attempt) =>
    sendDeletes(bucket, { Objects, Quiet: true }, attempt),
  );
  if (!answers) return versions;
  const refused = new Set(answers.filter(({ code }) => code !== undefined).map(({ key }) => key));
  const failed = versions.filter(({ key }) => refused.has(key));
  return refused.size > 0 && failed.length === 0 ? versions : failed;
}
