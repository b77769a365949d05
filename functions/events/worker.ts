import pLimit from 'p-limit';
import { WORKER_CHECK_PATH } from '../../common/contract/worker.js';
import type { CallOptions } from '../../common/deadline.js';
import { groupBy } from '../core/group-by.js';
import { describeError, requestLog } from '../core/log.js';
import { runAsOwner } from '../core/threads/owner.js';
import { withTimeLimit } from '../core/time-limit.js';
import { OCR_FOLDER } from '../files/scans/ocr.js';
import { indexAhead, isWorthIndexing } from '../search/index-ahead.js';
import { openStores } from '../tenants/layout.js';
import type { ScanRequest } from '../tenants/scans.js';
import { isLive, type Tenant } from '../tenants/tenants.js';
import { type BucketEvent, parseNotification } from './changes.js';
import { isNamedLikeScan, parseScanRequest, type SCAN_TIMES, ScanWorker } from './scan-worker.js';
import { type WEBHOOK_TIMES, Webhooks } from './webhooks.js';
import { noteCheck } from './worker-check.js';
import { openTenantScope, type WorkerHost } from './worker-host.js';

/** One of the bucket's notifications, or a request to read scans, as a queue hands it over. */
export interface Message {
  id: string;
  body: string;
  /** It was handed over before. Only its webhooks are then tried again, so a retry never repeats the indexing. */
  isRetry: boolean;
}

type Received = BucketEvent & { message: Message };

/** One batch indexes for at most this long. The next search does what is left. */
const INDEXING_MS = 75_000;
/** A tenant that needs longer than this keeps what it has done, and goes on after the others. */
const FIRST_TURN_MS = 15_000;

/** All indexing takes one tenant's share of the threads, under a name that no tenant can have. */
const OWNER = '(worker)';

/** Handles the bucket's notifications, which may come more than once and in any order. It writes nothing in `files/`. */
export class Worker {
  private readonly webhooks: Webhooks;
  private readonly scanWorker: ScanWorker;
  /** Indexing a tenant may take as much memory as a search does. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly host: WorkerHost,
    webhookTimes?: typeof WEBHOOK_TIMES,
    scanTimes?: typeof SCAN_TIMES,
  ) {
    this.scanWorker = new ScanWorker(host, scanTimes);
    this.webhooks = new Webhooks(host.clock, host.logger, webhookTimes);
  }

  /** Gives the ids of the messages that must be delivered again. The signal stops indexing, but not webhooks. */
  async handle(messages: Message[], options: CallOptions = {}): Promise<string[]> {
    const { source, logger } = this.host;
    const byTenant = new Map<string, Received[]>();
    const requests: (ScanRequest & { message: Message })[] = [];
    for (const message of messages) {
      const request = parseScanRequest(message.body);
      if (request) {
        requests.push({ ...request, message });
        continue;
      }
      const changes = parseNotification(message.body, source);
      // No retry could make sense of it.
      if (!changes) logger.error('message dropped', { messageId: message.id, error: 'It is no S3 notification.' });
      for (const change of changes ?? []) {
        const received = { ...change, message };
        byTenant.get(change.tenant)?.push(received) ?? byTenant.set(change.tenant, [received]);
      }
    }
    const signal = withTimeLimit(options.signal, INDEXING_MS);
    const failed: { message: Message }[][] = await Promise.all(
      [...byTenant].map(([id, changes]) => this.handleTenant(id, changes, signal)),
    );
    for (const alike of groupBy(requests, ({ kind, tenant }) => `${kind}/${tenant}`).values()) {
      const { tenant, kind } = alike[0] as ScanRequest;
      const keys = [...new Set(alike.flatMap((it) => it.keys))];
      await this.readScans({ tenant, kind, keys }, options.signal).catch((error) => {
        logger.error('scans not read', { tenant, error: describeError(error) });
        failed.push(alike);
      });
    }
    return [...new Set(failed.flat().map(({ message }) => message.id))];
  }

