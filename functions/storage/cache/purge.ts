import type { CallOptions } from '../../../common/deadline.js';
import { type CacheStores, FILE_FOLDERS, getFileFolder, SECTIONS } from './layout.js';
import { evictTree } from './memory.js';

/**
 * Removes all that may derive from some files, which must have been removed already: from storage with its old versions,
 * and from this process's memory. The sections go whole, since an old version of any of their entries may hold a file.
 */
export async function purgeCache({ store, cache }: CacheStores, keys: string[] | 'all', options: CallOptions) {
  const folders = keys === 'all' ? [FILE_FOLDERS] : keys.map(getFileFolder);
  const purgeSections = async () => {
    for (const { recordKey, folder } of Object.values(SECTIONS)) {
      await cache?.purge(recordKey, options);
      await cache?.purgeAll(folder, options);
    }
  };
  try {
    await Promise.all([purgeSections(), ...folders.map((folder) => cache?.purgeAll(folder, options))]);
  } finally {
    evictTree(store, (name) => name.startsWith(FILE_FOLDERS) && !folders.some((folder) => name.startsWith(folder)));
  }
}
