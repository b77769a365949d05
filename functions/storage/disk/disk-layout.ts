import { readdir, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type CallOptions, checkDeadline } from '../../../common/deadline.js';
import { digest } from '../digest.js';
import { ifAbsent } from './disk-io.js';

/*
 * Each key's history is a folder in `.afs/history/`. The folders nest as the keys' directories do, so work on one
 * prefix opens no other's. Every name is a hash, since a deleted file and a directory may have had the same name.
 */

/** The folder in the root that holds versions, locks and unfinished writes. No key can name it. */
export const PRIVATE_FOLDER = '.afs';

const HISTORIES = 'history';
/** Deeper directories share a folder, which keeps paths short. So can two whose hashes are equal. */
const MAX_NESTING = 12;
const DIRECTORY_NAME_LENGTH = 8;

/** Names a key's history. Its first half names the lock, which keys share if a case-blind disk takes them for one. */
export const historyName = (key: string): string => digest(key.normalize('NFC').toLowerCase(), 16) + digest(key, 16);

export const lockName = (historyName: string): string => historyName.slice(0, 16);

function folderForPrefix(root: string, prefix: string): string {
  const directories = prefix.split('/').slice(0, -1).slice(0, MAX_NESTING);
  return join(root, PRIVATE_FOLDER, HISTORIES, ...directories.map((name) => digest(name, DIRECTORY_NAME_LENGTH)));
}

export const historyFolder = (root: string, key: string): string => join(folderForPrefix(root, key), historyName(key));

/** The history folder of every key with this prefix, and perhaps of some others. */
export function listHistoryFolders(root: string, prefix: string, { signal }: CallOptions): AsyncGenerator<string> {
  async function* listBelow(folder: string): AsyncGenerator<string> {
    for (const entry of (await readdir(folder, { withFileTypes: true }).catch(ifAbsent)) ?? []) {
      checkDeadline(signal);
      if (!entry.isDirectory()) continue;
      if (entry.name.length === DIRECTORY_NAME_LENGTH) yield* listBelow(join(folder, entry.name));
      else yield join(folder, entry.name);
    }
  }
  return listBelow(folderForPrefix(root, prefix));
}

/** Removes the folders above an erased history, as far as they are empty. */
export async function removeEmptyFoldersAbove(history: string): Promise<void> {
  try {
    for (let folder = dirname(history); !folder.endsWith(HISTORIES); folder = dirname(folder)) await rmdir(folder);
  } catch {
    // This one holds other histories.
  }
}
