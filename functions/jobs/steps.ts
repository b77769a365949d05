import type { FileError } from '../../common/contract/batch.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Policy } from '../../common/rules/policy.js';
import type { Packed } from '../documents/archive/contents.js';
import { getCreationTime } from '../storage/creation-time.js';
import type { Body, ObjectHead, ObjectInfo } from '../storage/object-store.js';
import { type Base, isAtBase, toBase } from '../storage/write-trail.js';
import type { Recipe } from './version-reader.js';

/** A file as the job's plan saw it. */
export interface FileState {
  etag: string;
  size: number;
  modifiedAt: number;
  /** Is known if the plan read the file's head, and did not only list it. */
  base?: Base;
  /** With `base`: the file's creation time, which a write over it takes on. */
  createdAt?: number;
}

export interface Write {
  key: string;
  /** The write is made only over this state. `null` stands for no file. */
  over: FileState | null;
  /** The ids of the writes that this one undoes. Each write of a merge has it, even if it is empty. */
  reverts?: string[];
  /**
   * Where the content that this write removes lives on. The write is made only while that file has this ETag or,
   * without one, is as the job has put it.
   */
  keptAt?: { key: string; etag?: string };
}

export interface Put extends Write {
  /**
   * Without a `versionId`, the source is the file as it is when the step runs. A put with no source gets its content
   * from the request, or from the job's archive.
   */
  source?: Recipe;
  /** Where the content lies in the ZIP or e-mail that the job unpacks. */
  packed?: Packed;
  /** Is set if the source may be copied only in this state, as when somebody has approved it. */
  sourceState?: FileState;
  size: number;
  movedFrom?: string;
  /** The version that leaves that name, if another file takes its place there and so the step has no delete. */
  movedVersion?: Base;
  /** An undo brings back a version whose file others may have given another name. */
  mayLiveOn?: boolean;
}

/** What a job does to one file. A step with both a put and a delete is a move, and deletes only once it has put. */
export interface Step {
  put?: Put;
  delete?: Write;
  /** Steps of one phase may run in any order. Those of a later phase run only if none before them was skipped. */
  phase?: number;
  /** If it is set, the step is held up only by a skipped step that writes one of these keys. */
  waitsFor?: string[];
  /**
   * The step makes or removes a spare copy of this file, which the job needs only while it runs. No change set records
   * that, and the copy is removed even if other steps were skipped.
   */
  spareOf?: string;
}

/** The content of a put that has no source. Each try of the request brings it, so no plan stores it. */
export interface SentContent {
  body: Body;
  executable?: boolean;
  /** The put is made even if the file has changed since the plan saw it, as a single write with no condition is. */
  replacesAny?: boolean;
}

/** Where the puts that have no source get their content. */
export interface Supplies {
  /** Is set if the request names each file: the content of each put, by its key. The state then keeps `reports`. */
  sent?: Map<string, SentContent>;
  /** Gives the content of a put that is `packed`. It throws `SourceChangedError` if the archive is gone. */
  unpack?(put: Put, options: CallOptions): Promise<Body>;
}

/** What a batch's answer tells of the write at one key, besides whether it was made. */
export interface WriteReport {
  key: string;
  etag?: string;
  created?: boolean;
  /** Why the step was skipped, unless that is a change of its file. */
  error?: FileError;
}

/** What a step's keys held just before it was first tried. */
export type Bases = Partial<Record<'put' | 'delete', Base>>;

export const listWrites = (steps: Step[]): Write[] =>
  steps.flatMap((step) => [step.put ?? [], step.delete ?? []].flat());

export const mayWriteAll = (policy: Policy, steps: Step[]): boolean =>
  listWrites(steps).every(
    ({ key }) => policy.allows('write', key.normalize('NFC')) && policy.allows('read', key.normalize('NFC')),
  );

export const listedState = ({ etag, size, modifiedAt }: ObjectInfo): FileState => ({
  etag,
  size,
  modifiedAt: modifiedAt.getTime(),
});

/** Fits any file, such as one that the job itself has yet to make. */
export const ANY_STATE: FileState = { etag: '', size: 0, modifiedAt: Number.MAX_SAFE_INTEGER };

export const seenState = (head: ObjectHead): FileState => ({
  ...listedState(head),
  base: toBase(head),
  createdAt: getCreationTime(head),
});

/** Whether nobody has written the file since the plan saw it. */
export function isUnchanged(head: ObjectHead | null, state: FileState | null): boolean {
  if (!head || !state) return head === state;
  if (state.base) return head.etag === state.etag && isAtBase(head, state.base);
  // A listing gives no version id. The time, which S3 gives in seconds, tells a file that was written again unchanged.
  // A store of only seven methods lists no ETag.
  const seconds = (time: number) => Math.floor(time / 1000);
  return (
    (state.etag === '' || head.etag === state.etag) && seconds(head.modifiedAt.getTime()) <= seconds(state.modifiedAt)
  );
}
