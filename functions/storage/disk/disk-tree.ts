import type { BigIntStats } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { checkDeadline } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { digest } from '../digest.js';
import { compareKeys, type Listed } from '../listing.js';
import type { ListOptions, ObjectInfo } from '../object-store.js';
import { ifAbsent } from './disk-io.js';
import { PRIVATE_FOLDER } from './disk-layout.js';

const STAT_BATCH = 64;
/** Windows gives these names and characters a meaning of their own, or drops them. */
const UNFIT_FOR_WINDOWS = /[<>:"|?*]|[. ]$|~\d|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export const statIfPresent = (path: string): Promise<BigIntStats | undefined> =>
  lstat(path, { bigint: true }).catch(ifAbsent);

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
  const modifiedAt = new Date(Number(stats.mtimeMs));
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
  const chain = await Promise.all(
    segments.map((_, index) => statIfPresent(join(root, ...segments.slice(0, index + 1))).catch(() => undefined)),
  );
  if (chain.some((stats) => stats?.isSymbolicLink())) {
    throw new AfsError('forbidden', 'The path passes through a symbolic link, and the store follows none.');
  }
  return join(root, ...segments);
}

/** The entries of a listing, in key order. An empty directory is listed as its marker; links and devices are not. */
export async function* walk(tree: DiskTree, options: ListOptions): AsyncGenerator<Listed> {
  const directory = options.prefix.slice(0, options.prefix.lastIndexOf('/') + 1);
  await resolveKey(tree.root, directory);
  yield* walkDirectory(tree, directory, options);
}

/**
 * The keys of the files and directories in a directory, in no order. It gives nothing if there is no such directory.
 */
export async function listChildren(root: string, directory: string): Promise<string[] | undefined> {
  const children = await readdir(join(root, directory), { withFileTypes: true }).catch(ifAbsent);
  return children
    ?.filter((child) => (child.isFile() || child.isDirectory()) && directory + child.name !== PRIVATE_FOLDER)
    .map((child) => directory + child.name + (child.isDirectory() ? '/' : ''));
}

async function* walkDirectory(tree: DiskTree, directory: string, options: ListOptions): AsyncGenerator<Listed> {
  const { root } = tree;
  const { prefix, delimited, after, signal } = options;
  checkDeadline(signal);
  const keys = await listChildren(root, directory);
  if (!keys) return;
  const isNew = (key: string) => after === undefined || compareKeys(key, after) > 0;

  if (keys.length === 0 && directory !== '' && directory.startsWith(prefix) && isNew(directory)) {
    const stats = await statIfPresent(join(root, directory));
    if (stats) yield toObjectInfo(tree, directory, stats);
  }
  const wanted = keys
    .filter(
      (key) => key.startsWith(prefix) && (isNew(key) || (!delimited && key.endsWith('/') && after?.startsWith(key))),
    )
    .sort(compareKeys);
  for (let start = 0; start < wanted.length; start += STAT_BATCH) {
    const batch = wanted.slice(start, start + STAT_BATCH);
    const stats = await Promise.all(
      batch.map((key) => (key.endsWith('/') ? undefined : statIfPresent(join(root, key)))),
    );
    for (const [index, key] of batch.entries()) {
      const found = stats[index];
      if (found?.isFile()) yield toObjectInfo(tree, key, found);
      else if (key.endsWith('/')) yield* delimited ? [key] : walkDirectory(tree, key, options);
    }
  }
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
