import type { Route } from './route.js';

interface RouteGroup {
  /** The paths that it serves, with all below them. One that ends in `/` serves only what is below. */
  roots: string[];
  load(): Promise<Route[]>;
}

/**
 * Each group's code loads on its first request, so a cold start pays only for what it uses. The first match wins.
 * API Gateway's resources are made from the roots.
 */
export const routeGroups: RouteGroup[] = [
  { roots: ['/v1/files/'], load: async () => (await import('./routes/file-content.js')).routes },
  {
    roots: ['/v1/files', '/v1/directories', '/v1/move', '/v1/copy', '/v1/unzip'],
    load: async () => (await import('./routes/directories.js')).routes,
  },
  { roots: ['/v1/batch/'], load: async () => (await import('./routes/batch.js')).routes },
  { roots: ['/v1/text/'], load: async () => (await import('./routes/text.js')).routes },
  { roots: ['/v1/search', '/v1/retrieve'], load: async () => (await import('./routes/search.js')).routes },
  { roots: ['/v1/tools'], load: async () => (await import('./routes/tools.js')).routes },
  {
    roots: ['/v1/chat/completions', '/v1/models'],
    load: async () => (await import('./routes/completions.js')).routes,
  },
  { roots: ['/v1/chat', '/memory/chat', '/v1/sessions'], load: async () => (await import('./routes/chat.js')).routes },
  { roots: ['/v1/versions', '/v1/changes'], load: async () => (await import('./routes/history.js')).routes },
  { roots: ['/v1/diff', '/v1/restore'], load: async () => (await import('./routes/past.js')).routes },
  { roots: ['/v1/drafts'], load: async () => (await import('./routes/drafts.js')).routes },
  { roots: ['/v1/tenants'], load: async () => (await import('./routes/tenants.js')).routes },
  { roots: ['/v1/roots/'], load: async () => (await import('./routes/roots.js')).routes },
  { roots: ['/v1/usage'], load: async () => (await import('./routes/usage.js')).routes },
  { roots: ['/v1/me'], load: async () => (await import('./routes/me.js')).routes },
  { roots: ['/v1/tokens'], load: async () => (await import('./routes/tokens.js')).routes },
  {
    roots: ['/v1/uploads', '/v1/downloads', '/v1/transfers/'],
    load: async () => (await import('./routes/transfers.js')).routes,
  },
  { roots: ['/v1/links'], load: async () => (await import('./routes/links.js')).routes },
  { roots: ['/v1/shared/'], load: async () => (await import('./routes/shared.js')).routes },
  { roots: ['/mcp'], load: async () => (await import('./routes/mcp.js')).routes },
  { roots: ['/.well-known/'], load: async () => (await import('./routes/oauth-metadata.js')).routes },
  { roots: ['/console'], load: async () => (await import('./routes/console.js')).routes },
  {
    roots: ['/health', '/openapi.json', '/docs'],
    load: async () => (await import('./routes/service.js')).serviceRoutes(allRoutes),
  },
];

/** Every route. The OpenAPI document is made from it. */
export async function allRoutes(): Promise<Route[]> {
  return (await Promise.all(routeGroups.map((group) => group.load()))).flat();
}
