import type { CallOptions } from '../../common/deadline.js';
import { compareKeys, findSharedFolder } from './listing.js';
import type { ObjectStore, VersionInfo } from './object-store.js';

/** A listing starts a little before the first key, and gives the last one only if it sees past it. */
const SPARE_VERSIONS = 32;
/** S3 charges as much for a listing as for about this many reads. */
const WORTH_A_PAGE = 12;

/**
 * Finds the versions of keys that lie near each other, with a listing in place of a request for each. It stops after a
 * page that had few of them, so a key that it leaves out may well exist. The caller asks for those singly.
 * Its first page is cut to the `expected` number of versions, since a short page comes sooner.
 */
export async function findVersions(
  store: Pick<ObjectStore, 'listVersions'>,
  keys: string[],
  { signal, expected = keys.length }: CallOptions & { expected?: number },
): Promise<Map<string, VersionInfo[]>> {
  const found = new Map<string, VersionInfo[]>();
  let left = keys.toSorted(compareKeys);
  let passed = '';
  for (let gained = left.length; gained >= WORTH_A_PAGE && left.length > 1; ) {
    const [first, last] = [left[0], left.at(-1)] as [string, string];
    const prefix = findSharedFolder([first, last]);
    const start = [passed, justBefore(first)].sort(compareKeys)[1] as string;
    const after = compareKeys(start, prefix) > 0 ? start : undefined;
    const limit = passed === '' ? expected + SPARE_VERSIONS : undefined;
    const page = await store.listVersions({ prefix, after, limit, signal });
    const sought = new Set(left);
    const hits = page.keys.filter(({ key }) => sought.has(key));
    for (const { key, versions } of hits) found.set(key, versions);
    if (page.next === undefined) break;
    [passed, gained] = [page.next, hits.length];
    left = left.filter((key) => compareKeys(key, passed) > 0);
  }
  return found;
}

/** A name that sorts shortly before the key. It ends in no dot or slash, which a server may read as part of a path. */
const justBefore = (key: string): string => key.replace(/[./]*.$/su, '');
