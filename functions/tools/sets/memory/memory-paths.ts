import { AfsError } from '../../../../common/errors.js';
import { normalizeDirectory } from '../../../../common/paths.js';
import { quote } from '../../../../common/quote.js';

/** The tenant's directory that the model knows as `/memories`. */
export const MEMORY_ROOT = 'memories';

/** The file layer's path for one that the model gave. Nothing outside the root has one. */
export function fromMemoryPath(given: string): string {
  const path = normalizeDirectory(given.replace(/^[\\/]+/, ''));
  if (path === MEMORY_ROOT || path.startsWith(`${MEMORY_ROOT}/`)) return path;
  throw new AfsError(
    'invalid_path',
    `The path ${quote(given)} is outside the memory directory. Start it with /memories.`,
  );
}

/** As `fromMemoryPath`, for a command that changes what it names. */
export function belowMemoryRoot(given: string): string {
  const path = fromMemoryPath(given);
  if (path !== MEMORY_ROOT) return path;
  throw new AfsError('invalid_path', '/memories itself cannot be changed. Give the path of something inside it.');
}

export const shown = (path: string): string => quote(`/${path}`);
