import type { APIGatewayProxyEvent } from 'aws-lambda';
import { AfsError } from '../../../common/errors.js';

/** The part of a REST API's proxy event that the adapter reads. */
export type GatewayEvent = Pick<
  APIGatewayProxyEvent,
  'httpMethod' | 'path' | 'resource' | 'pathParameters' | 'multiValueQueryStringParameters' | 'body' | 'isBase64Encoded'
> & {
  multiValueHeaders: APIGatewayProxyEvent['multiValueHeaders'] | null;
  requestContext: { requestId: string; domainName?: string; path?: string };
};

/**
 * The path as the API's own resources see it, still percent-encoded as the client sent it. `event.path` never holds
 * the stage, but on a custom domain it starts with the base path, which only the matched resource gives away.
 */
export function findRawPath({ path, resource, pathParameters }: GatewayEvent): string {
  const [fixed = ''] = resource.split('{');
  const tails = [...path.matchAll(/\//g)].map(({ index }) => path.slice(index));
  const matched = resource.replace(/\{(\w+)\+?\}/g, (_, name) => pathParameters?.[name] ?? '');
  // The gateway drops a trailing slash from what it matches.
  const exact = tails.find((tail) => tail === matched || tail === `${matched}/`);
  return exact ?? tails.find((tail) => tail.startsWith(fixed)) ?? path;
}

/** What the caller's URL has before the API's own path: the stage, a custom domain's base path, or nothing. */
export function findBasePath({ requestContext: { path = '' } }: GatewayEvent, rawPath: string): string {
  return path.endsWith(rawPath) ? path.slice(0, -rawPath.length) : '';
}

/**
 * A body that the gateway took for text has U+FFFD in place of any bytes that were not UTF-8, and those cannot be had
 * back. It fails when it is read, so that the refusal passes the same middleware as any other.
 */
function decodeBody({ httpMethod, body, isBase64Encoded }: GatewayEvent): BodyInit | undefined {
  if (!body || httpMethod === 'GET' || httpMethod === 'HEAD') return undefined;
  if (isBase64Encoded) return Buffer.from(body, 'base64');
  if (body.isWellFormed() && !body.includes('\ufffd')) return Buffer.from(body);
  const message =
    'The gateway read the body as text, and may have damaged it. Nothing was stored. ' +
    'Send it with a Content-Type header, such as application/octet-stream.';
  return new ReadableStream({ start: (controller) => controller.error(new AfsError('invalid_request', message)) });
}

function toHeaders({ multiValueHeaders }: GatewayEvent): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(multiValueHeaders ?? {})) {
    // The gateway decodes a header's bytes as UTF-8, while `Headers` takes one character a byte.
    for (const value of values) headers.append(name, Buffer.from(value).toString('latin1'));
  }
  return headers;
}

export function toRequest(event: GatewayEvent, rawPath: string): Request {
  const { httpMethod: method, requestContext } = event;
  const url = new URL(`https://${requestContext.domainName ?? 'localhost'}`);
  url.pathname = rawPath;
  // Unlike the path, the query arrives decoded.
  for (const [name, values = []] of Object.entries(event.multiValueQueryStringParameters ?? {})) {
    for (const value of values) url.searchParams.append(name, value);
  }
  // Node asks for `duplex` beside a body that is a stream.
  const init = { method, headers: toHeaders(event), body: decodeBody(event), duplex: 'half' };
  return new Request(url, init);
}
