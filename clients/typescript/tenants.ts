import type { z } from 'zod';
import type {
  IsolationReport,
  KeyInfo,
  KeyRequest,
  newKeyAnswer,
  TenantAnswer,
  TenantPatch,
  tenantRequest,
} from '../../common/contract/tenants.js';
import type { TenantUsageAnswer } from '../../common/contract/usage.js';
import type { WorkerAnswer } from '../../common/contract/worker.js';
import type { CallOptions } from '../../common/deadline.js';
import { type Connection, encodeId } from './connection.js';

const tenantPath = (id: string): string => `/v1/tenants/${encodeId(id)}`;

/** Needs the admin key. These routes take no Idempotency-Key, so a call that a repeat could double is made once. */
export class TenantsClient {
  constructor(private readonly connection: Connection) {}

  create(tenant: z.input<typeof tenantRequest>, { signal }: CallOptions = {}): Promise<TenantAnswer> {
    return this.connection.json({ method: 'POST', path: '/v1/tenants', json: tenant, kind: 'once', signal });
  }

  async *list({ signal }: CallOptions = {}): AsyncGenerator<TenantAnswer> {
    yield* this.connection.items({ method: 'GET', path: '/v1/tenants', signal }, 'tenants');
  }

  async get(id: string, { signal }: CallOptions = {}): Promise<TenantAnswer> {
    return this.connection.json({ method: 'GET', path: tenantPath(id), signal });
  }

  async update(id: string, patch: TenantPatch, { signal }: CallOptions = {}): Promise<TenantAnswer> {
    return this.connection.json({ method: 'PATCH', path: tenantPath(id), json: patch, kind: 'guarded', signal });
  }

  /** Removes the tenant with its keys, files and versions. Each retry goes on where the last try stopped. */
  async erase(id: string, { signal }: CallOptions = {}): Promise<void> {
    await this.connection.json({ method: 'DELETE', path: tenantPath(id), kind: 'guarded', signal });
  }

  async usage(id: string, { signal }: CallOptions = {}): Promise<TenantUsageAnswer> {
    return this.connection.json({ method: 'GET', path: '/v1/usage', headers: { 'X-Tenant-Id': id }, signal });
  }

  /** Whether storage itself refuses this tenant a file of the neighbor's. */
  async isolation(id: string, neighbor: string, { signal }: CallOptions = {}): Promise<IsolationReport> {
    return this.connection.json({ method: 'GET', path: `${tenantPath(id)}/isolation`, query: { neighbor }, signal });
  }

  /** Whether there is a worker, and when it last saw a write of this tenant's `.afs-worker-check`. */
  async worker(id: string, { signal }: CallOptions = {}): Promise<WorkerAnswer> {
    return this.connection.json({ method: 'GET', path: `${tenantPath(id)}/worker`, signal });
  }

  /** The answer's `key` is shown this once. */
  async createKey(
    id: string,
    key: KeyRequest = {},
    { signal }: CallOptions = {},
  ): Promise<z.infer<typeof newKeyAnswer>> {
    return this.connection.json({ method: 'POST', path: `${tenantPath(id)}/keys`, json: key, kind: 'once', signal });
  }

  async *keys(id: string, { signal }: CallOptions = {}): AsyncGenerator<KeyInfo> {
    yield* this.connection.items({ method: 'GET', path: `${tenantPath(id)}/keys`, signal }, 'keys');
  }

  async revokeKey(id: string, keyId: string, { signal }: CallOptions = {}): Promise<void> {
    await this.connection.json({
      method: 'DELETE',
      path: `${tenantPath(id)}/keys/${encodeId(keyId)}`,
      kind: 'once',
      signal,
    });
  }
}
