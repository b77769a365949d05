import pMap from 'p-map';
import type { CallOptions } from '../../../../common/deadline.js';
import { notePurge, type Span } from '../../../files/past/purge-notes.js';
import type { Scope } from '../../../files/scope.js';
import type { ObjectStore } from '../../../storage/object-store.js';
import type { PurgeTarget } from './doomed.js';
import { findDraftsAt, hasDrafts, openDraftRecords, openStoredDraft, type StoredDraft } from './find-drafts.js';
import { type DraftRemoval, type PlanOptions, planDraftRemoval, type Versions } from './plan.js';

const DRAFTS_AT_ONCE = 16;

/** What is to go from the drafts of every root. `isKnownInUse` saves the request that asks whether there are any. */
export async function planPurgeOfDrafts(
  tenant: Scope,
  target: PurgeTarget,
  options: PlanOptions & { isKnownInUse?: boolean },
): Promise<DraftRemoval[]> {
  const { signal } = options;
  if (!options.isKnownInUse && !(await hasDrafts(tenant, { signal }))) return [];
  const found = await findDraftsAt(tenant, [...target.versionIds.keys()], { signal });
  const plan = (draft: (typeof found)[number]) => planDraftRemoval(tenant, draft, target, options);
  const removals = await pMap(found, plan, { concurrency: DRAFTS_AT_ONCE });
  return removals.filter(({ bases, rounds, keepsFile }) => keepsFile || bases.length + rounds.flat().length > 0);
}

/** Removes what was planned, for good, and nothing that was written since. It is safe to repeat. */
export async function removeFromDrafts(tenant: Scope, removals: DraftRemoval[], options: CallOptions): Promise<void> {
  await pMap(removals, (removal) => removeFromDraft(tenant, removal, options), { concurrency: 4 });
}

async function removeFromDraft(tenant: Scope, removal: DraftRemoval, { signal }: CallOptions): Promise<void> {
  const draft = openStoredDraft(tenant, removal.folder);
  const removeAll = (store: ObjectStore, all: Versions[]) =>
    pMap(all, ({ key, versionIds }) => store.purge(key, { versionIds, signal }), { concurrency: 16 });
  await notePurgedPaths(tenant, removal, removal.rounds.flat(), { signal });
  await removeAll(draft.bases, removal.bases);
  for (const round of removal.rounds) {
    const stored = round.map((versions) => ({ ...versions, key: draft.entryKey(versions.key) }));
    await removeAll(draft.store, stored);
  }
  await removeAll(draft.store, removal.hints);
}

/** A note keeps a retried write from being made again. It is the draft's own, since the real past is unchanged. */
export async function notePurgedPaths(
  tenant: Scope,
  draft: StoredDraft,
  paths: { key: string; span: Span }[],
  options: CallOptions,
): Promise<void> {
  for (const records of openDraftRecords(tenant, draft))
    await pMap(paths, ({ key, span }) => notePurge(records, key, [span], options), { concurrency: 16 });
}
