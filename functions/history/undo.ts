import type { Conflict, UndoAnswer, UndoneFile, UndoRequest } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { type ChangeSetHeader, requireState, undoIdOf } from '../files/change-sets/records.js';
import { claimChangeSet, claimPaths } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { isVisible, type Scope, showPath } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { takeQuota } from '../jobs/job-quota.js';
import { isUnfinished, type JobPlan, JobStore } from '../jobs/job-store.js';
import { freshDeadline } from '../jobs/pacing.js';
import { runJob } from '../jobs/run-job.js';
import { listWrites } from '../jobs/steps.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import { noChangeSetError } from './change-sets.js';
import { readLandedWrites, type SettledRecords } from './landed-writes.js';
import { afterChanges } from './merge/after-changes.js';
import { listActions } from './merge/list-actions.js';
import type { PlannedFile } from './merge/merge-trees.js';
import { orderSteps } from './merge/order-steps.js';
import { findSkippedPaths } from './merge/skipped-paths.js';
import { findSet, toCallerNames } from './root-sets.js';
import { type CheckOptions, checkFiles, type SetFiles, scaleProgress, type UndoJobs } from './undo-check.js';
import { findGroups } from './undo-groups.js';
import { coverKeptFiles } from './undo-plan.js';

export interface UndoOptions extends CheckOptions, Pick<WriteOptions, 'operation'> {}

export interface UndoResult extends UndoAnswer {
  /** The chat session, if the set that was undone is a turn or undoes one. */
  sessionId?: string;
  /** If the set was made under a root that the caller does not have, that root and the undo as it is seen there. */
  inRoot?: { root: string; undo: UndoResult };
}

/** What an operation's undo answered. Its retry takes back nothing that the set has gained since. */
const undoAnswers = new RecordKind<UndoResult>('undo answer', 1, 'receipt');

/** A file that others change during the undo is skipped, and planned again in the next round. */
const MAX_ROUNDS = 5;
const HAS_BEGUN = 'That happened during the undo, so other files may be undone already.';

/** Takes a change set back, in the scope that it was made in. */
export async function undoChangeSet(caller: Scope, id: string, options: UndoOptions): Promise<UndoResult> {
  const found = await findSet(caller, id, options);
  if (!found) throw noChangeSetError(id);
  const { scope, header, prefix } = found;
  if (prefix === '') return undoLocked(scope, header, options);
  const inside = (conflict: Conflict) => {
    const path = conflict.path.normalize('NFC');
    return path.startsWith(prefix) ? [{ ...conflict, path: path.slice(prefix.length) }] : [];
  };
  const force = Array.isArray(options.force) ? options.force.flatMap(inside) : options.force;
  const undo = await undoLocked(scope, header, { ...options, force });
  const conflicts = undo.conflicts?.map((conflict) => ({ ...conflict, path: prefix + conflict.path }));
  return { ...toCallerNames(found, undo), conflicts, inRoot: { root: prefix.slice(0, -1), undo } };
}

/** Locks the set, so that no move or job of it is still running, and its files. */
async function undoLocked(scope: Scope, header: ChangeSetHeader, options: UndoOptions): Promise<UndoResult> {
  const { id } = header;
  const place = options.operation && !options.dryRun && `receipts/undos/${digest(options.operation.id, 32)}.json`;
  const settled: SettledRecords = new Map();
  const readSet = async (call: CallOptions): Promise<SetFiles> => {
    const all = await readLandedWrites(scope, id, call, settled);
    return { all, ...(await findGroups(scope, all, freshDeadline())) };
  };
  let set = await readSet(options).catch(scaleProgress(0));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const paths = new Set(set.groups.flat());
    const sets = [claimChangeSet(scope, id), claimChangeSet(scope, undoIdOf(id))];
    const lock = {
      claims: [...sets, ...claimPaths(scope, [...paths].sort())],
      owner: `${scope.root?.tag} ${undoIdOf(id)}`,
    };
    const result = await withLock(scope, lock, options, async (locked) => {
      const [earlier, present] = await Promise.all([
        place && undoAnswers.read(requireState(locked), place, freshDeadline()),
        // A move that was running has ended meanwhile, and the set's files may have names that are not locked.
        options.dryRun ? set : readSet(freshDeadline()),
      ]);
      if (earlier) return earlier;
      set = present;
      if (set.groups.flat().some((path) => !paths.has(path))) return undefined;
      checkRights(locked, id, [...set.all.keys()]);
      const answer = await undoSet(locked, header, set, options);
      if (place) await undoAnswers.create(requireState(locked), place, answer, freshDeadline()).catch(ignoring());
      return answer;
    });
    if (result) return result;
  }
  throw new AfsError(
    'conflict',
    'Files keep joining this change set or moving, so nothing was undone. Undo it when that work has ended.',
  );
}

