import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { compareKeys, keyOf } from '../listing.js';
import { type ListOptions, type ListPage, MAX_PAGE } from '../object-store.js';
import { parseObjects } from './listing-xml.js';
import type { S3Bucket } from './s3-bucket.js';

/** The key or prefix that a page ends with. */
export const lastOf = ({ objects, prefixes }: ListPage): string | undefined =>
  [...objects.slice(-1), ...prefixes.slice(-1)].map(keyOf).sort(compareKeys).at(-1);

export async function listPage(bucket: S3Bucket, options: ListOptions): Promise<ListPage> {
  const { prefix, delimited, after, limit = MAX_PAGE, signal } = options;
  const isNew = (key: string) => after === undefined || compareKeys(key, after) > 0;
  // A start outside the prefix comes either after all its keys or before them all, so it is never sent.
  if (after !== undefined && !after.startsWith(prefix) && !isNew(prefix)) return { objects: [], prefixes: [] };
  let token: string | undefined;
  // S3 may answer with an empty page that is not the last.
  for (;;) {
    const input = {
      Bucket: bucket.name,
      Prefix: prefix,
      Delimiter: delimited ? '/' : undefined,
      StartAfter: after?.startsWith(prefix) ? after : undefined,
      ContinuationToken: token,
      MaxKeys: Math.min(limit, MAX_PAGE),
      EncodingType: 'url' as const,
    };
    const page = await bucket.calls.listing(signal, async (attempt) =>
      parseObjects(await bucket.sendForXml(new ListObjectsV2Command(input), attempt)),
    );
    const objects = page.objects.filter((object) => isNew(object.key)).sort((a, b) => compareKeys(a.key, b.key));
    const prefixes = page.prefixes.filter(isNew).sort(compareKeys);
    const last = lastOf({ objects, prefixes });
    if (last !== undefined || !page.token || page.token === token) {
      return { objects, prefixes, next: page.token === undefined ? undefined : last };
    }
    token = page.token;
  }
}
