import pMap from 'p-map';
import { keyOf } from '../listing.js';
import type { HeadOptions, ListOptions, ListPage } from '../object-store.js';
import { endsByClimbing, haveLookalikes, listDirectoriesBetween } from './minio-gaps.js';
import type { S3Bucket } from './s3-bucket.js';
import { statusOf } from './s3-calls.js';
import { lastOf, listPage } from './s3-list.js';

/*
 * The workarounds for the ways in which MinIO departs from S3, with more in the files named `minio-`. They run for
 * every server that is not known to be AWS, and cost one that needs none only requests. docs/guarantees.md lists what
 * remains.
 */

/** MinIO's own name for the error that S3 calls `InvalidArgument`: a version id that is malformed. */
export const MINIO_BAD_VERSION = 'XMinioInvalidResourceName';

/**
 * MinIO does not test a key against a policy's `s3:prefix`, so it answers 403 where S3 answers 404 for a missing key.
 * A listing tells that from a real refusal. It runs for any server, since a refusal may be the first answer.
 */
export async function nullIfUnlisted(bucket: S3Bucket, key: string, options: HeadOptions, error: Error): Promise<null> {
  if (options.versionId !== undefined || statusOf(error.cause) !== 403) throw error;
  const { objects } = await listPage(bucket, { prefix: key, limit: 1, signal: options.signal });
  if (objects[0]?.key === key) throw error;
  return null;
}

/** Makes a page that MinIO gave into the page that S3 would have given. */
export async function correctPage(bucket: S3Bucket, options: ListOptions, given: ListPage): Promise<ListPage> {
  let page = given;
  const { after, prefix, delimited } = options;
  if (after?.includes('/', prefix.length)) {
    const isInDoubt = lastOf(page) === undefined || (!delimited && endsByClimbing(after, page.objects.map(keyOf)));
    if (isInDoubt) page = (await resumeByLevel(bucket, options, after)) ?? page;
    page.next = lastOf(page);
  }
  return { ...page, prefixes: await withoutEmpty(bucket, page.prefixes, options.signal) };
}

/** What follows `after`, by listings that each start in their own directory. It gives nothing if none is needed. */
async function resumeByLevel(bucket: S3Bucket, options: ListOptions, after: string): Promise<ListPage | undefined> {
  const { prefix, delimited, signal } = options;
  const nothing = { objects: [], prefixes: [] };
  const directories = listDirectoriesBetween(prefix, after).slice(0, delimited ? 1 : undefined);
  const firstUnder = async (start: string) => lastOf(await listPage(bucket, { prefix: start, limit: 1, signal }));
  if (!(await haveLookalikes(directories, firstUnder))) return undefined;

  const levels = [prefix, ...directories.map((directory) => `${directory}/`)];
  const inside = delimited ? nothing : await listPage(bucket, { ...options, prefix: levels.at(-1) as string });
  if (lastOf(inside) !== undefined) return inside;
  for (const [at, directory] of [...directories.entries()].reverse()) {
    // `a0` is the first name past everything in `a/`, and a listing that starts after it would miss it.
    const successor = `${directory}0`;
    const exact = await listPage(bucket, { prefix: successor, limit: 1, signal });
    if (lastOf(exact) === successor) return exact;
    const page = await listPage(bucket, { ...options, prefix: levels[at] as string, after: successor });
    if (lastOf(page) !== undefined) return page;
  }
  return nothing;
}

/** On a versioned bucket, MinIO goes on listing a folder whose files are all deleted. */
async function withoutEmpty(bucket: S3Bucket, prefixes: string[], signal?: AbortSignal): Promise<string[]> {
  const pages = await pMap(prefixes, (prefix) => listPage(bucket, { prefix, limit: 1, signal }), { concurrency: 32 });
  return prefixes.filter((_, index) => pages[index]?.objects.length);
}
