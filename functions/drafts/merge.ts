import type { MergeAnswer, MergeRequest } from '../../common/contract/drafts.js';
import { counted } from '../../common/counted.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { quote } from '../../common/quote.js';
import { checkChangeSetId } from '../files/change-sets/records.js';
import { claimChangeSet, claimDraft, claimPaths } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { isVisible, type Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { listActions } from '../history/merge/list-actions.js';
import { listSizeChanges } from '../jobs/job-quota.js';
import type { JobPlan } from '../jobs/job-store.js';
import { freshDeadline } from '../jobs/pacing.js';
import { listWrites, mayWriteAll, type Step } from '../jobs/steps.js';
import { noDraftError } from '../layers/draft/resolve.js';
import { digest } from '../storage/digest.js';
import { type ChangeGroup, readDraft } from './changes.js';
import { type FoundDraft, findDraft, openEntries, showSetId } from './find-draft.js';
import { type MergeDetails, type MergeJob, openMergeJobs, runMergeJob, withoutNewlyTied } from './merge-job.js';
import { planMergeJob } from './merge-steps.js';
import { rememberingVersions, withDraftVersions } from './merge-store.js';
import { keepChanged } from './pick-groups.js';
import { RememberingEntries } from './remembering-entries.js';

export interface MergeOptions extends MergeRequest, WriteOptions {}

/** Makes a draft's changes among the real files, as one change set, and takes them out of the draft. */
export async function mergeDraft(caller: Scope, id: string, options: MergeOptions): Promise<MergeAnswer> {
  if (caller.draft)
    throw new AfsError('forbidden', 'A request in a draft cannot merge. Send it with a key that is not held to one.');
  if (options.changeSet) checkChangeSetId(options.changeSet);
  const merge = new Merge(await findDraft(caller, id, options), options);
  return merge.run().catch((error) => {
    throw merge.finished === undefined ? error : afterFinishing(error, merge.finished);
  });
}

/** A refusal says that nothing was changed, which is not so if the request has first finished an earlier merge. */
function afterFinishing(cause: unknown, changeSet: string): unknown {
  if (!isAfsError(cause) || cause.code === 'outcome_unknown') return cause;
  const done = `This request first finished a merge that had stopped, in the change set ${quote(changeSet, 160)}.`;
  const code = cause.code === 'unavailable' ? 'outcome_unknown' : 'conflict';
  return new AfsError(code, `${done} As for the rest of the draft: ${cause.message}`, { cause });
}

/**
 * One request to merge. It holds the lock on the draft, so no other merge, discard or job of the draft runs beside it.
 */
class Merge {
  /** The change set of the stopped merge that this request has finished. */
  finished?: string;
  private readonly request: string;
  private readonly actions = new Map<string, MergeAnswer['files'][number]['action']>();
  private changeSet: string;
  /** The merge that it has finished was asked for by an equal request. */
  private hasResumed = false;

  constructor(
    private readonly found: FoundDraft,
    private readonly options: MergeOptions,
  ) {
    const { revision, paths, resolve, operation, changeSet } = options;
    this.request = digest(JSON.stringify([found.scope.author, revision, paths, resolve, changeSet?.id]), 24);
    this.changeSet = changeSet?.id ?? `merge-${operation ? digest(operation.id, 16) : randomId()}`;
  }

  async run(): Promise<MergeAnswer> {
    const { found, options } = this;
    const [listed, earlier] = await Promise.all([
      openEntries(found).list('', freshDeadline()),
      this.loadEarlier(found),
    ]);
    if (earlier && !earlier.state.finished && this.isRepeatOf(earlier)) this.changeSet = earlier.details.changeSet;
    // Only the plan shows where files have been moved to. If it leads beyond the draft's own paths, all are locked.
    if (!(await this.runLocked(listed.map(({ key }) => key)))) await this.runLocked();
    const files = listActions(this.actions).map((file) => ({ ...file, path: found.prefix + file.path }));
    return { id: showSetId(found, this.changeSet), dryRun: options.dryRun ?? false, files };
  }

  /** It gives false if the merge has to write outside `paths`. */
  private runLocked(paths?: string[]): Promise<boolean> {
    const { scope, name } = this.found;
    const claims = [
      claimDraft(name.folder),
      ...claimPaths(scope, paths ?? ['']),
      claimChangeSet(scope, this.changeSet, true),
    ];
    const covered = paths && new Set(paths);
    const isCovered = (steps: Step[]) => !covered || listWrites(steps).every(({ key }) => covered.has(key));
    return withLock(scope, { claims, owner: this.options.operation?.id }, this.options, (locked) => {
      // Where storage copies by itself, no bytes pass through the service unless their lines must be merged.
      const fetchesSmall = locked.store.findCopyAddress('') === undefined;
      const entries = new RememberingEntries({ ...this.found, scope: locked }, { fetchesSmall });
      const store = rememberingVersions(withDraftVersions(locked.store, entries));
      return this.mergeIn({ ...this.found, scope: { ...locked, store } }, entries, isCovered);
    });
  }

  private async mergeIn(
    found: FoundDraft,
    entries: RememberingEntries,
    isCovered: (steps: Step[]) => boolean,
  ): Promise<boolean> {
    const { options, changeSet, request } = this;
    const jobs = openMergeJobs(found.scope, found.name);
    const draft = openEntries(found);
    const runJob = async (job: MergeJob) => {
      const skipped = await runMergeJob(found.scope, draft, jobs, job, options);
      if (job.details.changeSet !== changeSet) return;
      if (skipped.size > 0) throw this.partlyMergedError(skipped);
      this.report(job.details);
    };

    const earlier = await this.loadEarlier(found, jobs);
    const isRepeat = earlier !== undefined && this.isRepeatOf(earlier) && earlier.details.changeSet === changeSet;
    // Whoever may write its files finishes a merge that stopped part way, since a new plan would meet its half-made
    // moves.
    if (earlier && (isRepeat || !earlier.state.finished)) {
      if (!mayWriteAll(found.scope.policy, earlier.steps)) throw stoppedMergeError();
      if (!isCovered(earlier.steps)) return false;
      await runJob(earlier.state.finished ? earlier : await withoutNewlyTied(found, earlier));
      if (!earlier.state.finished) this.finished = showSetId(found, earlier.details.changeSet);
      const isOwn = options.operation && options.operation.id === earlier.details.operation;
      if (isRepeat && (isOwn || options.revision !== undefined)) return true;
      this.hasResumed ||= isRepeat;
    }

    const { groups, revision, strayBases } = await readDraft(found, freshDeadline(), entries);
    if (groups.length === 0 && earlier && !earlier.state.finished && this.isAnsweredBy(earlier)) {
      this.changeSet = earlier.details.changeSet;
      return this.report(earlier.details);
    }
    if (options.revision !== undefined && options.revision !== revision) throw changedError(found.id);
    // What has been written since that merge was planned is still to do. Its resolutions were not about that.
    const asked = this.hasResumed ? { paths: options.paths && keepChanged(found, groups, options.paths) } : options;
    if (this.hasResumed && (asked.paths ?? groups).length === 0) return true;
    if (groups.length === 0) throw noDraftError(found.id);
    const { steps, details } = await planMergeJob(found, groups, asked, freshDeadline());
    if (options.dryRun) return this.report(details);
    if (!isCovered(steps)) return false;
    for (const key of strayBases) await draft.bases.purge(key, freshDeadline());
    await takeRoom(found, groups, { steps, details });
    const plan = { steps, details: { ...details, changeSet, request, revision, operation: options.operation?.id } };
    entries.forgetBodies();
    await runJob(await jobs.start(plan, freshDeadline()));
    return true;
  }

  /** Another's merge, which this request has finished, may have kept files that the caller cannot see. */
  private report({ files }: Pick<MergeDetails, 'files'>): true {
    for (const { path, action } of files) if (isVisible(this.found.scope, path)) this.actions.set(path, action);
    return true;
  }

  /** Whether a stopped merge that has left nothing in the draft did all that this request asks for. */
  private isAnsweredBy({ details }: MergeJob): boolean {
    const { revision = details.revision, paths, resolve, changeSet } = this.options;
    return revision === details.revision && !paths && !resolve && !changeSet;
  }

  /** The draft's last job, if it stopped part way or may be this operation's. */
  private async loadEarlier({ scope, name }: FoundDraft, jobs = openMergeJobs(scope, name)) {
    const state = this.options.dryRun ? null : await jobs.readState(freshDeadline());
    const job = state && (this.options.operation || !state.finished) && (await jobs.load(state, freshDeadline()));
    return job || undefined;
  }

  /** An equal request goes on with a merge that has stopped. Only the same operation repeats one that has ended. */
  private isRepeatOf({ details, state }: MergeJob): boolean {
    const { operation } = this.options;
    return (operation && operation.id === details.operation) || (!state.finished && details.request === this.request);
  }

  private partlyMergedError(skipped: Set<string>): AfsError {
    const { found } = this;
    const [first] = skipped;
    const cause = `Somebody wrote to ${counted(skipped.size, 'path')} while the merge ran, such as ${quote(found.prefix + first)}.`;
    const rest = `Any other change was merged, in the change set ${quote(showSetId(found, this.changeSet), 160)}.`;
    return new AfsError('conflict', `${cause} Those changes stay in the draft: review and merge it again. ${rest}`);
  }
}

/**
 * The draft's files count toward the quota already, so a merge needs no room. The exception is a file whose upload URL
 * can fill its place in the draft again.
 */
async function takeRoom({ scope, name }: FoundDraft, all: ChangeGroup[], plan: JobPlan<Pick<MergeDetails, 'groups'>>) {
  const merged = new Set(plan.details.groups.flatMap(({ entries }) => entries.map(({ key }) => key)));
  const freed = all
    .flatMap(({ entries }) => entries)
    .filter(({ object, record }) => merged.has(object.key) && !record.deleted)
    .map(({ object }) => ({ key: object.key, draft: name.folder, before: object.size, after: 0 }));
  await scope.quota?.take([...listSizeChanges(plan.steps), ...freed], freshDeadline());
}

const changedError = (id: string) =>
  new AfsError('precondition_failed', `The draft ${quote(id, 160)} has changed since that revision. Review it again.`);

const stoppedMergeError = () =>
  new AfsError(
    'conflict',
    'An earlier merge of this draft stopped part way, and this key may not write all its files. Merge with a key that may.',
  );
