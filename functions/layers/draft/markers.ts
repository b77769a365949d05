import { delegateTo } from '../../storage/guarded-store.js';
import type { ObjectStore } from '../../storage/object-store.js';

/**
 * The real files with their directories' markers as S3 has them. A folder gives a head for every directory, and lists
 * a marker only while its directory is empty. Neither says whether a directory stays when a draft deletes its files.
 */
export function withExactMarkers(store: ObjectStore): ObjectStore {
  if (store.isRemote) return store;
  const list: ObjectStore['list'] = (options) => store.list({ ...options, allMarkers: true });
  return {
    ...delegateTo(store),
    list,
    head: async (key, options) => {
      const first = key.endsWith('/') && (await list({ prefix: key, limit: 1, signal: options?.signal })).objects[0];
      return first === false || first?.key === key ? store.head(key, options) : null;
    },
  };
}
