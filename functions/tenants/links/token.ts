import { createHmac } from 'node:crypto';
import { newestFirst, randomId } from '../../../common/ids.js';
import { digest } from '../../storage/digest.js';
import type { Tenant } from '../tenants.js';

/** The end of a link's URL. It names its tenant and its record, as a key does, so that finding it takes no index. */
export interface LinkToken {
  tenantId: string;
  id: string;
  secret: string;
}

const TOKEN = /^([a-z0-9_-]{1,64})\.([0-9a-z]{20})\.([0-9a-f]{32})$/;

/**
 * Every run of one operation gets the same token, so a repeat can give the URL again though nothing has stored it.
 * The tenant's incarnation is random and never shown, so to know the operation is not to know the secret.
 */
export function deriveToken(tenant: Tenant, firstTriedAt: number, operationId = randomId(40)): LinkToken {
  const secret = createHmac('sha256', tenant.incarnation).update(`link ${operationId}`).digest('hex').slice(0, 32);
  return { tenantId: tenant.id, id: newestFirst(firstTriedAt) + digest(secret, 11), secret };
}

export const formatToken = ({ tenantId, id, secret }: LinkToken): string => `${tenantId}.${id}.${secret}`;

export function parseToken(text: string): LinkToken | undefined {
  const [, tenantId, id, secret] = TOKEN.exec(text) ?? [];
  return tenantId && id && secret ? { tenantId, id, secret } : undefined;
}
