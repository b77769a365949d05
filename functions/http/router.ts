import { type Handler, Hono, type MiddlewareHandler } from 'hono';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { describeError, noteInRequestLog } from '../core/log.js';
import type { Caller } from '../tenants/caller.js';
import { errorResponse, publicError, STATUS_OF } from './errors.js';
import { runOnce } from './idempotency.js';
import { authenticate, deadline, type HttpEnv } from './middleware.js';
import { parseJson, parseQuery, readBody, refuseQuery } from './request-input.js';
import type { Route, RouteContext } from './route.js';
import type { Services } from './services.js';

export type HttpApp = Hono<HttpEnv>;

/** A Hono app that answers failures and unknown paths in the API's own form. */
export function newApp(): HttpApp {
  // Routes are matched against the path as it was encoded, so each parameter is decoded exactly once.
  return new Hono<HttpEnv>({ getPath: (request) => new URL(request.url).pathname })
    .onError(answerFailure)
    .notFound((c) =>
      answerFailure(new AfsError('not_found', `There is no route ${quote(c.req.path)}. /openapi.json lists them.`)),
    );
}

function answerFailure(thrown: unknown): Response {
  const error = publicError(thrown);
  const isOurs = STATUS_OF[error.code] >= 500 && error.cause;
  noteInRequestLog({ outcome: error.code, error: isOurs ? describeError(error) : undefined });
  return errorResponse(error);
}

/** OpenAPI's `{id}` is Hono's `:id`. A parameter named `path` takes the rest of the URL. */
const toHonoPattern = ({ path }: Route): string => path.replace('{path}', ':path{.*}').replace(/\{(\w+)\}/g, ':$1');

/** Registers a group's routes with Hono. The key is checked first, so that a stranger's body is never read. */
export function routerFor(routes: Route[], services: Services): HttpApp {
  const app = newApp().use(deadline(services.requestMs));
  // Hono gives a HEAD request to the GET route, so a HEAD route only describes that.
  for (const route of routes.filter(({ method }) => method !== 'HEAD')) {
    const head = routes.find(({ method, path }) => method === 'HEAD' && path === route.path);
    app.on(
      route.method,
      toHonoPattern(route),
      nameInLog(route, head),
      ownErrorForm(route),
      authenticate(route, services),
      createHandler(route, services),
    );
  }
  for (const pattern of new Set(routes.map(toHonoPattern))) {
    const allowed = routes.flatMap((route) => (toHonoPattern(route) === pattern ? route.method : [])).join(', ');
    const error = new AfsError('invalid_request', `This route takes only ${allowed}.`);
    app.all(pattern, () => errorResponse(error, 405, { Allow: allowed }));
  }
  return app;
}

const nameInLog =
  (route: Route, head = route): MiddlewareHandler<HttpEnv> =>
  (c, next) => {
    const { name } = c.req.method === 'HEAD' ? head : route;
    noteInRequestLog({ route: name, path: c.req.param('path')?.slice(0, LIMITS.pathBytes) });
    if (route.access === 'admin') noteInRequestLog({ tenant: c.req.param('id')?.slice(0, 64) });
    return next();
  };

const ownErrorForm =
  (route: Route): MiddlewareHandler<HttpEnv> =>
  async (c, next) => {
    await next();
    if (c.error && route.errorResponse) c.res = route.errorResponse(publicError(c.error));
  };

/** Validates the query and the body against the route's schemas, runs the route, and sends its answer as JSON. */
const createHandler =
  (route: Route, services: Services): Handler<HttpEnv> =>
  async (c) => {
    const { signal, caller } = c.var;
    const request = c.req.raw;
    const query = route.query ? parseQuery(new URL(request.url), route.query) : refuseQuery(request, route.looseQuery);
    const bytes = route.body ? await readBody(request, signal) : new Uint8Array();
    const body = typeof route.body === 'object' ? parseJson(bytes, route.body) : bytes;
    const platform = c.env ?? {};
    const once: RouteContext['once'] = (write, options) =>
      runOnce({ caller: caller as Caller, request, bytes, signal, platform }, write, options);
    const context = {
      request,
      params: c.req.param(),
      query,
      body,
      bytes,
      signal,
      services,
      platform,
      caller,
      once,
    };
    const answer = await route.handle(context as never);
    return answer instanceof Response ? answer : Response.json(answer, { status: route.status ?? 200 });
  };
