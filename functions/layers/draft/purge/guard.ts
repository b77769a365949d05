import { collect } from '../../../../common/collect.js';
import type { CallOptions } from '../../../../common/deadline.js';
import { ignoring } from '../../../../common/errors.js';
import { allVersions } from '../../../storage/listing.js';
import { conditionFailed, type ObjectHead, type ObjectStore } from '../../../storage/object-store.js';
import type { DraftEntries } from '../entries.js';
import { fromDraftVersion } from '../layout.js';
import { splitByEntry } from '../versions.js';

/*
 * A purge may overtake the first write at a path, whose condition says nothing of the real file.
 *
 *   The writer   reads the real file, stores the base and the entry, and looks at that real version again.
 *   The purge    removes the real version, and then looks in the drafts again.
 *
 * If the writer's second look finds the version, the purge has yet to look. If not, the writer withdraws its own.
 */

/** Throws `precondition_failed`, with the new entry and its base removed, if the real version has gone. */
export async function withdrawIfPurged(
  real: ObjectStore,
  draft: DraftEntries,
  { base: { key, versionId }, entryId }: { base: ObjectHead; entryId: string },
  { signal }: CallOptions,
): Promise<void> {
  // The write has been made, so a look that fails must not fail it.
  if ((await real.head(key, { versionId, signal }).catch(ignoring())) !== null) return;
  await draft.bases.purge(draft.baseKey(key, entryId), { signal });
  const [lasting = []] = splitByEntry(await collect(allVersions(draft.store, draft.entryKey(key), { signal })));
  const newest = lasting[0] && (await draft.head(key, { versionId: lasting[0].versionId, signal }));
  if (newest?.record.entryId === entryId) {
    const versionIds = lasting.map((version) => fromDraftVersion(version.versionId) as string);
    await draft.store.purge(draft.entryKey(key), { versionIds, signal });
  }
  throw conditionFailed();
}
