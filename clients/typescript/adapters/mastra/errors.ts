import { posix } from 'node:path';
import {
  FileExistsError,
  FileNotFoundError,
  IsDirectoryError,
  PermissionError,
  StaleFileError,
} from '@mastra/core/workspace';
import { isAfsError } from '../../../../common/errors.js';
import type { Client } from '../../client.js';
import { failedAsDirectory, toStorePath } from '../store-access.js';

/** Runs an operation on the store's path, and throws Mastra's own error where it has one. */
export async function withMastraErrors<T>(
  client: Client,
  path: string,
  operation: string,
  run: (storePath: string) => Promise<T>,
): Promise<T> {
  const leavesRoot = posix.normalize(`./${path}`).split('/')[0] === '..';
  if (leavesRoot) throw new PermissionError(path, operation);
  const file = toStorePath(path);
  try {
    return await run(file);
  } catch (error) {
    if (await failedAsDirectory(client, file, error)) throw new IsDirectoryError(path);
    if (isAfsError(error, 'not_found')) throw new FileNotFoundError(path);
    if (isAfsError(error, 'already_exists')) throw new FileExistsError(path);
    if (isAfsError(error, 'forbidden')) throw new PermissionError(path, operation);
    if (!isAfsError(error, 'precondition_failed')) throw error;
    // The ETags differ and no times were compared, so the error's own message, which quotes two times, is replaced.
    const now = new Date();
    throw Object.assign(new StaleFileError(path, now, now), { message: error.message });
  }
}
