import { ignoring } from '../../../common/errors.js';
import type { ObjectInfo } from '../object-store.js';
import { type CacheStores, getFileFolder } from './layout.js';
import { cacheCallDeadline, StoredEntries } from './stored-entries.js';

/**
 * Stores an entry that comes from one file, which is its guard. False if the file has changed or gone, and nothing of it
 * may then be kept in memory either. `encode` is called only if there is a stored cache, and may give nothing to store.
 */
export async function storeFileEntry(
  { store, cache }: CacheStores,
  file: Pick<ObjectInfo, 'key' | 'etag'>,
  name: string,
  encode: () => Uint8Array | undefined,
): Promise<boolean> {
  const isCurrent = async () => (await store.head(file.key, cacheCallDeadline()).catch(ignoring()))?.etag === file.etag;
  if (!(await isCurrent())) return false;
  const bytes = cache && encode();
  if (!bytes) return true;
  const entries = new StoredEntries(cache, getFileFolder(file.key));
  void entries.write(name, bytes);
  return entries.confirm(isCurrent);
}
