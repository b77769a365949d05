import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { type CacheStores, FILE_FOLDERS, getFileFolder, SECTIONS } from './layout.js';
import { evictTree } from './memory.js';
import { type SectionTrimmer, trimSection } from './trim.js';

export interface PurgedStores extends CacheStores {
  /** Gives those who know what the sections' entries hold. A section without a trimmer goes whole. */
  loadTrimmers?(): Promise<SectionTrimmer[]>;
}

/**
 * Removes all that may derive from some files: from storage with its old versions, and from this process's memory. The
 * versions that are to be forgotten must have been removed already. What derives from other files stays where it can.
 */
export async function purgeCache(stores: PurgedStores, keys: string[] | 'all', options: CallOptions) {
  const { store, cache } = stores;
  const folders = keys === 'all' ? [FILE_FOLDERS] : keys.map(getFileFolder);
  const purged = keys === 'all' ? undefined : new Set(keys);
  const purgeSections = async () => {
    if (!cache) return;
    const trimmers = purged && (await stores.loadTrimmers?.());
    for (const { recordKey, folder } of Object.values(SECTIONS)) {
      const trimmer = trimmers?.find(({ kind }) => kind.recordKey === recordKey);
      if (purged && trimmer && (await trimSection(cache, trimmer, purged, options).catch(ignoring()))) continue;
      await cache.purge(recordKey, options);
      await cache.purgeAll(folder, options);
    }
  };
  const isOtherView = (name: string) => name.startsWith(FILE_FOLDERS) && !folders.some((it) => name.startsWith(it));
  try {
    await Promise.all([purgeSections(), ...folders.map((folder) => cache?.purgeAll(folder, options))]);
  } finally {
    // What is remembered of a stored cache belongs to the generations that have ended, and can be read again.
    evictTree(store, isOtherView, cache ? undefined : purged);
  }
}
