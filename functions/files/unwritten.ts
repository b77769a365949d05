import { AfsError, isAfsError } from '../../common/errors.js';

/**
 * A handler for `.catch` on what is stored before a file's write. Whatever became of that, the file is as it was. With
 * `transient`, a write whose own put has thrown this tries again.
 */
export function rethrowAsUnwritten(cause: unknown, { transient = false } = {}): never {
  if (!isAfsError(cause, 'outcome_unknown')) throw cause;
  throw new AfsError('unavailable', 'Storage failed before the file was changed. Try again.', { cause, transient });
}
