import { setMaxListeners } from 'node:events';
import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { backOff, checkDeadline, deadlineError } from '../../../common/deadline.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { conditionFailed } from '../object-store.js';

const READ_ATTEMPTS = 6;
/** Each attempt gets a further millisecond for this many bytes: 1 MB a second. */
const BYTES_PER_MS = 1000;
const NEVER_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);
const PASSING = new Set(['RequestTimeout', 'RequestTimeTooSkewed', 'IncompleteBody', 'ExpiredToken']);
/** The status that each error of a key in a batch would have had alone. Any other counts as a 500. */
const STATUS_BY_CODE: Record<string, number> = {
  AccessDenied: 403,
  NoSuchKey: 404,
  NoSuchVersion: 404,
  ConditionalRequestConflict: 409,
  PreconditionFailed: 412,
};

/** A client that follows the AWS SDK's environment variables. A custom endpoint implies path-style addresses. */
export function createS3Client(config: S3ClientConfig = {}): S3Client {
  const endpoint = config.endpoint ?? process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL;
  return new S3Client({
    forcePathStyle: Boolean(endpoint),
    // The signature already covers a SHA-256 of each body, and many S3 servers refuse the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { httpAgent: { maxSockets: 256 }, httpsAgent: { maxSockets: 256 } },
    ...config,
  });
}

export interface Attempt {
  abortSignal: AbortSignal;
  /** Restarts the attempt's timer, with time enough to move this many bytes. */
  allow(bytes: number): void;
}

export const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;

const nameOf = (error: unknown): string => (error instanceof Error ? error.name : '');

/** A 404 for the key or version, as opposed to one for the bucket. */
export const isMissing = (error: unknown): boolean => statusOf(error) === 404 && nameOf(error) !== 'NoSuchBucket';

/** Timeouts and retries for S3 calls. The SDK has no timeout of its own, and its retries resend conditional puts. */
export class S3Calls {
  constructor(private readonly timeoutMs: number) {}

  /** Runs a call that is safe to repeat, a bounded number of times. */
  repeatable<T>(signal: AbortSignal | undefined, call: (attempt: Attempt) => Promise<T>): Promise<T> {
    return this.repeat(signal, call, () => this.timeoutMs);
  }

  /**
   * As `repeatable`, but each timeout doubles the time for the next attempt. S3 must pass over every delete marker in a
   * listing's range, so a listing may be slow however often it is tried.
   */
  listing<T>(signal: AbortSignal | undefined, call: (attempt: Attempt) => Promise<T>): Promise<T> {
    let timeouts = 0;
    const countTimeout = (attempt: Attempt) =>
      call(attempt).finally(() => {
        if (attempt.abortSignal.aborted) timeouts++;
      });
    return this.repeat(signal, countTimeout, () => this.timeoutMs * 2 ** timeouts);
  }

  private async repeat<T>(
    signal: AbortSignal | undefined,
    call: (attempt: Attempt) => Promise<T>,
    getTimeoutMs: () => number,
  ): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      checkDeadline(signal);
      try {
        return await this.timed(signal, call, getTimeoutMs());
      } catch (cause) {
        if (isAfsError(cause)) throw cause;
        if (signal?.aborted) throw deadlineError(signal);
        const error = unavailable(cause);
        if (!error.transient || attempt + 1 >= READ_ATTEMPTS) throw error;
      }
      await backOff(attempt, signal);
    }
  }

  /** Runs a write once, and says by its error what may have become of it. */
  async once<T>(signal: AbortSignal | undefined, call: (attempt: Attempt) => Promise<T>): Promise<T> {
    checkDeadline(signal);
    try {
      return await this.timed(signal, call);
    } catch (cause) {
      throw isAfsError(cause) ? cause : toWriteError(cause);
    }
  }

  private async timed<T>(
    signal: AbortSignal | undefined,
    call: (attempt: Attempt) => Promise<T>,
    timeoutMs = this.timeoutMs,
  ): Promise<T> {
    const controller = new AbortController();
    const abort = () => controller.abort();
    let timer = setTimeout(abort, timeoutMs);
    const allow = (bytes: number) => {
      clearTimeout(timer);
      timer = setTimeout(abort, timeoutMs + bytes / BYTES_PER_MS);
    };
    // One request may have many calls under way, which Node would take for a leak.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', abort);
    try {
      return await call({ abortSignal: controller.signal, allow });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

function toWriteError(cause: unknown): AfsError {
  const status = statusOf(cause);
  // AWS answers 404 to If-Match on a missing key, and 409 to any conditional request in a race.
  if (status === 412 || status === 409 || isMissing(cause)) return conditionFailed(cause);
  const neverSent = NEVER_SENT.has((cause as { code?: string }).code ?? '') || lacksSetup(cause);
  // A gateway's 502 or 504 does not say that the store behind it has finished.
  if (neverSent || (status !== undefined && status >= 300 && status !== 502 && status !== 504)) {
    return unavailable(cause);
  }
  return new AfsError('outcome_unknown', 'Storage did not answer a write.', { cause });
}

/** The error for one key of a batch, as if that key had been sent alone. */
export function toKeyError(code: string): AfsError {
  const $metadata = { httpStatusCode: STATUS_BY_CODE[code] ?? 500 };
  return toWriteError(Object.assign(new Error('A key of a batch was refused.'), { name: code, $metadata }));
}

function lacksSetup(cause: unknown): boolean {
  return (
    nameOf(cause) === 'CredentialsProviderError' || (cause instanceof Error && /Region is missing/.test(cause.message))
  );
}

function unavailable(cause: unknown): AfsError {
  if (lacksSetup(cause)) {
    return new AfsError(
      'unavailable',
      'Storage is not set up: the operator must give AWS_REGION and AWS credentials.',
      {
        cause,
      },
    );
  }
  const status = statusOf(cause) ?? 0;
  if (status >= 300 && status < 500 && ![408, 409, 429].includes(status) && !PASSING.has(nameOf(cause))) {
    const reason = /^\w+$/.test(nameOf(cause)) ? `${status} ${nameOf(cause)}` : status;
    return new AfsError(
      'unavailable',
      `Storage refused the request (${reason}). The operator should check the bucket and its permissions.`,
      { cause },
    );
  }
  return new AfsError('unavailable', 'Storage is not answering properly. Try again shortly.', {
    cause,
    transient: true,
  });
}
