import { basename } from 'node:path';
import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import { checkDeadline } from '../../../common/deadline.js';
import { createYielder } from '../../core/yielder.js';
import { compareKeys, isInRange } from '../listing.js';
import { type KeyVersionsPage, MAX_PAGE, type ScanOptions, type VersionInfo } from '../object-store.js';
import { DiskHistory } from './disk-history.js';
import { historyName, listHistoryFolders } from './disk-layout.js';
import { resolveKey } from './disk-tree.js';
import { listChildren } from './disk-walk.js';

/**
 * Histories have hashes for names, so each page has to gather all the keys to put them in order. Pages therefore grow
 * with the tree, which keeps the cost of a whole scan in proportion to it.
 */
const MAX_PAGES = 4;
const CONCURRENCY = 32;

/** One page of the keys that have a plain file or a history. `readVersions` is told whether a plain file was seen. */
export async function scanPage(
  root: string,
  options: ScanOptions,
  readVersions: (key: string, isListedFile: boolean) => Promise<VersionInfo[]>,
): Promise<KeyVersionsPage> {
  const files = await listFiles(root, options);
  const all = new Set([...files, ...(await listOtherKeys(root, files, options))]);
  const left = [...all].filter((key) => isInRange(key, options)).sort(compareKeys);
  const page = left.slice(0, Math.max(MAX_PAGE, Math.ceil(all.size / MAX_PAGES)));
  const yieldIfDue = createYielder(options.signal);
  const read = async (key: string) => {
    await yieldIfDue();
    return { key, versions: await readVersions(key, files.has(key)) };
  };
  const keys = await pMap(page, read, { concurrency: CONCURRENCY });
  return {
    keys: keys.filter(({ versions }) => versions.length > 0),
    next: page.length < left.length ? page.at(-1) : undefined,
  };
}

/** The keys of the plain files under the prefix. It reads only directories. */
async function listFiles(root: string, { prefix, signal }: ScanOptions): Promise<Set<string>> {
  const top = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  await resolveKey(root, top);
  const files = new Set<string>();
  for (let level = [top]; level.length > 0; ) {
    checkDeadline(signal);
    const found = await pMap(level, (directory) => listChildren(root, directory), { concurrency: CONCURRENCY });
    const keys = found.flatMap((children) => children ?? []).filter((key) => key.startsWith(prefix));
    for (const key of keys) if (!key.endsWith('/')) files.add(key);
    level = keys.filter((key) => key.endsWith('/'));
  }
  return files;
}

/** The keys of the histories that belong to none of these files. Only those have to be opened. */
async function listOtherKeys(root: string, files: Set<string>, options: ScanOptions): Promise<string[]> {
  const yieldIfDue = createYielder(options.signal);
  const folders = await collect(listHistoryFolders(root, options.prefix, options));
  const known = new Set<string>();
  for (const key of folders.length > 0 ? files : []) {
    known.add(historyName(key));
    await yieldIfDue();
  }
  const keys: string[] = [];
  for (const folder of folders.filter((folder) => !known.has(basename(folder)))) {
    const newest = await new DiskHistory(folder).newest();
    if (newest) keys.push(newest.key);
    await yieldIfDue();
  }
  return keys;
}
