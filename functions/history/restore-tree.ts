import type { RestoreTreeAnswer, RestoreTreeRequest } from '../../common/contract/history.js';
import { randomId } from '../../common/ids.js';
import { normalizeDirectory } from '../../common/paths.js';
import { checkChangeSetId } from '../files/change-sets/records.js';
import { claimChangeSet, claimPaths } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { checkPastTime } from '../files/past/past-time.js';
import { readClock, type Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { takeQuota } from '../jobs/job-quota.js';
import { type Job, JobStore } from '../jobs/job-store.js';
import { freshDeadline } from '../jobs/pacing.js';
import { runJob } from '../jobs/run-job.js';
import { mayWriteAll } from '../jobs/steps.js';
import { deriveWriteId } from '../storage/compare-and-swap.js';
import { digest } from '../storage/digest.js';
import { markOf } from '../storage/write-trail.js';
import { afterChanges } from './merge/after-changes.js';
import { listActions } from './merge/list-actions.js';
import { findSkippedPaths } from './merge/skipped-paths.js';
import { planRestore, type RestoredFiles } from './restore-plan.js';

export interface RestoreTreeOptions extends RestoreTreeRequest, WriteOptions {}

interface RestoreDetails {
  changeSet: string;
  files: RestoredFiles;
}

type RestoreJobs = JobStore<RestoreDetails>;

const HAS_BEGUN = 'That happened during the restore, so some files may be restored already.';

/** Puts a directory back as it was at a time, as a change set of its own unless the caller names one. */
export async function restoreTree(scope: Scope, options: RestoreTreeOptions): Promise<RestoreTreeAnswer> {
  const { operation, dryRun = false } = options;
  const at = checkPastTime(scope, options.at, 'at');
  const directory = normalizeDirectory(options.directory);
  const name = JSON.stringify(['restore', operation?.id ?? [scope.author], directory, at]);
  const jobs: RestoreJobs = new JobStore(scope, name);
  const changeSet = options.changeSet ?? { id: await chooseChangeSet(jobs, options) };
  checkChangeSetId(changeSet);
  const { id } = changeSet;
  const claims = [...claimPaths(scope, [directory]), claimChangeSet(scope, id, true)];
  let hasBegun = false;

  const restore = async (locked: Scope) => {
    const lockedJobs: RestoreJobs = new JobStore(locked, name);
    const actions = new Map<string, RestoredFiles[number]['action']>();
    const answer = (): RestoreTreeAnswer => ({ id, dryRun, files: listActions(actions) });
    // A purge since the stopped restore may have made a file's past unknown. What that restore did to the file is told
    // all the same, unless somebody has changed it since.
    const note = async (path: string, action: RestoredFiles[number]['action']) => {
      const done = actions.get(path);
      if (action !== 'gone' || !done || !earlier || !(await isAsLeft(locked, earlier, path, done)))
        actions.set(path, action);
    };
    const run = async (job: Job<RestoreDetails>) => {
      hasBegun = true;
      const state = await runJob(locked, lockedJobs, job, { ...options, changeSet, notesDeletes: false });
      const { unwritten } = await findSkippedPaths(locked, id, job.steps, state);
      for (const { path, action } of job.details.files) await note(path, unwritten.has(path) ? 'conflict' : action);
    };

    const startedAt = readClock(scope);
    const earlier = dryRun ? undefined : await loadEarlier(lockedJobs, options);
    if (earlier?.details.changeSet === id && mayWriteAll(locked.policy, earlier.steps)) {
      await run(earlier);
      // An operation has one job for good. Any other request goes on from the files as they are.
      if (operation) return answer();
      // The new plan tells which files must still be left alone.
      for (const [path, action] of actions) if (action === 'conflict' || action === 'gone') actions.delete(path);
    }
    // Under KMS, the ETags of the files that are restored already would not show it, and a repeat would never end.
    const goal = { directory: options.directory, at, startedAt, comparesBytes: earlier !== undefined };
    const { files, steps } = await planRestore(locked, goal, freshDeadline());
    if (dryRun || steps.length === 0) {
      for (const { path, action } of files) await note(path, action);
      return answer();
    }
    await takeQuota(locked, steps, freshDeadline());
    await run(await lockedJobs.start({ steps, details: { changeSet: id, files } }, freshDeadline()));
    return answer();
  };
  return withLock(scope, { claims, owner: operation?.id }, options, restore).catch((error) => {
    throw hasBegun ? afterChanges(error, HAS_BEGUN) : error;
  });
}

/** Whether a file is as a restore's job has left it. */
async function isAsLeft(
  { store }: Scope,
  { state }: Job<RestoreDetails>,
  key: string,
  action: string,
): Promise<boolean> {
  const head = await store.head(key, freshDeadline());
  return action === 'delete' ? !head : markOf(head) === deriveWriteId(state.id, 'put', key);
}

/**
 * The operation's job, or else the same restore if it stopped part way. To finish that is safe whoever asks, since each
 * of its steps leads to the same tree, and is made only over the file that it was planned for.
 */
async function loadEarlier(jobs: RestoreJobs, { operation }: WriteOptions): Promise<Job<RestoreDetails> | undefined> {
  const state = await jobs.readState(freshDeadline());
  return state && (operation || !state.finished) ? jobs.load(state, freshDeadline()) : undefined;
}

/** A repeat of a restore that stopped part way joins its change set, so that one undo takes all of it back. */
async function chooseChangeSet(jobs: RestoreJobs, options: WriteOptions): Promise<string> {
  if (options.operation) return `restore-${digest(options.operation.id, 16)}`;
  return (await loadEarlier(jobs, options))?.details.changeSet ?? `restore-${randomId()}`;
}
