import type { Rules } from '../../common/contract/tenants.js';
import type { Secret } from '../../common/environment.js';
import { AfsError } from '../../common/errors.js';
import { prefixOf } from '../../common/paths.js';
import { Policy } from '../../common/rules/policy.js';
import type { Clock } from '../core/clock.js';
import { noteInRequestLog } from '../core/log.js';
import { digest } from '../storage/digest.js';
import { suspendedError } from './access-check.js';
import type { Principal } from './caller.js';
import { type CredentialName, looksLikeJwt, matchesHash, parseCredential } from './credentials.js';
import { holdTo } from './held.js';
import type { Keys } from './keys.js';
import { findMeantBans, listRootPaths } from './meant-rules.js';
import type { OidcVerifier } from './oidc.js';
import type { OidcConfig } from './oidc-config.js';
import { isRootOf } from './private-logs.js';
import { isLive, noSuchTenant, type Tenant, type Tenants } from './tenants.js';
import type { Tokens } from './tokens.js';

interface Directory {
  tenants: Tenants;
  keys: Keys;
  tokens: Tokens;
  adminKey: Secret;
  oidc?: OidcConfig;
}

type Rights = Pick<Principal, 'policy' | 'rules'>;

const wrongKey = () =>
  new AfsError('unauthorized', 'The key is wrong or has been revoked. Ask the operator for a new one.');

/** Turns a credential into a principal. */
export class Authenticator {
  private readonly policies = new WeakMap<Rules, { tenant: Tenant; rights: Rights }>();
  private verifier?: Promise<OidcVerifier>;

  constructor(
    private readonly directory: Directory,
    private readonly clock: Clock,
  ) {}

  async requireAdmin(credential: string): Promise<void> {
    if (await this.isAdmin(credential)) return;
    await this.identify(credential);
    throw new AfsError('forbidden', "This route needs the admin key, not a tenant's key.");
  }

  /** `tenantId` is the tenant that the admin key acts for. With a tenant's key it must be that tenant, or absent. */
  async principal(credential: string, tenantId: string | undefined): Promise<Principal> {
    if (await this.isAdmin(credential)) return this.asAdmin(tenantId);
    const principal = await this.identify(credential);
    if (tenantId !== undefined && tenantId !== principal.tenant.id) {
      throw new AfsError(
        'forbidden',
        'This key belongs to another tenant than X-Tenant-Id names. Leave the header out.',
      );
    }
    if (principal.tenant.status === 'suspended') throw suspendedError();
    return principal;
  }

  /** A tenant's credential is told by its form, so it never waits for the admin secret. */
  private async isAdmin(credential: string): Promise<boolean> {
    if (parseCredential(credential) || looksLikeJwt(credential)) return false;
    const adminKey = await this.directory.adminKey();
    const matches = adminKey !== undefined && matchesHash(credential, digest(adminKey));
    if (matches) noteInRequestLog({ subject: 'admin' });
    return matches;
  }

  private async asAdmin(tenantId: string | undefined): Promise<Principal> {
    if (!tenantId)
      throw new AfsError('invalid_request', 'The admin key acts for a tenant here. Name it in X-Tenant-Id.');
    const tenant = await this.directory.tenants.recent(tenantId);
    if (!isLive(tenant)) throw noSuchTenant(tenantId);
    noteInRequestLog({ tenant: tenant.id });
    return { tenant, subject: 'admin', policy: Policy.OPEN };
  }

  private async identify(credential: string): Promise<Principal> {
    const name = parseCredential(credential);
    let principal: Principal;
    if (name?.kind === 'key') principal = await this.fromKey(name.tenantId, name.id, credential);
    else if (name) principal = await this.fromToken(name, credential);
    else principal = await this.fromJwt(credential);
    const { tenant, subject, root, draft } = principal;
    noteInRequestLog({ tenant: tenant.id, subject, root, draft });
    return principal;
  }

