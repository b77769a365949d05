import { isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { Client, type TenantAnswer } from '../typescript/index.js';
import { serviceUrl } from './account.js';
import type { Me } from './files/rights.js';
import { Workspace } from './workspace.js';

export const MAX_TENANTS = 5000;

export const isUsable = ({ status }: TenantAnswer): boolean => status !== 'erasing';

export interface Identity {
  key: string;
  isAdmin: boolean;
  /** Absent for an admin who has no tenant yet. */
  me?: Me;
}

/** The admin key has no rules. The workspace asks for the tenant's mounts itself. */
export const adminFor = (key: string, tenant: string | undefined): Identity => ({
  key,
  isAdmin: true,
  me: tenant === undefined ? undefined : { tenant, subject: 'admin', mounts: [] },
});

/** The tenants route tells the three apart: it serves the admin key, forbids a tenant's, and knows no other. */
export async function identify(key: string, preferredTenant?: string): Promise<Identity> {
  const client = new Client({ url: serviceUrl(), key, retries: 2 });
  try {
    for await (const tenant of client.tenants.list())
      if (isUsable(tenant)) return adminFor(key, preferredTenant ?? tenant.id);
    return adminFor(key, undefined);
  } catch (error) {
    if (!isAfsError(error, 'forbidden')) throw error;
    return { key, isAdmin: false, me: await client.me() };
  }
}

const never = () => new Promise<never>(() => {});

/**
 * The time that the page spends with one key and one tenant. Once a visit has ended, its client sends nothing and its
 * calls never return. So no late answer can raise a toast, ask a question or open a file in the next visit.
 */
export class Visit {
  readonly id = randomId();
  readonly key: string;
  readonly isAdmin: boolean;
  readonly client: Client;
  readonly workspace?: Workspace;
  private readonly ending = new AbortController();

  /** `onRefused` is told when the service no longer knows the key. */
  constructor(
    { key, isAdmin, me }: Identity,
    private readonly onRefused: () => void,
  ) {
    this.key = key;
    this.isAdmin = isAdmin;
    this.client = new Client({ url: serviceUrl(), key, retries: 2, explainMissing: true, fetch: this.fetch });
    this.workspace = me && new Workspace(this.client.with({ tenantId: isAdmin ? me.tenant : undefined }), me);
  }

  get hasEnded(): boolean {
    return this.ending.signal.aborted;
  }

  end(): void {
    this.ending.abort();
    this.workspace?.uploads.clear();
  }

  /** Whether a path names the same file in both. */
  sharesFilesWith(other: Identity | undefined): boolean {
    const me = this.workspace?.me;
    return me !== undefined && me.tenant === other?.me?.tenant && me.root === other.me.root;
  }

  private readonly fetch: typeof fetch = async (url, init) => {
    const signal = AbortSignal.any([this.ending.signal, ...(init?.signal ? [init.signal] : [])]);
    const response = await fetch(url, { ...init, signal }).catch((error) =>
      this.hasEnded ? never() : Promise.reject(error),
    );
    if (response.status === 401 && !this.hasEnded) this.onRefused();
    return this.hasEnded ? never() : response;
  };
}
