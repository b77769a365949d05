import type { TenantUsageAnswer } from '../../common/contract/usage.js';
import type { CallOptions } from '../../common/deadline.js';
import { listDraftFiles } from '../layers/draft/quota.js';
import { listAll } from '../storage/listing.js';
import type { ObjectInfo } from '../storage/object-store.js';
import type { TenantStores } from './layout.js';

export type StorageCount = Pick<TenantUsageAnswer, 'files' | 'bytes' | 'drafts'>;

/** `draft` is the folder of the draft that holds it, if it is not a real file. */
type CountedFile = ObjectInfo & { draft?: string };

/** Counts by listing, so it also sees what other tools put there. It takes one request for each 1,000 files. */
export async function countStorage(
  stores: TenantStores,
  { signal }: CallOptions,
  see?: (file: CountedFile) => void,
): Promise<StorageCount> {
  const addUp = async (entries: AsyncIterable<CountedFile | string>) => {
    const count = { files: 0, bytes: 0 };
    for await (const entry of entries) {
      if (typeof entry === 'string' || entry.key.endsWith('/')) continue;
      count.files++;
      count.bytes += entry.size;
      see?.(entry);
    }
    return count;
  };
  // A merge writes the real file before it ends the entry, so in this order no file that it moves is missed.
  const drafts = await addUp(listDraftFiles(stores.draft, { signal }));
  return { ...(await addUp(listAll(stores.files, { prefix: '', signal }))), drafts };
}
