import pMap from 'p-map';
import type { PageQuery } from '../../common/contract/common.js';
import type { ChangeSet as ChangeSetAnswer, ChangeSetsQuery, FileChange } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, badCursorError, ignoring } from '../../common/errors.js';
import { newestFirst } from '../../common/ids.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { remember } from '../core/remember.js';
import { type ChangeSetHeader, changeKeys, headers, requireState } from '../files/change-sets/records.js';
import { isVisible, type Scope } from '../files/scope.js';
import type { ObjectInfo } from '../storage/object-store.js';
import { readFirstWrites, readLandedWrites, type WritesByFile } from './landed-writes.js';
import { openSet, toCallerNames } from './root-sets.js';
import { summarize } from './summarize.js';
import { UndoChains } from './undo-chain.js';

export interface ChangeSet extends ChangeSetHeader, Omit<ChangeSetAnswer, keyof ChangeSetHeader> {}

const LISTED_FILES = 50;
/** A page of the list looks at this many sets, or at `limit` if that is more, however few the caller may see. */
const SCANNED_SETS = 40;

export const keepVisible = (scope: Scope, files: WritesByFile): WritesByFile =>
  new Map([...files].filter(([key]) => isVisible(scope, key)));

export const noChangeSetError = (id: string): AfsError =>
  new AfsError('not_found', `There is no change set ${quote(id)}: it changed no file, or it has expired.`);

/** The files that a set changed, as far as the caller may see them. Empty if the set has no writes. */
export async function filesChanged(scope: Scope, id: string, options: CallOptions): Promise<FileChange[]> {
  return summarize(keepVisible(scope, await readLandedWrites(scope, id, options)));
}

/** Newest first. A page may be short, or empty, and still have a next. */
export async function listChangeSets(caller: Scope, query: PageQuery & Pick<ChangeSetsQuery, 'since'>) {
  const { cursor, limit = 20, signal } = query;
  const since = query.since === undefined ? 0 : Date.parse(query.since);
  if (Number.isNaN(since)) {
    throw new AfsError('invalid_request', '"since" must be a time such as 2027-01-31T09:00:00Z.');
  }
  if (cursor !== undefined && !/^[0-9a-z]{9}-[0-9a-f]{24}$/.test(cursor)) {
    throw badCursorError();
  }
  const state = requireState(caller);
  const chainsByRoot = new Map<string, UndoChains>();
  const load = async (entry: ObjectInfo): Promise<ChangeSet | undefined> => {
    const stored = await headers.read(state, changeKeys.headerOfIndexEntry(entry), { signal });
    // Two first writes that raced each left an index entry, and the header names the one that counts.
    if (!stored || changeKeys.indexEntry(stored) !== entry.key || stored.createdAt < since) return undefined;
    const found = openSet(caller, stored);
    const { scope, header } = found;
    const { files, truncated } = scope.policy.hidesFiles
      ? { files: await readLandedWrites(scope, header.id, { signal }), truncated: false }
      : await readFirstWrites(scope, header.id, LISTED_FILES * 2, { signal });
    const visible = keepVisible(scope, files);
    if (visible.size === 0) return undefined;
    const changes = summarize(visible);
    const cut = truncated || changes.length > LISTED_FILES;
    const chains = remember(chainsByRoot, found.prefix, () => new UndoChains(scope, { signal }));
    const [origin, undoState] = await Promise.all([
      chains.findOrigin(header),
      // A large set's undo is large too, and reading it would hold up the page.
      cut ? {} : chains.readUndoState({ id: header.id, files: visible }).catch(ignoring('too_large')),
    ]);
    const listed = { files: changes.slice(0, LISTED_FILES), truncated: cut || undefined };
    return toCallerNames(found, { ...header, ...origin, ...undoState, ...listed });
  };
  const { index: prefix } = changeKeys;
  const page = await state.list({
    prefix,
    after: cursor && prefix + cursor,
    limit: Math.max(limit + 1, SCANNED_SETS),
    signal,
  });
  const changeSets: ChangeSet[] = [];
  // For a key that hides files, each set is read whole, so fewer are held at once.
  const concurrency = caller.policy.hidesFiles ? 8 : 32;
  let last = '';
  for (const unread = [...page.objects]; unread.length > 0; ) {
    // One set more than the page holds shows that there is a next page.
    const entries = unread.splice(0, limit + 1);
    const sets = await pMap(entries, load, { concurrency });
    for (const [at, entry] of entries.entries()) {
      const set = sets[at];
      if (set && changeSets.length === limit) return { changeSets, nextCursor: last };
      if (set) changeSets.push(set);
      last = entry.key.slice(prefix.length);
    }
  }
  const next = page.next?.slice(prefix.length);
  // A turn's set is listed by the time that the turn began, which is before its first write.
  const isPastSince = next !== undefined && next > newestFirst(Math.max(0, since - LIMITS.turnMs));
  return { changeSets, nextCursor: isPastSince ? undefined : next };
}
