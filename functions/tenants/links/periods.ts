import type { MountSetting, TenantSettings } from '../../../common/contract/tenants.js';
import { randomId } from '../../../common/ids.js';

/*
 * A tenant's links must end together when it is suspended or switches links off, and stay ended when that is reversed.
 * So the tenant's record has a random id for each unbroken period in which links have been allowed: one for its own
 * files, and one for each mount. A link names its period, and works only while the record still has that id.
 */

interface LinkingTenant {
  status: string;
  settings: TenantSettings;
  mountSources?: string[];
  linkPeriods?: Record<string, string>;
}

const OWN_FILES = 'own';

const nameMount = ({ path, tenant, directory }: MountSetting, source: string | undefined): string =>
  JSON.stringify([path, tenant, directory, source]);

/** The tenant as it is to be stored after any change. A period goes on only if its links are still allowed. */
export function withLinkPeriods<T extends LinkingTenant>(tenant: T): T {
  const { status, settings, mountSources, linkPeriods } = tenant;
  if (status !== 'active' || !settings.links) return { ...tenant, linkPeriods: undefined };
  const names = [OWN_FILES, ...(settings.mounts ?? []).map((mount, at) => nameMount(mount, mountSources?.[at]))];
  return { ...tenant, linkPeriods: Object.fromEntries(names.map((name) => [name, linkPeriods?.[name] ?? randomId()])) };
}

/** The present period of the tenant's own files, or of the mount at a path. There is none while links are not allowed. */
export function findLinkPeriod({ settings, mountSources, linkPeriods }: LinkingTenant, mountPath?: string) {
  if (mountPath === undefined) return linkPeriods?.[OWN_FILES];
  const at = settings.mounts?.findIndex(({ path }) => path === mountPath) ?? -1;
  const mount = settings.mounts?.[at];
  return mount && linkPeriods?.[nameMount(mount, mountSources?.[at])];
}
