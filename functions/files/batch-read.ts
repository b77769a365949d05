import pMap from 'p-map';
import type { BatchReadResult, FileError } from '../../common/contract/batch.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAboutRequest, isAfsError } from '../../common/errors.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { isExecutable } from '../storage/executable.js';
import { readBytes } from './reads.js';
import type { Scope } from './scope.js';

const READS_AT_ONCE = 32;

const ANSWER_IS_FULL: FileError = {
  code: 'too_large',
  message: `One answer holds ${formatBytes(LIMITS.batchReadBytes)} of files at most. Ask for this one again.`,
};

/** It names no near files, which would take listings for each path. */
export const noSuchFileError = (path: string): AfsError =>
  new AfsError('not_found', `There is no file ${quote(path)}. List its directory to see what there is.`);

/** An error as one file's part of a batch's answer. It throws one that is not about the file, and so ends the batch. */
export function toFileError(error: unknown): FileError {
  if (!isAfsError(error) || isAboutRequest(error)) throw error;
  return { code: error.code, message: error.message };
}

/**
 * Reads small files until the answer is full. It always has room for one, so asking again for the rest gets further.
 */
export function readBatch(scope: Scope, paths: string[], { signal }: CallOptions): Promise<BatchReadResult[]> {
  let room: number = LIMITS.batchReadBytes;
  const read = async (path: string): Promise<BatchReadResult> => {
    const deferred = { path, error: ANSWER_IS_FULL, deferred: true };
    if (room < 0) return deferred;
    const file = await readBytes(scope, path, { maxBytes: LIMITS.batchFileBytes, signal });
    if (!file) throw noSuchFileError(path);
    const { etag, body } = file;
    room -= body.length;
    if (room < 0) return deferred;
    return { path, etag, content: Buffer.from(body).toString('base64'), executable: isExecutable(file) || undefined };
  };
  const attempt = (path: string) => read(path).catch((error) => ({ path, error: toFileError(error) }));
  return pMap(paths, attempt, { concurrency: READS_AT_ONCE });
}
