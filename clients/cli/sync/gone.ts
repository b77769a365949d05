import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { FileEntry } from '../../../common/contract/files.js';
import { ancestorsOf } from '../../../common/paths.js';
import { isDirectoryPath, type Pairing, remotePath, withoutSlash } from './plan.js';

/** The paths of the files and directories that a listing shows, composed. A directory's ends in `/`. */
export function listedPaths(entries: Map<string, FileEntry>): Set<string> {
  const paths = [...entries].map(([path, { type }]) => (type === 'directory' ? `${path}/` : path).normalize('NFC'));
  return new Set(paths.flatMap((path) => [path, ...ancestorsOf(path).map((directory) => `${directory}/`)]));
}

function isHere(folder: string, path: string): boolean {
  try {
    return lstatSync(join(folder, path)).isDirectory() === isDirectoryPath(path);
  } catch (error) {
    return !['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
  }
}

/**
 * Gives the paths that were synced before and are now only in the folder, because they were deleted or renamed in the
 * service. The ledger keeps those while the folder has them. It forgets paths that are gone from both sides, so that a
 * later file of such a name counts as new.
 */
export function sweepGone({ folder, ledger }: Pairing, listed: Set<string>): Set<string> {
  const gone = new Set<string>();
  for (const path of ledger.files.keys()) {
    if (listed.has(path.normalize('NFC'))) continue;
    if (isHere(folder, path)) gone.add(path);
    else ledger.files.delete(path);
  }
  return gone;
}

/** Throws `forbidden` if the key's rules are why a listing lacks the path. */
export async function requireVisible(pairing: Pairing, path: string): Promise<void> {
  if (pairing.hidesFiles) await pairing.client.files.stat(remotePath(pairing, withoutSlash(path)));
}
