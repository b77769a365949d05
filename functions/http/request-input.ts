import type { z } from 'zod';
import { untilAborted } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { checkJsonText } from '../../common/json-size.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { validate } from '../../common/validate.js';

const tooLarge = () =>
  new AfsError(
    'too_large',
    `The request's body is over the limit of ${formatBytes(LIMITS.requestBodyBytes)}. Send less at a time.`,
  );

/** Stops at the limit, whether or not the length was declared. */
export async function readBody(request: Request, signal: AbortSignal): Promise<Uint8Array> {
  if (Number(request.headers.get('content-length')) > LIMITS.requestBodyBytes) throw tooLarge();
  if ((request.headers.get('content-encoding') ?? 'identity') !== 'identity') {
    throw new AfsError('invalid_request', 'A compressed body is not supported. Send it without Content-Encoding.');
  }
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (reader) {
    const { done, value } = await untilAborted(reader.read(), signal).catch((cause) => {
      throw isAfsError(cause)
        ? cause
        : new AfsError('invalid_request', 'The body was cut short. Send it again.', { cause });
    });
    if (done) break;
    length += value.length;
    if (length > LIMITS.requestBodyBytes) throw tooLarge();
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

/** No body at all counts as `{}`. */
export function parseJson(bytes: Uint8Array, schema: z.ZodType): unknown {
  let value: unknown = {};
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    checkJsonText(text, 'body');
    if (bytes.length > 0) value = JSON.parse(text);
  } catch (error) {
    if (isAfsError(error)) throw error;
    const why = error instanceof SyntaxError ? quote(error.message, 120) : 'it is not UTF-8';
    throw new AfsError('invalid_request', `The body is not valid JSON: ${why}.`);
  }
  return validate(schema, value, 'body');
}

/**
 * Reads each value as the type that its schema has. An empty value counts as absent, except that an empty `at` is
 * refused, since the present would pass for the past.
 */
export function parseQuery(url: URL, schema: z.ZodObject): unknown {
  const typeOf = (field: z.ZodType | undefined): string | undefined =>
    field && 'innerType' in field.def ? typeOf(field.def.innerType as z.ZodType) : field?.def.type;
  const convert = (name: string, value: string): unknown => {
    const type = Object.hasOwn(schema.shape, name) ? typeOf(schema.shape[name]) : undefined;
    if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
    return type === 'number' && /^-?\d+$/.test(value) ? Number(value) : value;
  };
  const given = [...url.searchParams].filter(([name, value]) => value !== '' || name === 'at');
  return validate(schema, Object.fromEntries(given.map(([name, value]) => [name, convert(name, value)])), 'query');
}

/** A write that passed over `?dryRun=` or `?version=` would do more than its caller meant. */
export function refuseQuery({ method, url }: Request, looseQuery: object = {}): void {
  if (method === 'GET' || method === 'HEAD') return;
  const taken = Object.keys(looseQuery);
  for (const name of new URL(url).searchParams.keys()) {
    if (taken.includes(name)) continue;
    const but = taken.length > 0 ? ` but ${taken.join(', ')}` : '';
    throw new AfsError(
      'invalid_request',
      `This route takes no query${but}, and ${quote(name, 60)} was given. Nothing was done.`,
    );
  }
}

/** Refuses what URL parsing would otherwise quietly turn into another path. */
export function checkRawPath(rawPath: string): void {
  let decoded: string;
  try {
    decoded = decodeURIComponent(rawPath);
  } catch {
    throw new AfsError(
      'invalid_path',
      'The path is not valid percent-encoded UTF-8. Encode each name; "%" itself is "%25".',
    );
  }
  // A leading "./" of a file's path is allowed.
  if (/[\\/]\.\.?([\\/]|$)/.test(decoded.replace(/^(\/v1\/\w+\/)(\.[\\/]+)+/, '$1'))) {
    throw new AfsError('invalid_path', 'The path has a "." or ".." segment. Give the path from the root.');
  }
}
