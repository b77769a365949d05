import { counted } from '../../../common/counted.js';
import { AfsError } from '../../../common/errors.js';
import { ancestorsOf } from '../../../common/paths.js';
import { isDirectoryPath, type Pairing, type Removals, type Task, withoutSlash } from './plan.js';

/* What `--delete` does alike in both directions. Files are copied from the source, and removed at the destination. */

export const NEVER_SYNCED = 'never pushed or pulled';
export const CHANGED = 'changed since it was last synced';
export const NOT_EMPTY = 'not empty';

/** A few files may well all be replaced by others. For this many, another folder in its place is likelier. */
const MANY_FILES = 10;

/** A disk that is not mounted, or a directory that was moved, looks as if every file had been deleted. */
export function refuseWrongSource(pairing: Pairing, source: string, sourceFiles: string[], removals: Task[]): void {
  const count = removals.filter(({ path }) => !isDirectoryPath(path)).length;
  if (pairing.deletes === 'all' || count === 0) return;
  const synced = new Set([...pairing.ledger.files.keys()].map((path) => path.normalize('NFC')));
  const isKnown = sourceFiles.some((path) => synced.has(path.normalize('NFC')));
  if (isKnown || (sourceFiles.length > 0 && count < MANY_FILES)) return;
  throw new AfsError(
    'conflict',
    `${source} holds none of the files that were last synced, so --delete would remove ${counted(count, 'file')}. Nothing was changed. If that is meant, use --delete-all.`,
  );
}

/** Some disks ignore case, so names that differ only in that are taken to clash. */
const fold = (path: string): string => withoutSlash(path).normalize('NFC').toLowerCase();

/**
 * Removals come after the copies, so that a renamed file is never without a name. Only one that is in the way of a
 * path of the source comes first, as when a file has become a directory.
 */
export function orderRemovals(removals: Task[], sourcePaths: string[]): Omit<Removals, 'kept'> {
  const files = new Set(sourcePaths.filter((path) => !isDirectoryPath(path)).map(fold));
  const names = new Set(sourcePaths.map(fold).flatMap((path) => [path, ...ancestorsOf(path)]));
  const isInTheWay = ({ path }: Task) => names.has(fold(path)) || ancestorsOf(fold(path)).some((it) => files.has(it));
  return { before: toStages(removals.filter(isInTheWay)), after: toStages(removals.filter((it) => !isInTheWay(it))) };
}

/** The files, and then the directories from the deepest up. */
function toStages(removals: Task[]): Task[][] {
  const byDepth: Task[][] = [];
  for (const task of removals.filter(({ path }) => isDirectoryPath(path))) {
    const depth = ancestorsOf(task.path).length;
    byDepth[depth] ??= [];
    byDepth[depth].push(task);
  }
  return [removals.filter(({ path }) => !isDirectoryPath(path)), ...byDepth.filter(Boolean).reverse()];
}