/** All calls for one set share one job, so a call goes on where the last one stopped. */
async function undoSet(
  scope: Scope,
  header: ChangeSetHeader,
  set: SetFiles,
  options: UndoOptions,
): Promise<UndoResult> {
  const { id } = header;
  const jobs: UndoJobs = new JobStore(scope, undoIdOf(id));
  const changeSet = { id: undoIdOf(id), undoes: id, sessionId: header.sessionId };
  const actions = new Map<string, UndoneFile['action']>();
  const report = (files: UndoneFile[]) => {
    for (const { path, action } of files) if (action !== 'keep' || !actions.has(path)) actions.set(path, action);
  };
  const answer = (conflicts?: Conflict[]): UndoResult => {
    return { ...changeSet, dryRun: options.dryRun ?? false, files: listActions(actions), conflicts };
  };
  let { force } = options;
  let skipped = new Set<string>();
  let hasBegun = false;

  /** Plans and runs one job, or goes on with one. It gives the answer, unless another round is needed. */
  const runRound = async (round: number): Promise<UndoResult | undefined> => {
    const previous = await jobs.readState(freshDeadline());
    let job = !options.dryRun && isUnfinished(previous) ? await jobs.load(previous, freshDeadline()) : undefined;
    const isResumed = job !== undefined;
    if (job) {
      force &&= seenBy(job);
    } else {
      // What earlier rounds did is known only to this call, so a later round's plan is not cut short.
      const { signal } = round === 0 ? options : freshDeadline();
      const { isStrict } = options;
      const { planned, files } = await checkFiles(scope, id, set, jobs, previous, { force, isStrict, signal });
      const conflicts = planned.filter((_, at) => files[at]?.action === 'conflict').map(toConflict);
      if (options.dryRun) {
        report(files);
        return answer(conflicts.length > 0 ? conflicts : undefined);
      }
      if (conflicts.length > 0)
        throw conflictError(
          conflicts.map(({ path }) => showPath(scope, path)),
          hasBegun,
        );
      // Whatever is written from here on was not seen by the caller, so it is never forced.
      force &&= planned.filter((file) => file.conflict).map(toConflict);
      const steps = orderSteps(coverKeptFiles(planned));
      if (steps.length === 0) {
        report(files);
        return answer();
      }
      await takeQuota(scope, steps, freshDeadline());
      job = await jobs.start({ steps, details: files }, freshDeadline());
    }
    hasBegun = true;
    const state = await runJob(scope, jobs, job, { signal: options.signal, changeSet }).catch(
      scaleProgress(2, job.details.length),
    );
    const paths = await findSkippedPaths(scope, changeSet.id, job.steps, state);
    skipped = paths.skipped;
    report(job.details.filter(({ path }) => !paths.unwritten.has(path)));
    // Since an earlier call made the plan, the set may have grown, or what was undone may have been redone.
    return skipped.size === 0 && !isResumed ? answer() : undefined;
  };

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = await runRound(round).catch((error) =>
      Promise.reject(hasBegun ? afterChanges(error, HAS_BEGUN) : error),
    );
    if (result) return result;
  }
  if (skipped.size === 0) return answer();
  throw conflictError(
    [...skipped].map((key) => showPath(scope, key)),
    true,
  );
}

function checkRights(scope: Scope, id: string, keys: string[]): void {
  // To a caller who may see none of its files, the set does not exist.
  if (!keys.some((key) => isVisible(scope, key))) throw noChangeSetError(id);
  for (const key of keys) {
    const path = key.normalize('NFC');
    if (!scope.policy.allows('read', path)) {
      throw new AfsError('forbidden', 'The change set has files that this key may not read. Undo it with a wider key.');
    }
    scope.policy.require('write', path);
  }
}

const toConflict = ({ key, over }: Pick<PlannedFile, 'key' | 'over'>): Conflict => ({
  path: key,
  etag: over?.etag ?? null,
});

/** The files as a job's plan saw them. One whose old version is gone is never written, so its state does not matter. */
const seenBy = ({ steps, details }: JobPlan<UndoneFile[]>): UndoRequest['force'] => [
  ...listWrites(steps).map(toConflict),
  ...details.filter(({ action }) => action === 'gone').map(({ path }) => ({ path })),
];

function conflictError(paths: string[], hasBegun: boolean): AfsError {
  const more = paths.length > 50 ? ` and ${paths.length - 50} more (a dry run lists all)` : '';
  const names = paths.slice(0, 50).map((path) => quote(path, 1000));
  const state = hasBegun ? HAS_BEGUN : 'Nothing was changed.';
  return new AfsError(
    'conflict',
    `Later work overlaps this change set, or cannot be told apart from it, in ${names.join(', ')}${more}. ${state} ` +
      'Set force to true to put the files back anyway; a file whose name a directory has taken needs that moved first.',
  );
}
