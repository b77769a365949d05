import type { z } from 'zod';
import { eventSchemas } from '../../common/contract/chat.js';
import { errorAnswer } from '../../common/contract/common.js';
import { ERROR_CODES } from '../../common/errors.js';
import { STATUS_OF } from './errors.js';
import { type NamedSchemas, toJsonSchema } from './openapi-schemas.js';
import type { Route } from './route.js';

const BYTES = { type: 'string', format: 'binary' };

function describeParameters(route: Route): object[] {
  const described = (place: string, entries: Record<string, string> = {}) =>
    Object.entries(entries).map(([name, description]) => ({
      name,
      in: place,
      description,
      schema: { type: 'string' },
    }));
  const query = route.query && toJsonSchema(route.query, 'input');
  return [
    ...[...route.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      description: name === 'path' ? 'From the root, with each name percent-encoded. It may hold "/".' : undefined,
      schema: { type: 'string', minLength: 1 },
    })),
    ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
      name,
      in: 'query',
      required: query?.required?.includes(name),
      schema,
    })),
    ...described('query', route.looseQuery),
    ...described('header', route.headers),
    ...described('header', route.honoursDraft && { 'X-Draft': 'The id of a draft to work in.' }),
    ...described(
      'header',
      route.access === 'tenant' ? { 'X-Tenant-Id': 'The tenant that the admin key acts for.' } : {},
    ),
  ];
}

function describeStream(route: Route, answer: z.ZodType, named?: NamedSchemas): object | undefined {
  if (route.events) return { 'text/event-stream': { schema: { description: route.events, type: 'object' } } };
  const events = eventSchemas.get(answer);
  if (!events) return undefined;
  const description = "With stream: true, server-sent events. This is one of them; its name is its data's type.";
  const data = {
    type: 'string',
    contentMediaType: 'application/json',
    contentSchema: toJsonSchema(events, 'output', named),
  };
  const schema = { description, type: 'object', required: ['data'], properties: { event: { type: 'string' }, data } };
  return { 'text/event-stream': { schema } };
}

function describeContent(route: Route, answer: z.ZodType | string, named?: NamedSchemas): object {
  if (typeof answer !== 'string')
    return {
      'application/json': { schema: toJsonSchema(answer, 'output', named) },
      ...describeStream(route, answer, named),
    };
  if (answer !== '*/*') return { [answer]: { schema: BYTES } };
  // Generators drop an answer whose only type is a wildcard, so the type of plain bytes stands before it.
  return { 'application/octet-stream': { schema: BYTES }, [answer]: { schema: BYTES } };
}

async function describeOperation(route: Route, named?: NamedSchemas): Promise<object> {
  const answer = typeof route.answer === 'function' ? await route.answer() : route.answer;
  const content = describeContent(route, answer, named);
  const { body } = route;
  return {
    operationId: route.name,
    summary: route.summary,
    tags: [route.path.replace(/^\/v1/, '').split('/')[1]],
    security: route.access === 'public' ? [] : [{ [route.access === 'admin' ? 'adminKey' : 'key']: [] }],
    parameters: describeParameters(route),
    requestBody: body && {
      required: body !== 'bytes' && !body.safeParse({}).success,
      content:
        body === 'bytes'
          ? { 'application/octet-stream': { schema: BYTES } }
          : { 'application/json': { schema: toJsonSchema(body, 'input') } },
    },
    responses: {
      [route.status ?? 200]: { description: 'Done.', content: route.method === 'HEAD' ? undefined : content },
      ...Object.fromEntries(
        Object.entries(route.statuses ?? {}).map(([status, description]) => [
          status,
          { description, content: status === '206' ? content : undefined },
        ]),
      ),
      431: { description: 'The URL or the headers are too long. The web server says so, with no body.' },
      default:
        route.method === 'HEAD'
          ? { description: 'An error, told by its status.' }
          : { $ref: '#/components/responses/Error' },
    },
  };
}

/**
 * The OpenAPI 3.1 document, made from the schemas that validate the requests. The answers' schemas are named components,
 * so that a generator makes one type of each. With `inline`, each is written out where it is used.
 */
export async function openApiDocument(routes: Route[], { inline = false } = {}): Promise<object> {
  const named: NamedSchemas | undefined = inline ? undefined : {};
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: await describeOperation(route, named) };
  const codes = ERROR_CODES.map((code) => `${code} (${STATUS_OF[code]})`).join(', ');
  return {
    openapi: '3.1.0',
    info: { title: 'Agent File Store', version: '1', description: 'Durable files for AI agents.' },
    // Relative, so that it holds behind an API Gateway stage.
    servers: [{ url: '.' }],
    paths,
    components: {
      schemas: named,
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer', description: "A tenant's key, or the admin key with X-Tenant-Id." },
        adminKey: { type: 'http', scheme: 'bearer', description: "The operator's key." },
      },
      responses: {
        Error: {
          description: `An error: ${codes}.`,
          content: { 'application/json': { schema: toJsonSchema(errorAnswer, 'output', named) } },
        },
      },
    },
  };
}
