import { AfsError, isAfsError } from '../../../common/errors.js';

/** A refusal says that nothing was changed, which is not so once a job has run. `state` says that in its place. */
export function afterChanges(cause: unknown, state: string): unknown {
  if (!isAfsError(cause) || ['conflict', 'outcome_unknown'].includes(cause.code)) return cause;
  const code = cause.code === 'unavailable' ? 'outcome_unknown' : 'conflict';
  return new AfsError(code, `${cause.message} ${state}`, { cause });
}
