import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';

/** `refused` is a request that the server will never take as it is. */
type FailureKind = 'transient' | 'overflow' | 'refused';

/** It never has a `cause`: what a server or the HTTP client says may hold the key. */
export class ModelError extends AfsError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** What the server said, without the key or the ids of the operator's account. */
    readonly detail = '',
    readonly retryAfterMs?: number,
  ) {
    super('model_error', message);
  }
}

export const cutStreamError = (): ModelError =>
  new ModelError('transient', "The model server's answer broke off before its end.");

const OVERFLOW = new RegExp(
  [
    'context[ _-]?(length|window|size|limit)',
    'maximum (prompt|input) length',
    '(prompt|input) (is )?too long',
    'too many (input |prompt )?tokens',
    'input token count',
    'reduce the length',
    'exceeded model token limit',
    'request entity too large',
  ].join('|'),
  'i',
);

/** A 429 for one request that is larger than the whole allowance of a minute. No wait helps, but a shorter one does. */
const OVER_ALLOWANCE = /request too large/i;

/** What names the operator's account with OpenAI, Groq, Google, OpenRouter or AWS. */
const ACCOUNT_IDS = new RegExp(
  [
    String.raw`\b(org[-_]|proj_|acct_)[\w-]+`,
    String.raw`\buser[-_](?=[a-z]*\d)\w{8,}`,
    String.raw`\b(projects/|project_number:)[\w-]+`,
    String.raw`\barn:aws[\w:/.@=+-]+`,
    String.raw`\b(\d{12}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})\b`,
  ].join('|'),
  'g',
);

export const withoutAccountIds = (text: string): string => text.replace(ACCOUNT_IDS, '[id]');

/** These come with a status that suggests a retry. llama.cpp answers 500 to an image that its model cannot take. */
const LASTING = /insufficient_quota|image input|multimodal/i;

const TRANSIENT_CODE = /server_error|rate_limit|overloaded|timeout|unavailable/i;

interface Failure {
  /** The HTTP status, unless the error came inside a 200. */
  status?: number;
  body: unknown;
  headers?: Headers;
}

/** The error itself, which a server may put in a list, under `error` or `detail`, or at the top of the body. */
function errorIn(body: unknown): Record<string, unknown> {
  const [first] = [body].flat();
  if (typeof first !== 'object' || first === null) return { message: first };
  const { error, ...rest } = first as Record<string, unknown>;
  if (typeof error === 'object' && error !== null) return errorIn(error);
  return { ...first, message: rest.message ?? rest.detail ?? error };
}

export function modelError({ status: httpStatus, body, headers }: Failure, key: string | undefined): ModelError {
  const said = errorIn(body);
  const status = httpStatus ?? (Number(said.code) || undefined);
  if (status === 401 || status === 403) {
    // Servers quote a part of a wrong key, so none of their words are passed on.
    const advice = 'The operator must check OPENAI_API_KEY and its access to the model.';
    return new ModelError('refused', `The model server refused the service's key (${status}). ${advice}`);
  }
  const hide = (text: string) =>
    withoutAccountIds(key ? text.replaceAll(key, '[key]').replaceAll(JSON.stringify(key).slice(1, -1), '[key]') : text);
  const detail = hide(JSON.stringify(said));
  const words = quote(typeof said.message === 'string' ? hide(said.message) : detail, 400);
  const message = `The model server answered with an error${status ? ` (${status})` : ''}: ${words}.`;
  const overflows = status === 413 || OVER_ALLOWANCE.test(detail) || (status !== 429 && OVERFLOW.test(detail));
  if (overflows) return new ModelError('overflow', message, detail);
  const passes = status
    ? status >= 500 || [408, 409, 429].includes(status)
    : TRANSIENT_CODE.test(detail) || (said.code ?? said.type) == null;
  const kind = passes && !LASTING.test(detail) ? 'transient' : 'refused';
  return new ModelError(kind, message, detail, retryAfterMs(headers));
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
