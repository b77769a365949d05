import pMap from 'p-map';
import { collect } from '../../common/collect.js';
import type { CallOptions } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import { baseName } from '../../common/paths.js';
import { getFileId, isAnotherFile } from '../files/lineage.js';
import type { Scope } from '../files/scope.js';
import { getCompareLimit } from '../files/views/compare.js';
import type { DraftEntries, Entry } from '../layers/draft/entries.js';
import { toBaseFacts, toRecordMetadata } from '../layers/draft/entry-record.js';
import { findHintedEntry, fromDraftVersion, REBASED } from '../layers/draft/layout.js';
import { noteMergedEntries } from '../layers/draft/merge-notes.js';
import { splitByEntry } from '../layers/draft/versions.js';
import { openForCopy } from '../storage/bodies.js';
import { isExecutable } from '../storage/executable.js';
import { listAll } from '../storage/listing.js';
import { type Deletion, MAX_PAGE, type ObjectInfo, type ObjectStore } from '../storage/object-store.js';

/*
 * Once an entry's change is among the real files, the entry leaves the draft by a conditional delete. If it has been
 * written again since the merge read it, it stays, and what was merged becomes its base. So the later write is not
 * lost, and the next merge makes only that one.
 */

/** The version of an entry that a merge has read. A job's plan stores it. */
export interface MergedEntry {
  key: string;
  entryId: string;
  versionId?: string;
  etag: string;
}

export const toMergedEntry = ({ object: { key, versionId, etag }, record: { entryId } }: Entry): MergedEntry => ({
  key,
  entryId,
  versionId,
  etag,
});

/** Takes merged entries out of their draft. It is safe to repeat. */
export async function releaseEntries(scope: Scope, draft: DraftEntries, merged: MergedEntry[], options: CallOptions) {
  if (merged.length === 0) return;
  await noteMergedEntries(
    scope,
    draft.name.folder,
    merged.map(({ key }) => key),
    options,
  );
  // An ETag does not show a write that changed only the executable bit.
  const stored = await draft.listVersions('', options);
  const newest = new Map(stored.map(({ key, versions }) => [key, splitByEntry(versions)[0]?.[0]?.versionId]));
  const unchanged = merged.filter(({ key, versionId }) => newest.get(key) === versionId);
  const deletions = unchanged.map(({ key, etag }) => ({ key: draft.entryKey(key), ifMatch: etag }));
  const refused = await deleteAll(draft.store, deletions, options);

  const ended = new Set(merged.map(({ entryId }) => entryId));
  const isWritten = ({ key, versionId }: MergedEntry) =>
    refused.has(draft.entryKey(key)) || (newest.get(key) ?? versionId) !== versionId;
  const keep = async (entry: MergedEntry) => {
    if (await rebase(scope, draft, entry, options)) ended.delete(entry.entryId);
  };
  await pMap(merged.filter(isWritten), keep, { concurrency: 4 });
  await removeLeftovers(draft, ended, options);
}

/** Removes the bases and the hints of entries that have ended. */
async function removeLeftovers(draft: DraftEntries, ended: Set<string>, options: CallOptions): Promise<void> {
  const removeFrom = async (store: ObjectStore, findEntryId: (key: string) => string | undefined) => {
    const all = (await collect(listAll(store, { prefix: '', ...options }))) as ObjectInfo[];
    const left = all.filter(({ key }) => ended.has(findEntryId(key) ?? ''));
    await deleteAll(
      store,
      left.map(({ key, etag }) => ({ key, ifMatch: etag })),
      options,
    );
  };
  await Promise.all([
    removeFrom(draft.bases, (key) => baseName(key).replace(REBASED, '')),
    removeFrom(draft.store, findHintedEntry),
  ]);
}

/** Gives the keys whose condition did not hold. */
async function deleteAll(store: ObjectStore, deletions: Deletion[], options: CallOptions): Promise<Set<string>> {
  const refused = new Set<string>();
  for (let start = 0; start < deletions.length; start += MAX_PAGE) {
    const batch = deletions.slice(start, start + MAX_PAGE);
    for (const [at, { error }] of (await store.deleteMany(batch, options)).entries()) {
      if (error && !isAfsError(error, 'precondition_failed')) throw error;
      if (error) refused.add((batch[at] as Deletion).key);
    }
  }
  return refused;
}

/** Makes the merged version the base of an entry that goes on. It gives false if the entry has ended. */
async function rebase({ store }: Scope, draft: DraftEntries, entry: MergedEntry, { signal }: CallOptions) {
  const { key, entryId, versionId } = entry;
  const [current, merged, present] = await Promise.all([
    draft.head(key, { signal }),
    draft.head(key, { versionId, signal }),
    store.head(key, { signal }),
  ]);
  if (current?.record.entryId !== entryId) return false;
  if (!merged || key.endsWith('/')) return true;
  const { object, record } = merged;
  const isKept = !record.deleted && object.size <= getCompareLimit(key);
  const content =
    isKept && (await openForCopy(draft.store, draft.entryKey(key), { versionId: fromDraftVersion(versionId), signal }));
  // Another file may have the name by now. The merged one is then found by its id.
  const real = present && !isAnotherFile(present, object) ? present : undefined;
  const started = record.base?.file === getFileId(object) ? record.base : undefined;
  const known = real ? toBaseFacts(real) : { versionId: 'null', file: getFileId(object), ...started };
  // The real file may have others' lines too, so its ETag stands for the base only if that is too large to have been
  // merged.
  const etag = !isKept && real?.size === object.size ? real.etag : undefined;
  const base = record.deleted
    ? undefined
    : { ...known, etag, size: object.size, executable: isExecutable(object) || undefined };
  const metadata = { ...object.metadata, ...toRecordMetadata({ ...record, base, deleted: undefined }) };
  const body = content ? content.body : new Uint8Array();
  await draft.bases.put(
    draft.baseKey(key, entryId + REBASED),
    body,
    { kind: 'overwrite' },
    { metadata, attributes: object.attributes, signal },
  );
  return true;
}
