import type { Mount } from '../layers/mount.js';
import { sourceUnder } from '../layers/roots.js';
import { openStores, type Storage } from './layout.js';
import type { Scans } from './scans.js';
import type { Tenant, Tenants } from './tenants.js';

/** A tenant's mounts. Each reads the source's own files, and not its mounts, so mounts do not chain. */
export function listMounts(
  { settings, mountSources }: Tenant,
  tenants: Tenants,
  storage: Storage,
  scans?: Scans,
): Mount[] {
  return (settings.mounts ?? []).map(({ path, tenant: id, directory = '' }, at) => ({
    path,
    address: { tenantId: id, directory },
    open: async () => {
      const cached = await tenants.recent(id);
      // This instance may still remember an earlier tenant of the same id.
      const source = cached?.status === 'erasing' ? await tenants.latest(id) : cached;
      if (source?.status !== 'active' || source.incarnation !== mountSources?.[at]) return undefined;
      const { files, cache, state } = await openStores(storage, id, directory);
      // Its scans count as the source's, whose pages they share.
      const ocr = scans?.openFor(source, state);
      return sourceUnder({ store: files, cache, ocr, fallbackEncoding: source.settings.fallbackEncoding }, directory);
    },
  }));
}
