import type { MiddlewareHandler } from 'hono';
import type { OidcConfig } from '../tenants/oidc-config.js';
import type { HttpEnv } from './middleware.js';
import { findServiceUrl } from './service-url.js';
import type { Services } from './services.js';

/** RFC 9728 puts a resource's own path after this one. */
export const METADATA_PATH = '/.well-known/oauth-protected-resource';

/** Makes a 401 of the MCP route say where its client can learn how to sign in. */
export const pointToMetadata =
  (oidc: OidcConfig, services: Services): MiddlewareHandler<HttpEnv> =>
  async (c, next) => {
    await next();
    if (c.res.status !== 401) return;
    const metadata = `${findServiceUrl(services, c.req.raw, c.env)}${METADATA_PATH}/mcp`;
    const scope = oidc.scopes ? `, scope="${oidc.scopes.join(' ')}"` : '';
    c.res.headers.set('WWW-Authenticate', `Bearer resource_metadata="${metadata}"${scope}`);
  };
