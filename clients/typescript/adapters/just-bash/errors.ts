import { type ErrorCode, isAfsError } from '../../../../common/errors.js';
import type { Client } from '../../client.js';
import { failedAsDirectory, toStorePath } from '../store-access.js';
import { noteFailure } from './sed.js';

const MEANINGS = {
  ENOENT: 'no such file or directory',
  EEXIST: 'file already exists',
  EISDIR: 'illegal operation on a directory',
  ENOTDIR: 'not a directory',
  ENOTEMPTY: 'directory not empty',
  ENOTSUP: 'the store has no links',
  EACCES: 'permission denied',
  EINVAL: 'invalid argument',
  ESTALE: 'stale file',
  EILSEQ: 'illegal byte sequence',
  EIO: 'input/output error',
};

type ShellCode = keyof typeof MEANINGS;

const SHELL_CODES: Partial<Record<ErrorCode, ShellCode>> = {
  not_found: 'ENOENT',
  already_exists: 'EEXIST',
  forbidden: 'EACCES',
  invalid_path: 'EINVAL',
  precondition_failed: 'ESTALE',
  unsupported_encoding: 'EILSEQ',
};

/** The shell's commands know an error by the code at the start of its message, as in Node's own errors. */
export function shellError(code: ShellCode, operation: string, path: string, cause?: Error): Error {
  const message = `${code}: ${MEANINGS[code]}, ${operation} '${path}'${cause ? `. ${cause.message}` : ''}`;
  return Object.assign(new Error(message, { cause }), { code });
}

export async function toShellError(client: Client, error: unknown, operation: string, path: string): Promise<unknown> {
  if (!isAfsError(error)) return error;
  const isMalformed = error.code === 'invalid_path' && path !== '/';
  if (!isMalformed && (await failedAsDirectory(client, toStorePath(path), error)))
    return shellError('EISDIR', operation, path);
  const code = SHELL_CODES[error.code] ?? 'EIO';
  if (code === 'ENOENT' || code === 'EEXIST') return shellError(code, operation, path);
  const failure = shellError(code, operation, path, error);
  noteFailure(failure);
  return failure;
}
