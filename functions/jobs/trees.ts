import type { TreeAnswer, WriteAnswer } from '../../common/contract/files.js';
import { AfsError } from '../../common/errors.js';
import { normalizeDirectory } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Access } from '../../common/rules/policy.js';
import { copyFile, findEarlierMove, type MoveOptions, moveFile } from '../files/move.js';
import { missingFileError } from '../files/near-names.js';
import { statFile } from '../files/reads.js';
import { admit, type Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { deleteFile } from '../files/writes.js';
import { runDirectoryJob } from './directory-job.js';
import type { DirectoryRequest } from './directory-plan.js';
import { allowTimeToCopy } from './pacing.js';

/* Moving, copying and deleting whatever a path names: one file, or a directory with all that it holds. */

/** `path` is the new name, or for a delete the old one. The other fields of a write are there for a single file. */
export interface TreeResult extends WriteAnswer, TreeAnswer {}

export async function transferTree(
  scope: Scope,
  kind: 'move' | 'copy',
  from: string,
  to: string,
  options: MoveOptions,
): Promise<TreeResult> {
  const path = normalizeDirectory(from);
  if (path !== '' && path === normalizeDirectory(to)) {
    throw new AfsError('invalid_request', `${quote(path)} already has that name. Give another.`);
  }
  const asFile = async () => {
    const size = (await statFile(scope, from, { signal: options.signal }))?.size;
    // A file that is not there may have been moved or copied by an earlier run of the operation.
    if (size === undefined && !(options.operation && mayBeFile(scope, to, ['write']))) return undefined;
    const move = size === undefined ? findEarlierMove : moveFile;
    return (kind === 'move' ? move : copyFile)(scope, from, to, allowTimeToCopy(size ?? 0, options));
  };
  if (options.ifMatch) {
    const file = await asFile();
    if (file) return { ...file, files: 1 };
    throw new AfsError('not_found', `There is no file ${quote(path)}. To ${kind} a directory, leave out ifMatch.`);
  }
  const request = { kind, from, to, overwrite: options.overwrite ?? false };
  return fileOrDirectory(scope, request, kind === 'move' ? ['write', 'read'] : ['read'], asFile, options);
}

export function deleteTree(scope: Scope, from: string, options: WriteOptions): Promise<TreeResult> {
  const asFile = async () =>
    (await deleteFile(scope, from, options)) ? { path: normalizeDirectory(from) } : undefined;
  return fileOrDirectory(scope, { kind: 'delete', from }, ['write'], asFile, options);
}

/**
 * The path is tried as a file first. A retry then repeats what the first try found, and cannot take a directory that
 * has been made in place of the file.
 */
async function fileOrDirectory(
  scope: Scope,
  request: DirectoryRequest,
  accesses: Access[],
  asFile: () => Promise<WriteAnswer | undefined>,
  options: WriteOptions,
): Promise<TreeResult> {
  const path = normalizeDirectory(request.from);
  const file = mayBeFile(scope, request.from, accesses) && (await asFile());
  if (file) return { ...file, files: 1 };
  const directory = await runDirectoryJob(scope, request, options);
  if (directory) return { path: normalizeDirectory(request.to ?? path), ...directory };
  throw await missingFileError(scope, admit(scope, path, ...accesses).path, options);
}

/** A key may be allowed what is inside a directory, and not a file of the directory's name. */
function mayBeFile({ policy }: Scope, input: string, accesses: Access[]): boolean {
  const path = normalizeDirectory(input);
  return path !== '' && !/[\\/]$/.test(input) && accesses.every((access) => policy.allows(access, path));
}
