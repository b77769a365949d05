import type { PageQuery } from '../../common/contract/common.js';
import type {
  MountSetting,
  SettingsPatch,
  TenantAnswer,
  TenantPatch,
  TenantSettings,
} from '../../common/contract/tenants.js';
import { type CallOptions, sleep } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { quote } from '../../common/quote.js';
import type { Clock } from '../core/clock.js';
import { evictNestedTrees } from '../storage/cache/memory.js';
import { RecordKind } from '../storage/records.js';
import { controlKeys, isTenantId, openStores, type Storage } from './layout.js';
import { withLinkPeriods } from './links/periods.js';
import { checkNothingHidden, normalizeMounts, resolveMounts } from './mount-settings.js';
import { RecordCache } from './record-cache.js';
import { pageOfRecords } from './record-pages.js';
import { checkSettings, patchSettings, secretFor, withTenantDefaults } from './settings.js';

export interface Tenant {
  id: string;
  /** Tells this tenant from an earlier one of the same id, whose keys must not work. It is never shown. */
  incarnation: string;
  status: TenantAnswer['status'];
  createdAt: number;
  /** Only what was set is stored, so a tenant follows the defaults for the rest. */
  settings: TenantSettings;
  /** For each of `settings.mounts`, the incarnation of its source when it was set. */
  mountSources?: string[];
  /** Signs what is sent to `settings.webhook`. Signing needs the secret itself, so no hash can stand in for it. */
  webhookSecret?: string;
  /** The id of the period in which its own files, and each mount's, have been open to links. */
  linkPeriods?: Record<string, string>;
  /** Makes this the record of an id whose tenant is gone. Callers never see such a record. */
  erasedAt?: number;
  /** Keeps `erasedAt` while the id is cleared again. No tenant was live since, so the id's rest need not start again. */
  earlierErasedAt?: number;
}

/**
 * Format 2 adds mounts, the rate limit and the webhook. Format 3 adds `earlierErasedAt` and links, and has no
 * `strayUploads`.
 */
export const tenantRecords = new RecordKind<Tenant>('tenant', 3, undefined, {
  1: (record) => record,
  2: ({ strayUploads: _, ...record }) => record,
});

export const isLive = (tenant: Tenant | null): tenant is Tenant & { status: 'active' | 'suspended' } =>
  tenant !== null && tenant.status !== 'erasing';

const exists = (tenant: Tenant | null): tenant is Tenant => tenant !== null && tenant.erasedAt === undefined;

export const noSuchTenant = (id: string): AfsError =>
  new AfsError('not_found', `There is no tenant ${quote(id)}. Make it with POST /v1/tenants.`);

interface CreateOptions extends CallOptions {
  warn?(warning: string): void;
}

export class Tenants {
  private readonly cache: RecordCache<Tenant>;

  constructor(
    private readonly storage: Storage,
    private readonly clock: Clock,
    /** How long an erased id cannot be used again, so that no upload or request of its last tenant reaches the next. */
    private readonly idReuseMs: number,
    private readonly defaults: () => Promise<TenantSettings>,
    /**
     * Set for a folder, where records are cheap to read and are cached only this long. Reusing an id waits for those
     * caches to expire.
     */
    private readonly briefCacheMs?: number,
  ) {
    this.cache = new RecordCache(clock, briefCacheMs);
  }

  /** `given` replaces the default settings one by one. `warn` is told of each default that cannot be applied. */
  async create(id: string, given: SettingsPatch = {}, { warn, ...options }: CreateOptions = {}): Promise<Tenant> {
    if (!isTenantId(id)) throw new AfsError('invalid_request', "A tenant's id is 1 to 64 of a-z, 0-9, - and _.");
    await checkSettings(given);
    const settings = await withTenantDefaults(id, given, await this.defaults(), this.openMountSource, warn);
    const { mounts, mountSources } = (await resolveMounts(id, settings.mounts, this.openMountSource))();
    const incarnation = randomId();
    const fresh: Tenant = {
      id,
      incarnation,
      status: 'active',
      createdAt: this.clock(),
      settings: patchSettings({}, { ...settings, mounts }),
      mountSources,
      webhookSecret: secretFor(settings),
    };
    const claimed = await this.change(id, options, (found) => {
      if (!found) return fresh;
      this.checkReusable(found);
      return { ...fresh, status: 'erasing', earlierErasedAt: found.erasedAt };
    });
    if (isLive(claimed)) return claimed;
    if (this.briefCacheMs) await sleep(this.briefCacheMs);
    // Another instance, or an upload URL, may have written for the last tenant after its erase.
    await this.purge(id, options);
    // The tenant begins after that purge, so that its webhook is not sent the names of the purged files.
    return this.change(id, options, (found) =>
      found?.incarnation === incarnation && exists(found) ? { ...fresh, createdAt: this.clock() } : undefined,
    );
  }

  /** The tenant as `recent` gives it, made now if there is none. */
  async ensure(id: string): Promise<Tenant | null> {
    const known = await this.recent(id);
    if (exists(known)) return known;
    return (await this.create(id).catch(ignoring('already_exists'))) ?? this.latest(id);
  }

