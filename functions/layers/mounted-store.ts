import { AfsError } from '../../common/errors.js';
import { prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { compareKeys, entriesIn, keyOf, type Listed, takePage } from '../storage/listing.js';
import type { HeadOptions, ListOptions, ListPage, ObjectHead, ObjectStore } from '../storage/object-store.js';
import { findMount, type Mount, openMountedKey } from './mount.js';

/** The caller's own store, with each mount in place of whatever that holds at the mount's path. */
export function overlayMounts(own: ObjectStore, mounts: Mount[]): ObjectStore {
  const ownKey = (key: string): string => {
    const mount = findMount(mounts, key);
    if (!mount) return key;
    throw new AfsError('forbidden', `${quote(mount.path)} is shared and read-only, and shows no older versions.`);
  };
  const read = async <T extends ObjectHead>(
    key: string,
    options: HeadOptions | undefined,
    from: (store: ObjectStore, key: string) => Promise<T | null>,
  ): Promise<T | null> => {
    const mount = findMount(mounts, key);
    if (!mount || options?.versionId !== undefined) return from(own, ownKey(key));
    const stored = await openMountedKey(mount, key);
    const object = stored && (await from(stored.source.store, stored.key));
    return object ? { ...object, key, versionId: undefined, metadata: {} } : null;
  };
  return {
    location: own.location,
    keepsPacks: own.keepsPacks,
    isRemote: own.isRemote,
    get: (key, options) => read(key, options, (store, key) => store.get(key, options)),
    head: (key, options) => read(key, options, (store, key) => store.head(key, options)),
    list: (options) => listMerged(own, mounts, options),
    listVersions: async (options) => {
      if (mounts.some(({ path }) => options.prefix.startsWith(prefixOf(path)))) ownKey(options.prefix);
      const page = await own.listVersions(options);
      return { ...page, keys: page.keys.filter(({ key }) => !findMount(mounts, key)) };
    },
    put: async (key, body, mode, options) => own.put(ownKey(key), body, mode, options),
    delete: async (key, options) => own.delete(ownKey(key), options),
    deleteMany: async (deletions, options) => {
      for (const { key } of deletions) ownKey(key);
      return own.deleteMany(deletions, options);
    },
    takeBackStrayDelete: async (key, options) => own.takeBackStrayDelete(ownKey(key), options),
    // On AWS a mount is read with other credentials than those that write here, and a copy is one request.
    findCopyAddress: (key) => (findMount(mounts, key) ? undefined : own.findCopyAddress(key)),
    keepsVersions: (options) => own.keepsVersions(options),
    versions: async (key, options) => own.versions(ownKey(key), options),
    oldVersions: (prefix, options) => own.oldVersions(prefix, options),
    purge: async (key, options) => own.purge(ownKey(key), options),
    purgeAll: async (prefix, options) => own.purgeAll(ownKey(prefix), options),
  };
}

/** One page of each store that has keys under the prefix, as far as all of them have come. */
async function listMerged(own: ObjectStore, mounts: Mount[], options: ListOptions): Promise<ListPage> {
  const inside = mounts.find(({ path }) => options.prefix.startsWith(prefixOf(path)));
  const reached = inside ? [inside] : mounts.filter(({ path }) => path.startsWith(options.prefix));
  if (reached.length === 0) return own.list(options);
  const first: ListPage = inside ? { objects: [], prefixes: [] } : await own.list(options);
  const isDue = ({ path }: Mount) => first.next === undefined || compareKeys(prefixOf(path), first.next) <= 0;
  const pages = await Promise.all(reached.filter(isDue).map((mount) => listMount(mount, options)));
  const [end] = [first, ...pages].flatMap(({ next }) => next ?? []).sort(compareKeys);
  const entries = [...entriesIn(first).filter((it) => !findMount(mounts, keyOf(it))), ...pages.flatMap(entriesIn)];
  const merged = [...new Map(entries.map((entry): [string, Listed] => [keyOf(entry), entry])).values()]
    .filter((entry) => end === undefined || compareKeys(keyOf(entry), end) <= 0)
    .sort((a, b) => compareKeys(keyOf(a), keyOf(b)));
  const page = await takePage(merged, options.limit);
  return { ...page, next: page.next ?? end };
}

/** A mount is listed as a directory even while it is empty or closed. */
async function listMount(mount: Mount, options: ListOptions): Promise<ListPage> {
  const { prefix, after, delimited } = options;
  const top = prefixOf(mount.path);
  const isNew = (key: string) => after === undefined || compareKeys(key, after) > 0;
  if (delimited && prefix.length < top.length) {
    return { objects: [], prefixes: [top.slice(0, top.indexOf('/', prefix.length) + 1)].filter(isNew) };
  }
  if (!isNew(top) && !after?.startsWith(top)) return { objects: [], prefixes: [] };
  const marker = { key: top, size: 0, etag: 'directory', modifiedAt: new Date(0) };
  const inner = {
    ...options,
    prefix: prefix.slice(top.length),
    after: (!isNew(top) && after?.slice(top.length)) || undefined,
  };
  const { objects = [], prefixes = [], next } = (await (await mount.open())?.store.list(inner)) ?? {};
  return {
    objects: [
      ...(top.startsWith(prefix) && isNew(top) ? [marker] : []),
      ...objects.map((object) => ({ ...object, key: top + object.key })),
    ],
    prefixes: prefixes.map((found) => top + found),
    next: next === undefined ? undefined : top + next,
  };
}
