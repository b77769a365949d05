import { AfsError } from '../../common/errors.js';
import type { Clock } from '../core/clock.js';
import { withGuard } from '../storage/guarded-store.js';
import type { Keys } from './keys.js';
import type { TenantStores } from './layout.js';
import { CONTROL_CACHE_MS } from './record-cache.js';
import { isLive, type Tenant, type Tenants } from './tenants.js';

/** Once a request has run this long, its checks use tenant and key records that are at most this old. */
const RECHECK_MS = 1000;

/** What lets a caller act, and can be ended while it does. */
export interface Grant {
  tenant: Tenant;
  /** `admin`, `key:<id>`, `token:<key id>:<subject or id>` or `user:<the JWT's sub>`. */
  subject: string;
  /** The key whose revocation ends the credential: the credential itself, or the key that made the token. */
  keyId?: string;
  expiresAt?: number;
  /** How long after `expiresAt` it is still accepted, because its issuer's clock may differ from ours. */
  leewayMs?: number;
}

export const suspendedError = (): AfsError =>
  new AfsError('forbidden', 'The tenant is suspended. Its files are kept; ask the operator to resume it.');

export const erasedError = (): AfsError => new AfsError('forbidden', 'The tenant was erased while the request ran.');

/**
 * Checks, while one request runs, that its caller's access has not ended. A quick request goes by the records that it
 * was let in with, which this instance drops when it changes them, so its checks make no request.
 */
export class AccessCheck {
  private readonly startedAt: number;

  constructor(
    private readonly grant: Grant,
    private readonly records: { tenants: Tenants; keys: Keys },
    private readonly clock: Clock,
  ) {
    this.startedAt = clock();
  }

  /** Throws if the key is revoked, the credential has expired, or the tenant is suspended or erased. */
  async confirm({ fresh = false } = {}): Promise<void> {
    const { tenant, subject, keyId, expiresAt, leewayMs = 0 } = this.grant;
    const maxAgeMs = fresh ? 0 : this.maxAgeMs();
    const [{ status }, key] = await Promise.all([
      this.liveTenant(maxAgeMs),
      keyId && this.records.keys.recent(tenant.id, keyId, maxAgeMs),
    ]);
    if (key === null) throw new AfsError('unauthorized', 'The key has been revoked. Ask the operator for a new one.');
    if (expiresAt !== undefined && expiresAt + leewayMs <= this.clock()) {
      throw new AfsError('unauthorized', 'The key or token expired while the request ran. Get a new one.');
    }
    if (status === 'suspended' && subject !== 'admin') throw suspendedError();
  }

  /**
   * The stores, with a check before each write. Records need only their tenant to be there, so that a turn whose key
   * is revoked can still store how it ended and what it cost.
   */
  guard({ files, state, cache, draft }: TenantStores): TenantStores {
    const confirmTenant = async () => void (await this.liveTenant(this.maxAgeMs()));
    return {
      files: withGuard(files, () => this.confirm()),
      draft: withGuard(draft, () => this.confirm()),
      state: withGuard(state, confirmTenant),
      cache: withGuard(cache, confirmTenant),
    };
  }

  private maxAgeMs(): number {
    return this.clock() - this.startedAt < RECHECK_MS ? CONTROL_CACHE_MS : RECHECK_MS;
  }

  private async liveTenant(maxAgeMs: number): Promise<Tenant> {
    const { id, incarnation } = this.grant.tenant;
    const tenant = await this.records.tenants.recent(id, maxAgeMs);
    if (isLive(tenant) && tenant.incarnation === incarnation) return tenant;
    throw erasedError();
  }
}
