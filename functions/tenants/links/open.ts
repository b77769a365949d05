import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { matchesHash } from '../credentials.js';
import { filesPrefix, openStores } from '../layout.js';
import type { Tenant } from '../tenants.js';
import type { LinkParts } from './parts.js';
import { findLinkPeriod } from './periods.js';
import { type LinkSource, toTenantKey } from './pinned-file.js';
import { type Link, placeLink, readLink } from './records.js';
import { parseToken } from './token.js';

/** A signed URL cannot be ended, so it lasts only as long as a client needs to follow a redirect. */
const SIGNED_SECONDS = 60;

/** Whether a link's time, period and key still hold. The key's record may be `maxAgeMs` old. */
export async function isInForce({ keys, clock }: LinkParts, tenant: Tenant, link: Link, maxAgeMs?: number) {
  if (link.expiresAt <= clock() || link.period !== findLinkPeriod(tenant, link.file.mount)) return false;
  return link.keyId === undefined || (await keys.recent(tenant.id, link.keyId, maxAgeMs)) !== null;
}

/** The link that a token opens, if it is in force. No cached record is used, so a link ends at once on every instance. */
export async function redeemLink(parts: LinkParts, text: string, options: CallOptions) {
  const token = parseToken(text);
  const tenant = token && (await parts.tenants.get(token.tenantId, options).catch(ignoring('not_found')));
  if (!tenant?.linkPeriods || !token) return undefined;
  const { state } = await openStores(parts.storage, tenant.id);
  const link = await readLink(state, placeLink(token.id), options);
  if (!link || !matchesHash(token.secret, link.hash)) return undefined;
  return (await isInForce(parts, tenant, link, 0)) ? { tenant, link } : undefined;
}

/**
 * A URL of the bucket for the link's version, where storage has such URLs and the version has an id. A mount's session
 * may read no version by its id, so this one request is signed in the session of the mount's source.
 */
export async function signLinkedFile(
  { storage }: LinkParts,
  { tenant, link: { file } }: { tenant: Tenant; link: Link },
  { address }: LinkSource,
  disposition: string,
): Promise<string | undefined> {
  const { tenantId = tenant.id } = address;
  const { versionId } = file;
  if (versionId === undefined) return undefined;
  const presigner = await (await storage.rootFor(tenantId)).presigner?.();
  const key = filesPrefix(tenantId) + toTenantKey(address, file.key);
  return presigner?.get({ key, versionId, disposition }, SIGNED_SECONDS);
}
