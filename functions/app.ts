import { createEmbedder } from './agent/embedder.js';
import { TokenMeter } from './agent/token-meter.js';
import type { Config, StorageConfig } from './config.js';
import { type Clock, systemClock } from './core/clock.js';
import { atLevel, consoleLogger, type Logger } from './core/log.js';
import { findLanguageData } from './documents/ocr/languages.js';
import { lastCheck } from './events/worker-check.js';
import type { WorkerHost } from './events/worker-host.js';
import { createHttpApp } from './http/http-app.js';
import type { HttpApp } from './http/router.js';
import type { Services } from './http/services.js';
import { DiskObjectStore } from './storage/disk/disk-store.js';
import { MemoryObjectStore } from './storage/memory-store.js';
import type { ObjectStore } from './storage/object-store.js';
import { AccessCheck, type Grant } from './tenants/access-check.js';
import { Authenticator } from './tenants/authenticator.js';
import { openCaller } from './tenants/caller.js';
import { Keys } from './tenants/keys.js';
import { isVersioned, openStores, type Storage } from './tenants/layout.js';
import { MountStatus } from './tenants/mount-status.js';
import { listMounts } from './tenants/mounts.js';
import { Quotas } from './tenants/quotas.js';
import { type CounterFactory, countInMemory, RateLimits } from './tenants/rate-limits.js';
import { FOLDER_CACHE_MS } from './tenants/record-cache.js';
import { Scans, type SendScanMessage } from './tenants/scans.js';
import { countStorage } from './tenants/storage-count.js';
import { Tenants } from './tenants/tenants.js';
import { Tokens } from './tenants/tokens.js';
import { Transfers } from './tenants/transfers.js';

export interface AppParts {
  /** In place of the one that the configuration names. */
  store?: ObjectStore;
  /** Wraps the store through which tenants' data is reached. */
  wrapStore?(store: ObjectStore): ObjectStore;
  /** In place of the queue that the configuration names. */
  sendScanMessage?: SendScanMessage;
  clock?: Clock;
  logger?: Logger;
}

export interface App {
  http: HttpApp;
  services: Services;
  /** With a tenant role, it reaches only the records under `control/`. */
  store: ObjectStore;
  /** What a `Worker` is made from. */
  workerHost: WorkerHost;
}

const over = (store: ObjectStore): Storage => ({ control: store, rootFor: async () => ({ store }) });

const wrapped = ({ control, rootFor }: Storage, wrap: (store: ObjectStore) => ObjectStore): Storage => ({
  control,
  rootFor: (...args) => rootFor(...args).then((root) => ({ ...root, store: wrap(root.store) })),
});

async function openStorage(storage: StorageConfig, clock: Clock): Promise<Storage> {
  if (storage.kind === 's3') return (await import('./aws/bucket-storage.js')).bucketStorage(storage, clock);
  const options = { clock, versioned: isVersioned };
  return over(
    storage.kind === 'memory' ? new MemoryObjectStore(options) : new DiskObjectStore(storage.folder, options),
  );
}

/** Wires the service, once for each process. */
export async function createApp(config: Config, parts: AppParts = {}): Promise<App> {
  const { clock = systemClock, logger = atLevel(consoleLogger, config.logLevel) } = parts;
  const { adminKey, oidc, publicUrl, chat, requestMs, corsOrigins, storageOrigins } = config;
  const opened = parts.store ? over(parts.store) : await openStorage(config.storage, clock);
  const storage = parts.wrapStore ? wrapped(opened, parts.wrapStore) : opened;
  const { tenantDefaults } = config;
  const defaults = async () =>
    tenantDefaults ? (await import('./tenants/tenant-defaults.js')).checkedDefaults(tenantDefaults) : {};
  const briefCacheMs = config.storage.kind === 'disk' && !parts.store ? FOLDER_CACHE_MS : undefined;
  const tenants = new Tenants(storage, clock, config.idReuseSeconds * 1000, defaults, briefCacheMs);
  const keys = new Keys(storage.control, clock);
  const tokens = new Tokens(storage.control, clock);
  const quotas = new Quotas(clock);
  const kept = { days: config.retentionDays, maxOldVersions: config.maxOldVersions };
  const { rateTable } = config;
  const makeCounter: CounterFactory = rateTable
    ? async (options) => (await import('./aws/rate-table.js')).countInTable(rateTable, options)
    : countInMemory;
  const { scanQueueUrl } = config;
  const sendToSqs: SendScanMessage | undefined = scanQueueUrl
    ? async (...args) => (await import('./aws/scan-queue.js')).sendToQueue(scanQueueUrl, ...args)
    : undefined;
  // A language that is not installed stops the start, and not the first scan.
  findLanguageData(config.ocrLanguages);
  const scans = new Scans(config.ocrLanguages, clock, parts.sendScanMessage ?? sendToSqs);
  const createAccessCheck = (grant: Grant) => new AccessCheck(grant, { tenants, keys }, clock);
  const openFor = async (grant: Grant) => {
    const access = createAccessCheck(grant);
    const stores = access.guard(await openStores(storage, grant.tenant.id));
    const meter = new TokenMeter(stores.state, clock, logger, grant.tenant.settings.dailyTokenBudget);
    const embedder = createEmbedder(config.embeddings, { meter, logger });
    return { access, stores, embedder, ocr: scans.openFor(grant.tenant, stores.state) };
  };
  const services: Services = {
    rateLimits: new RateLimits(makeCounter, logger),
    countsAlone: config.storage.kind === 's3' && !rateTable,
    tenants,
    mountStatus: new MountStatus(tenants, storage),
    keys,
    tokens,
    transfers: new Transfers(storage, tenants, quotas, clock, createAccessCheck),
    linkParts: { storage, tenants, keys, clock },
    authenticator: new Authenticator({ tenants, keys, tokens, adminKey, oidc }, clock),
    callerFor: async (principal) => {
      const { access, stores, embedder, ocr } = await openFor(principal);
      const mounts = listMounts(principal.tenant, tenants, storage, scans);
      const quota = quotas.of(principal.tenant, stores, principal.policy.privileged);
      const retention = { ...kept, since: principal.tenant.createdAt };
      return { ...(await openCaller(principal, stores, clock, { quota, embedder, ocr, mounts, retention })), access };
    },
    countStorage: async (tenant, options) => {
      const stores = await openStores(storage, tenant.id);
      const [count, oldVersions] = await Promise.all([
        countStorage(stores, options),
        stores.files.oldVersions('', options),
      ]);
      return { ...count, oldVersions };
    },
    hasWorker: config.hasWorker,
    lastWorkerCheck: async (tenant, options) => lastCheck((await openStores(storage, tenant.id)).cache, options),
    probeIsolation: async (...args) => (await import('./aws/isolation-probe.js')).probeIsolation(storage, ...args),
    oidc,
    publicUrl,
    chat,
    clock,
    logger,
    requestMs,
    corsOrigins,
    storageOrigins,
  };
  const source = config.storage.kind === 's3' ? config.storage : { prefix: '' };
  const workerHost = { storage, source, tenants, scans, openFor, clock, logger };
  return { http: createHttpApp(services), services, store: storage.control, workerHost };
}
