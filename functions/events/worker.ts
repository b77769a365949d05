import pLimit from 'p-limit';
import { WORKER_CHECK_PATH } from '../../common/contract/worker.js';
import type { CallOptions } from '../../common/deadline.js';
import { Policy } from '../../common/rules/policy.js';
import type { Clock } from '../core/clock.js';
import { describeError, type Logger, requestLog } from '../core/log.js';
import { runAsOwner } from '../core/threads/owner.js';
import { withTimeLimit } from '../core/time-limit.js';
import type { Scope } from '../files/scope.js';
import { indexAhead, isWorthIndexing } from '../search/index-ahead.js';
import type { Grant } from '../tenants/access-check.js';
import { openStores, type Storage, type TenantStores } from '../tenants/layout.js';
import { isLive, type Tenant, type Tenants } from '../tenants/tenants.js';
import { type BucketEvent, parseNotification, type Source } from './changes.js';
import { type WEBHOOK_TIMES, Webhooks } from './webhooks.js';
import { noteCheck } from './worker-check.js';

/** One of the bucket's notifications, as a queue hands it over. */
export interface Message {
  id: string;
  body: string;
  /** It was handed over before. Only its webhooks are then tried again, so a retry never repeats the indexing. */
  isRetry: boolean;
}

export interface WorkerHost {
  storage: Storage;
  source: Source;
  tenants: Tenants;
  /** A tenant's stores, which refuse writes once it is erased, and its embedder. */
  openFor(grant: Grant): Promise<{ stores: TenantStores } & Pick<Scope, 'embedder'>>;
  clock: Clock;
  logger: Logger;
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
  /** Indexing a tenant may take as much memory as a search does. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly host: WorkerHost,
    webhookTimes?: typeof WEBHOOK_TIMES,
  ) {
    this.webhooks = new Webhooks(host.clock, host.logger, webhookTimes);
  }

  /** Gives the ids of the messages that must be delivered again. The signal stops indexing, but not webhooks. */
  async handle(messages: Message[], options: CallOptions = {}): Promise<string[]> {
    const { source, logger } = this.host;
    const byTenant = new Map<string, Received[]>();
    for (const message of messages) {
      const changes = parseNotification(message.body, source);
      // No retry could make sense of it.
      if (!changes) logger.error('message dropped', { messageId: message.id, error: 'It is no S3 notification.' });
      for (const change of changes ?? []) {
        const received = { ...change, message };
        byTenant.get(change.tenant)?.push(received) ?? byTenant.set(change.tenant, [received]);
      }
    }
    const signal = withTimeLimit(options.signal, INDEXING_MS);
    const failed = await Promise.all([...byTenant].map(([id, changes]) => this.handleTenant(id, changes, signal)));
    return [...new Set(failed.flat().map(({ message }) => message.id))];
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
    const { openFor, clock, logger } = this.host;
    const isChecked = changes.some(({ path, kind }) => path === WORKER_CHECK_PATH && kind === 'written');
    // A purge empties the caches itself, and to fill them again would cost far more than a write may.
    const fresh = changes.filter(({ kind, message }) => kind !== 'purged' && !message.isRetry);
    const paths = [...new Set(fresh.map(({ path }) => path))];
    const indexes = tenant.status === 'active' && isWorthIndexing(paths);
    if (!isChecked && !indexes) return;
    const index = async (turn: AbortSignal) => {
      if (turn.aborted) return;
      const started = clock();
      const { fallbackEncoding, dailyTokenBudget } = tenant.settings;
      const { stores, embedder } = await openFor({ tenant, subject: 'worker' });
      const { files: store, state, cache } = stores;
      // Uploads must not use up the tokens that a tenant has for its chat.
      const embeds = dailyTokenBudget === undefined ? { embedder } : {};
      await indexAhead({ store, state, cache, ...embeds, fallbackEncoding, policy: Policy.OPEN }, paths, turn);
      logger.info('indexed ahead', { tenant: tenant.id, files: paths.length, ms: clock() - started });
    };
    try {
      if (isChecked) await noteCheck((await openStores(this.host.storage, tenant.id)).cache, clock());
      if (indexes) await requestLog.run({ logger, fields: { tenant: tenant.id } }, () => this.inTurns(index, signal));
    } finally {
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
    if (!isLive(now)) await state.purgeAll('usage/');
  }
}
