import { cors } from 'hono/cors';
import { checkPath, logRequest, safeHeaders } from './middleware.js';
import { pointToMetadata } from './oauth-discovery.js';
import { routeGroups } from './route-table.js';
import { type HttpApp, newApp, routerFor } from './router.js';
import type { Services } from './services.js';

const EXPOSED_HEADERS = [
  'ETag',
  'X-File-Size',
  'X-Executable',
  'X-Version-Id',
  'X-Request-Id',
  'X-Change-Set',
  'X-Session-Id',
  'X-Should-Retry',
  'Content-Range',
  'Content-Disposition',
  'Retry-After',
  'WWW-Authenticate',
];

/** The whole API, as a function from a request to a response. */
export function createHttpApp(services: Services): HttpApp {
  const app = newApp();
  const origins = services.corsOrigins;
  // Callers send a bearer key and no cookie, so credentials mode stays off.
  if (origins.length > 0) {
    app.use(cors({ origin: origins.includes('*') ? '*' : origins, exposeHeaders: EXPOSED_HEADERS, maxAge: 3600 }));
  }
  app.use(safeHeaders, logRequest(services.logger), checkPath);
  if (services.oidc) app.use('/mcp', pointToMetadata(services.oidc, services));
  for (const { roots, load } of routeGroups) {
    let router: HttpApp | undefined;
    const patterns = roots.map((root) => (root.endsWith('/') ? `${root}:rest{.*}` : `${root}/*`));
    app.on('ALL', patterns, async (c) => {
      router ??= routerFor(await load(), services);
      return router.fetch(c.req.raw, c.env);
    });
  }
  return app;
}
