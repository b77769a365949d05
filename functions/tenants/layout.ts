import { prefixOf } from '../../common/paths.js';
import { OCR_FOLDER } from '../files/scans/ocr.js';
import { rootFolder } from '../layers/roots.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import type { Presigner } from '../storage/presigner.js';

/** The kind comes first in a key because S3's lifecycle rules match by prefix only. */
export const TENANT_KINDS = ['files', 'state', 'cache', 'draft'] as const;

export type TenantStores = Record<(typeof TENANT_KINDS)[number], ObjectStore>;

/** The whole store, as reached for one tenant. With a tenant role, only that tenant's prefixes answer. */
export interface TenantRoot {
  store: ObjectStore;
  /** Absent where storage has no URLs of its own. */
  presigner?(): Promise<Presigner>;
}

export interface Storage {
  /** Holds the records under `control/`. With a tenant role, it reaches nothing else. */
  control: ObjectStore;
  /** With `mounted`, it reaches no more than a mount of that directory needs: to read it, and to keep its cache. */
  rootFor(tenantId: string, mounted?: string): Promise<TenantRoot>;
}

export const isTenantId = (id: string): boolean => /^[a-z0-9_-]{1,64}$/.test(id);

export const kindPrefix = (kind: keyof TenantStores, tenantId: string): string => `${kind}/${tenantId}/`;

export const filesPrefix = (tenantId: string): string => kindPrefix('files', tenantId);

/** Where a mounted directory's files are, and the cache that is made from them alone. */
export const mountPrefixes = (tenantId: string, directory: string) => ({
  files: filesPrefix(tenantId) + prefixOf(directory),
  cache: `cache/${tenantId}/${rootFolder(directory)}`,
  /** These are the whole tenant's, but each can be read only by whoever has its file. */
  recognizedPages: kindPrefix('state', tenantId) + OCR_FOLDER,
});

export function tenantStores(root: ObjectStore, tenantId: string): TenantStores {
  const under = (kind: keyof TenantStores) => withPrefix(root, kindPrefix(kind, tenantId));
  return { files: under('files'), state: under('state'), cache: under('cache'), draft: under('draft') };
}

export const openStores = async (storage: Storage, tenantId: string, mounted?: string): Promise<TenantStores> =>
  tenantStores((await storage.rootFor(tenantId, mounted)).store, tenantId);

export const controlKeys = {
  tenants: 'control/tenants/',
  tenant: (id: string) => `control/tenants/${id}.json`,
  keys: (tenantId: string) => `control/keys/${tenantId}/`,
  key: (tenantId: string, keyId: string) => `control/keys/${tenantId}/${keyId}.json`,
  allTokens: 'control/tokens/',
  tokens: (tenantId: string) => `control/tokens/${tenantId}/`,
  token: (tenantId: string, tokenId: string) => `control/tokens/${tenantId}/${tokenId}.json`,
};

/** Only files have a history, in a draft too; the old versions of records and packs are of no use. */
export const VERSIONED_KINDS = ['files', 'draft'] as const;

export const isVersioned = (key: string): boolean => VERSIONED_KINDS.some((kind) => key.startsWith(`${kind}/`));