  /** Without `credential`, the caller has shown a token that the key made. */
  private async fromKey(tenantId: string, keyId: string, credential?: string): Promise<Principal> {
    const { tenants, keys } = this.directory;
    const [cached, key] = await Promise.all([tenants.recent(tenantId), keys.recent(tenantId, keyId)]);
    if (!key || (credential !== undefined && !matchesHash(credential, key.hash))) throw wrongKey();
    noteInRequestLog({ tenant: tenantId, keyId });
    // This instance may still remember an earlier tenant of the same id.
    const tenant = cached?.incarnation === key.incarnation ? cached : await tenants.latest(tenantId);
    if (!isLive(tenant) || tenant.incarnation !== key.incarnation) throw wrongKey();
    if (key.expiresAt !== undefined && key.expiresAt <= this.clock()) {
      throw new AfsError('unauthorized', 'The key has expired. Ask the operator for a new one.');
    }
    return {
      tenant,
      subject: `key:${key.id}`,
      ...this.compileRights(tenant, key, listRootPaths(key.root), () =>
        key.root ? Policy.OPEN.withoutPrivilege() : Policy.OPEN,
      ),
      root: key.root,
      ...holdTo(key.draft),
      key,
      keyId,
      expiresAt: key.expiresAt,
    };
  }

  private async fromToken({ tenantId, id }: CredentialName, credential: string): Promise<Principal> {
    const token = await this.directory.tokens.recent(tenantId, id);
    if (!token || !matchesHash(credential, token.hash) || token.expiresAt <= this.clock()) {
      throw new AfsError('unauthorized', 'The token is wrong or has expired. Make a new one with POST /v1/tokens.');
    }
    const { tenant, policy, root, rules: keyRules } = await this.fromKey(tenantId, token.keyId);
    // A session shows what its owner read, so only tokens with the same rules may be one owner.
    const rules = digest(
      JSON.stringify([token.read, token.write, token.deny, ...(token.readOnly ? [token.readOnly] : [])]),
      16,
    );
    const subject = `token:${token.keyId}:${token.subject === undefined ? token.id : `${token.subject}:${rules}`}`;
    const prefix = prefixOf(token.root ?? '');
    // The key's rules know a file by its path from the key's root. A mount has the same path from every root.
    const base = () =>
      policy.translated(
        prefix,
        tenant.settings.mounts?.map(({ path }) => path),
      );
    const whole = token.root ? prefixOf(root ?? '') + token.root : root;
    return {
      tenant,
      subject,
      tokenFamily: token.subject === undefined ? `${token.keyId}:${rules}` : undefined,
      ...this.compileRights(tenant, token, listRootPaths(root, token.root), base),
      root: whole,
      ...holdTo(token.draft),
      sharesRoot: token.subject !== undefined && !isRootOf(token.subject, whole),
      keyId: token.keyId,
      expiresAt: token.expiresAt,
      madeBy: keyRules && { rules: keyRules, below: token.root },
    };
  }

  private async fromJwt(credential: string): Promise<Principal> {
    const { oidc, tenants } = this.directory;
    if (!oidc || !looksLikeJwt(credential)) throw wrongKey();
    this.verifier ??= import('./oidc.js').then(({ OidcVerifier }) => new OidcVerifier(oidc, this.clock));
    const { tenantId, user, ...rest } = await (await this.verifier).verify(credential);
    const tenant = await tenants.ensure(tenantId);
    if (!isLive(tenant)) throw new AfsError('forbidden', 'The tenant is being erased. Ask the operator.');
    return { tenant, subject: `user:${user}`, policy: Policy.OPEN.withoutPrivilege(), ...rest };
  }

  /** A policy may depend on the tenant's mounts, so it is kept only for as long as both records are. */
  private compileRights(tenant: Tenant, stored: Rules, roots: string[], base: () => Policy): Rights {
    const known = this.policies.get(stored);
    if (known?.tenant === tenant) return known.rights;
    const meant = findMeantBans(stored, roots);
    // They are applied apart, since a `readOnly` glob beside `read` would also allow reading.
    const policy = base().withRules(stored).withRules(meant);
    const deny = stored.deny && [...stored.deny, ...meant.deny];
    const readOnly = stored.readOnly && [...stored.readOnly, ...meant.readOnly];
    const rights = { policy, rules: { read: stored.read, write: stored.write, deny, readOnly } };
    this.policies.set(stored, { tenant, rights });
    return rights;
  }
}
