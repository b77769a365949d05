import type { BigIntStats } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { AfsError } from '../../../common/errors.js';
import { digest } from '../digest.js';
import type { ObjectInfo } from '../object-store.js';
import { ifAbsent, statBlocking } from './disk-io.js';
import { PRIVATE_FOLDER } from './disk-layout.js';

/** Windows gives these names and characters a meaning of their own, or drops them. */
const UNFIT_FOR_WINDOWS = /[<>:"|?*]|[. ]$|~\d|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export interface DiskTree {
  root: string;
  /** When the folder was upgraded from format 1, in nanoseconds. A file keeps its ETag from then until it changes. */
  upgradedAt: bigint;
}

/**
 * The ETag is made from the file's identity, times and size, so that a listing reads no content. Each write of ours
 * moves the modification time on. Another program can set that time back, but not the change time.
 */
export function toObjectInfo({ upgradedAt }: DiskTree, key: string, stats: BigIntStats): ObjectInfo {
  const modifiedAt = stats.mtime;
  if (stats.isDirectory()) return { key, size: 0, etag: 'directory', modifiedAt };
  const changed = stats.ctimeNs < upgradedAt ? '' : ` ${stats.ctimeNs}`;
  const etag = digest(`${stats.ino} ${stats.mtimeNs} ${stats.size}${changed}`, 32);
  return { key, size: Number(stats.size), etag, modifiedAt };
}

/** The path of a key under `root`. Refuses a key that would leave it, and any that passes through a symbolic link. */
export async function resolveKey(root: string, key: string): Promise<string> {
  const segments = key === '' ? [] : key.replace(/\/$/, '').split('/');
  const unfit = (segment: string) =>
    ['', '.', '..'].includes(segment) ||
    segment.includes(sep) ||
    (process.platform === 'win32' && UNFIT_FOR_WINDOWS.test(segment));
  if (segments.some(unfit)) throw new AfsError('invalid_path', 'This disk cannot hold a file of that name.');
  if (segments[0]?.toLowerCase() === PRIVATE_FOLDER) {
    throw new AfsError('invalid_path', `"${PRIVATE_FOLDER}" is the store's own folder. Choose another name.`);
  }
  if (passesThroughLink(root, key)) {
    throw new AfsError('forbidden', 'The path passes through a symbolic link, and the store follows none.');
  }
  return join(root, ...segments);
}

/** Whether a key's path, or that of any directory above it, is a symbolic link. */
export function passesThroughLink(root: string, key: string): boolean {
  let path = root;
  try {
    for (const segment of key.split('/').filter(Boolean)) {
      path += sep + segment;
      const stats = statBlocking(path);
      if (!stats?.isDirectory()) return stats?.isSymbolicLink() ?? false;
    }
  } catch {
    // The call that uses the path will meet the same error, and report it.
  }
  return false;
}

/** Removes all that lies in the folder of a prefix, but for the files of the spared keys. */
export async function removeFilesUnder(root: string, prefix: string, spared: string[]): Promise<void> {
  const folder = await resolveKey(root, prefix);
  for (const name of (await readdir(folder).catch(ifAbsent)) ?? []) {
    const key = prefix + name;
    if (key === PRIVATE_FOLDER || spared.includes(key)) continue;
    const within = spared.filter((it) => it.startsWith(`${key}/`));
    if (within.length > 0) await removeFilesUnder(root, `${key}/`, within);
    else await rm(join(folder, name), { recursive: true, force: true });
  }
}
