import { AfsError } from '../../../common/errors.js';
import { newestFirst, randomId } from '../../../common/ids.js';
import { digest } from '../../storage/digest.js';
import type { ObjectInfo, ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import type { Base } from '../../storage/write-trail.js';
import type { Scope } from '../scope.js';
import type { ChangeSetRef } from '../write-options.js';

export interface ChangeSetHeader extends ChangeSetRef {
  createdAt: number;
  author?: string;
  /** Is set on the tenant's copy of a header. It names the root among whose records the set is stored. */
  root?: string;
}

/** A state of a file: `null` for none. A bucket without versioning gives no id. */
export type VersionRef = { versionId?: string } | null;

/** One write of a change set. It is stored before the write is tried, and again with `landed` once it has been. */
export interface WriteRecord {
  writeId: string;
  key: string;
  kind: 'put' | 'delete';
  at: number;
  /** What the key held at the first attempt. */
  base: Base;
  movedFrom?: string;
  /** The mark of the version that the move copied. The delete that ends the move has it as its base. */
  movedMark?: string;
  /** The ids of the writes that this one undoes. */
  reverts?: string[];
  /** `versionId` is that of the new version, or of the delete marker. */
  landed?: { before: VersionRef; versionId?: string };
}

export interface Authorship {
  author?: string;
  changeSet?: string;
}

/** Format 2 adds `root`. */
export const headers = new RecordKind<ChangeSetHeader>('change set', 2, 'change', { 1: (record) => record });
/** Format 2 adds `movedMark`, here and in a batch. */
export const writeRecords = new RecordKind<WriteRecord>('change set write', 2, 'change', { 1: (record) => record });
/** The writes of one batch of a job, in one record. Format 3 adds the base that is known from a listing only. */
export const batchRecords = new RecordKind<{ writes: WriteRecord[] }>('change set batch', 3, 'change', {
  1: (record) => record,
  2: (record) => record,
});
/** A delete marker cannot carry metadata, so its authorship is kept beside it. */
export const markerNotes = new RecordKind<Authorship>('delete note', 1, 'change');

const hashOf = (text: string): string => digest(text, 24);

/** The header of a set whose id tells its time is stored as its index entry, which saves a write for each chat turn. */
const TIMED_ID = /^turn-([0-9a-z]{9})-[0-9a-z]{12}$/;

export const newTurnId = (): string => `turn-${newestFirst(Date.now())}-${randomId(12)}`;

/** The id by which the tenant knows a set of the root with this tag. A turn's id is unique as it is. */
export const tenantWideId = (id: string, tag: string | undefined): string =>
  tag === undefined || TIMED_ID.test(id) ? id : `${id}@${tag}`;

const indexKey = (time: string, id: string): string => `changes/index/${time}-${hashOf(id)}`;

export const changeKeys = {
  index: 'changes/index/',
  indexEntry: ({ id, createdAt }: ChangeSetHeader) => indexKey(TIMED_ID.exec(id)?.[1] ?? newestFirst(createdAt), id),
  header: (id: string) => {
    const time = TIMED_ID.exec(id)?.[1];
    return time ? indexKey(time, id) : `changes/sets/${hashOf(id)}.json`;
  },
  /** An index entry is either empty or the header itself. */
  headerOfIndexEntry: ({ key, size }: ObjectInfo) =>
    size > 0 ? key : `changes/sets/${key.slice(key.lastIndexOf('-') + 1)}.json`,
  writes: (id: string) => `changes/writes/${hashOf(id)}/`,
  /** The writes to one file sort together. */
  writesTo: (id: string, key: string) => `changes/writes/${hashOf(id)}/${hashOf(key)}-`,
  write: (id: string, key: string, writeId: string) => `changes/writes/${hashOf(id)}/${hashOf(key)}-${writeId}.json`,
  batches: (id: string) => `changes/writes/${hashOf(id)}/job-`,
  summary: (id: string) => `changes/summaries/${hashOf(id)}.json`,
  markerNote: (key: string, versionId: string) => `changes/deletes/${hashOf(`${key} ${versionId}`)}.json`,
};

let lastTime = 0;

/** The time of a write. It is never the same twice in one process, so that quick writes keep their order. */
export function risingTime(): number {
  lastTime = Math.max(Date.now(), lastTime + 0.01);
  return lastTime;
}

export const UNDO_PREFIX = 'undo-';

/** Every undo of a set joins this one set, which is how a repeat finds what is done already. */
export const undoIdOf = (id: string): string => UNDO_PREFIX + hashOf(id);

export function checkChangeSetId({ id, undoes, sessionId }: ChangeSetRef): void {
  // Otherwise undoing a turn would also undo a write that the turn never made.
  if (sessionId === undefined && TIMED_ID.test(id)) {
    throw new AfsError(
      'invalid_request',
      "That change set is a chat turn's, and takes no other write. Choose another id.",
    );
  }
  if (!/^\w[\w.:-]{0,127}$/.test(id) || (undoes === undefined && id.startsWith(UNDO_PREFIX))) {
    throw new AfsError(
      'invalid_request',
      `A change set's id is 1 to 128 letters, digits and "_ . : -", and does not start with "${UNDO_PREFIX}" or punctuation.`,
    );
  }
}

export function requireState(scope: Scope): ObjectStore {
  if (!scope.state) throw new AfsError('invalid_request', 'This store keeps no change sets. They need the service.');
  return scope.state;
}

const AUTHOR = 'afs-author';
const CHANGE_SET = 'afs-change-set';
const ROOT = 'afs-root';
const FROM_OUTSIDE = 'afs-from-outside';

/** The author as a root's own records may name it. Whoever undoes its work from the top is not named there. */
export const authorInRoot = ({ author, root }: Scope): string | undefined => (root?.isSeenFromTop ? undefined : author);

export function toMetadata({ author, root }: Scope, changeSet: string | undefined): Record<string, string> {
  return {
    ...(author && { [AUTHOR]: Buffer.from(author).subarray(0, 300).toString('base64url') }),
    ...(changeSet && { [CHANGE_SET]: changeSet }),
    ...(root && { [ROOT]: root.tag }),
    ...(root?.isSeenFromTop && { [FROM_OUTSIDE]: 'true' }),
  };
}

export function fromMetadata(metadata: Record<string, string>): Authorship {
  const author = metadata[AUTHOR];
  return { author: author && Buffer.from(author, 'base64url').toString(), changeSet: metadata[CHANGE_SET] };
}

/** Who wrote a version, as this caller may know it. Under a root, nothing shows of a write from outside it. */
export function authorshipFor({ root }: Scope, metadata: Record<string, string>): Authorship {
  const { author, changeSet } = fromMetadata(metadata);
  if (root)
    return root.tag === metadata[ROOT] ? { author: metadata[FROM_OUTSIDE] ? undefined : author, changeSet } : {};
  return { author, changeSet: changeSet && tenantWideId(changeSet, metadata[ROOT]) };
}
