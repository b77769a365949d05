import { collect } from '../../../../common/collect.js';
import type { CallOptions } from '../../../../common/deadline.js';
import { tenantRecords } from '../../../files/path-notes.js';
import { readClock, type Scope } from '../../../files/scope.js';
import { keyOf, listAll } from '../../../storage/listing.js';
import type { DraftEntries } from '../entries.js';
import { planDraftRemoval } from './plan.js';
import { notePurgedPaths, removeFromDrafts } from './remove.js';

/** Removes all that a draft stores of one path, for good. The entry goes after its bases, since it leads to them. */
export async function purgePath(draft: DraftEntries, key: string, options: CallOptions): Promise<void> {
  const hints = await collect(listAll(draft.store, { prefix: draft.hintKey(key, ''), ...options }));
  await draft.bases.purgeAll(draft.baseKey(key, ''), options);
  await draft.store.purge(draft.entryKey(key), options);
  for (const hint of hints) await draft.store.purge(keyOf(hint), options);
}

/**
 * Removes the old versions that the files at some keys left under the names that they passed through in the draft. What
 * the draft shows at those names stays as it is. `scope` has the real files of the draft's root.
 */
export async function purgePassedNames(scope: Scope, draft: DraftEntries, keys: string[], options: CallOptions) {
  const { tenant, stored } = locate(scope, draft);
  const paths = new Set(keys.map((key) => draft.toTenantPath(key)));
  const target = { covers: (path: string) => paths.has(path), versionIds: new Map(), fileIds: [], kept: [] };
  const removal = await planDraftRemoval(tenant, stored, target, { ...options, onlyElsewhere: true });
  await removeFromDrafts(tenant, [{ ...removal, bases: [] }], options);
}

/**
 * Keeps the retry of an earlier write at these keys from being made again, once its versions are gone. That write may
 * have been merged, and would then be doubled.
 */
export async function noteDiscard(scope: Scope, draft: DraftEntries, keys: string[], options: CallOptions) {
  const { tenant, stored } = locate(scope, draft);
  const now = readClock(scope);
  const paths = keys.map((key) => ({ key: draft.toTenantPath(key), span: { from: now, until: now + 1 } }));
  await notePurgedPaths(tenant, stored, paths, options);
}

const locate = (scope: Scope, draft: DraftEntries) => ({
  tenant: { ...scope, root: undefined, state: tenantRecords(scope) },
  stored: { folder: draft.name.folder, root: scope.root?.path ?? '' },
});
