import { AfsError, ignoring } from '../../common/errors.js';
import { ancestorsOf, baseName, normalizePath } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Files } from '../file-api/files.js';
import { hasReachedWrite } from '../files/repeats.js';
import type { WriteOptions } from '../files/write-options.js';

/**
 * Refuses a path that would make a file or directory whose name starts or ends with white space. From a model that is
 * a slip, and it leaves a twin that looks like the real file. Such a name that exists already passes.
 */
export async function refuseStraySpace(input: string, exists: (path: string) => Promise<boolean>): Promise<void> {
  const path = normalizePath(input.replace(/(?<=.)[\\/]+$/, ''));
  // If the deepest such name exists, so do those above it.
  const stray = [...ancestorsOf(path), path].findLast((part) => baseName(part) !== baseName(part).trim());
  if (stray === undefined || (await exists(stray))) return;
  const names = path.split('/').map((name) => name.trim());
  const advice = names.at(-1) ? `Use ${quote(names.filter(Boolean).join('/'), 1000)}` : 'Give the file a name';
  throw new AfsError(
    'invalid_path',
    `Nothing was written: a new name may not start or end with white space, as ${quote(baseName(stray))} does. ${advice}.`,
  );
}

/** Call it before a tool writes to a path that may not exist yet. */
export async function checkNewName(files: Files, path: string, options: WriteOptions): Promise<void> {
  // The name may have gone since the first run wrote to it, and a repeat must not say that nothing was written.
  if (hasReachedWrite(options)) return;
  const { signal } = options;
  return refuseStraySpace(
    path,
    async (stray) =>
      Boolean(await files.stat(stray, { signal }).catch(ignoring('forbidden'))) ||
      files.directoryExists(stray, { signal }),
  );
}
