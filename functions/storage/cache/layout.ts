import { digest } from '../digest.js';
import type { ObjectStore } from '../object-store.js';

/*
 * The cache holds what is derived from one tree of files and can be made again. A failure of its storage costs time,
 * and never an answer. It knows nothing of rules: whoever asks for an entry has been allowed to read its files.
 *
 * A purge may overtake a writer who has read the purged file already. So every entry has a guard: the file, if the entry
 * comes from one file, and otherwise the record of its section's generation.
 *
 *   A writer   sees the guard, reads the files, writes, looks at the guard again, and removes its entry if that has gone.
 *   A purge    removes the guard, and then the entries.
 *
 * If the writer's second look finds the guard, the purge has yet to remove the entries. If not, the writer does.
 * `trim.ts` explains how a purge hands the entries of other files on to the next generation.
 */

export interface CacheStores {
  /** The files. Their location names the tree in this process's memory. */
  store: ObjectStore;
  /** Where entries are stored. Without it, they are kept in memory only. */
  cache?: ObjectStore;
  /** Neither reads nor fills this process's memory, and so sees what a new process would. */
  bypassesMemory?: boolean;
}

/**
 * Where the entries that mix many files are stored. `top` holds a section's record and its folder of entries. A purge
 * takes the sections in this order.
 */
export const SECTIONS = {
  text: { top: 'search/', recordKey: 'search/index.json', folder: 'search/packs/' },
  // These are made from the text, so they could be made again if they went first.
  indexes: { top: 'recall/', recordKey: 'recall/generation.json', folder: 'recall/' },
};

/** The name, among the indexes, of the word index of the pack whose range of keys starts at `from`. */
export const getWordIndexName = (from: string): string => `words/${digest(from, 32)}`;

export const FILE_FOLDERS = 'views/';

/** The folder of the entries that come from one file alone. */
export const getFileFolder = (key: string): string => `${FILE_FOLDERS}${digest(key, 32)}/`;
