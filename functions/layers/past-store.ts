import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { PastReader } from '../files/past/past-reader.js';
import { formatTime } from '../files/past/past-time.js';
import type { Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { allVersions } from '../storage/listing.js';
import type { HeadOptions, ObjectHead, ObjectStore, VersionInfo } from '../storage/object-store.js';
import { PastListing } from './past-listing.js';

export const READ_ONLY = 'the past can only be read';

/** A read-only view of a scope's store as it was at a time. A read whose version is gone throws `not_found`. */
export function openPastStore(below: Scope, time: number): ObjectStore {
  const { store } = below;
  const listing = new PastListing(below, time);
  const read = async <T extends ObjectHead>(
    key: string,
    { versionId, signal }: HeadOptions,
    fetch: (versionId: string) => Promise<T | null>,
  ): Promise<T | null> => {
    // A large file's pieces are asked for by the version that its head gave.
    if (versionId !== undefined) return fetch(versionId);
    await requireVersioning(below, { signal });
    const versions: VersionInfo[] = [];
    for await (const version of allVersions(store, key, { signal })) {
      versions.push(version);
      if (version.modifiedAt.getTime() <= time) break;
    }
    const state = await new PastReader(below, { signal }).readState({ key, versions }, time);
    if (state === 'absent') return null;
    const object = state === 'gone' ? null : await fetch(state.versionId);
    if (object && state !== 'gone') return { ...object, modifiedAt: state.modifiedAt };
    throw new AfsError(
      'not_found',
      `What ${quote(key)} held at ${formatTime(time)} is gone: its versions of that time were purged, or are not kept.`,
    );
  };
  const refuseChange = async (): Promise<never> => {
    throw new AfsError('forbidden', `Nothing was changed: ${READ_ONLY}.`);
  };
  const refuseVersions = async (): Promise<never> => {
    throw new AfsError(
      'invalid_request',
      'A past time has no deleted files or versions. Give "at" or "deleted", not both.',
    );
  };
  return {
    // The documents' text in this process's memory is filed under the location, where a purge looks for it.
    location: store.location,
    keepsPacks: false,
    isRemote: store.isRemote,
    get: (key, options = {}) => read(key, options, (versionId) => store.get(key, { ...options, versionId })),
    head: (key, options = {}) => read(key, options, (versionId) => store.head(key, { ...options, versionId })),
    list: (options) => listing.list(options),
    keepsVersions: (options) => store.keepsVersions(options),
    listVersions: refuseVersions,
    versions: refuseVersions,
    oldVersions: refuseVersions,
    put: refuseChange,
    delete: refuseChange,
    deleteMany: refuseChange,
    takeBackStrayDelete: refuseChange,
    findCopyAddress: () => undefined,
    purge: refuseChange,
    purgeAll: refuseChange,
  };
}
