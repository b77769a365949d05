import type { PurgeQuery } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { finishAll } from '../core/finish-all.js';
import { missingFileError } from '../files/near-names.js';
import { notePurge } from '../files/past/purge-notes.js';
import { statFile } from '../files/reads.js';
import { admit, readClock, type Scope } from '../files/scope.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import type { PurgeTarget } from '../layers/draft/purge/doomed.js';
import { hasDrafts } from '../layers/draft/purge/find-drafts.js';
import type { DraftRemoval } from '../layers/draft/purge/plan.js';
import { planPurgeOfDrafts, removeFromDrafts } from '../layers/draft/purge/remove.js';
import { evictNestedTrees } from '../storage/cache/memory.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import { toBase } from '../storage/write-trail.js';
import { findLeftBehind, type LeftBehind } from './left-behind.js';
import { openEarlierNames } from './moved-versions.js';
import { purgeCachedText, purgeEarlierNames, toPurgeTarget } from './purge-names.js';
import { historyScope } from './root-sets.js';

export interface PurgeFileOptions extends WriteOptions, Conditions, PurgeQuery {}

interface PurgedFile {
  key: string;
  /** Newest first. */
  versionIds: string[];
  /** Names the file's last write. Without versioning every write has the id "null", so only this tells them apart. */
  mark: string;
  /** The time of the version that is kept, if one is. */
  keptAt?: number;
  keptVersion?: string;
}

interface PurgeList extends LeftBehind {
  files: PurgedFile[];
  drafts: DraftRemoval[];
}

/**
 * What an operation's purge found at its first try. A retry removes that, and nothing that was written since.
 * Format 2 adds the earlier names and the times. Format 3 adds the drafts, the files' ids and the kept version's id.
 */
const purgeLists = new RecordKind<PurgeList>('purge list', 3, 'receipt', {
  1: (record) => ({ ...record, rounds: [], since: 0 }),
  2: (record) => ({ ...record, drafts: [], fileIds: [] }),
});

/**
 * Removes a file, its versions under all its names and in all drafts, and its cached text. It cannot be undone. The
 * drafts and the earlier names go first, since only the present name leads to them.
 */
export async function purgeFile(caller: Scope, path: string, options: PurgeFileOptions): Promise<void> {
  const { operation, keepCurrent, signal } = options;
  const target = admit(caller, path, 'write', 'read');
  // Otherwise any agent that may edit a file could also destroy the means to undo its edits.
  if (!caller.policy.privileged) throw new AfsError('forbidden', 'A purge needs a key without any rules.');
  const scope = historyScope(caller);
  const { store, state } = scope;

  const place = operation && state && `receipts/purges/${digest(operation.id, 32)}.json`;
  let list = place && (await purgeLists.read(state, place, { signal }));
  let isRepeat = true;
  if (!list) {
    const found = await listPurge(scope, target.spellings, keepCurrent, { signal });
    if (options.ifMatch) checkConditions(target.path, await statFile(scope, path, { signal }), options);
    const keepsAny = found.files.some(({ keptAt }) => keptAt !== undefined) || found.drafts.some((it) => it.keepsFile);
    if (keepCurrent && !keepsAny) throw await missingFileError(scope, target.path, { signal });
    list = (place && (await purgeLists.create(state, place, found, { signal }))) || found;
    isRepeat = list !== found;
  }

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
    if (!place && !keepCurrent) return store.purge(key, { signal });
    const current = await store.head(key, { signal });
    const isRewritten = current && current.versionId === undefined && toBase(current).mark !== mark;
    await store.purge(key, { versionIds: versionIds.filter((id) => !(isRewritten && id === 'null')), signal });
  };
  const askToRepeat = askingToRepeat('Not all of the file is purged yet.');
  await removeFromDrafts(scope, drafts, { signal }).catch(askToRepeat);
  await purgeEarlierNames(scope, rounds, { signal }).catch(askToRepeat);
  for (const file of files) await remove(file).catch(hasEarlier || drafts.length > 0 ? askToRepeat : undefined);
  // A draft may have begun to change the file meanwhile. What a repeat finds may also have been written since.
  const purgeLateDrafts = async (inDrafts: PurgeTarget) =>
    removeFromDrafts(scope, await planPurgeOfDrafts(scope, inDrafts, { onlyBases: isRepeat, signal }), { signal });
  // The file was still there after the first note, and the time until now must not pass for one without a file.
  await finishAll(
    purgeLateDrafts(toDraftTarget(list, keepCurrent)).catch(askToRepeat),
    keepCurrent ? undefined : note(),
    purgeCachedText(scope, target.spellings, { signal }),
  )
    .finally(() => scope.drafts && evictNestedTrees(scope.drafts))
    .catch(askingToRepeat('The file is purged, but its text may still be cached.'));
}

function toDraftTarget({ files, ...left }: Omit<PurgeList, 'drafts'>, keepCurrent: boolean | undefined): PurgeTarget {
  const kept = files.flatMap(({ key, keptVersion: versionId }) => (versionId === undefined ? [] : { key, versionId }));
  return { ...toPurgeTarget(files, left), kept: keepCurrent ? kept : undefined };
}

/** `unavailable` would promise that nothing has changed. */
const askingToRepeat =
  (state: string) =>
  (cause: unknown): never => {
    if (!isAfsError(cause, 'unavailable')) throw cause;
    throw new AfsError('outcome_unknown', `${state} Send the same request again.`, { cause });
  };

async function listPurge(
  scope: Scope,
  keys: string[],
  keepCurrent: boolean | undefined,
  options: CallOptions,
): Promise<PurgeList> {
  const names = openEarlierNames(scope, options);
  const listFile = async (key: string): Promise<PurgedFile> => {
    const { mark } = toBase(await scope.store.head(key, options));
    const versions = await names.tracker.listVersions(key);
    const kept = keepCurrent && !versions[0]?.deleted ? versions[0] : undefined;
    const versionIds = versions.slice(kept ? 1 : 0).map(({ versionId }) => versionId);
    return { key, versionIds, mark, keptAt: kept?.modifiedAt.getTime(), keptVersion: kept?.versionId };
  };
  const [files, isKnownInUse] = await Promise.all([Promise.all(keys.map(listFile)), hasDrafts(scope, options)]);
  const hasPast = await scope.store.keepsVersions(options);
  const left = hasPast ? await findLeftBehind(scope, names, keys, options) : { rounds: [], since: 0, fileIds: [] };
  const inDrafts = toDraftTarget({ files, ...left }, keepCurrent);
  const drafts = isKnownInUse ? await planPurgeOfDrafts(scope, inDrafts, { ...options, isKnownInUse }) : [];
  return { files, ...left, drafts };
}
