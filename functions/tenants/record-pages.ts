import pMap from 'p-map';
import type { PageQuery } from '../../common/contract/common.js';
import { badCursorError } from '../../common/errors.js';
import type { ObjectStore } from '../storage/object-store.js';
import type { RecordKind } from '../storage/records.js';

/** One page of the records named `<prefix><id>.json`. The cursor is the last id. */
export async function pageOfRecords<T extends object>(
  store: ObjectStore,
  prefix: string,
  kind: RecordKind<T>,
  { cursor, limit = 100, signal }: PageQuery,
): Promise<{ records: T[]; nextCursor?: string }> {
  if (cursor && !/^[\w-]{1,64}$/.test(cursor)) {
    throw badCursorError();
  }
  const page = await store.list({ prefix, after: cursor ? `${prefix}${cursor}.json` : undefined, limit, signal });
  const keys = page.objects.map(({ key }) => key).filter((key) => key.endsWith('.json'));
  const records = await pMap(keys, (key) => kind.read(store, key, { signal }), { concurrency: 32 });
  return {
    records: records.filter((record) => record !== null),
    nextCursor: page.next?.slice(prefix.length, -'.json'.length),
  };
}
