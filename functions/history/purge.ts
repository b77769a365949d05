import type { PurgeQuery } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { finishAll } from '../core/finish-all.js';
import { claimPurge } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { missingFileError } from '../files/near-names.js';
import { notePurge } from '../files/past/purge-notes.js';
import { statFile } from '../files/reads.js';
import { admit, readClock, type Scope, type Target } from '../files/scope.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import type { PurgeTarget } from '../layers/draft/purge/doomed.js';
import { planPurgeOfDrafts, removeFromDrafts } from '../layers/draft/purge/remove.js';
import { evictNestedTrees } from '../storage/cache/memory.js';
import { digest } from '../storage/digest.js';
import { toBase } from '../storage/write-trail.js';
import {
  listPurge,
  listPurgedNames,
  type PurgedFile,
  type PurgeList,
  purgeLists,
  toDraftTarget,
} from './purge-list.js';
import { purgeCachedText, purgeEarlierNames } from './purge-names.js';
import { historyScope } from './root-sets.js';

export interface PurgeFileOptions extends WriteOptions, Conditions, PurgeQuery {}

const MAX_ROUNDS = 5;

/**
 * Removes a file, its versions under all its names and in all drafts, and its cached text. It cannot be undone. The
 * drafts and the earlier names go first, since only the present name leads to them.
 */
export async function purgeFile(caller: Scope, path: string, options: PurgeFileOptions): Promise<void> {
  const target = admit(caller, path, 'write', 'read');
  // Otherwise any agent that may edit a file could also destroy the means to undo its edits.
  if (!caller.policy.privileged) throw new AfsError('forbidden', 'A purge needs a key without any rules.');
  const scope = historyScope(caller);
  // Only the list shows the file's other names. If it has some that are not locked, it is made again with those locked.
  const names = new Set(target.spellings);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const lock = { claims: claimPurge(scope, [...names]), owner: options.operation?.id };
    const unlocked = await withLock(scope, lock, options, (locked) => purgeLocked(locked, target, names, options));
    if (unlocked.length === 0) return;
    for (const name of unlocked) names.add(name);
  }
  throw new AfsError('conflict', 'The file keeps being moved, so nothing was purged. Purge it when that has ended.');
}

/** If the file has names besides the `locked` ones, it removes nothing and gives those. */
async function purgeLocked(scope: Scope, target: Target, locked: Set<string>, options: PurgeFileOptions) {
  const { operation, keepCurrent, signal } = options;
  const { state } = scope;
  const [given = target.path] = target.spellings;
  const place = operation && state && `receipts/purges/${digest(operation.id, 32)}.json`;
  const stored = place && (await purgeLists.read(state, place, { signal }));
  const found = stored || (await listPurge(scope, target.spellings, keepCurrent, { signal }));
  const unlocked = listPurgedNames(found).filter((name) => !locked.has(name));
  if (unlocked.length > 0) return unlocked;

  if (!stored) {
    if (options.ifMatch) checkConditions(target.path, await statFile(scope, given, { signal }), options);
    const keepsAny = found.files.some(({ keptAt }) => keptAt !== undefined) || found.drafts.some((it) => it.keepsFile);
    if (keepCurrent && !keepsAny) throw await missingFileError(scope, target.path, { signal });
  }
  const earlier = stored || (place && (await purgeLists.create(state, place, found, { signal })));
  await removeListed(scope, earlier || found, {
    keepCurrent,
    isStored: Boolean(place),
    isRepeat: Boolean(earlier),
    signal,
  });
  return [];
}

interface RemoveOptions extends CallOptions, Pick<PurgeQuery, 'keepCurrent'> {
  /** The list is stored, so a repeat must remove just the same. */
  isStored: boolean;
  isRepeat: boolean;
}

async function removeListed(scope: Scope, list: PurgeList, options: RemoveOptions): Promise<void> {
  const { keepCurrent, isStored, isRepeat, signal } = options;
  const { store } = scope;
  const { files, rounds, since, drafts } = list;
  const hasEarlier = rounds.flat().some(({ versionIds }) => versionIds.length > 0);
  const note = async () => {
    for (const { key, versionIds, keptAt } of files) {
      if (versionIds.length === 0 && !(hasEarlier && keptAt !== undefined)) continue;
      await notePurge(scope, key, [{ from: since, until: keptAt ?? readClock(scope) + 1 }], { signal });
    }
  };
  await note();
  const remove = async ({ key, versionIds, mark }: PurgedFile) => {
    if (!isStored && !keepCurrent) return store.purge(key, { signal });
    const current = await store.head(key, { signal });
    const isRewritten = current && current.versionId === undefined && toBase(current).mark !== mark;
    await store.purge(key, { versionIds: versionIds.filter((id) => !(isRewritten && id === 'null')), signal });
  };
  const askToRepeat = askingToRepeat('Not all of the file is purged yet.');
  await removeFromDrafts(scope, drafts, { signal }).catch(askToRepeat);
  await purgeEarlierNames(scope, rounds, { signal }).catch(askToRepeat);
  for (const file of files) await remove(file).catch(hasEarlier || drafts.length > 0 ? askToRepeat : undefined);
  // A draft may have begun to change the file meanwhile. What a repeat finds may also have been written since.
  // No merge has run meanwhile, so the times are not needed again.
  const purgeLateDrafts = async (inDrafts: PurgeTarget) =>
    removeFromDrafts(scope, await planPurgeOfDrafts(scope, inDrafts, { onlyBases: isRepeat, signal }), { signal });
  // The file was still there after the first note, and the time until now must not pass for one without a file.
  await finishAll(
    purgeLateDrafts({ ...toDraftTarget(list, keepCurrent), held: undefined }).catch(askToRepeat),
    keepCurrent ? undefined : note(),
    purgeCachedText(
      scope,
      files.map(({ key }) => key),
      { signal },
    ),
  )
    .finally(() => scope.drafts && evictNestedTrees(scope.drafts))
    .catch(askingToRepeat('The file is purged, but its text may still be cached.'));
}

/** `unavailable` would promise that nothing has changed. */
const askingToRepeat =
  (state: string) =>
  (cause: unknown): never => {
    if (!isAfsError(cause, 'unavailable')) throw cause;
    throw new AfsError('outcome_unknown', `${state} Send the same request again.`, { cause });
  };
