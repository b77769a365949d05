import type { PageQuery } from '../../common/contract/common.js';
import type { KeyRequest, Rules } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Clock } from '../core/clock.js';
import { digest } from '../storage/digest.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';
import { checkRoot } from './check-root.js';
import { checkRules } from './check-rules.js';
import { newCredential, pickRules } from './credentials.js';
import { controlKeys } from './layout.js';
import { listRootPaths } from './meant-rules.js';
import { RecordCache } from './record-cache.js';
import { pageOfRecords } from './record-pages.js';
import type { Tenant } from './tenants.js';

export interface ApiKey extends Rules {
  id: string;
  name?: string;
  root?: string;
  /** The id of the draft that it is held to. */
  draft?: string;
  /** SHA-256 of the whole key. It holds 200 random bits, so a slow hash would add nothing. */
  hash: string;
  /** Of the tenant that it was made for. */
  incarnation: string;
  createdAt: number;
  expiresAt?: number;
}

/**
 * Format 2 adds `root` and `readOnly`, and format 3 adds `draft`. An earlier release must refuse such a key, rather
 * than take it for a wider one.
 */
export const keyRecords = new RecordKind<ApiKey>('key', 3, undefined, { 1: (record) => record, 2: (record) => record });

export class Keys {
  private readonly cache: RecordCache<ApiKey>;

  constructor(
    private readonly root: ObjectStore,
    private readonly clock: Clock,
  ) {
    this.cache = new RecordCache(clock);
  }

  /** The key itself is in the answer and nowhere else. */
  async issue(
    tenant: Tenant,
    request: KeyRequest = {},
    options: CallOptions = {},
  ): Promise<{ key: string; record: ApiKey; warnings: string[] }> {
    if (tenant.status === 'erasing') throw new AfsError('conflict', `The tenant ${quote(tenant.id)} is being erased.`);
    const { name, draft, expiresIn } = request;
    const { incarnation } = tenant;
    const { root, warnings } = checkRoot(tenant.settings, request.root);
    warnings.push(...checkRules(request, listRootPaths(root)));
    const { id, credential: key } = newCredential('key', tenant.id);
    const createdAt = this.clock();
    const expiresAt = expiresIn === undefined ? undefined : createdAt + expiresIn * 1000;
    const hash = digest(key);
    const record = { id, name, root, draft, hash, incarnation, createdAt, expiresAt, ...pickRules(request) };
    await keyRecords.create(this.root, controlKeys.key(tenant.id, id), record, options);
    return { key, record, warnings };
  }

  /** As it was at most `maxAgeMs` ago, by default 30 seconds. */
  recent(tenantId: string, keyId: string, maxAgeMs?: number): Promise<ApiKey | null> {
    const key = controlKeys.key(tenantId, keyId);
    return this.cache.get(key, () => keyRecords.read(this.root, key), maxAgeMs);
  }

  list(tenant: Tenant, query: PageQuery = {}): Promise<{ records: ApiKey[]; nextCursor?: string }> {
    return pageOfRecords(this.root, controlKeys.keys(tenant.id), keyRecords, query);
  }

  async revoke(tenant: Tenant, keyId: string, options: CallOptions = {}): Promise<void> {
    const key = controlKeys.key(tenant.id, keyId);
    try {
      if (/^[0-9a-z]{12}$/.test(keyId) && (await keyRecords.delete(this.root, key, options))) return;
    } finally {
      this.cache.forget(key);
    }
    throw new AfsError(
      'not_found',
      `The tenant ${quote(tenant.id)} has no key with that id. List its keys to see their ids.`,
    );
  }
}
