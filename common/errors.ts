export const ERROR_CODES = [
  'invalid_request',
  'invalid_path',
  'invalid_pattern',
  'unauthorized',
  'forbidden',
  'not_found',
  'already_exists',
  'conflict',
  'precondition_failed',
  'too_large',
  'no_match',
  'ambiguous_match',
  'unsupported_encoding',
  'pattern_timeout',
  'quota_exceeded',
  'rate_limited',
  'model_error',
  'model_not_configured',
  'unavailable',
  'outcome_unknown',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** How far work on many files has come. */
export interface Progress {
  done: number;
  total: number;
}

/** The tool that met an error, so that the advice can keep to what that tool offers. */
export interface FailedTool {
  name: string;
  takes(argument: string): boolean;
  /** Whether the model has this other tool too. */
  isOfferedWith?(name: string): boolean;
}

/** The one error class. `message` is safe to show a caller; `cause` is for the log alone. */
export class AfsError extends Error {
  override readonly name = 'AfsError';
  readonly code: ErrorCode;
  /** The same call may well succeed in a moment. */
  readonly transient: boolean;
  /** Is set when the call was refused for coming too soon: how long to wait before the next. */
  readonly retryAfterSeconds?: number;
  /** Is set when work on many files has stopped part way. The same call goes on with it. */
  readonly progress?: Progress;
  /** What a model is told in place of `message`. It can reach tools and their arguments, but no route or setting. */
  readonly forModel?: (tool: FailedTool) => string;

  constructor(
    code: ErrorCode,
    message: string,
    options: { cause?: unknown } & Partial<
      Pick<AfsError, 'transient' | 'retryAfterSeconds' | 'progress' | 'forModel'>
    > = {},
  ) {
    super(message, { cause: options.cause });
    this.code = code;
    this.transient = options.transient ?? false;
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.progress = options.progress;
    this.forModel = options.forModel;
  }
}

/** True for an `AfsError` with one of `codes`, or with any code when none is given. */
export function isAfsError(error: unknown, ...codes: ErrorCode[]): error is AfsError {
  return error instanceof AfsError && (codes.length === 0 || codes.includes(error.code));
}

/** A handler for `.catch` that turns the named errors into `undefined` and rethrows the rest. */
export function ignoring(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (isAfsError(error, ...codes)) return undefined;
    throw error;
  };
}

/** In a call on many files, such an error is not about one of them. */
export const isAboutRequest = ({ code }: AfsError): boolean =>
  code === 'unavailable' || code === 'outcome_unknown' || code === 'unauthorized';

/** A handler for `.catch` that says what to do in the user's terms, where the service's message names an API field. */
export const advising =
  (code: ErrorCode, message: (original: string) => string) =>
  (error: unknown): never => {
    throw isAfsError(error, code) ? new AfsError(code, message(error.message)) : error;
  };

export const badCursorError = (): AfsError =>
  new AfsError('invalid_request', 'The cursor is not valid. Pass the nextCursor of the last page as it is.');
