import { LRUCache } from 'lru-cache';
import { withoutDraftOrigin } from '../files/lineage.js';
import type { Version } from '../jobs/version-reader.js';
import type { DraftEntries } from '../layers/draft/entries.js';
import { fromDraftVersion } from '../layers/draft/layout.js';
import { pickShown, pointAtEntry } from '../layers/draft/writer.js';
import { delegateTo } from '../storage/guarded-store.js';
import { checkSize, type ObjectHead, type ObjectStore, type StoredObject } from '../storage/object-store.js';
import type { Base } from './changes.js';

const KEPT_BASE = 'base.';

/**
 * How the store of `withDraftVersions` is asked for a base's content. One that is not kept may still be a real version.
 */
export const toBaseVersion = ({ key, kept, versionId }: Base): Version => ({
  key,
  versionId: kept === undefined ? versionId : KEPT_BASE + kept,
});

/**
 * The real files, in which a draft's files and their bases can also be read, each by a version id of its own. So the
 * merge, the executor and the diffs treat them as they do any old version.
 */
export function withDraftVersions(real: ObjectStore, draft: DraftEntries): ObjectStore {
  const findBaseKey = (key: string, versionId = '') =>
    versionId.startsWith(KEPT_BASE) ? draft.baseKey(key, versionId.slice(KEPT_BASE.length)) : undefined;
  const show = <T extends ObjectHead>(file: T | null, version: Version): T | null =>
    file && withoutDraftOrigin({ ...file, ...version });
  return {
    ...delegateTo(real),
    get: async (key, options = {}) => {
      const { versionId } = options;
      const baseKey = findBaseKey(key, versionId);
      if (baseKey)
        return show(await draft.bases.get(baseKey, { ...options, versionId: undefined }), { key, versionId });
      if (fromDraftVersion(versionId) === undefined) return real.get(key, options);
      return show(pickShown({ entry: await draft.get(key, options) }), { key, versionId });
    },
    head: async (key, options = {}) => {
      const { versionId, signal } = options;
      const baseKey = findBaseKey(key, versionId);
      if (baseKey) return show(await draft.bases.head(baseKey, { signal }), { key, versionId });
      if (fromDraftVersion(versionId) === undefined) return real.head(key, options);
      return show(pickShown({ entry: await draft.head(key, options) }), { key, versionId });
    },
    put: (key, body, mode, options) => real.put(key, pointAtEntry(draft, body), mode, options),
  };
}

const REMEMBERED_BYTES = 32 * 1024 * 1024;

/** A version never changes, so the job need not fetch again what its plan has just read to merge a file's lines. */
export function rememberingVersions(store: ObjectStore): ObjectStore {
  const known = new LRUCache<string, StoredObject>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: ({ size }) => size + 1024,
  });
  return {
    ...delegateTo(store),
    get: async (key, options = {}) => {
      if (options.versionId === undefined || options.range) return store.get(key, options);
      const name = `${options.versionId} ${key}`;
      const object = known.get(name) ?? (await store.get(key, options));
      if (!object) return null;
      checkSize(object.size, options.maxBytes);
      known.set(name, object);
      return object;
    },
  };
}
