import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Policy } from '../../common/rules/policy.js';
import { Files } from '../../functions/file-api/files.js';
import type { Scope } from '../../functions/files/scope.js';
import { deleteEach } from '../../functions/storage/delete-each.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { createBucket, minioUrl } from './minio.js';

export const scratchFolder = (): string => mkdtempSync(join(process.env.AFS_TEST_SCRATCH ?? tmpdir(), 'afs-'));

/** A new folder that is in memory where the system allows. Tests of the disk itself use `scratchFolder`. */
export const quickFolder = (): string => mkdtempSync(join(process.env.AFS_TEST_QUICK_SCRATCH ?? tmpdir(), 'afs-'));

export interface Backend {
  name: 'memory' | 'disk' | 's3';
  /** A new, empty store. */
  open(): Promise<ObjectStore>;
}

/** For `describe.each`. S3 is left out only where the global setup has said, loudly, that there is no MinIO. */
export const backends: Backend[] = [
  { name: 'memory', open: async () => new MemoryObjectStore() },
  { name: 'disk', open: async () => new DiskObjectStore(quickFolder()) },
  ...(minioUrl ? [{ name: 's3' as const, open: async () => new S3ObjectStore(await createBucket()) }] : []),
];

/** The file layer of the tenant `t` in a store. */
export function filesIn(root: ObjectStore = new MemoryObjectStore(), scope: Partial<Scope> = {}): Files {
  const { files, state, cache } = tenantStores(root, 't');
  return new Files({ store: files, state, cache, policy: Policy.OPEN, ...scope });
}

export interface StoreCall {
  method: string;
  /** The key or, for a listing, the prefix. */
  key: string;
}

/**
 * A store whose every call passes through `around`, which may count it, delay it, or fail it before or after. Each key
 * of a `deleteMany` passes as a `delete`.
 */
export function intercepted(
  store: ObjectStore,
  around: (call: StoreCall, proceed: () => Promise<unknown>) => Promise<unknown>,
): ObjectStore {
  const proxy: ObjectStore = new Proxy(store, {
    get: (target, method: string) => {
      const member = Reflect.get(target, method);
      if (typeof member !== 'function') return member;
      if (method === 'findCopyAddress') return member.bind(target);
      if (method === 'deleteMany') return deleteEach.bind(undefined, proxy);
      return (...args: unknown[]) => {
        const key = typeof args[0] === 'string' ? args[0] : ((args[0] as { prefix?: string })?.prefix ?? '');
        return around({ method, key }, () => member.apply(target, args));
      };
    },
  });
  return proxy;
}
