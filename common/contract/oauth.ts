import { z } from 'zod';

/** OAuth's protected resource metadata. The names are those of RFC 9728. */
export const resourceMetadata = z.object({
  resource: z.string().describe('The URL to ask the issuer a token for.'),
  resource_name: z.string(),
  authorization_servers: z.array(z.string()),
  scopes_supported: z.array(z.string()).optional(),
  bearer_methods_supported: z.array(z.literal('header')),
});
