import type { CallOptions } from '../../../common/deadline.js';
import type { ObjectHead, VersionInfo } from '../../storage/object-store.js';
import { continues, getFileId, hasId, isAnotherFile, withId } from '../lineage.js';
import { statFile } from '../reads.js';
import { admit, type Scope } from '../scope.js';
import { FileTracker, type KnownFile, type Stay } from './tracker.js';

/** Enough to know a file again, given the name that it had. Sessions store it. */
export interface FileRef {
  /** Absent where no versions are kept. */
  versionId?: string;
  /** Another program's file has no id. */
  file?: string;
}

/** The last name that a file has had, and what became of it there. */
export type Whereabouts = { key: string } & ({ fate: 'present' | 'replaced' } | { fate: 'deleted'; at: Date });

export const toFileRef = (head: ObjectHead): FileRef => ({ versionId: head.versionId, file: getFileId(head) });

/** Where a version's file is now. It gives nothing if the file was purged, or has left the caller's reach. */
export async function findWhereabouts(tracker: FileTracker, start: KnownFile): Promise<Whereabouts | undefined> {
  const { stays, isOutOfReach, isReplaced } = await tracker.follow(start);
  if (isOutOfReach) return undefined;
  const stay = stays.at(-1) as Stay;
  if (isReplaced) return { key: stay.key, fate: 'replaced' };
  const head = await tracker.readHead(stay);
  return judgeStay(tracker, stay, head ? getFileId(head) : stay.file, head !== null);
}

async function judgeStay(
  tracker: FileTracker,
  { key, versions }: Stay,
  file: string | undefined,
  isStartKept: boolean,
) {
  const at = versions.findLastIndex(({ deleted }) => !deleted);
  const [last, marker] = versions.slice(Math.max(0, at));
  const head = last && !last.deleted ? await tracker.readHead({ key, versionId: last.versionId }) : null;
  if (!head) return undefined;
  // A file with no id is known by its path, for as long as that has a file.
  const isUnbroken = !versions.slice(0, at).some(({ deleted }) => deleted);
  if (!(hasId(head) ? continues(head, withId(file)) : isUnbroken))
    return isStartKept ? ({ key, fate: 'replaced' } as const) : undefined;
  return marker ? ({ key, fate: 'deleted', at: marker.modifiedAt } as const) : ({ key, fate: 'present' } as const);
}

/**
 * The present name of the file that once had `path`, if it still exists. With a time in place of a reference, it is the
 * file that had the path then. One that has stayed where it was costs one request.
 */
export async function findPresentName(scope: Scope, path: string, ref: FileRef | Date, options: CallOptions) {
  const current = await statFile(scope, path, options);
  const known = ref instanceof Date ? undefined : ref;
  const isUnmoved =
    known?.file === undefined ? current?.versionId === known?.versionId : current && getFileId(current) === known.file;
  if (current && known && isUnmoved) return path;
  const tracker = new FileTracker(scope, options);
  const key = current?.key ?? admit(scope, path, 'read').path;
  const hasHistory = (!current || current.versionId !== undefined) && (await scope.store.keepsVersions(options));
  const wasThere = ({ deleted, modifiedAt }: VersionInfo) => !deleted && modifiedAt <= ref;
  const versionId = !hasHistory
    ? undefined
    : known
      ? (known.versionId ?? 'null')
      : (await tracker.listVersions(key)).find(wasThere)?.versionId;
  if (versionId === undefined) return current && !isAnotherFile(current, withId(known?.file)) ? path : undefined;
  const found = await findWhereabouts(tracker, { key, versionId, file: known?.file });
  if (found?.fate !== 'present') return undefined;
  return found.key === key ? path : found.key;
}
