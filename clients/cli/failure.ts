import { AfsError, type ErrorCode, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';

export const EXIT = { failed: 1, usage: 2, notFound: 3, denied: 4, conflict: 5, limit: 6, unavailable: 7 } as const;

export const EXIT_OF: Record<ErrorCode, number> = {
  invalid_request: EXIT.usage,
  invalid_path: EXIT.usage,
  invalid_pattern: EXIT.usage,
  unauthorized: EXIT.denied,
  forbidden: EXIT.denied,
  not_found: EXIT.notFound,
  already_exists: EXIT.conflict,
  conflict: EXIT.conflict,
  precondition_failed: EXIT.conflict,
  too_large: EXIT.limit,
  no_match: EXIT.failed,
  ambiguous_match: EXIT.failed,
  unsupported_encoding: EXIT.failed,
  pattern_timeout: EXIT.limit,
  quota_exceeded: EXIT.limit,
  rate_limited: EXIT.limit,
  model_error: EXIT.unavailable,
  model_not_configured: EXIT.unavailable,
  unavailable: EXIT.unavailable,
  outcome_unknown: EXIT.unavailable,
};

const LOCAL_FAILURES: Record<string, [ErrorCode, string]> = {
  ENOENT: ['not_found', 'there is no such file or folder'],
  ENOTDIR: ['invalid_path', 'a file stands where a folder is needed'],
  EEXIST: ['invalid_path', 'a file stands where a folder is needed'],
  EISDIR: ['invalid_path', 'it is a folder'],
  ENAMETOOLONG: ['invalid_path', 'the name is too long for this disk'],
  EACCES: ['forbidden', 'permission is denied'],
  EPERM: ['forbidden', 'permission is denied'],
  EROFS: ['forbidden', 'the disk is read-only'],
  ENOSPC: ['quota_exceeded', 'the disk is full'],
};

/** Puts a failure of this machine's disk, or of a download that broke off, in our terms. Anything else is a bug. */
export function toAfsError(error: unknown): AfsError {
  if (isAfsError(error)) return error;
  const { syscall, code = '', path, message } = Object(error) as NodeJS.ErrnoException;
  if (error instanceof TypeError && message === 'terminated') {
    return new AfsError('unavailable', 'The download broke off. Try again.');
  }
  if (!syscall) throw error;
  const [ours, why] = LOCAL_FAILURES[code] ?? ['unavailable', `it failed with ${code}`];
  return new AfsError(ours, `Cannot use ${path ? quote(path) : 'a file'} on this machine: ${why}.`);
}