  async get(id: string, options: CallOptions = {}): Promise<Tenant> {
    const tenant = isTenantId(id) ? await this.read(id, options) : null;
    if (!exists(tenant)) throw noSuchTenant(id);
    return tenant;
  }

  /** As it was at most `maxAgeMs` ago, by default 30 seconds. */
  async recent(id: string, maxAgeMs?: number): Promise<Tenant | null> {
    return isTenantId(id) ? this.cache.get(id, () => this.read(id), maxAgeMs) : null;
  }

  latest(id: string): Promise<Tenant | null> {
    this.cache.forget(id);
    return this.recent(id);
  }

  async list(query: PageQuery = {}): Promise<{ records: Tenant[]; nextCursor?: string }> {
    const page = await pageOfRecords(this.storage.control, controlKeys.tenants, tenantRecords, query);
    return { ...page, records: page.records.filter(exists) };
  }

  async update(id: string, { status, settings = {} }: TenantPatch, options: CallOptions = {}): Promise<Tenant> {
    await checkSettings(settings);
    const mergeMounts = await resolveMounts(id, settings.mounts, this.openMountSource);
    if (settings.mounts) {
      await this.get(id, options);
      const { files } = await openStores(this.storage, id);
      await checkNothingHidden(files, normalizeMounts(settings.mounts), options);
    }
    const secret = settings.webhook === undefined ? {} : { webhookSecret: secretFor(settings) };
    return this.change(id, options, (found) => {
      if (!exists(found)) return undefined;
      if (!isLive(found)) throw new AfsError('conflict', `The tenant ${quote(id)} is being erased.`);
      const changed = {
        ...found,
        ...secret,
        status: status ?? found.status,
        settings: patchSettings(found.settings, settings),
      };
      if (settings.mounts === undefined) return changed;
      const { mounts, mountSources } = mergeMounts({ mounts: found.settings.mounts, mountSources: found.mountSources });
      return { ...changed, settings: patchSettings(changed.settings, { mounts }), mountSources };
    });
  }

  /** Shuts the tenant out first, so an erase that is cut short can be repeated. So can one that has finished. */
  async erase(id: string, options: CallOptions = {}): Promise<void> {
    const emptied = { settings: {}, mountSources: undefined, webhookSecret: undefined, erasedAt: undefined };
    const { incarnation } = await this.change(id, options, (found) =>
      found
        ? { ...found, ...emptied, status: 'erasing', earlierErasedAt: found.erasedAt ?? found.earlierErasedAt }
        : undefined,
    );
    await this.purge(id, options);
    await this.change(id, options, (found) =>
      found?.incarnation === incarnation
        ? { ...found, status: 'erasing', erasedAt: found.earlierErasedAt ?? this.clock() }
        : undefined,
    );
  }

  /** It opens the mount too, so that one which storage cannot allow is refused when it is set. */
  private readonly openMountSource = async ({ tenant, directory = '' }: MountSetting): Promise<string | undefined> => {
    const source = await this.latest(tenant);
    if (!isLive(source)) return undefined;
    await this.storage.rootFor(tenant, directory);
    return source.incarnation;
  };

  private checkReusable({ id, status, erasedAt }: Tenant): void {
    if (erasedAt === undefined) {
      const advice = status === 'erasing' ? 'It is being erased: send DELETE again to finish.' : 'Choose another id.';
      throw new AfsError('already_exists', `The tenant ${quote(id)} already exists. ${advice}`);
    }
    const freeAt = erasedAt + this.idReuseMs;
    if (this.clock() < freeAt) {
      throw new AfsError(
        'conflict',
        `The tenant ${quote(id)} was erased, and its id cannot be used again until ${new Date(freeAt).toISOString()}, ` +
          'when no upload or request of that tenant can still arrive. Choose another id, or wait.',
      );
    }
  }

  private async purge(id: string, options: CallOptions): Promise<void> {
    try {
      await this.storage.control.purgeAll(controlKeys.keys(id), options);
      await this.storage.control.purgeAll(controlKeys.tokens(id), options);
      const stores = await openStores(this.storage, id);
      for (const store of Object.values(stores)) await store.purgeAll('', options);
      for (const store of [stores.files, stores.draft]) evictNestedTrees(store);
    } catch (cause) {
      if (!isAfsError(cause)) throw cause;
      const message = `The tenant ${quote(id)} is shut out, but not all its data is gone yet. Send DELETE again to go on.`;
      throw new AfsError('unavailable', message, { cause });
    }
  }

  private read(id: string, options: CallOptions = {}): Promise<Tenant | null> {
    return tenantRecords.read(this.storage.control, controlKeys.tenant(id), options);
  }

  /** `next` gives `undefined` if what it finds is not the tenant that the caller means. */
  private async change(id: string, options: CallOptions, next: (found: Tenant | null) => Tenant | undefined) {
    const orRefuse = (found: Tenant | null): Tenant => {
      const tenant = next(found);
      if (!tenant) throw noSuchTenant(id);
      return withLinkPeriods(tenant);
    };
    if (!isTenantId(id)) throw noSuchTenant(id);
    try {
      return (await tenantRecords.update(this.storage.control, controlKeys.tenant(id), orRefuse, options)) as Tenant;
    } finally {
      this.cache.forget(id);
    }
  }
}