  private async readScans(request: ScanRequest, signal?: AbortSignal): Promise<void> {
    const tenant = await this.host.tenants.recent(request.tenant, 0);
    if (tenant?.status === 'active')
      await this.scanWorker.read(tenant, request, signal).finally(() => this.clearIfErased(tenant));
  }

  private async handleTenant(id: string, received: Received[], signal: AbortSignal): Promise<Received[]> {
    const { tenants, logger } = this.host;
    try {
      const tenant = await tenants.recent(id, 0);
      if (!isLive(tenant)) return [];
      // Earlier changes were those of an erased tenant with the same id.
      const changes = received.filter(({ time }) => time >= tenant.createdAt);
      const files = async () => (await openStores(this.host.storage, id)).files;
      const [failed] = await Promise.all([
        this.webhooks.send(tenant, changes, files),
        this.updateCache(tenant, changes, signal).catch((error) =>
          logger.error('indexing failed', { tenant: id, error: describeError(error) }),
        ),
      ]);
      return failed;
    } catch (error) {
      logger.error('changes not handled', { tenant: id, error: describeError(error) });
      return received;
    }
  }

  private async updateCache(tenant: Tenant, changes: Received[], signal: AbortSignal): Promise<void> {
    const { scans, clock, logger } = this.host;
    const isChecked = changes.some(({ path, kind }) => path === WORKER_CHECK_PATH && kind === 'written');
    // A purge empties the caches itself, and to fill them again would cost far more than a write may.
    const fresh = changes.filter(({ kind, message }) => kind !== 'purged' && !message.isRetry);
    const paths = [...new Set(fresh.map(({ path }) => path))];
    const indexes = tenant.status === 'active' && isWorthIndexing(paths);
    const written = new Set(
      fresh.flatMap(({ kind, path }) => (kind === 'written' && isNamedLikeScan(path) ? path : [])),
    );
    const mayHaveScans = tenant.status === 'active' && scans.isOnFor(tenant) ? written : new Set<string>();
    if (!isChecked && !indexes && mayHaveScans.size === 0) return;
    const index = async (turn: AbortSignal) => {
      if (turn.aborted) return;
      const started = clock();
      const onWhole = (path: string) => mayHaveScans.delete(path);
      await indexAhead(await openTenantScope(this.host, tenant), paths, turn, onWhole);
      logger.info('indexed ahead', { tenant: tenant.id, files: paths.length, ms: clock() - started });
    };
    try {
      if (isChecked) await noteCheck((await openStores(this.host.storage, tenant.id)).cache, clock());
      if (indexes) await requestLog.run({ logger, fields: { tenant: tenant.id } }, () => this.inTurns(index, signal));
    } finally {
      const request: ScanRequest = { tenant: tenant.id, kind: 'files', keys: [...mayHaveScans] };
      if (mayHaveScans.size > 0) {
        await (scans.hasQueue ? scans.send(request) : this.scanWorker.read(tenant, request, signal)).catch((error) =>
          logger.error('scans not read', { tenant: tenant.id, error: describeError(error) }),
        );
      }
      await this.clearIfErased(tenant);
    }
  }

  private inTurns(index: (turn: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    return runAsOwner(OWNER, async () => {
      const isCutShort = await this.oneAtATime(async () => {
        const firstTurn = AbortSignal.timeout(FIRST_TURN_MS);
        await index(AbortSignal.any([signal, firstTurn])).catch((error) => firstTurn.aborted || Promise.reject(error));
        return firstTurn.aborted;
      });
      if (isCutShort) await this.oneAtATime(index, signal);
    });
  }

  /** An erase marks its tenant and then removes the data. So what was written here is removed by the erase, or by this. */
  private async clearIfErased({ id, incarnation }: Tenant): Promise<void> {
    const now = await this.host.tenants.recent(id, 0);
    if (isLive(now) && now.incarnation === incarnation) return;
    const { cache, state } = await openStores(this.host.storage, id);
    await cache.purgeAll('');
    if (!isLive(now)) for (const folder of ['usage/', OCR_FOLDER]) await state.purgeAll(folder);
  }
}
