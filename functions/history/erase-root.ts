import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { listSpellings, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { changeKeys, headers, requireState, tenantWideId } from '../files/change-sets/records.js';
import { claimPurge } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { MOVE_NOTES, purgeMovesUnder } from '../files/moves/move-notes.js';
import { noteErasure } from '../files/past/last-erasure.js';
import { purgeNotesUnder } from '../files/past/purge-notes.js';
import type { Scope } from '../files/scope.js';
import { eraseFromDrafts } from '../layers/draft/purge/erase.js';
import {
  findGlobRootError,
  isOddRoot,
  listRootFolders,
  normalizeRoot,
  rootsAbove,
  rootTag,
  rootTreeFolder,
  sourceUnder,
} from '../layers/roots.js';
import { evictNestedTrees } from '../storage/cache/memory.js';
import { purgeCache } from '../storage/cache/purge.js';
import { listAll } from '../storage/listing.js';
import type { ObjectInfo, ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import { eraseEarlierNames } from './erase-earlier-names.js';
import { historyScope } from './root-sets.js';

/**
 * Removes, for good, the files under a directory with their versions, under earlier names and in drafts too, and the
 * records and cached text of every root at or beneath it. If it is cut short, the same call goes on with it. It gives
 * the root's path.
 */
export async function eraseRoot(scope: Scope, input: string, options: CallOptions): Promise<string> {
  if (!scope.policy.privileged) throw new AfsError('forbidden', 'Erasing a root needs a key without a root or rules.');
  const root = normalizeRoot(input);
  if (!root) throw new AfsError('invalid_path', 'Name the directory to erase. To erase everything, erase the tenant.');
  const tenant = historyScope(scope);
  const lock = { claims: claimPurge(tenant, [root]) };
  await withLock(tenant, lock, options, (locked) => eraseLocked(locked, root, listSpellings(input, root), options));
  return root;
}

async function eraseLocked(tenant: Scope, root: string, spellings: string[], options: CallOptions): Promise<void> {
  const state = requireState(tenant);
  let mistake = await findMistake(tenant, root, spellings, options);
  try {
    await noteErasure(tenant, options);
    for (const spelling of spellings) await eraseEarlierNames(tenant, spelling, options);
    // These go before the files, since among half of its versions a file that was moved out could pass for one that
    // stayed.
    await MOVE_NOTES.to.purgeUnder(tenant, root, options);
    for (const spelling of spellings) await tenant.store.purgeAll(prefixOf(spelling), options);
    if (await eraseFromDrafts(tenant, root, spellings, options)) mistake = undefined;
    for await (const folder of listRootFolders(state, rootTreeFolder(root), options.signal))
      await unlist(state, folder, options);
    await state.purgeAll(rootTreeFolder(root), options);
    await Promise.all([purgeMovesUnder(tenant, root, options), purgeNotesUnder(tenant, root, options)]);
    tenant.recent?.roots?.clear();
    // A search from any directory above may have cached the text too, among that of other files.
    for (const above of [root, ...rootsAbove(root)]) await purgeCache(sourceUnder(tenant, above), 'all', options);
    await tenant.cache?.purgeAll(rootTreeFolder(root), options);
    evictNestedTrees(sourceUnder(tenant, root).store);
  } catch (cause) {
    if (!isAfsError(cause, 'unavailable', 'outcome_unknown')) throw cause;
    const message = `Not all that lies under ${quote(root)} is gone yet. Send the same request again to go on.`;
    throw new AfsError('outcome_unknown', message, { cause });
  }
  // It is thrown last, since an erase that was cut short may have left nothing but cached text.
  if (mistake) throw mistake;
}

/** The refusal of a glob, a quoted name or a file. A directory of just that name which has stored something is no mistake. */
async function findMistake(tenant: Scope, root: string, spellings: string[], options: CallOptions) {
  const { store } = tenant;
  const isFile = (await Promise.all(spellings.map((key) => store.head(key, options)))).some(Boolean);
  if (!isFile && !isOddRoot(root)) return undefined;

  const hasKeys = async (place: ObjectStore, prefix: string) =>
    (await place.list({ prefix, limit: 1, ...options })).objects.length > 0;
  if (await hasKeys(requireState(tenant), rootTreeFolder(root))) return undefined;
  for (const prefix of spellings.map(prefixOf)) {
    if ((await hasKeys(store, prefix)) || (await store.oldVersions(prefix, options)).count > 0) return undefined;
  }
  if (isFile) {
    const advice = 'To remove a file with its versions, purge it.';
    return new AfsError('conflict', `A root must be a directory, and ${quote(root)} is a file. ${advice}`);
  }
  const advice = 'Give one directory, with no wildcards, braces or quotes.';
  return (
    findGlobRootError(root, 'Give one directory.') ??
    new AfsError('invalid_request', `Nothing is stored under a directory named ${quote(root)}. ${advice}`)
  );
}

/** Takes the change sets of one root out of the tenant's list. */
async function unlist(state: ObjectStore, folder: string, options: CallOptions): Promise<void> {
  const records = withPrefix(state, folder);
  const remove = async (entry: ObjectInfo | string) => {
    if (typeof entry === 'string') return;
    const header = await headers.read(records, changeKeys.headerOfIndexEntry(entry), options);
    if (!header) return;
    const place = changeKeys.header(tenantWideId(header.id, rootTag(folder)));
    const copy = await headers.read(state, place, options);
    if (copy?.root !== undefined && folder.startsWith(rootTreeFolder(copy.root))) {
      for (const key of new Set([changeKeys.indexEntry(copy), place])) await state.purge(key, options);
    }
    // A repeated erase then has less to do.
    await records.purge(entry.key, options);
  };
  await pMap(listAll(records, { prefix: changeKeys.index, ...options }), remove, { concurrency: 32 });
}
