import { isInRange } from '../listing.js';
import {
  type KeyVersions,
  type KeyVersionsPage,
  MAX_COUNTED_VERSIONS,
  MAX_PAGE,
  type OldVersions,
  type ScanOptions,
} from '../object-store.js';
import type { KeyVersion } from './listing-xml.js';
import { endsByClimbing, haveLookalikes, listDirectoriesBetween } from './minio-gaps.js';
import type { S3Bucket } from './s3-bucket.js';
import { listVersions } from './s3-versions.js';

/** A listing goes on past this version or, without one, past the whole key. */
interface Start {
  key: string;
  versionId?: string;
}

export async function countOldVersions(bucket: S3Bucket, prefix: string, signal?: AbortSignal): Promise<OldVersions> {
  const old = { count: 0, bytes: 0, complete: false };
  let last: KeyVersion | undefined;
  for (let seen = 0; seen < MAX_COUNTED_VERSIONS && !old.complete; seen += MAX_PAGE) {
    const page = await listVersionsAfter(bucket, prefix, last, signal);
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

/**
 * A page leaves its last key, which may be unfinished, to the next. It reads on rather than repeat more versions than
 * this.
 */
const REPEATED_VERSIONS = 50;
const REQUESTS_PER_PAGE = 20;

/** It takes a request for each 1,000 versions. */
export async function listKeyVersions(bucket: S3Bucket, options: ScanOptions): Promise<KeyVersionsPage> {
  const { prefix, after, signal } = options;
  const keys: KeyVersions[] = [];
  // A start outside the prefix comes either after all its keys or before them all, so it is never sent.
  if (!after?.startsWith(prefix) && !isInRange(prefix, options)) return { keys };
  let last: Start | undefined = after?.startsWith(prefix) ? { key: after } : undefined;
  for (let requests = 1; ; requests++) {
    const page = await listVersionsAfter(bucket, prefix, last, signal, requests === 1 ? options.limit : undefined);
    for (const { key, ...version } of page.versions.filter(({ key }) => isInRange(key, options))) {
      if (key !== keys.at(-1)?.key) keys.push({ key, versions: [] });
      keys.at(-1)?.versions.push(version);
    }
    last = page.versions.at(-1) ?? last;
    if (!page.truncated) return { keys };
    const isEnough = (keys.at(-1)?.versions.length ?? 0) <= REPEATED_VERSIONS || requests >= REQUESTS_PER_PAGE;
    if (keys.length > 1 && isEnough) return { keys: keys.slice(0, -1), next: keys.at(-2)?.key };
  }
}

/** The next versions under a prefix. A page that MinIO may have cut wrongly is fetched again, a directory at a time. */
async function listVersionsAfter(
  bucket: S3Bucket,
  prefix: string,
  start: Start | undefined,
  signal?: AbortSignal,
  pageLimit?: number,
) {
  const list = (under: string, from?: Start, limit?: number) =>
    listVersions(bucket, under, { afterKey: from?.key, after: from?.versionId, limit, signal });
  const page = await list(prefix, start, pageLimit);
  if (!start || bucket.isAws) return page;
  const directories = listDirectoriesBetween(prefix, start.key);
  const isInDoubt =
    !page.truncated ||
    endsByClimbing(
      start.key,
      page.versions.map(({ key }) => key),
    );
  const findFirst = async (under: string) => (await list(under, undefined, 1)).versions[0]?.key;
  if (!isInDoubt || !(await haveLookalikes(directories, findFirst))) return page;

  const levels = [prefix, ...directories.map((directory) => `${directory}/`)];
  // `a0` is the first name past everything in `a/`, and a listing that starts after it would miss it.
  const upward = directories.map((directory, at): [string, Start?][] => [
    [`${directory}0`],
    [levels[at] as string, { key: `${directory}0` }],
  ]);
  for (const [under, from] of [[levels.at(-1) as string, start] as const, ...upward.reverse().flat()]) {
    const { versions } = await list(under, from);
    if (versions.length > 0) return { versions, truncated: true };
  }
  return { versions: [], truncated: false };
}
