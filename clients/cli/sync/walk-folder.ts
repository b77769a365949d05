import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf, prefixOf } from '../../../common/paths.js';
import type { GitIgnore } from './gitignore.js';
import type { LeftAlone, Pairing } from './plan.js';

/** What a folder holds, by the paths from it. */
export interface FolderContent {
  files: Map<string, Stats>;
  emptyDirectories: string[];
  /** Every directory that was read, empty or not. */
  directories: string[];
  skipped: LeftAlone[];
  /** `size` is known of a file that `check` has refused. */
  failed: { path: string; error: unknown; size?: number }[];
}

interface WalkOptions {
  gitignore?: GitIgnore;
  /** Throws to refuse a file or a directory. */
  check?(path: string): void;
}

export const IGNORED = 'in .gitignore';

/** Follows no link. It throws only if the folder itself cannot be read. */
export async function walkFolder(
  { folder, excluded, serverFolder }: Pick<Pairing, 'folder' | 'excluded' | 'serverFolder'>,
  { gitignore, check }: WalkOptions = {},
): Promise<FolderContent> {
  const found: FolderContent = { files: new Map(), emptyDirectories: [], directories: [], skipped: [], failed: [] };
  const visit = async (path: string, item: Dirent, rules?: GitIgnore): Promise<unknown> => {
    const file = join(folder, path);
    if (excluded(path) || file === serverFolder) return found.skipped.push({ path, reason: 'excluded' });
    if (rules?.ignores(item.name, item.isDirectory())) return found.skipped.push({ path, reason: IGNORED });
    if (item.isSymbolicLink()) return found.skipped.push({ path, reason: 'a symbolic link' });
    if (!item.isFile() && !item.isDirectory()) return found.skipped.push({ path, reason: 'not a regular file' });
    const stats = item.isFile() ? lstatSync(file) : undefined;
    try {
      check?.(path);
    } catch (error) {
      return found.failed.push({ path, error, size: stats?.size });
    }
    if (stats) return found.files.set(path, stats);
    const inside = readdirSync(file, { withFileTypes: true });
    found.directories.push(path);
    return inside.length > 0 ? walk(path, inside, await rules?.enter(item.name)) : found.emptyDirectories.push(path);
  };
  const walk = async (parent: string, items: Dirent[], rules?: GitIgnore): Promise<void> => {
    for (const item of items) {
      const path = prefixOf(parent) + item.name;
      await visit(path, item, rules).catch((error) => found.failed.push({ path, error }));
    }
  };
  await walk('', readdirSync(folder, { withFileTypes: true }), gitignore);
  return found;
}

/** Gives a function that says why the walk did not look at a path, if it did not. Such a path may well be there. */
export function explainUnseen({ skipped, failed }: FolderContent): (path: string) => string | undefined {
  const unread = failed.map(({ path }) => ({ path, reason: 'not readable here' }));
  const reasons = new Map([...skipped, ...unread].map(({ path, reason }) => [path.normalize('NFC'), reason]));
  return (path) => [...ancestorsOf(path), path].map((part) => reasons.get(part.normalize('NFC'))).find(Boolean);
}
