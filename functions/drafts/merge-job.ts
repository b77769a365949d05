import pMap from 'p-map';
import type { MergeAnswer } from '../../common/contract/drafts.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { makeMarker } from '../jobs/directory-job.js';
import { type Job, type JobState, JobStore } from '../jobs/job-store.js';
import { freshDeadline } from '../jobs/pacing.js';
import { runJob } from '../jobs/run-job.js';
import { listWrites } from '../jobs/steps.js';
import type { DraftEntries } from '../layers/draft/entries.js';
import type { DraftName } from '../layers/draft/layout.js';
import { noteDiscard } from '../layers/draft/purge/discard.js';
import { compareKeys } from '../storage/listing.js';
import { readDraft } from './changes.js';
import type { FoundDraft } from './find-draft.js';
import { listKeys } from './pick-groups.js';
import { type MergedEntry, releaseEntries } from './release.js';

export interface MergeDetails {
  changeSet: string;
  /** The id of the operation that planned it, if the request had one. */
  operation?: string;
  /** A hash of what the request asked for. */
  request: string;
  /** Of the draft, as the plan read it. */
  revision: string;
  files: MergeAnswer['files'];
  /** The entries leave the draft unless a step that writes one of `keys` is skipped. */
  groups: { entries: MergedEntry[]; keys: string[] }[];
  /** The markers of the empty directories to make, and to remove. */
  markers: { made: string[]; removed: string[] };
}

export type MergeJob = Job<MergeDetails>;
export type MergeJobs = JobStore<MergeDetails>;

/** A draft has one job, that of its latest merge, whoever asked for that. */
export const openMergeJobs = (scope: Scope, { folder }: DraftName) =>
  new JobStore<MergeDetails>(scope, JSON.stringify(['merge', folder]));

/**
 * Runs a merge's steps and takes what was merged out of the draft. It gives the paths of the steps that were skipped.
 */
export async function runMergeJob(
  scope: Scope,
  draft: DraftEntries,
  jobs: MergeJobs,
  job: MergeJob,
  options: WriteOptions,
): Promise<Set<string>> {
  const { steps, details } = job;
  const { made, removed } = details.markers;
  const findSkipped = ({ skipped }: JobState) =>
    new Set(listWrites(skipped.flatMap((at) => steps[at] ?? [])).map(({ key }) => key));
  const finish = async (call: CallOptions, state: JobState) => {
    await pMap(made, (key) => makeMarker(scope, key.slice(0, -1), call), { concurrency: 32 });
    const skipped = findSkipped(state);
    const done = details.groups.filter(({ keys }) => !keys.some((key) => skipped.has(key)));
    const written = new Set(listWrites(steps).map(({ key }) => key));
    // An entry that changes no file leaves no version by which the retry of a write in it could find that write.
    const traceless = done.flatMap(({ keys, entries }) => (keys.some((key) => written.has(key)) ? [] : entries));
    await noteDiscard(
      scope,
      draft,
      traceless.map(({ key }) => key),
      call,
    );
    await releaseEntries(
      scope,
      draft,
      done.flatMap(({ entries }) => entries),
      call,
    );
  };
  // A file may be about to take a directory's name. A folder removes a directory only after those within it.
  if (job.isNew)
    for (const key of removed.toSorted(compareKeys).reverse()) await scope.store.delete(key, freshDeadline());
  const changeSet = { id: details.changeSet };
  return findSkipped(await runJob(scope, jobs, job, { ...options, changeSet, finish, notesDeletes: false }));
}

/**
 * A move in the draft may have been finished since a merge stopped. If that merge then dropped the move's copy, the
 * draft would be left with only the delete of its source. So such an entry stays.
 */
export async function withoutNewlyTied(found: FoundDraft, job: MergeJob): Promise<MergeJob> {
  const written = new Set(listWrites(job.steps).map(({ key }) => key));
  const present = (await readDraft(found, freshDeadline())).groups.map(listKeys);
  const ties = new Map(present.flatMap((keys) => keys.map((key) => [key, keys] as const)));
  const groups = job.details.groups.filter(({ keys, entries }) => {
    const own = new Set(entries.map(({ key }) => key));
    const isTied = [...own].some((key) => ties.get(key)?.some((other) => !own.has(other)));
    return !isTied || keys.some((key) => written.has(key));
  });
  return { ...job, details: { ...job.details, groups } };
}
