import pMap from 'p-map';
import type { TreeAnswer } from '../../common/contract/files.js';
import { counted } from '../../common/counted.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { formatBytes } from '../../common/limits.js';
import { normalizeDirectory, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { checkChangeSetId } from '../files/change-sets/records.js';
import { claimTransfer } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { isVisible, type Scope } from '../files/scope.js';
import type { PlannedChange, WriteOptions } from '../files/write-options.js';
import { digest } from '../storage/digest.js';
import { type DirectoryDetails, type DirectoryRequest, listUnder, planDirectory } from './directory-plan.js';
import { takeQuota, takeQuotaForRest } from './job-quota.js';
import { isUnfinished, type Job, JobStore } from './job-store.js';
import { freshDeadline } from './pacing.js';
import { runJob } from './run-job.js';
import type { Bases, Step } from './steps.js';

const NAMED_FILES = 50;
export const NAMED_SKIPS = 1000;

const sourceOf = ({ put, delete: removal }: Step): string => removal?.key ?? put?.source?.key ?? '';

/** Moves, copies or deletes a directory, or goes on with doing so. It gives nothing if there is no such directory. */
export async function runDirectoryJob(
  scope: Scope,
  request: DirectoryRequest,
  options: WriteOptions,
): Promise<TreeAnswer | undefined> {
  if ([request.from, request.to].some((path) => path !== undefined && normalizeDirectory(path) === '')) {
    throw new AfsError(
      'invalid_path',
      `The root cannot be ${request.kind === 'delete' ? 'deleted' : 'moved, copied or replaced'}. Name a directory in it.`,
    );
  }
  return withJobLock(scope, request, options, (locked) => runLocked(locked, request, options));
}

/** Stores the request's receipt, without which its retry would not find its job, and then takes its turn. */
export async function withJobLock<T>(
  scope: Scope,
  transfer: Parameters<typeof claimTransfer>[1],
  options: WriteOptions,
  work: (locked: Scope) => Promise<T>,
): Promise<T> {
  const { operation, changeSet } = options;
  if (changeSet) checkChangeSetId(changeSet);
  await operation?.receipt?.store();
  return withLock(scope, { claims: claimTransfer(scope, transfer, changeSet), owner: operation?.id }, options, work);
}

async function runLocked(
  scope: Scope,
  request: DirectoryRequest,
  options: WriteOptions,
): Promise<TreeAnswer | undefined> {
  const { operation } = options;
  const jobs = new JobStore<DirectoryDetails>(scope, JSON.stringify([operation?.id, request]));
  const call = freshDeadline();
  const state = await jobs.readState(call);
  // An operation has one job for good, so its retry never lists the directory again. Any other request starts from the
  // files as they are, since nothing says that it is the same as an earlier one.
  let job = state && operation ? await jobs.load(state, call) : undefined;
  if (state?.begun && !operation && !options.dryRun)
    await checkAbandonedDeletes(scope, await jobs.load(state, call), call);
  const planning = { ...call, mayBeHalfCopied: isUnfinished(state), pinsSources: options.inspect !== undefined };
  const plan = job ?? (await planDirectory(scope, request, planning));
  if (!plan) return undefined;
  const { steps, details } = plan;
  const { present = 0 } = details;

  if (!job?.state.finished) {
    const progress = job && { done: present + job.state.next, total: present + steps.length };
    await options.inspect?.({ ...describe(request, steps), progress });
    if (options.dryRun) return { files: present + steps.length };
    await (job ? takeQuotaForRest(scope, job, call, present) : takeQuota(scope, steps, call));
  }
  job ??= await jobs.start(plan, call);
  const finish = async (call: CallOptions) => {
    await makeMarkers(scope, details.markers, call);
    if (request.kind !== 'copy') await removeMarkers(scope, request.from, details.markers, call);
  };
  const { skipped } = await runJob(scope, jobs, job, { ...options, finish, doneBefore: present });
  const names = skipped.slice(0, NAMED_SKIPS).map((at) => sourceOf(steps[at] as Step));
  return { files: present + steps.length - skipped.length, skipped: names.length > 0 ? names : undefined };
}

/**
 * A job that goes on checks the deletes whose answers it never got. One that is planned anew must leave none unchecked.
 */
async function checkAbandonedDeletes({ store }: Scope, job: Job<unknown> | undefined, call: CallOptions) {
  const check = async (bases: Bases | null, at: number) => {
    const key = job?.steps[job.state.next + at]?.delete?.key;
    if (key && bases?.delete) await store.takeBackStrayDelete(key, { versionId: bases.delete.versionId, ...call });
  };
  await pMap(job?.state.begun ?? [], check, { concurrency: 32 });
}

/** The whole job as one change, for approval. It reads no file. */
function describe({ kind, from, to }: DirectoryRequest, steps: Step[]): PlannedChange {
  const replaced = steps.filter(({ put }) => put?.over).length;
  const bytes = steps.reduce((sum, { put, delete: removal }) => sum + (put?.size ?? removal?.over?.size ?? 0), 0);
  const verb = { delete: 'Deletes', move: 'Moves', copy: 'Copies' }[kind];
  const lines = [
    `${verb} the directory ${quote(from)}${to ? ` to ${quote(to)}` : ''}: ${counted(steps.length, 'file')}, ${formatBytes(bytes)}.`,
    ...(replaced > 0 ? [`It replaces ${counted(replaced, 'file')} there.`] : []),
    ...listForApproval(steps.map(sourceOf)),
  ];
  const states = steps.map((step) => [
    sourceOf(step),
    step.put?.over?.etag,
    (step.delete?.over ?? step.put?.sourceState)?.etag,
  ]);
  return {
    ...(kind === 'copy'
      ? { kind: replaced > 0 ? 'overwrite' : 'create', path: normalizeDirectory(to) }
      : { kind, path: normalizeDirectory(from), to: to && normalizeDirectory(to) }),
    files: steps.length,
    etag: digest(JSON.stringify(states), 32),
    diff: async () => lines.join('\n'),
  };
}

export const listForApproval = (paths: string[]): string[] => [
  ...paths.slice(0, NAMED_FILES).map((path) => `  ${quote(path)}`),
  ...(paths.length > NAMED_FILES ? [`  and ${paths.length - NAMED_FILES} more`] : []),
];

export async function makeMarkers(scope: Scope, paths: string[], options: CallOptions): Promise<void> {
  await pMap(paths, (path) => makeMarker(scope, path, options), { concurrency: 32 });
}

export async function makeMarker({ store }: Scope, path: string, options: CallOptions): Promise<void> {
  await store
    .put(prefixOf(path), new Uint8Array(), { kind: 'create' }, options)
    .catch(ignoring('precondition_failed', 'conflict'));
}

async function removeMarkers(scope: Scope, directory: string, kept: string[], options: CallOptions): Promise<void> {
  const spared = new Set(kept.map(prefixOf));
  const isDoomed = (key: string) =>
    key.endsWith('/') &&
    !spared.has(key) &&
    isVisible(scope, key) &&
    scope.policy.allows('write', key.slice(0, -1).normalize('NFC'));
  const markers = await listUnder(scope, directory, isDoomed, options);
  await pMap(markers, ({ key }) => scope.store.delete(key, options), { concurrency: 32 });
}
