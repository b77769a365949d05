import type { UndoneFile, UndoRequest } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import type { Scope } from '../files/scope.js';
import { goneError, requireVersioning } from '../files/versioning.js';
import type { JobState, JobStore } from '../jobs/job-store.js';
import { BATCH_FILES, freshDeadline, inBatches } from '../jobs/pacing.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import type { WritesByFile } from './landed-writes.js';
import type { PlannedFile } from './merge/merge-trees.js';
import { UndoChains } from './undo-chain.js';
import type { UndoGroups } from './undo-groups.js';
import { UndoPlanner } from './undo-plan.js';

/* Checks every file of a set before an undo changes any. For a large set that takes several calls. */

export type UndoJobs = JobStore<UndoneFile[]>;

/** A set's writes, and the paths that its undo may touch. */
export interface SetFiles extends UndoGroups {
  all: WritesByFile;
}

export interface CheckOptions extends UndoRequest, CallOptions {
  /** The set's work must be gone for certain, so a file that others have replaced or deleted since is a conflict. */
  isStrict?: boolean;
}

/** The part of a plan that a call made before its time ran out. `basis` names all that the plan was made from. */
export const partialPlans = new RecordKind<{ basis: string; at: number; groups: number; files: PlannedFile[] }>(
  'undo draft',
  4,
  'receipt',
  // Format 2 adds `keptAt` to a file, and format 3 follows files that were moved. An older record is not used, since
  // its files must be checked again for that. Format 4 adds a source's `executable`.
  { 1: (record) => record, 2: (record) => ({ ...record, at: 0 }), 3: (record) => record },
);

/** An older partial plan says too little of the files as they are. */
const PARTIAL_PLAN_MS = 3_600_000;

/**
 * An undo has three stages: it reads the set's records, checks the files, and changes them. So that `progress` only
 * rises, each stage counts for a third of the files.
 */
export const scaleProgress =
  (stage: 0 | 1 | 2, files?: number) =>
  (error: unknown): never => {
    if (!isAfsError(error) || !error.progress) throw error;
    const total = files ?? error.progress.total;
    const done = Math.floor((total * (stage + error.progress.done / error.progress.total)) / 3);
    throw new AfsError(error.code, error.message, { cause: error.cause, progress: { done, total } });
  };

/** Gives each file's plan, and in the same order its action under these options. */
export async function checkFiles(
  scope: Scope,
  id: string,
  { all, groups, moves }: SetFiles,
  jobs: UndoJobs,
  previous: JobState | null,
  options: CheckOptions,
) {
  await requireVersioning(scope, freshDeadline());
  const undone = await new UndoChains(scope, options).undoneWrites(id).catch(scaleProgress(0));
  const standing: WritesByFile = new Map();
  for (const [key, writes] of all) {
    const left = writes.filter((write) => !undone.has(write.writeId));
    if (left.length > 0) standing.set(key, left);
  }
  const { isStrict } = options;
  const writeIds = [...standing.values()].flat().map((write) => write.writeId);
  const basis = digest(JSON.stringify([previous?.id, writeIds, groups, isStrict]));
  const planner = new UndoPlanner(scope, { all, standing, moves, isStrict });
  const planned = await planFiles(planner, groups, jobs, basis, options).catch(scaleProgress(1, all.size));
  for (const { key, action } of planned) if (action !== 'keep') scope.policy.require('write', key.normalize('NFC'));

  const { force } = options;
  const gone = planned.find((file) => file.isGone);
  if (gone && !force) throw goneError(gone.key);
  const allowed = new Map(Array.isArray(force) ? force.map(({ path, etag }) => [path.normalize('NFC'), etag]) : []);
  const isForced = ({ key, over }: PlannedFile) => {
    const path = key.normalize('NFC');
    return force === true || (allowed.has(path) && [undefined, over?.etag ?? null].includes(allowed.get(path)));
  };
  const doomed = new Set(planned.filter((file) => file.action === 'delete').map((file) => file.key));
  const files = planned.map((file): UndoneFile => {
    const clashes = (file.conflict && !isForced(file)) || file.inTheWay?.some((key) => !doomed.has(key));
    return { path: file.key, action: clashes ? 'conflict' : file.isGone ? 'gone' : file.action };
  });
  return { planned, files };
}

/** Looks at every file before any is changed. If its time runs out, it stores what it has planned for the next call. */
async function planFiles(
  planner: UndoPlanner,
  groups: string[][],
  { records, folder }: UndoJobs,
  basis: string,
  options: CallOptions,
): Promise<PlannedFile[]> {
  const place = `${folder}draft.json`;
  const stored = groups.length > BATCH_FILES ? await partialPlans.read(records, place, freshDeadline()) : null;
  const partial =
    stored?.basis === basis && Date.now() - stored.at < PARTIAL_PLAN_MS
      ? stored
      : { groups: 0, files: [] as PlannedFile[] };
  const left = await inBatches(groups.slice(partial.groups), options, async (batch, call) => {
    for (const file of await planner.plan(batch, call)) partial.files.push(file);
  });
  if (left === 0) {
    if (stored) await records.delete(place, freshDeadline()).catch(ignoring());
    return partial.files;
  }
  await partialPlans.overwrite(
    records,
    place,
    { basis, at: Date.now(), groups: groups.length - left, files: partial.files },
    freshDeadline(),
  );
  const progress = { done: groups.slice(0, -left).flat().length, total: groups.flat().length };
  const message = `The undo has checked ${progress.done} of ${progress.total} files, and changes none until all are checked. Send the same request again to go on.`;
  throw new AfsError('outcome_unknown', message, { progress });
}
