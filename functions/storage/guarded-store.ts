import type { Body, ObjectStore } from './object-store.js';

/** A view of a store that awaits `check` before each change, and makes no change if that throws. */
export function withGuard(store: ObjectStore, check: () => Promise<void>): ObjectStore {
  const guarded =
    <Args extends unknown[], Result>(change: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      await check();
      return change(...args);
    };
  // A streamed body may take minutes, and its put takes effect only at its end.
  const checkedAtEnd = (body: Body): Body =>
    body instanceof Uint8Array
      ? body
      : {
          length: body.length,
          async *chunks() {
            yield* body.chunks();
            await check();
          },
          source: body.source && { ...body.source, confirm: guarded(async () => body.source?.confirm?.()) },
        };
  return {
    ...delegateTo(store),
    put: guarded((key, body, mode, options) => store.put(key, checkedAtEnd(body), mode, options)),
    delete: guarded((key, options) => store.delete(key, options)),
    deleteMany: guarded((deletions, options) => store.deleteMany(deletions, options)),
    takeBackStrayDelete: guarded((key, options) => store.takeBackStrayDelete(key, options)),
    purge: guarded((key, options) => store.purge(key, options)),
    purgeAll: guarded((prefix, options) => store.purgeAll(prefix, options)),
  };
}

/** The store as a plain object, from which a wrapper takes the methods that it leaves as they are. */
export const delegateTo = (store: ObjectStore): ObjectStore => ({
  location: store.location,
  keepsPacks: store.keepsPacks,
  isRemote: store.isRemote,
  get: (...args) => store.get(...args),
  head: (...args) => store.head(...args),
  put: (...args) => store.put(...args),
  delete: (...args) => store.delete(...args),
  deleteMany: (...args) => store.deleteMany(...args),
  takeBackStrayDelete: (...args) => store.takeBackStrayDelete(...args),
  findCopyAddress: (key) => store.findCopyAddress(key),
  list: (...args) => store.list(...args),
  listVersions: (...args) => store.listVersions(...args),
  keepsVersions: (...args) => store.keepsVersions(...args),
  versions: (...args) => store.versions(...args),
  oldVersions: (...args) => store.oldVersions(...args),
  purge: (...args) => store.purge(...args),
  purgeAll: (...args) => store.purgeAll(...args),
});
