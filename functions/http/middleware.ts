import type { MiddlewareHandler } from 'hono';
import { AfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { type LogFields, type Logger, REQUEST_LINE, requestLog } from '../core/log.js';
import { runAsOwner } from '../core/threads/owner.js';
import type { Caller } from '../tenants/caller.js';
import { admitNamedDraft, admitToDraft, readNamedDraft } from './request-draft.js';
import { checkRawPath } from './request-input.js';
import type { Route } from './route.js';
import type { Platform, Services } from './services.js';

/** What Hono's context carries: the platform's facts as `env`, and what the middleware has learned as variables. */
export interface HttpEnv {
  Bindings: Platform;
  Variables: { signal: AbortSignal; caller?: Caller };
}

type Middleware = MiddlewareHandler<HttpEnv>;

/** No answer is sniffed for its type, and none is cached unless its route says how. */
export const safeHeaders: Middleware = async (c, next) => {
  await next();
  c.res.headers.set('X-Content-Type-Options', 'nosniff');
  if (!c.res.headers.has('Cache-Control')) c.res.headers.set('Cache-Control', 'no-store');
};

/**
 * Writes one line for the request, once its status is known. The URL and the headers stay out of it, since a query
 * may hold a search pattern and a signed URL is a credential.
 */
export const logRequest =
  (logger: Logger): Middleware =>
  async (c, next) => {
    const started = performance.now();
    const requestId = c.env?.requestId ?? randomId();
    const fields: LogFields = { requestId, method: c.req.method };
    await requestLog.run({ logger, fields }, next);
    const { status } = c.res;
    const line = {
      outcome: status < 400 ? 'ok' : 'refused',
      ...fields,
      status,
      ms: Math.round(performance.now() - started),
    };
    logger[fields.error ? 'error' : 'info'](REQUEST_LINE, line);
    c.res.headers.set('X-Request-Id', requestId);
  };

/** Refuses a path that URL parsing has changed, or that cannot be decoded. */
export const checkPath: Middleware = (c, next) => {
  checkRawPath(c.env?.rawPath ?? c.req.path);
  return next();
};

/** Sets `signal`, which fires when the request has had its time. */
export const deadline =
  (ms: number): Middleware =>
  async (c, next) => {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), ms);
    c.set('signal', controller.signal);
    await next().finally(() => clearTimeout(timer));
  };

/** Checks the key that a route needs, and the draft. For a tenant's route it counts the request, and sets `caller`. */
export const authenticate =
  (route: Route, { authenticator, rateLimits, callerFor }: Services): Middleware =>
  async (c, next) => {
    if (route.access === 'public') return next();
    const credential = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    if (!credential) {
      throw new AfsError('unauthorized', 'This route needs a key. Send the header "Authorization: Bearer <key>".');
    }
    if (route.access === 'admin') {
      await authenticator.requireAdmin(credential);
      admitNamedDraft(readNamedDraft(c.req.raw), route);
      return next();
    }
    const principal = await authenticator.principal(credential, c.req.header('x-tenant-id'));
    await rateLimits.admit(principal);
    c.set('caller', await callerFor(admitToDraft(principal, c.req.raw, route)));
    return runAsOwner(principal.tenant.id, next);
  };
