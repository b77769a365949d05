import { scanVersions } from '../../functions/storage/listing.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';

/** The key of each version of any object, of any kind, that holds a text. */
export async function findStored(store: ObjectStore, text: string, prefix = ''): Promise<string[]> {
  const found: string[] = [];
  for await (const { key, versions } of scanVersions(store, { prefix })) {
    for (const { versionId, deleted } of key.endsWith('/') ? [] : versions) {
      const object = deleted ? null : await store.get(key, { versionId });
      if (object && Buffer.from(object.body).includes(text)) found.push(key);
    }
  }
  return found;
}

/** The keys under a prefix that have any version. A folder's empty directories are left out. */
export async function listStoredKeys(store: ObjectStore, prefix: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of scanVersions(store, { prefix })) if (!key.endsWith('/')) keys.push(key);
  return keys;
}
