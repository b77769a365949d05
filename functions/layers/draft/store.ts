import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { withDraftOrigin } from '../../files/lineage.js';
import type { Scope } from '../../files/scope.js';
import { deleteEach } from '../../storage/delete-each.js';
import type { GetOptions, HeadOptions, ObjectHead, ObjectStore } from '../../storage/object-store.js';
import { shortenTrail } from '../../storage/write-trail.js';
import type { DraftEntries, Entry } from './entries.js';
import { fromDraftVersion } from './layout.js';
import { listOverlaid } from './listing.js';
import { withExactMarkers } from './markers.js';
import { purgePath } from './purge/discard.js';
import type { KeyState } from './put-preparer.js';
import { readVersions, scanOverlaid } from './versions.js';
import { DraftWriter, pickShown } from './writer.js';

interface Reads<T extends ObjectHead> {
  entry(): Promise<Entry<T> | null>;
  real(): Promise<T | null>;
}

const DELETES_AT_ONCE = 32;

/** The real files with a draft's entries over them. Every change goes to the entries, and none reaches the files. */
export function overlayDraft(below: Scope, draft: DraftEntries, rootDepth: number) {
  const real = withExactMarkers(below.store);

  /**
   * A write in the draft may have been merged since, so a real file's trail cannot show that it was never made. With
   * less of the trail, a writer in doubt looks in the versions.
   */
  const showReal = <T extends ObjectHead>(file: T | null, { versionId }: HeadOptions): T | null => {
    const metadata = file && shortenTrail(file.metadata, versionId === undefined ? 1 : 2);
    return file && metadata && withDraftOrigin({ ...file, metadata }, draft.toTenantPath(file.key));
  };

  /** Both reads share one round trip. What fails beneath an entry does not matter. */
  async function readState<T extends ObjectHead>(key: string, options: GetOptions, reads: Reads<T>) {
    const beneath = reads.real();
    beneath.catch(() => {});
    const entry = await reads.entry();
    const state: KeyState<T> = entry ? { entry } : { entry, real: showReal(await beneath, options) };
    if (!options.forCache) writer.note(key, state);
    return state;
  }

  async function read<T extends ObjectHead>(key: string, options: GetOptions, reads: Reads<T>): Promise<T | null> {
    if (options.versionId === undefined) return pickShown(await readState(key, options, reads));
    if (fromDraftVersion(options.versionId) === undefined) return showReal(await reads.real(), options);
    return pickShown({ entry: await reads.entry() });
  }

  const heads = (key: string, options: HeadOptions): Reads<ObjectHead> => ({
    entry: () => draft.head(key, options),
    real: () => real.head(key, options),
  });
  /** A delete marker may be longer than the reader allows, and is no file all the same. */
  const getEntry = (key: string, options: GetOptions) =>
    draft.get(key, options).catch(async (error) => {
      const entry = isAfsError(error, 'too_large') ? await draft.head(key, options) : null;
      if (!entry?.record.deleted) throw error;
      return { ...entry, object: { ...entry.object, body: new Uint8Array() } };
    });
  const look = (key: string, options: CallOptions) => readState(key, options, heads(key, options));
  const writer: DraftWriter = new DraftWriter(below, draft, rootDepth, look);
  const refusePurge = async (): Promise<never> => {
    throw new AfsError('forbidden', 'Nothing can be purged from within a draft.');
  };

  const store: ObjectStore = {
    location: draft.store.location + draft.toTenantPath(''),
    keepsPacks: real.keepsPacks,
    isRemote: real.isRemote,
    get: (key, options = {}) =>
      read(key, options, { entry: () => getEntry(key, options), real: () => real.get(key, options) }),
    head: (key, options = {}) => read(key, options, heads(key, options)),
    list: (options) => listOverlaid(real, draft, options),
    listVersions: (options) => scanOverlaid(real, draft, options),
    versions: (key, options = {}) => readVersions(real, draft, key, options),
    keepsVersions: (options) => real.keepsVersions(options),
    oldVersions: (prefix, options) => real.oldVersions(prefix, options),
    put: (...args) => writer.put(...args),
    delete: (...args) => writer.delete(...args),
    deleteMany: (deletions, options) => deleteEach(writer, deletions, options, DELETES_AT_ONCE),
    // A delete here is a conditional put, which every server honours.
    takeBackStrayDelete: async () => false,
    findCopyAddress: (key) => real.findCopyAddress(key),
    // A job purges the spare copy that it has made. No real version is touched.
    purge: (key, { versionIds, signal } = {}) => {
      const own = versionIds?.flatMap((id) => fromDraftVersion(id) ?? []);
      return own
        ? draft.store.purge(draft.entryKey(key), { versionIds: own, signal })
        : purgePath(draft, key, { signal });
    },
    purgeAll: refusePurge,
  };
  return { store, writer };
}
