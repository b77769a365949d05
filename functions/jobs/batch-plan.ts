import type { BatchDeleteFile, BatchWriteFile, FileError } from '../../common/contract/batch.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { ancestorsOf, repeatedPathError } from '../../common/paths.js';
import { noSuchFileError, toFileError } from '../files/batch-read.js';
import { isDirectoryError, isFileError } from '../files/name-clashes.js';
import type { Scope, Target } from '../files/scope.js';
import { type Survey, surveyNames } from '../files/survey.js';
import { type Conditions, parseEtag } from '../files/write-options.js';
import { admitWrite, checkConditions, existsError } from '../files/writes.js';
import { listSizeChanges, takeQuota } from './job-quota.js';
import type { JobPlan } from './job-store.js';
import { listedState, type Step } from './steps.js';

/** A file to write, or without `content` one to delete. */
export type BatchFile = BatchDeleteFile & Partial<BatchWriteFile>;

export interface BatchDetails {
  /** For each file of the request: the number of its step, or why it has none. */
  files: (number | FileError)[];
}

interface Admitted extends BatchFile {
  target: Target;
  conditions: Conditions;
}

/** Is thrown or given in place of the next stage's value, for a file that goes no further. */
type OrRefused<T> = T | AfsError;

const refusing =
  <From, To>(check: (file: From) => To) =>
  (file: OrRefused<From>): OrRefused<To> => {
    try {
      return isAfsError(file) ? file : check(file);
    } catch (error) {
      if (isAfsError(error)) return error;
      throw error;
    }
  };

const accepted = <T>(files: OrRefused<T>[]): T[] => files.filter((file): file is T => !isAfsError(file));

/** Makes the checks of a single write or delete for each file, and takes the room for those that pass. */
export async function planBatch(scope: Scope, files: BatchFile[], call: CallOptions): Promise<JobPlan<BatchDetails>> {
  const paths = new Set<string>();
  const admitted = files.map(refusing((file: BatchFile) => admitFile(scope, file, paths)));
  const keys = accepted(admitted).flatMap(({ target }) => target.spellings);
  const survey = await surveyNames(scope, keys, { ...call, forNewFiles: files[0]?.content !== undefined });
  const made = new Set<string>();
  const checked = admitted.map(refusing((file: Admitted) => planStep(file, survey, made)));
  const planned = await takeRoom(scope, checked, call);
  let next = 0;
  return {
    steps: accepted(planned),
    details: { files: planned.map((step) => (isAfsError(step) ? toFileError(step) : next++)) },
  };
}

function admitFile(scope: Scope, file: BatchFile, earlier: Set<string>): Admitted {
  const { path, content = '', ifMatch } = file;
  const conditions = { ifMatch: ifMatch === undefined ? undefined : [parseEtag(ifMatch)] };
  const target = admitWrite(scope, path, conditions);
  if (earlier.has(target.path)) throw repeatedPathError(path);
  earlier.add(target.path);
  // Node's decoder passes over what it cannot read, and would store other bytes than were meant.
  if (content.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(content)) {
    throw new AfsError('invalid_request', 'The content is not base64. Use the standard alphabet, with padding.');
  }
  return { ...file, target, conditions };
}

/** Adds a new file to `made`, and its directories to the survey, so that later files cannot clash with it. */
function planStep({ target, conditions, content, overwrite }: Admitted, survey: Survey, made: Set<string>): Step {
  const { path, spellings } = target;
  if (survey.refusals.has(path)) throw survey.refusals.get(path);
  const existing = spellings.map((key) => survey.files.get(key)).find(Boolean);
  checkConditions(path, existing ?? null, conditions);
  const write = { key: existing?.key ?? path, over: existing ? listedState(existing) : null };
  if (content === undefined) {
    if (!existing) throw noSuchFileError(path);
    return { delete: write };
  }
  if (existing && overwrite === false) throw existsError(path);
  if (!existing) {
    if (survey.directories.has(path)) throw isDirectoryError(path);
    const file = ancestorsOf(path).find((parent) => survey.files.has(parent) || made.has(parent));
    if (file) throw isFileError(file);
    made.add(path);
    for (const parent of ancestorsOf(path)) survey.directories.add(parent);
  }
  return { put: { ...write, size: Buffer.byteLength(content, 'base64') } };
}

/** If the quota has no room for all the files, each that still fits gets its room, in their order. */
async function takeRoom(scope: Scope, steps: OrRefused<Step>[], call: CallOptions): Promise<OrRefused<Step>[]> {
  const { quota } = scope;
  if (!quota) return steps;
  const puts = accepted(steps).filter(({ put }) => put);
  const weighed = await quota.weigh(listSizeChanges(puts), call);
  const growths = new Map(weighed.map(({ key, before, after }) => [key, after - before]));
  // A file that shrinks gives the others nothing, since its own write may yet be left out.
  const growthOf = ({ put }: Step) => Math.max(0, (put && growths.get(put.key)) ?? 0);
  const tryTake = (candidates: OrRefused<Step>[]) =>
    takeQuota(scope, accepted(candidates).filter(growthOf), call).catch((error) =>
      isAfsError(error, 'quota_exceeded') ? error : Promise.reject(error),
    );
  const refusal = await tryTake(steps);
  if (!refusal) return steps;
  const fitInto = (room: number) =>
    steps.map(
      refusing((step: Step) => {
        if (growthOf(step) > room) throw refusal;
        room -= growthOf(step);
        return step;
      }),
    );
  const fitting = fitInto(await quota.readRoom(call));
  // Another request may have taken that room meanwhile.
  return (await tryTake(fitting)) ? fitInto(0) : fitting;
}
