import { type App, type AppParts, createApp } from '../app.js';
import type { Config } from '../config.js';
import { systemClock } from '../core/clock.js';
import { Worker } from '../events/worker.js';
import type { ObjectStore } from '../storage/object-store.js';
import { LocalQueue, QUEUE_TUNING } from './local-queue.js';
import { withReports } from './reporting-store.js';

/** The app with its worker in the same process, unless that is switched off. */
export async function createLocalApp(
  config: Config,
  parts: AppParts = {},
  tuning = QUEUE_TUNING,
): Promise<{ app: App; stopWorker(): Promise<void> }> {
  if (!config.hasWorker) return { app: await createApp(config, parts), stopWorker: async () => {} };
  const wrapStore = (store: ObjectStore) => withReports(store, queue.send, parts.clock ?? systemClock);
  // Scans wait in a line of their own, so that they hold up no webhook.
  const sendScanMessage = async (tenant: string, body: string) => queue.send(`${tenant} (scans)`, body);
  const app = await createApp(config, { ...parts, wrapStore, sendScanMessage });
  // The store reports its own keys, which have no bucket or prefix before them.
  const worker = new Worker({ ...app.workerHost, source: { prefix: '' } });
  const queue: LocalQueue = new LocalQueue((...args) => worker.handle(...args), app.services.logger, tuning);
  return { app, stopWorker: () => queue.close() };
}
