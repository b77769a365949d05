import type { Span } from '../../../files/past/purge-notes.js';
import { nameBase, type StoredVersion } from './stored-versions.js';

/*
 * A merged file need not keep the id that it had in the draft. It gets a branch of that if it was moved, copied or
 * forced, and the real file's if their lines were merged. So the times tell which real file an ended entry went to.
 */

/**
 * Names the draft's files that were merged into the real ones which held some paths in those spans. `entries` has each
 * entry's versions, newest first, and `names` is from `nameFiles`.
 */
export function findMergedNames(
  entries: StoredVersion[][],
  names: Map<StoredVersion, string>,
  held: Map<string, Span[]> | undefined,
): Set<string | undefined> {
  const newest = entries.map(([top]) => top as StoredVersion);
  const movedAway = new Set(newest.filter((it) => names.get(it) !== nameBase(it)).map((it) => names.get(it)));
  const merged = entries.flatMap((versions) => {
    const [top, first] = [versions[0], versions.at(-1)] as [StoredVersion, StoredVersion];
    const { endedAt, object } = top;
    if (endedAt === undefined) return [];
    // A merge follows the file that an entry started from, unless the draft has given that another name.
    const since = top.record.base && movedAway.has(nameBase(top)) ? endedAt + 1 : first.listed.modifiedAt.getTime();
    const isMerged = held?.get(object.key)?.some(({ from, until }) => from <= endedAt && since <= until);
    return (isMerged && names.get(top)) || [];
  });
  return new Set(merged);
}
