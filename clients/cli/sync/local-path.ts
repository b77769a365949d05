import { lstatSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { AfsError } from '../../../common/errors.js';
import { ancestorsOf, isNameable, prefixOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';

/** The service composes accents, while a folder that came from macOS may hold the same names decomposed. */
export function findLocalSpelling(folder: string, path: string): string {
  if (path === path.normalize('NFD') || !isNameable(path)) return path;
  return path.split('/').reduce((parent, name) => {
    const spellings = [name, name.normalize('NFD')].map((spelling) => prefixOf(parent) + spelling);
    return spellings.find((spelling) => inspect(folder, spelling)) ?? prefixOf(parent) + name;
  }, '');
}

/** What stands at `path` in the folder. It throws unless the way there is plain directories, and so stays inside. */
export function inspect(folder: string, path: string): Stats | undefined {
  // Windows reads a colon as a drive or a stream, and drops a final dot or space.
  if (!isNameable(path) || (sep === '\\' && /:|[. ](\/|$)/.test(path))) {
    throw new AfsError('invalid_path', 'Its name cannot be that of a file inside the folder.');
  }
  let stats: Stats | undefined;
  for (const part of [...ancestorsOf(path), path]) {
    stats = lstatSync(join(folder, part), { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) {
      throw new AfsError('conflict', `${quote(part)} is a symbolic link here, and none is followed. Move it away.`);
    }
  }
  return stats;
}
