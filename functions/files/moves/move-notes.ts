import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { parentOf } from '../../../common/paths.js';
import { groupBy } from '../../core/group-by.js';
import { digest } from '../../storage/digest.js';
import type { ObjectHead } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import { getFileId } from '../lineage.js';
import { NoteKind, toTenantPath } from '../path-notes.js';
import type { Scope } from '../scope.js';

/*
 * A delete marker holds no metadata, so a move leaves word in a note: "this version of `from` was copied to that
 * version of `to`". It is stored after the copy and before the delete, under both names. So every move that has taken a
 * name away has its note. One that stopped short of that may have a note too, and then the source's versions tell.
 */

export interface Move {
  from: string;
  to: string;
  fromVersion: string;
  toVersion: string;
  /** The id that the file had under its old name. Another program's file has none. */
  file?: string;
  /** The id of the write that is to put another file under the old name, if the move has that in place of a delete. */
  replacedBy?: string;
}

/** Its paths are from the top of the tenant. */
export interface MoveNote {
  at: number;
  /** Whose work it was, as `nameOwner` gives it. */
  owner?: string;
  moves: Move[];
}

const moveNotes = new RecordKind<MoveNote>('move note', 1, 'change');

export type End = 'from' | 'to';

const ENDS: End[] = ['from', 'to'];
export const MOVE_NOTES = {
  from: new NoteKind('changes/moved-from/', moveNotes),
  to: new NoteKind('changes/moved-to/', moveNotes),
};

/** Names a change set among those of all the tenant's roots. */
export const nameOwner = ({ root }: Scope, changeSet: string): string => digest(`${root?.tag} ${changeSet}`, 16);

/** Divides moves into notes: one for each directory that they leave, and one for each that they reach. */
const divide = (moves: Move[]) =>
  ENDS.flatMap((end) =>
    [...groupBy(moves, (move) => parentOf(move[end])).values()].map((group) => ({
      kind: MOVE_NOTES[end],
      group,
      keys: group.map((move) => move[end]),
      // A retry stores the same note again, and not a second one.
      id: digest(JSON.stringify(group), 20),
    })),
  );

/** How far back a copy is looked for, if its answer was lost and others have written over it. */
const SEARCHED_VERSIONS = 100;

/** What to note of a copy that has been made. It gives nothing where no versions are kept, or the copy is purged. */
export async function describeMove(
  { store, state }: Scope,
  source: Pick<ObjectHead, 'key' | 'versionId' | 'metadata'>,
  copy: Pick<ObjectHead, 'key' | 'versionId'>,
  isCopy: (version: ObjectHead) => boolean,
  { signal }: CallOptions,
): Promise<Move | undefined> {
  if (!state || (source.versionId ?? copy.versionId) === undefined) return undefined;
  const move = { from: source.key, to: copy.key, fromVersion: source.versionId ?? 'null', file: getFileId(source) };
  if (copy.versionId !== undefined) return { ...move, toVersion: copy.versionId };
  const { versions } = await store.versions(copy.key, { limit: SEARCHED_VERSIONS, signal });
  for (const { versionId, deleted } of versions) {
    const version = deleted ? null : await store.head(copy.key, { versionId, signal });
    if (version && isCopy(version)) return { ...move, toVersion: versionId };
  }
  return undefined;
}

export async function noteMoves(scope: Scope, moves: Move[], changeSet: string | undefined, options: CallOptions) {
  const facts = { at: Date.now(), owner: changeSet && nameOwner(scope, changeSet) };
  const fromTop = (move: Move) => ({ ...move, from: toTenantPath(scope, move.from), to: toTenantPath(scope, move.to) });
  await pMap(
    divide(moves),
    ({ kind, group, keys, id }) => kind.store(scope, keys, id, { ...facts, moves: group.map(fromTop) }, options),
    { concurrency: 32 },
  );
}

/** Takes back the notes of a move whose copy was withdrawn. */
export async function forgetMove(scope: Scope, move: Move, options: CallOptions): Promise<void> {
  await Promise.all(divide([move]).map(({ kind, keys, id }) => kind.remove(scope, keys, id, options)));
}

/** Removes, for good, the notes that are stored under the names in a directory. */
export async function purgeMovesUnder(scope: Scope, directory: string, options: CallOptions): Promise<void> {
  await Promise.all(ENDS.map((end) => MOVE_NOTES[end].purgeUnder(scope, directory, options)));
}
