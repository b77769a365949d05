import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { ancestorsOf, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { ObjectHead } from '../storage/object-store.js';
import type { Scope } from './scope.js';
import type { WriteOptions } from './write-options.js';

/* S3 lets `a` and `a/b` both exist, and a folder does not. So that the back ends agree, a new name is checked first. */

type CheckOptions = Pick<WriteOptions, 'signal' | 'changeSet'>;

export const isDirectoryError = (path: string): AfsError =>
  new AfsError('conflict', `${quote(path)} is a directory, and a file cannot share its name. Choose another path.`);

export const isFileError = (path: string): AfsError =>
  new AfsError('conflict', `${quote(path)} is a file, and a directory cannot share its name. Choose another path.`);

/** Whether any key starts with `prefix`. */
export async function holdsAnything({ store }: Scope, prefix: string, { signal }: CallOptions): Promise<boolean> {
  return (await store.list({ prefix, limit: 1, signal })).objects.length > 0;
}

/**
 * Refuses a new file whose name is a directory's, or that would lie beneath a file. The directories of the file
 * `movedFrom` are known to be directories.
 */
export async function checkNameIsFree(
  scope: Scope,
  path: string,
  options: CheckOptions,
  movedFrom = '',
): Promise<void> {
  const unknown = ancestorsOf(path).filter((directory) => !movedFrom.startsWith(prefixOf(directory)));
  const [isDirectory] = await Promise.all([
    holdsAnything(scope, prefixOf(path), options),
    checkNoFileAt(scope, unknown, options),
  ]);
  if (isDirectory) throw isDirectoryError(path);
}

export async function checkNoFileAt(scope: Scope, directories: string[], options: CheckOptions): Promise<void> {
  const heads = await Promise.all(directories.map((directory) => fileAt(scope, directory, options)));
  const file = heads.find((head) => head !== null);
  if (file) throw isFileError(file.key);
}

/** A change set often makes many files in the same directories, so its writes share the answer that no file is there. */
function fileAt(
  { store, recent }: Scope,
  path: string,
  { signal, changeSet }: CheckOptions,
): Promise<ObjectHead | null> {
  if (!recent || !changeSet) return store.head(path, { signal });
  const head = recent.directories.get(path) ?? store.head(path);
  const forget = () => recent.directories.delete(path);
  recent.directories.set(path, head);
  head.then((file) => file && forget(), forget);
  return head;
}
