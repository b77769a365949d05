import { randomId } from '../core/ids.js';
import type { OpenObject } from '../storage/bodies.js';
import type { ObjectHead } from '../storage/object-store.js';
import { markOf, trailOf } from '../storage/write-trail.js';

/*
 * Equal bytes do not make two files one, so each object's metadata says where it came from.
 *
 * A file gets an id when it is made or copied, and keeps it through writes, moves and undos. An object that another
 * program wrote has none. The version that a move writes also names the version that it was copied from, and
 * the one that a copy writes is marked as such. Each arrival of stored bytes, by a copy, move, restore or undo, has a
 * kind and an id, which later writes keep.
 */

const FILE_ID = 'afs-file';
const MOVED_FROM = 'afs-moved-from';
const COPIED = 'afs-copied';
const ARRIVAL = 'afs-arrival';

type Lineage = Record<string, string>;
type ArrivalKind = 'copy' | 'move' | 'restore';

/** The bytes of another object, as the content of a write. */
export interface CopiedContent extends Pick<OpenObject, 'body' | 'attributes'> {
  lineage: Lineage;
  sourceEtag: string;
}

type Stored = Pick<ObjectHead, 'metadata'>;

const newFile = (): Lineage => ({ [FILE_ID]: randomId(12) });

const kept = ({ metadata }: Stored, name: string): Lineage => (metadata[name] ? { [name]: metadata[name] } : {});

const sameFile = (stored: Stored): Lineage => kept(stored, FILE_ID);

/** The lineage of a write over `current`. */
export const inheritLineage = (current: Stored | null): Lineage =>
  current ? { ...sameFile(current), ...kept(current, ARRIVAL) } : newFile();

const contentFrom = (kind: ArrivalKind, { body, attributes, etag }: OpenObject, lineage: Lineage): CopiedContent => ({
  body,
  attributes,
  lineage: { ...lineage, [ARRIVAL]: `${kind}.${randomId(12)}` },
  sourceEtag: etag,
});

export const asCopied = (source: OpenObject): CopiedContent =>
  contentFrom('copy', source, { ...newFile(), [COPIED]: '1' });

export const asMoved = (source: OpenObject): CopiedContent =>
  contentFrom('move', source, { ...newFile(), ...sameFile(source), [MOVED_FROM]: markOf(source) });

/** An old version that is written again. */
export const asRestored = (version: OpenObject): CopiedContent => contentFrom('restore', version, sameFile(version));

export const isSameFile = (a: Stored, b: Stored): boolean => hasId(a) && a.metadata[FILE_ID] === b.metadata[FILE_ID];

export const hasId = ({ metadata }: Stored): boolean => metadata[FILE_ID] !== undefined;

/** Whether a copy or a move wrote this version, so that another file had its bytes. */
export const isTransferred = ({ metadata }: Stored): boolean => COPIED in metadata || MOVED_FROM in metadata;

/** If either has no id, two objects are known neither to be the same file nor to be different ones. */
export const areOtherFiles = (a: Stored, b: Stored): boolean => hasId(a) && hasId(b) && !isSameFile(a, b);

const arrivedBy = (kind: ArrivalKind, { metadata }: Stored): boolean =>
  metadata[ARRIVAL]?.startsWith(`${kind}.`) ?? false;

/**
 * Whether `later` may be another file than `earlier`. A restored version keeps its id even if its file lives on under
 * another name, so the id does not tell when that file has been moved back over it.
 */
export const mayHaveReplaced = (later: Stored, earlier: Stored): boolean =>
  areOtherFiles(later, earlier) || (arrivedBy('restore', earlier) && arrivedBy('move', later));

/** Whether no copy, move, restore or undo is known to have come between two versions, so no older text has come back. */
export const isOnlyWrittenSince = (later: Stored, earlier: Stored): boolean =>
  later.metadata[ARRIVAL] === earlier.metadata[ARRIVAL] && !areOtherFiles(later, earlier);

/** Whether a move wrote `target` from this very version of `source`, and nobody has written it since. */
export const isMovedFrom = (target: Stored, source: ObjectHead): boolean =>
  target.metadata[MOVED_FROM] === markOf(source);

/** Whether `target` is the untouched copy that an unfinished move made of `source`, which may have changed since. */
export const isLeftover = (target: Stored, source: ObjectHead): boolean =>
  trailOf(source).includes(target.metadata[MOVED_FROM] ?? '') && !areOtherFiles(source, target);
