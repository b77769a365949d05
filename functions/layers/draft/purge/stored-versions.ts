import pMap from 'p-map';
import type { CallOptions } from '../../../../common/deadline.js';
import { groupBy } from '../../../core/group-by.js';
import { getDraftOrigin, getFileId, hasArrivedSince, withDraftOrigin } from '../../../files/lineage.js';
import type { KeyVersions, VersionInfo } from '../../../storage/object-store.js';
import type { DraftEntries, Entry } from '../entries.js';
import { createHeirFinder } from '../heirs.js';
import { toDraftVersion } from '../layout.js';

/** One version of an entry, which may have ended. Its object's key is its path from the top of the tenant. */
export interface StoredVersion extends Entry {
  listed: VersionInfo;
  /** The draft shows it now. */
  isPresent: boolean;
  /** If it is the last version of an entry that a merge has ended, the time of that. */
  endedAt?: number;
}

const READS_AT_ONCE = 64;

/**
 * Reads the versions at the wanted paths, each path's newest first. If the draft may have moved a file to or from one
 * of them, it reads those at all other paths too, since only a version's head tells which file it is.
 */
export async function readStoredVersions(
  draft: DraftEntries,
  paths: KeyVersions[],
  isWanted: (path: string) => boolean,
  { signal }: CallOptions,
): Promise<StoredVersion[]> {
  const read = async (chosen: KeyVersions[]) => {
    const all = chosen.flatMap(({ key, versions }) =>
      versions.flatMap((listed, at) => (listed.deleted ? [] : { key, listed, next: versions[at - 1] })),
    );
    const readOne = async ({ key, listed, next }: (typeof all)[number]) => {
      const entry = await draft.head(key, { versionId: toDraftVersion(listed.versionId), signal });
      const endedAt = next?.deleted ? next.modifiedAt.getTime() : undefined;
      return entry ? { ...entry, listed, isPresent: !next, endedAt } : [];
    };
    return (await pMap(all, readOne, { concurrency: READS_AT_ONCE })).flat();
  };
  const wanted = await read(paths.filter(({ key }) => isWanted(key)));
  return wanted.every(isInPlace) ? wanted : [...wanted, ...(await read(paths.filter(({ key }) => !isWanted(key))))];
}

/** Whether this is a plain write, to the real file of that path or to one that was made where there was none. */
function isInPlace({ object, record }: Entry): boolean {
  if (record.deleted) return false;
  const origin = getDraftOrigin(object);
  if (origin !== undefined) return origin === getDraftOrigin(withDraftOrigin(object, object.key));
  return !record.base && !hasArrivedSince(object, undefined);
}

/** Names the real file that an entry started from. Another program's file has no id, and is known by its version. */
export const nameBase = ({ object, record: { base } }: Entry): string | undefined =>
  base && `${base.file ?? base.versionId} ${object.key}`;

/** Gives each version that is no marker a name, which it shares with its file's other versions and base. */
export function nameFiles(versions: StoredVersion[]): Map<StoredVersion, string> {
  const files = new Map(versions.flatMap((version) => (version.record.deleted ? [] : [[version.object, version]])));
  const findHeirs = createHeirFinder([...files.keys()]);
  const names = new Map<StoredVersion, string>();
  for (const [name, [first]] of groupBy(versions, nameBase)) {
    const base = first?.record.base;
    if (!base || name === undefined) continue;
    for (const file of findHeirs(base, first.object.key)) {
      const heir = files.get(file) as StoredVersion;
      // A base with no id fits every file from its path, so it gives way to one that fits better.
      const fitsBetter = nameBase(heir) === name || (base.file !== undefined && base.file === getFileId(file));
      if (fitsBetter || !names.has(heir)) names.set(heir, name);
    }
  }
  for (const [file, version] of files)
    if (!names.has(version)) names.set(version, getFileId(file) ?? version.record.entryId);
  return names;
}
