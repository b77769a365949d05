import { randomId } from '../core/ids.js';
import type { OpenObject } from '../storage/bodies.js';
import type { ObjectHead } from '../storage/object-store.js';
import { markOf, trailOf } from '../storage/write-trail.js';

/*
 * Equal bytes do not make two files one, so each object's metadata says where it came from.
 *
 * A file gets an id when it is made or copied, and keeps it through writes, moves and undos. An object that another
 * program wrote has none. The version that a move writes also names the version that it was copied from, and
 * the one that a copy writes is marked as such. Each arrival of stored bytes, by a copy, move, restore or undo, has an
 * id too, which later writes keep.
 *
 * A version that is brought back may belong to a file that lives on under another name. So it gets a branch of that
 * file's id: `file.arrival`. A branch continues the file that it came from, but neither that file nor another of its
 * branches continues the branch.
 */

const FILE_ID = 'afs-file';
const MOVED_FROM = 'afs-moved-from';
const COPIED = 'afs-copied';
const ARRIVAL = 'afs-arrival';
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

const sameFile = (stored: Stored): Lineage => kept(stored, FILE_ID);

/** The lineage of a write over `current`. */
export const inheritLineage = (current: Stored | null): Lineage =>
  current ? { ...sameFile(current), ...kept(current, ARRIVAL) } : newFile();

const contentFrom = ({ body, attributes, etag }: OpenObject, lineage: Lineage): CopiedContent => ({
  body,
  attributes,
  lineage: { [ARRIVAL]: randomId(12), ...lineage },
  sourceEtag: etag,
});

export const asCopied = (source: OpenObject): CopiedContent => contentFrom(source, { ...newFile(), [COPIED]: '1' });

export const asMoved = (source: OpenObject): CopiedContent =>
  contentFrom(source, { ...newFile(), ...sameFile(source), [MOVED_FROM]: markOf(source) });

/** A version that gets its name back because a move is reversed. Its file is in no other place. */
export const asReturned = (version: OpenObject): CopiedContent => contentFrom(version, sameFile(version));

/** An old version that is written again, over `current`. */
export function asRestored(version: OpenObject, current: Stored | null): CopiedContent {
  if (current && continues(current, version)) return contentFrom(version, sameFile(current));
  const [origin, ...branches] = partsOfId(version);
  const arrival = randomId(12);
  const id = [origin, ...[...branches, arrival].slice(-KEPT_BRANCHES)].join('.');
  return contentFrom(version, { [FILE_ID]: id, [ARRIVAL]: arrival });
}

const partsOfId = ({ metadata }: Stored): string[] => (metadata[FILE_ID] ?? '').split('.');

/** Whether `later` has the id of `earlier`, or a branch of it. Having no id counts as having the empty one. */
export function continues(later: Stored, earlier: Stored): boolean {
  const [parts, earlierParts] = [partsOfId(later), partsOfId(earlier)];
  return parts[0] === earlierParts[0] && parts.includes(earlierParts.at(-1) as string);
}

export const hasId = ({ metadata }: Stored): boolean => metadata[FILE_ID] !== undefined;

export const isSameFile = (later: Stored, earlier: Stored): boolean => hasId(later) && continues(later, earlier);

/** If either has no id, `later` is known neither to be the same file nor to be another. */
export const isAnotherFile = (later: Stored, earlier: Stored): boolean =>
  hasId(later) && hasId(earlier) && !continues(later, earlier);

/** Whether a copy or a move wrote this version, so that another file had its bytes. */
export const isTransferred = ({ metadata }: Stored): boolean => COPIED in metadata || MOVED_FROM in metadata;

/** Whether no copy, move, restore or undo is known to have come between two versions, so no older text has come back. */
export const isOnlyWrittenSince = (later: Stored, earlier: Stored): boolean =>
  later.metadata[ARRIVAL] === earlier.metadata[ARRIVAL] && !isAnotherFile(later, earlier);

/** Whether a move wrote `target` from this very version of `source`, and nobody has written it since. */
export const isMovedFrom = (target: Stored, source: ObjectHead): boolean =>
  target.metadata[MOVED_FROM] === markOf(source);

/** Whether `target` is the untouched copy that an unfinished move made of `source`, which may have changed since. */
export const isLeftover = (target: Stored, source: ObjectHead): boolean =>
  trailOf(source).includes(target.metadata[MOVED_FROM] ?? '') && !isAnotherFile(source, target);
