import { AfsError, ERROR_CODES, type ErrorCode } from '../../common/errors.js';

/** For answers that have no body of ours: to a HEAD, from a gateway, or from S3. */
const CODE_OF_STATUS: Record<number, ErrorCode> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  409: 'conflict',
  412: 'precondition_failed',
  413: 'too_large',
};

/** The error that an answer stands for. It is `transient` if the same call may succeed in a moment. */
export async function readError(response: Response, isRead: boolean): Promise<AfsError> {
  const { status } = response;
  const body = Object(await response.json().catch(() => undefined));
  const { code, message, progress } = Object(body.error);
  const retryAfterSeconds = (status === 429 && Number(response.headers.get('retry-after'))) || undefined;
  if (ERROR_CODES.includes(code)) {
    // A rate limit and the gateway's throttle say when to come back. A tenant's spent quota does not.
    const transient = code === 'unavailable' || code === 'outcome_unknown' || response.headers.has('retry-after');
    const error = new AfsError(code, String(message), { transient, progress, retryAfterSeconds });
    // A turn that failed may have changed files, and its ids are needed to undo it or to go on.
    return body.turnId || body.session_id ? Object.assign(error, { turn: body }) : error;
  }
  const text =
    status === 403
      ? 'Storage or a gateway refused the request (status 403). A large-file URL may have expired, or a policy forbids it.'
      : `The answer had status ${status} and no explanation.`;
  if (retryAfterSeconds) return new AfsError('rate_limited', text, { transient: true, retryAfterSeconds });
  // A gateway that gave up may have passed the request on first. One that throttles has not.
  if (status >= 500 || status === 429)
    return new AfsError(isRead || status === 429 ? 'unavailable' : 'outcome_unknown', text, { transient: true });
  return new AfsError(CODE_OF_STATUS[status] ?? 'invalid_request', text);
}
