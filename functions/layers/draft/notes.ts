import { delegateTo } from '../../storage/guarded-store.js';
import { compareKeys, keyOf } from '../../storage/listing.js';
import type { ObjectStore } from '../../storage/object-store.js';

/** The notes of moves and purges that a draft reads: the tenant's and its own. It writes only its own. */
export function joinNotes(tenant: ObjectStore, own: ObjectStore): ObjectStore {
  return {
    ...delegateTo(own),
    get: async (key, options) => {
      const [ours, theirs] = await Promise.all([own.get(key, options), tenant.get(key, options)]);
      return ours ?? theirs;
    },
    list: async (options) => {
      const pages = await Promise.all([own.list(options), tenant.list(options)]);
      const [next] = pages.flatMap((page) => page.next ?? []).sort(compareKeys);
      const objects = pages
        .flatMap((page) => page.objects)
        .filter((object) => next === undefined || compareKeys(keyOf(object), next) <= 0);
      return { objects: objects.sort((a, b) => compareKeys(a.key, b.key)), prefixes: [], next };
    },
  };
}
