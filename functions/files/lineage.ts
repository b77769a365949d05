import { randomId } from '../../common/ids.js';
import type { OpenObject } from '../storage/bodies.js';
import { digest } from '../storage/digest.js';
import type { ObjectHead } from '../storage/object-store.js';
import { markOf, parseTrail } from '../storage/write-trail.js';

/*
 * Equal bytes do not make two files one, so each object's metadata says where it came from.
 *
 * A file gets an id when it is made or copied, and keeps it through writes, moves and undos. An object that another
 * program wrote has none. The version that a move writes also names the version that it was copied from, and
 * the one that a copy writes is marked as such. Each arrival of stored bytes, by a copy, move, restore or undo, has an
 * id too, which later writes keep.
 *
 * A version that is restored may belong to a file that lives on under another name. So it gets a branch of that
 * file's id: `file.branch`. A branch continues the file that it came from, but neither that file nor another of its
 * branches continues the branch.
 *
 * In a draft, a file also names the real path that it started from, so that the merge can follow the draft's moves even
 * of a file with no id.
 */

const FILE_ID = 'afs-file';
const MOVED_FROM = 'afs-moved-from';
const COPIED = 'afs-copied';
const ARRIVAL = 'afs-arrival';
const DRAFT_ORIGIN = 'afs-draft-origin';
/** Metadata has little room. A branch that is no longer named counts as another file, so an undo gives a conflict. */
const KEPT_BRANCHES = 4;

type Lineage = Record<string, string>;

/** The bytes of another object, as the content of a write. */
export interface CopiedContent extends Pick<OpenObject, 'body' | 'attributes'> {
  lineage: Lineage;
  sourceEtag: string;
}

type Stored = Pick<ObjectHead, 'metadata'>;

const newFile = (): Lineage => ({ [FILE_ID]: randomId(12) });

const kept = ({ metadata }: Stored, name: string): Lineage => (metadata[name] ? { [name]: metadata[name] } : {});

const sameFile = (stored: Stored): Lineage => ({ ...kept(stored, FILE_ID), ...kept(stored, DRAFT_ORIGIN) });

/** The lineage of a write over `current`. */
export const inheritLineage = (current: Stored | null): Lineage =>
  current ? { ...sameFile(current), ...kept(current, ARRIVAL) } : newFile();

const contentFrom = ({ body, attributes, etag }: OpenObject, lineage: Lineage): CopiedContent => ({
  body,
  attributes,
  lineage: { ...lineage, [ARRIVAL]: randomId(12) },
  sourceEtag: etag,
});

export const asCopied = (source: OpenObject): CopiedContent => contentFrom(source, { ...newFile(), [COPIED]: '1' });

export const asMoved = (source: OpenObject): CopiedContent =>
  contentFrom(source, { ...newFile(), ...sameFile(source), [MOVED_FROM]: markOf(source) });

/** An old version whose file is known to have no other name, since what is reversed had moved or removed it. */
export const asReturned = (version: OpenObject): CopiedContent => contentFrom(version, sameFile(version));

/** An old version whose file may live on under another name, so that it is in effect a copy. */
export function asBranch(version: OpenObject): CopiedContent {
  const [origin, ...branches] = partsOfId(version);
  const id = [origin, ...[...branches, randomId(12)].slice(-KEPT_BRANCHES)].join('.');
  return contentFrom(version, { [FILE_ID]: id, [COPIED]: '1' });
}

/** A restore over the version's own file, or over a branch of it, changes that file as any write would. */
export const asRestored = (version: OpenObject, current: Stored | null): CopiedContent =>
  current && partsOfId(current)[0] === partsOfId(version)[0]
    ? contentFrom(version, sameFile(current))
    : asBranch(version);

const partsOfId = ({ metadata }: Stored): string[] => (metadata[FILE_ID] ?? '').split('.');

/** Whether `later` has the id of `earlier`, or a branch of it. Having no id counts as having the empty one. */
export function continues(later: Stored, earlier: Stored): boolean {
  const [parts, earlierParts] = [partsOfId(later), partsOfId(earlier)];
  return parts[0] === earlierParts[0] && parts.includes(earlierParts.at(-1) as string);
}

const nameOrigin = (path: string): string => digest(path, 16);

/** A real file as a draft shows it. `path` is from the top of the tenant. */
export const withDraftOrigin = <T extends Stored>(file: T, path: string): T => ({
  ...file,
  metadata: { ...file.metadata, [DRAFT_ORIGIN]: nameOrigin(path) },
});

export function withoutDraftOrigin<T extends Stored>(file: T): T {
  const { [DRAFT_ORIGIN]: _, ...metadata } = file.metadata;
  return { ...file, metadata };
}

/** Is the same for a draft's file and for the real one that it started from, as `withDraftOrigin` gave that. */
export const getDraftOrigin = ({ metadata }: Stored): string | undefined => metadata[DRAFT_ORIGIN];

export const getFileId = ({ metadata }: Stored): string | undefined => metadata[FILE_ID];

/** What all the branches of an id share. A restored file that had no id has its first branch for that. */
export const getOrigin = (stored: Stored): string | undefined => partsOfId(stored).find(Boolean);

/** Whether this is another program's file, or came back from a version of one. No id then says which file it was. */
export const hasNoOwnOrigin = (stored: Stored): boolean => partsOfId(stored)[0] === '';

/** Whether a copy, move, restore or undo wrote `later`, or a version between the two. */
export const hasArrivedSince = (later: Stored, earlier: Stored | undefined): boolean =>
  ARRIVAL in later.metadata && later.metadata[ARRIVAL] !== earlier?.metadata[ARRIVAL];

/** Stands for an object of which only the id is known. */
export const withId = (id: string | undefined): Stored => ({ metadata: id === undefined ? {} : { [FILE_ID]: id } });

export const hasId = ({ metadata }: Stored): boolean => metadata[FILE_ID] !== undefined;

export const isSameFile = (later: Stored, earlier: Stored): boolean => hasId(later) && continues(later, earlier);

/** If either has no id, `later` is known neither to be the same file nor to be another. */
export const isAnotherFile = (later: Stored, earlier: Stored): boolean =>
  hasId(later) && hasId(earlier) && !continues(later, earlier);

/** Even a branch of a file's id is another id. */
export const haveOtherIds = (a: Stored, b: Stored): boolean => isAnotherFile(a, b) || isAnotherFile(b, a);

/** Whether this version is a copy, a move's copy or a branch, so that another file may have had its bytes. */
export const isTransferred = ({ metadata }: Stored): boolean => COPIED in metadata || MOVED_FROM in metadata;

/** Whether no copy, move, restore or undo is known to have come between two versions, so no older text has come back. */
export const isOnlyWrittenSince = (later: Stored, earlier: Stored): boolean =>
  later.metadata[ARRIVAL] === earlier.metadata[ARRIVAL] && !isAnotherFile(later, earlier);

/** Whether a move wrote `target` from this very version of `source`, and nobody has written it since. */
export const isMovedFrom = (target: Stored, source: ObjectHead): boolean =>
  target.metadata[MOVED_FROM] === markOf(source);

/** Whether `target` is the untouched copy that an unfinished move made of `source`, which may have changed since. */
export const isLeftover = (target: Stored, source: ObjectHead): boolean =>
  parseTrail(source).includes(target.metadata[MOVED_FROM] ?? '') && !isAnotherFile(source, target);
