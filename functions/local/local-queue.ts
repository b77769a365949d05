import { setMaxListeners } from 'node:events';
import { sleep } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { describeError, type Logger } from '../core/log.js';
import type { Message, Worker } from '../events/worker.js';
import { PendingWork } from '../http/pending-work.js';

export const QUEUE_TUNING = {
  /** How long changes are gathered into a batch. */
  gatherMs: 1000,
  batchSize: 500,
  /** The wait before each retry. They add up to about an hour, as on AWS. */
  retryMs: [1, 5, 30, 60, 120, 300, 600, 1200, 1200].map((seconds) => seconds * 1000),
  /** The most messages of one tenant that wait. */
  mostWaiting: 100_000,
};

interface Waiting extends Message {
  tries: number;
  dueAt: number;
}

/** Stands in for SQS in the local server. It is kept in memory, and each tenant's messages wait behind its own alone. */
export class LocalQueue {
  private readonly waiting = new Map<string, Waiting[]>();
  private readonly running = new PendingWork();
  private readonly closing = new AbortController();

  constructor(
    private readonly handle: Worker['handle'],
    private readonly logger: Logger,
    private readonly tuning = QUEUE_TUNING,
  ) {
    // Each tenant with messages listens for the end.
    setMaxListeners(0, this.closing.signal);
  }

  readonly send = (tenant: string, body: string): void => {
    const message = { id: randomId(), body, isRetry: false, tries: 0, dueAt: 0 };
    const messages = this.waiting.get(tenant);
    if (!messages) {
      this.waiting.set(tenant, [message]);
      this.running.waitUntil(this.drain(tenant));
    } else if (messages.length < this.tuning.mostWaiting) messages.push(message);
    else this.giveUp(tenant, 1);
  };

  /** Ends the indexing, and tries once more what is waiting. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.running.settled();
  }

  private async drain(tenant: string): Promise<void> {
    const { gatherMs, batchSize, retryMs } = this.tuning;
    const { signal } = this.closing;
    const all = () => this.waiting.get(tenant) ?? [];
    while (all().length > 0) {
      const isDue = ({ dueAt }: Waiting) => signal.aborted || dueAt <= Date.now();
      if (all().filter(isDue).length < batchSize) await sleep(gatherMs, signal).catch(ignoring());
      const isLastTry = signal.aborted;
      const batch = new Set(all().filter(isDue).slice(0, batchSize));
      if (batch.size === 0) continue;
      const failed = await this.handleBatch([...batch]);
      const again = failed.flatMap(({ tries, ...message }) => {
        const waitMs = isLastTry ? undefined : retryMs[tries];
        return waitMs === undefined ? [] : { ...message, isRetry: true, tries: tries + 1, dueAt: Date.now() + waitMs };
      });
      if (again.length < failed.length) this.giveUp(tenant, failed.length - again.length);
      this.waiting.set(tenant, [...all().filter((message) => !batch.has(message)), ...again]);
    }
    this.waiting.delete(tenant);
  }

  private async handleBatch(batch: Waiting[]): Promise<Waiting[]> {
    try {
      const ids = new Set(await this.handle(batch, { signal: this.closing.signal }));
      return batch.filter(({ id }) => ids.has(id));
    } catch (error) {
      this.logger.error('changes not handled', { error: describeError(error) });
      return batch;
    }
  }

  private giveUp(tenant: string, events: number): void {
    this.logger.error('webhook given up', { tenant, events });
  }
}
