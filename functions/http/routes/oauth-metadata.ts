import { resourceMetadata } from '../../../common/contract/oauth.js';
import { AfsError } from '../../../common/errors.js';
import { METADATA_PATH } from '../oauth-discovery.js';
import { route } from '../route.js';
import { findServiceUrl } from '../service-url.js';

const metadataRoute = (name: string, resourcePath: string, what: string) =>
  route({
    method: 'GET',
    path: METADATA_PATH + resourcePath,
    access: 'public',
    name,
    summary: `Learn which OAuth server signs users in to ${what} (RFC 9728)`,
    answer: resourceMetadata,
    handle: async ({ services, request, platform }) => {
      const { oidc } = services;
      if (!oidc) throw new AfsError('not_found', 'This service has no OIDC issuer. Send a key as the Bearer token.');
      return {
        resource: findServiceUrl(services, request, platform) + resourcePath,
        resource_name: 'Agent File Store',
        authorization_servers: [oidc.issuer],
        scopes_supported: oidc.scopes,
        bearer_methods_supported: ['header' as const],
      };
    },
  });

export const routes = [
  metadataRoute('resourceMetadata', '', 'the API'),
  metadataRoute('mcpResourceMetadata', '/mcp', 'MCP'),
];
