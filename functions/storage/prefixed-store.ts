import type { ListOptions, ObjectStore } from './object-store.js';

/** A view of the keys under `prefix`, which ends in `/`. No key given to the view can name anything else. */
export function withPrefix(store: ObjectStore, prefix: string): ObjectStore {
  if (prefix === '') return store;
  const outer = (key: string): string => {
    // Some S3 servers and every file system resolve dot segments.
    if (/(^|\/)\.\.?(\/|$)/.test(key)) throw new Error('A storage key must not hold a dot segment.');
    return prefix + key;
  };
  const inner = <T extends { key: string }>(object: T): T => ({ ...object, key: object.key.slice(prefix.length) });
  const outerRange = (options: ListOptions): ListOptions => ({
    ...options,
    prefix: outer(options.prefix),
    after: options.after === undefined ? undefined : prefix + options.after,
  });
  return {
    location: store.location + prefix,
    keepsPacks: store.keepsPacks,
    isRemote: store.isRemote,
    get: async (key, options) => {
      const object = await store.get(outer(key), options);
      return object && inner(object);
    },
    head: async (key, options) => {
      const object = await store.head(outer(key), options);
      return object && inner(object);
    },
    put: async (key, body, mode, options) => store.put(outer(key), body, mode, options),
    delete: async (key, options) => store.delete(outer(key), options),
    deleteMany: async (deletions, options) =>
      store.deleteMany(
        deletions.map((deletion) => ({ ...deletion, key: outer(deletion.key) })),
        options,
      ),
    takeBackStrayDelete: async (key, options) => store.takeBackStrayDelete(outer(key), options),
    findCopyAddress: (key) => store.findCopyAddress(outer(key)),
    list: async (options) => {
      const page = await store.list(outerRange(options));
      return {
        objects: page.objects.filter((object) => object.key !== prefix).map(inner),
        prefixes: page.prefixes.map((found) => found.slice(prefix.length)),
        next: page.next?.slice(prefix.length),
      };
    },
    listVersions: async (options) => {
      const page = await store.listVersions(outerRange(options));
      return { keys: page.keys.filter(({ key }) => key !== prefix).map(inner), next: page.next?.slice(prefix.length) };
    },
    keepsVersions: (options) => store.keepsVersions(options),
    versions: async (key, options) => store.versions(outer(key), options),
    oldVersions: async (below, options) => store.oldVersions(outer(below), options),
    purge: async (key, options) => store.purge(outer(key), options),
    purgeAll: async (below, options) => store.purgeAll(outer(below), { ...options, spare: options?.spare?.map(outer) }),
  };
}
