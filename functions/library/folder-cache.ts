import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { AfsError } from '../../common/errors.js';
import { digest } from '../storage/digest.js';
import { PRIVATE_FOLDER } from '../storage/disk/disk-layout.js';
import { DiskObjectStore } from '../storage/disk/disk-store.js';

/** The cache of the files under `root`. It lies beneath `cacheFolder`, or else in the root's private folder. */
export function openCache(root: string, cacheFolder?: string): DiskObjectStore {
  const folder = cacheFolder === undefined ? join(root, PRIVATE_FOLDER, 'cache') : chooseFolder(root, cacheFolder);
  return new DiskObjectStore(folder, { versioned: () => false });
}

function chooseFolder(root: string, cacheFolder: string): string {
  if (typeof cacheFolder !== 'string' || cacheFolder === '') {
    throw new AfsError('invalid_request', 'cacheFolder must be the path of a folder.');
  }
  // Pruning removes whatever is old in the cache, so that gets a folder of its own.
  const folder = resolve(cacheFolder, `afs-cache-${digest(root, 16)}`);
  const liesIn = (top: string) => followLinks(folder).startsWith(join(followLinks(top), sep));
  if (liesIn(root) && !liesIn(join(root, PRIVATE_FOLDER))) {
    throw new AfsError(
      'invalid_request',
      `cacheFolder lies among the files, where it would be searched. Use a folder outside the root, or its "${PRIVATE_FOLDER}".`,
    );
  }
  return folder;
}

/** Where an absolute path leads, though its end may not exist yet. */
function followLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(followLinks(dirname(path)), basename(path));
}
