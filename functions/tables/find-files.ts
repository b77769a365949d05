import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { findLiteralPrefix } from '../../common/globs/compile.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { baseName, normalizePath } from '../../common/paths.js';
import { nameSome, quote } from '../../common/quote.js';
import { listEntries } from '../files/listing.js';
import { missingFileError } from '../files/near-names.js';
import { statFile } from '../files/reads.js';
import { type Scope, topLayer } from '../files/scope.js';
import type { ObjectInfo } from '../storage/object-store.js';
import { QUERY_LIMITS } from './limits.js';

/** A file that the caller may read, as it is now. Its key is the caller's path. */
export type ListedFile = Pick<ObjectInfo, 'key' | 'size' | 'etag'>;

export interface FoundFiles {
  files: ListedFile[];
  isGlob: boolean;
  /** On what the glob matched, and what it left out. */
  notes: string[];
}

const GLOB_SIGN = /[*?[{]/;
/** What Excel, LibreOffice and macOS leave beside a file, under nearly the same name. */
const COMPANION_NAME = /^(~\$|\.~lock\.|\._|\.DS_Store$)/;

/** The files that a table's `fileName` means. A file with that very name wins over reading it as a glob. */
export async function findFiles(scope: Scope, fileName: string, { signal }: CallOptions): Promise<FoundFiles> {
  const mayBeGlob = GLOB_SIGN.test(fileName);
  const stat = statFile(scope, fileName, { signal });
  const exact = await (mayBeGlob ? stat.catch(ignoring('forbidden', 'invalid_path')) : stat);
  if (exact) return { files: [exact], isGlob: false, notes: [] };
  if (!mayBeGlob) throw await missingFileError(scope, normalizePath(fileName), { signal });

  const found = await matchGlob(scope, fileName, { signal });
  if (found.files.length > 0) return found;
  // A name with brackets is more likely a file's than a glob, so it gets the error that a read would give.
  if (!/[*?]/.test(fileName)) throw await stat.then(() => missingFileError(scope, normalizePath(fileName), { signal }));
  const advice = 'A glob is a whole path, such as "exports/*.csv", and "**/" looks at any depth.';
  const sentences = [`No file that you may read matches ${quote(fileName)}.`, ...found.notes, advice];
  throw new AfsError('not_found', sentences.join(' '));
}

async function matchGlob(scope: Scope, glob: string, { signal }: CallOptions): Promise<FoundFiles> {
  const files: ListedFile[] = [];
  const forbidden: string[] = [];
  const companions: string[] = [];
  // Unlike a search's, the glob `*.csv` stays in the root, or a sum would take in the copies in other directories.
  const recursive = /[\\/]|\*\*/.test(glob);
  for await (const { path, type, size, etag = '' } of listEntries(scope, { glob, recursive, signal })) {
    if (type !== 'file') continue;
    if (!scope.policy.allows('read', path.normalize('NFC'))) forbidden.push(path);
    else if (COMPANION_NAME.test(baseName(path))) companions.push(path);
    else if (files.push({ key: path, size, etag }) > LIMITS.queryFiles) throw tooManyFilesError();
  }
  const describe = (paths: string[], reason: string) =>
    paths.length === 0 ? [] : [`Left out, ${reason}: ${nameSome(paths.map((path) => quote(path)))}.`];
  const notes = [...describe(forbidden, 'since you may not read them'), ...describe(companions, 'as temporary files')];
  // The plan names the files that it joins, and one file is no join.
  if (files.length === 1) notes.push(`The glob matches only ${quote(files[0]?.key ?? '')}.`);
  // A listing passes over a closed mount in silence, unless the glob names it.
  const directory = findLiteralPrefix(glob, recursive).replace(/[^/]*$/, '');
  const range = { prefixes: [directory], recursive, wants: () => false };
  await topLayer(scope).divide(range, scope.policy, (note) => notes.push(note));
  return { files, isGlob: true, notes };
}

const tooManyFilesError = () =>
  new AfsError('too_large', `One query reads at most ${LIMITS.queryFiles} files. Narrow the glob.`);

/** Throws if these are too many or too large for one query, and otherwise gives their size. Each path counts once. */
export function checkTotalSize(listed: ListedFile[]): number {
  const sizes = new Map(listed.map(({ key, size }) => [key, size]));
  if (sizes.size > LIMITS.queryFiles) throw tooManyFilesError();
  const bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  if (bytes <= QUERY_LIMITS.fileBytes) return bytes;
  const names = nameSome([...sizes.keys()].map((key) => quote(key)));
  throw new AfsError(
    'too_large',
    `One query reads at most ${formatBytes(QUERY_LIMITS.fileBytes)}, and this one would read ${formatBytes(bytes)}: ${names}. Use fewer or smaller files.`,
  );
}
