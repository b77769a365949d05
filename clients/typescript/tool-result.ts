import type { ToolAnswer } from '../../common/contract/tools.js';
import { AfsError } from '../../common/errors.js';

/** A tool's `result`, for a method that stands for that tool. It throws the failure that a model would be told. */
export function takeResult<Result>({ ok, result, error, text }: ToolAnswer): Result {
  if (ok) return result as Result;
  throw new AfsError(error?.code ?? 'invalid_request', error?.message ?? text);
}
