import pMap from 'p-map';
import type { MountSetting } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Storage } from './layout.js';
import { listMounts } from './mounts.js';
import { isLive, type Tenant, type Tenants } from './tenants.js';

/** What the admin is told of a tenant's mounts. */
export class MountStatus {
  constructor(
    private readonly tenants: Tenants,
    private readonly storage: Storage,
  ) {}

  /** Each tenant's mounts, with `closed` on those whose source was erased. They may be sent back, so no cached record is used. */
  async show(tenants: Tenant[]): Promise<(MountSetting[] | undefined)[]> {
    const ids = [...new Set(tenants.flatMap(({ settings }) => settings.mounts?.map((mount) => mount.tenant) ?? []))];
    const sources = await pMap(ids, (id) => this.tenants.latest(id), { concurrency: 32 });
    const live = new Map(sources.filter(isLive).map(({ id, incarnation }) => [id, incarnation]));
    return tenants.map(({ settings, mountSources = [] }) =>
      settings.mounts?.map((mount, at) =>
        live.get(mount.tenant) === mountSources[at] ? mount : { ...mount, closed: true },
      ),
    );
  }

  /** A sentence for each mount that shows no file. `shown` is what `show` gave. */
  async findWarnings(tenant: Tenant, shown: MountSetting[] = [], { signal }: CallOptions): Promise<string[]> {
    const mounts = listMounts(tenant, this.tenants, this.storage);
    const warn = async ({ path, tenant: id, directory, closed }: MountSetting, at: number) => {
      const [mount, source] = [`The mount ${quote(path)}`, `the tenant ${quote(id)}`];
      if (closed) {
        return `${mount} is closed, since ${source} was erased. To open it on the tenant that has that id today, set it with "closed": false.`;
      }
      const opened = await mounts[at]?.open();
      if (!opened) return `${mount} shows nothing while ${source} is suspended.`;
      if (!directory || (await opened.store.list({ prefix: '', limit: 1, signal })).objects.length > 0)
        return undefined;
      return `${mount} is empty, since ${source} has no file in a directory ${quote(directory)}. Check its spelling and letter case.`;
    };
    // The settings are stored by now, so a source that cannot be looked at must not fail the answer.
    const warnings = await Promise.all(shown.map((mount, at) => warn(mount, at).catch(ignoring())));
    return warnings.filter((warning) => warning !== undefined);
  }
}
