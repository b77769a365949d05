import { createHash } from 'node:crypto';
import { type ApiDocument, REFERENCE_STYLE, referencePage } from '../reference-page.js';
import { type Route, route } from '../route.js';

const documents = new Map<string, object>();

/** Anyone may ask for it, and it is slow to make and never changes, so a process makes each form of it once. */
async function apiDocument(routes: Route[], { inline } = { inline: false }): Promise<object> {
  const form = inline ? 'inline' : 'plain';
  const document = documents.get(form) ?? (await (await import('../openapi.js')).openApiDocument(routes, { inline }));
  documents.set(form, document);
  return document;
}

/** The routes that tell of the service itself. `allRoutes` gives what they describe. */
export const serviceRoutes = (allRoutes: () => Promise<Route[]>): Route[] => [
  route({
    method: 'GET',
    path: '/health',
    access: 'public',
    name: 'health',
    summary: 'Check that the service answers. Storage is not touched',
    answer: async () => (await import('../../../common/contract/common.js')).healthAnswer,
    handle: async () => ({ status: 'ok' as const }),
  }),
  route({
    method: 'GET',
    path: '/openapi.json',
    access: 'public',
    name: 'openApi',
    summary: 'Get this description of the API',
    answer: async () => (await import('zod')).z.looseObject({}),
    handle: async () => Response.json(await apiDocument(await allRoutes())),
  }),
  route({
    method: 'GET',
    path: '/docs',
    access: 'public',
    name: 'reference',
    summary: 'Browse this description of the API',
    answer: 'text/html',
    handle: async () => {
      const style = createHash('sha256').update(REFERENCE_STYLE).digest('base64');
      const headers = {
        'Content-Type': 'text/html; charset=utf-8',
        'Content-Security-Policy': `default-src 'none'; style-src 'sha256-${style}'`,
      };
      const document = await apiDocument(await allRoutes(), { inline: true });
      return new Response(await referencePage(document as ApiDocument), { headers });
    },
  }),
];
