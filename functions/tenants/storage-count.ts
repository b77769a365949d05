import type { TenantUsageAnswer } from '../../common/contract/usage.js';
import type { CallOptions } from '../../common/deadline.js';
import { listAll } from '../storage/listing.js';
import type { ObjectInfo, ObjectStore } from '../storage/object-store.js';

export type StorageCount = Pick<TenantUsageAnswer, 'files' | 'bytes'>;

/** Counts by listing, so it also sees what other tools put there. It takes one request for each 1,000 files. */
export async function countStorage(
  files: ObjectStore,
  { signal }: CallOptions,
  see?: (file: ObjectInfo) => void,
): Promise<StorageCount> {
  const count = { files: 0, bytes: 0 };
  for await (const entry of listAll(files, { prefix: '', signal })) {
    if (typeof entry === 'string' || entry.key.endsWith('/')) continue;
    count.files++;
    count.bytes += entry.size;
    see?.(entry);
  }
  return count;
}
