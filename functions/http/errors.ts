import { AfsError, type ErrorCode, isAfsError } from '../../common/errors.js';

export const STATUS_OF: Record<ErrorCode, number> = {
  invalid_request: 400,
  invalid_path: 400,
  invalid_pattern: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  already_exists: 409,
  conflict: 409,
  precondition_failed: 412,
  too_large: 413,
  no_match: 422,
  ambiguous_match: 422,
  unsupported_encoding: 422,
  pattern_timeout: 422,
  quota_exceeded: 429,
  rate_limited: 429,
  model_error: 502,
  model_not_configured: 503,
  unavailable: 503,
  outcome_unknown: 503,
};

/** An error that we did not foresee keeps its detail for the log. */
export function publicError(error: unknown): AfsError {
  if (isAfsError(error)) return error;
  return new AfsError(
    'unavailable',
    "The service met an unexpected error. Try again; the operator's log has the detail.",
    { cause: error },
  );
}

export function errorResponse(
  { code, message, progress, retryAfterSeconds }: AfsError,
  status = STATUS_OF[code],
  extraHeaders: Record<string, string> = {},
): Response {
  const headers = { ...extraHeaders };
  if (code === 'unauthorized') headers['WWW-Authenticate'] = 'Bearer';
  if (code === 'unavailable') headers['Retry-After'] = '1';
  if (retryAfterSeconds) headers['Retry-After'] = String(retryAfterSeconds);
  return Response.json({ error: { code, message, progress } }, { status, headers });
}
