import type { BigIntStats } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { digest } from '../digest.js';
import type { DiskHistory, DiskVersion } from './disk-history.js';
import { haveSameBytes } from './disk-read.js';
import { describeOutsideWrite } from './disk-times.js';

/*
 * Which version a plain file is. Its stamp finds the likely one, but another program can keep a file's size and time
 * while it changes the bytes. The ETag changes then, but it also does with the permissions, or in a copy of the folder.
 * So a version notes the ETag under which it was last seen, and under any other the bytes are compared, once.
 */

export interface PlainFile {
  path: string;
  stats: BigIntStats;
  etag: string;
  /** Whether the path still leads to this state of the file. */
  isCurrent(): Promise<boolean>;
}

/** Names a state of a file, and doubles as its version id. It holds no inode, so it survives a backup and restore. */
export const stampOf = (stats: BigIntStats): string => digest(`${stats.mtimeNs / 1000n} ${stats.size}`, 20);

/** `version` is absent if the history does not have the file yet. `versionId` is then the id that it will get. */
export interface Identity {
  versionId: string;
  version?: DiskVersion;
}

/** `named` is the version whose id is the file's stamp, if there is one. */
export async function identify(
  history: DiskHistory,
  file: PlainFile,
  { named, newest }: { named?: DiskVersion; newest?: DiskVersion },
): Promise<Identity> {
  const stamp = stampOf(file.stats);
  // A version that follows the newest is our own write, whose process has not advanced the history or has died.
  const next = !newest || named?.previous === newest.versionId ? named : undefined;
  const likely = newest?.stamp === stamp ? newest : next;
  if (!likely && !named) return { versionId: stamp };
  if (likely?.seenAs === file.etag) return { versionId: likely.versionId, version: likely };

  const isSame = likely && (await haveSameBytes(file.path, history.contentPath(likely.versionId)));
  if (isSame && (await file.isCurrent())) {
    // The permissions may be what has changed, and the version's copy is where an undo finds them.
    await chmod(history.contentPath(likely.versionId), Number(file.stats.mode & 0o777n)).catch(() => undefined);
    return { versionId: likely.versionId, version: await history.noteEtag(likely, file.etag) };
  }
  return { versionId: digest(`${file.etag} ${newest?.versionId}`, 20) };
}

/** Makes the newest version describe the plain file as it is, and gives that version. */
export async function reconcile(history: DiskHistory, key: string, file: PlainFile, now: number): Promise<DiskVersion> {
  const newest = await history.newest();
  if (newest?.seenAs === file.etag) return newest;

  const stamp = stampOf(file.stats);
  let { versionId, version } = await identify(history, file, { named: await history.read(stamp), newest });
  if (!version) {
    version = {
      key,
      versionId,
      previous: newest?.versionId,
      stamp,
      etag: file.etag,
      size: Number(file.stats.size),
      ...describeOutsideWrite(file.stats, newest, now),
    };
    await history.prepare(version, file.path);
    await history.noteEtag(version, file.etag);
  }
  if (versionId !== newest?.versionId) await history.advance(versionId);
  return version;
}
