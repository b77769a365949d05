import { LRUCache } from 'lru-cache';
import { ignoring } from '../../common/errors.js';
import type { Clock } from '../core/clock.js';
import type { Quota } from '../files/scope.js';
import { rethrowAsUnwritten } from '../files/unwritten.js';
import type { TenantStores } from './layout.js';
import { measureGrowth, QuotaLedger } from './quota-ledger.js';
import { CONTROL_CACHE_MS } from './record-cache.js';
import type { Tenant } from './tenants.js';

interface TenantQuota extends Quota {
  /** Ends what upload URLs have reserved at a key. If storage fails, the reservation lasts until they expire. */
  release(key: string, draft?: string): Promise<void>;
}

/** Storage quotas. A tenant without one costs nothing here. */
export class Quotas {
  private readonly advances = new LRUCache<string, { bytes: number; until: number }>({ max: 10_000 });

  constructor(private readonly clock: Clock) {}

  /** `showsUsage` puts the tenant's figures in a refusal. */
  of({ incarnation, settings }: Tenant, stores: TenantStores, showsUsage = false): TenantQuota | undefined {
    const limit = settings.storageQuotaBytes;
    if (limit === undefined) return undefined;
    const name = `${incarnation} ${limit}`;
    const ledger = new QuotaLedger(stores, limit, this.clock, showsUsage);
    const take: Quota['take'] = async (changes, options) => {
      if (options.reserveUntil === undefined) {
        const growing = changes.filter(({ before, after }) => after > before);
        if (growing.length === 0) return;
        // Only the ledger knows whether a file that shrinks frees any room, since an upload URL may keep it.
        if (growing.length === changes.length && this.takeFromAdvance(name, measureGrowth(changes))) return;
      }
      this.advances.delete(name);
      const ahead = await ledger.take(changes, options).catch(rethrowAsUnwritten);
      this.advances.set(name, { bytes: ahead, until: this.clock() + CONTROL_CACHE_MS });
    };
    return {
      take,
      weigh: async (changes) => changes,
      readRoom: (options) => ledger.readRoom(options),
      release: (key, draft) => ledger.release({ key, draft }, {}).catch(ignoring()),
    };
  }

  private takeFromAdvance(name: string, bytes: number): boolean {
    const advance = this.advances.get(name);
    if (!advance || advance.bytes < bytes || advance.until <= this.clock()) return false;
    advance.bytes -= bytes;
    return true;
  }
}
