import pMap from 'p-map';
import type { DiscardQuery } from '../../common/contract/drafts.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { finishAll } from '../core/finish-all.js';
import { requireState } from '../files/change-sets/records.js';
import { claimDraft } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { readClock, type Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { isUnfinished } from '../jobs/job-store.js';
import { freshDeadline } from '../jobs/pacing.js';
import type { DraftEntries, Entry } from '../layers/draft/entries.js';
import { noteLastDiscard } from '../layers/draft/last-discard.js';
import { recordsFolder } from '../layers/draft/layout.js';
import { noteDiscard, purgePassedNames, purgePath } from '../layers/draft/purge/discard.js';
import { noDraftError } from '../layers/draft/resolve.js';
import { evictNestedTrees } from '../storage/cache/memory.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import { type ChangeGroup, readDraft } from './changes.js';
import { type FoundDraft, findDraft, openEntries, requireWrite } from './find-draft.js';
import { type MergeJobs, openMergeJobs } from './merge-job.js';
import { pickNamedGroups } from './pick-groups.js';

/** The versions of the entries that an operation's discard found at its first try. */
export const discardLists = new RecordKind<{ versions: string[] }>('discard list', 1, 'receipt');

/** Removes a draft for good, or the changes at one path. Those that the caller may not see stay. */
export async function discardDraft(caller: Scope, id: string, options: DiscardQuery & WriteOptions): Promise<void> {
  const found = await findDraft(caller, id, options);
  const lock = { claims: [claimDraft(found.name.folder)], owner: options.operation?.id };
  await withLock(found.scope, lock, options, async (scope) => {
    const [locked, call] = [{ ...found, scope }, freshDeadline()];
    const { groups, hidesAny } = await readDraft(locked, call);
    const chosen = await chooseGroups(locked, groups, { ...options, ...call });
    const entries = chosen.flatMap((group) => group.entries);
    const isWhole = options.path === undefined && !hidesAny && chosen.length === groups.length;
    if (entries.length === 0 && !isWhole) return;

    const draft = openEntries(locked);
    const jobs = openMergeJobs(scope, found.name);
    if (!isWhole) await refuseIfBeingMerged(found, jobs, entries, call);
    try {
      if (isWhole) {
        // No later merge may finish one that stopped part way, since its steps make changes that are discarded.
        if (isUnfinished(await jobs.readState(call))) await jobs.forget(call);
        return await purgeWhole(scope, draft, call);
      }
      const keys = entries.map(({ object }) => object.key);
      await noteDiscard(scope, draft, keys, call);
      await purgePassedNames(scope, draft, keys, call);
      // A move's old name comes back first, so a discard that is cut short leaves the file with a name.
      for (const isMarker of [true, false]) {
        const due = entries.filter(({ record }) => Boolean(record.deleted) === isMarker);
        await pMap(due, ({ object }) => purgePath(draft, object.key, call), { concurrency: 16 });
      }
    } catch (cause) {
      if (!isAfsError(cause, 'unavailable', 'outcome_unknown')) throw cause;
      throw new AfsError('outcome_unknown', 'Not all of it is discarded yet. Send the same request again.', { cause });
    } finally {
      evictNestedTrees(draft.store);
    }
  });
}

/**
 * The changes to remove, all of which the caller may write. A repeat takes those that are as its first try found them.
 */
async function chooseGroups(found: FoundDraft, groups: ChangeGroup[], options: DiscardQuery & WriteOptions) {
  const { path, operation } = options;
  const { state } = found.scope;
  const place = operation && state && `receipts/discards/${digest(operation.id, 32)}.json`;
  const earlier = place && (await discardLists.read(state, place, options));
  if (!earlier && groups.length === 0) throw noDraftError(found.id);
  const listed = new Set(earlier ? earlier.versions : []);
  const asked = earlier || path === undefined ? groups : pickNamedGroups(found, groups, [path]);
  const chosen = asked.filter(({ entries }) => !earlier || entries.every((entry) => listed.has(nameVersion(entry))));
  const entries = chosen.flatMap((group) => group.entries);
  for (const { object } of entries) requireWrite(found, object.key);
  if (place && !earlier) await discardLists.create(state, place, { versions: entries.map(nameVersion) }, options);
  return chosen;
}

/**
 * A merge that stopped part way is finished by the next one. It can neither leave out one of its changes nor be
 * forgotten, since the others that it has made would then stay in the draft and be made again.
 */
async function refuseIfBeingMerged({ prefix }: FoundDraft, jobs: MergeJobs, entries: Entry[], options: CallOptions) {
  const state = await jobs.readState(options);
  const stopped = isUnfinished(state) ? await jobs.load(state, options) : undefined;
  const merging = new Set(stopped?.details.groups.flatMap((group) => group.entries.map(({ entryId }) => entryId)));
  const entry = entries.find(({ record }) => merging.has(record.entryId));
  if (!entry) return;
  const cause = `A merge of ${quote(prefix + entry.object.key)} stopped part way.`;
  throw new AfsError('conflict', `${cause} Merge again to finish it, or discard the whole draft. Nothing was done.`);
}

/** It is a hash, so that no path outlasts the draft. */
const nameVersion = ({ object }: Entry): string => digest(`${object.versionId} ${object.key}`, 16);

/**
 * The entries go last, since a repeat finds the draft by them. A write that was under way may have left another base.
 */
async function purgeWhole(scope: Scope, draft: DraftEntries, options: CallOptions): Promise<void> {
  const { state, root } = scope;
  const records = recordsFolder(draft.name.folder);
  await noteLastDiscard(root?.tenantState ?? requireState(scope), draft.name.folder, readClock(scope), options);
  await finishAll(
    state?.purgeAll(records, options),
    root?.tenantState?.purgeAll(records, options),
    draft.bases.purgeAll('', options),
  );
  await draft.store.purgeAll('', options);
  await draft.bases.purgeAll('', options);
}
