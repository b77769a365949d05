import type { Rules, TokenRequest } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import type { Clock } from '../core/clock.js';
import { digest } from '../storage/digest.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';
import type { Principal } from './caller.js';
import { checkRoot } from './check-root.js';
import { checkRules } from './check-rules.js';
import { newCredential, pickRules } from './credentials.js';
import { chooseTokenDraft } from './held.js';
import { controlKeys } from './layout.js';
import { listRootPaths } from './meant-rules.js';
import { RecordCache } from './record-cache.js';

/** A short-lived credential that a key made. It has at most that key's rights, and dies with it. */
interface Token extends Rules {
  id: string;
  hash: string;
  keyId: string;
  /** From its key's root. */
  root?: string;
  /** The id of the draft that it is held to, among those of its own root. */
  draft?: string;
  subject?: string;
  expiresAt: number;
}

// Stored rather than signed, so there is no signing secret whose loss would open every tenant.
export const tokenRecords = new RecordKind<Token>('token', 3, undefined, {
  1: (record) => record,
  2: (record) => record,
});

/** How long a token's record is kept, which is longer than any token lives. */
export const TOKEN_RECORD_DAYS = 2;

export class Tokens {
  private readonly cache: RecordCache<Token>;

  constructor(
    private readonly control: ObjectStore,
    private readonly clock: Clock,
  ) {
    this.cache = new RecordCache(clock);
  }

  async mint(maker: Principal, request: TokenRequest, options: CallOptions = {}) {
    const { tenant, key } = maker;
    if (!key) throw new AfsError('forbidden', "Only a tenant's key can make a token. Send the request with one.");
    const { subject, expiresIn } = request;
    const { root, warnings } = checkRoot(tenant.settings, request.root, key.root);
    warnings.push(...checkRules(request, listRootPaths(key.root, root)));
    const draft = chooseTokenDraft(maker, request.draft);
    const { id, credential } = newCredential('token', tenant.id);
    const expiresAt = Math.min(this.clock() + expiresIn * 1000, key.expiresAt ?? Number.POSITIVE_INFINITY);
    const hash = digest(credential);
    const record = { id, hash, keyId: key.id, root, draft, subject, expiresAt, ...pickRules(request) };
    await tokenRecords.create(this.control, controlKeys.token(tenant.id, id), record, options);
    return { token: credential, draft, expiresAt, warnings };
  }

  recent(tenantId: string, tokenId: string): Promise<Token | null> {
    const key = controlKeys.token(tenantId, tokenId);
    return this.cache.get(key, () => tokenRecords.read(this.control, key));
  }
}
