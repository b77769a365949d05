import { timingSafeEqual } from 'node:crypto';
import type { Rules } from '../../common/contract/tenants.js';
import { randomId } from '../../common/ids.js';
import { digest } from '../storage/digest.js';

const PREFIXES = { key: 'afs', token: 'afst' };

export interface CredentialName {
  kind: keyof typeof PREFIXES;
  tenantId: string;
  id: string;
}

/** A key or token names its tenant and its record, so that finding it takes no index. */
const CREDENTIAL = /^(afst?)\.([a-z0-9_-]{1,64})\.([0-9a-z]{12})\.[0-9a-z]{40}$/;

export function newCredential(kind: CredentialName['kind'], tenantId: string): { id: string; credential: string } {
  const id = randomId(12);
  return { id, credential: `${PREFIXES[kind]}.${tenantId}.${id}.${randomId(40)}` };
}

export function parseCredential(credential: string): CredentialName | undefined {
  const [, prefix, tenantId, id] = CREDENTIAL.exec(credential) ?? [];
  return tenantId && id ? { kind: prefix === PREFIXES.key ? 'key' : 'token', tenantId, id } : undefined;
}

/** The rules alone, out of a request or a record that has more. */
export const pickRules = ({ read, write, deny, readOnly }: Rules): Rules => ({ read, write, deny, readOnly });

export const looksLikeJwt = (credential: string): boolean => /^eyJ[\w-]*\.[\w-]+\.[\w-]*$/.test(credential);

/** Takes the same time wherever the two differ. */
export function matchesHash(secret: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(digest(secret)), Buffer.from(hash));
}
