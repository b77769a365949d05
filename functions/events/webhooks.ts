import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { Webhook } from 'standardwebhooks';
import type { WebhookEvent } from '../../common/contract/webhooks.js';
import type { Clock } from '../core/clock.js';
import { describeError, type Logger } from '../core/log.js';
import { digest } from '../storage/digest.js';
import type { ObjectStore } from '../storage/object-store.js';
import type { Tenant } from '../tenants/tenants.js';
import { compileWebhookFilter } from '../tenants/webhook-setting.js';
import type { BucketEvent } from './changes.js';

export const WEBHOOK_TIMES = {
  /** How long an endpoint has to answer. */
  timeoutMs: 10_000,
  /** One batch starts no further request to an endpoint after this long. The rest are retried. */
  batchMs: 20_000,
  /** An endpoint that fails, and has taken no event for this long, counts as dead. One that fails at once holds up nobody. */
  patienceMs: 5000,
  /** A dead endpoint gets no request for this long, so that batches do not wait for it in turn. */
  restMs: 60_000,
};

const FILES_AT_ONCE = 16;

/** The id depends only on the change, so a retry and a repeated message get the same one. */
const deriveMessageId = ({ incarnation }: Tenant, { path, kind, versionId, sequencer, time }: BucketEvent): string =>
  `msg_${digest(JSON.stringify([incarnation, path, kind, versionId, sequencer ?? time]), 32)}`;

function toWebhookEvent({ kind, time, tenant, path, size, etag, versionId }: BucketEvent): WebhookEvent {
  return {
    type: kind === 'written' ? 'file.written' : 'file.deleted',
    timestamp: new Date(time).toISOString(),
    data: { tenant, path, size, etag, versionId: kind === 'purged' ? undefined : versionId },
  };
}

/** A purge is sent as a delete only if the file is gone. To purge old versions leaves the file as it is. */
async function shouldSend({ kind, path }: BucketEvent, files: () => Promise<ObjectStore>): Promise<boolean> {
  return kind !== 'purged' || (await (await files()).head(path)) === null;
}

/** S3 reports each version that a purge removes. The last report of a file stands for the others, also in a retry. */
function withOnePurgeEach<T extends BucketEvent>(inOrder: T[]): T[] {
  const lastPurges = new Map(inOrder.filter(({ kind }) => kind === 'purged').map((change) => [change.path, change]));
  return inOrder.filter((change) => change.kind !== 'purged' || lastPurges.get(change.path) === change);
}

/** Sends tenants' changes to their webhooks. */
export class Webhooks {
  /** When each dead endpoint may be tried again, by its tenant and URL. */
  private readonly resting = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly times = WEBHOOK_TIMES,
  ) {}

  /** Gives the changes that must be tried again. `files` opens the tenant's files. */
  async send<T extends BucketEvent>(tenant: Tenant, changes: T[], files: () => Promise<ObjectStore>): Promise<T[]> {
    const { webhookSecret, settings } = tenant;
    if (!settings.webhook || !webhookSecret) return [];
    const { url } = settings.webhook;
    const signer = new Webhook(webhookSecret);
    const endpoint = `${tenant.id} ${url}`;
    const endsAt = this.clock() + this.times.batchMs;
    const delivered = new Map<string, boolean>();
    let taken = 0;
    let lastTakenAt = this.clock();
    let cause = 'The endpoint was too slow, or had been dead a moment ago.';

    const deliver = async (id: string, change: BucketEvent): Promise<boolean> => {
      if (this.clock() >= endsAt || this.clock() < (this.resting.get(endpoint) ?? 0)) return false;
      const takenBefore = taken;
      try {
        if (!(await shouldSend(change, files))) return true;
        const { ok, status } = await this.post(url, signer, id, JSON.stringify(toWebhookEvent(change)));
        if (ok) {
          taken++;
          lastTakenAt = this.clock();
          return true;
        }
        cause = `The endpoint answered ${status}.`;
      } catch (error) {
        cause = describeError(error);
      }
      const isDead = taken === takenBefore && this.clock() - lastTakenAt >= this.times.patienceMs;
      if (isDead) this.resting.set(endpoint, this.clock() + this.times.restMs);
      return false;
    };
    const matches = compileWebhookFilter(settings.webhook);
    const wanted = withOnePurgeEach(changes.filter(({ path }) => matches(path)).sort((a, b) => a.time - b.time));
    const deliverForFile = async (path: string) => {
      for (const change of wanted.filter((it) => it.path === path)) {
        const id = deriveMessageId(tenant, change);
        if (!delivered.has(id)) delivered.set(id, await deliver(id, change));
      }
    };
    await pMap(new Set(wanted.map(({ path }) => path)), deliverForFile, { concurrency: FILES_AT_ONCE });

    const failed = wanted.filter((change) => !delivered.get(deriveMessageId(tenant, change)));
    if (failed.length > 0)
      this.logger.error('webhook failed', { tenant: tenant.id, events: failed.length, error: cause });
    return failed;
  }

  private async post(url: string, signer: Webhook, id: string, body: string): Promise<Response> {
    const now = new Date(this.clock());
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': signer.sign(id, now, body),
      },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(this.times.timeoutMs),
    });
    await response.body?.cancel();
    return response;
  }
}
