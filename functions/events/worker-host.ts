import { Policy } from '../../common/rules/policy.js';
import type { Clock } from '../core/clock.js';
import type { Logger } from '../core/log.js';
import type { Scope } from '../files/scope.js';
import type { Grant } from '../tenants/access-check.js';
import type { Storage, TenantStores } from '../tenants/layout.js';
import type { Scans } from '../tenants/scans.js';
import type { Tenant, Tenants } from '../tenants/tenants.js';
import type { Source } from './changes.js';

export interface WorkerHost {
  storage: Storage;
  source: Source;
  tenants: Tenants;
  scans: Scans;
  /** A tenant's stores, which refuse writes once it is erased, with its embedder and its OCR. */
  openFor(grant: Grant): Promise<{ stores: TenantStores } & Pick<Scope, 'embedder' | 'ocr'>>;
  clock: Clock;
  logger: Logger;
}

/** All of a tenant's files, as the worker sees them. */
export async function openTenantScope({ openFor }: WorkerHost, tenant: Tenant): Promise<Scope> {
  const { fallbackEncoding, dailyTokenBudget } = tenant.settings;
  const { stores, embedder, ocr } = await openFor({ tenant, subject: 'worker' });
  const { files: store, state, cache, draft: drafts } = stores;
  return {
    store,
    state,
    cache,
    drafts,
    fallbackEncoding,
    // Uploads must not use up the tokens that a tenant has for its chat.
    embedder: dailyTokenBudget === undefined ? embedder : undefined,
    // Indexing leaves scans to their own turns, as a search does where there is a worker.
    ocr: ocr && { ...ocr, askWorker: async () => {} },
    policy: Policy.OPEN,
  };
}
