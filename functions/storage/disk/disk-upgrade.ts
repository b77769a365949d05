import { cp, readdir, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { isAfsError } from '../../../common/errors.js';
import { DiskHistory } from './disk-history.js';
import { errnoOf, ifAbsent, makeFolder } from './disk-io.js';
import { historyFolder, PRIVATE_FOLDER } from './disk-layout.js';

/* A folder of format 1 has all its histories side by side in `.afs/versions/`, and ETags without the change time. */

const READ_ONLY = ['EROFS', 'EACCES', 'EPERM'];

/**
 * Moves such a folder's histories to their places. Each move is one rename, so any number of processes may do this at
 * once, and the next one finishes it after a crash. It gives the time of the upgrade by the disk's clock, in
 * nanoseconds, or 0 for a folder that never had format 1.
 */
export async function upgradeFolder(root: string): Promise<bigint> {
  const [flat, mark] = [join(root, PRIVATE_FOLDER, 'versions'), join(root, PRIVATE_FOLDER, 'upgraded')];
  const names = await readdir(flat).catch(ifAbsent);
  try {
    if (names) {
      await writeFile(mark, '', { flag: 'wx' }).catch(ignoringErrno('EEXIST'));
      await pMap(names, (name) => moveHistory(root, join(flat, name)), { concurrency: 16 });
      await rmdir(flat).catch(ignoringErrno('ENOENT', 'ENOTEMPTY', 'EEXIST'));
    }
  } catch (error) {
    // The files of a folder that cannot be written can still be read.
    ignoringErrno(...READ_ONLY)(error);
  }
  return (await stat(mark, { bigint: true }).catch(ifAbsent))?.mtimeNs ?? 0n;
}

async function moveHistory(root: string, from: string): Promise<void> {
  try {
    const key = await new DiskHistory(from).key();
    if (key !== undefined) {
      const to = historyFolder(root, key);
      await makeFolder(dirname(to));
      return await rename(from, to).catch(async (error) => {
        // Either another process has moved it, or the key has a history in both places and the newer one stands.
        ignoringErrno('ENOENT', 'ENOTEMPTY', 'EEXIST')(error);
        await cp(from, to, { recursive: true, force: false }).then(
          () => rm(from, { recursive: true, force: true }),
          ifAbsent,
        );
      });
    }
    await rm(from, { recursive: true, force: true });
  } catch (error) {
    // A history that is damaged, or belongs to another user, stays for the operator and must not hold up the others.
    if (!isAfsError(error)) ignoringErrno(...READ_ONLY)(error);
  }
}

const ignoringErrno =
  (...codes: string[]) =>
  (error: unknown): void => {
    if (!codes.includes(errnoOf(error))) throw error;
  };
