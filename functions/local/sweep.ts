import { sweepSessions } from '../agent/sessions/session-store.js';
import type { App } from '../app.js';
import type { Config } from '../config.js';
import { DAY_MS } from '../core/clock.js';
import { listRootFolders } from '../layers/roots.js';
import { expireCache } from '../storage/cache/purge.js';
import { keyOf, listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import { type Prunable, recordDays, VERSION_CAP_DAYS } from '../storage/retention.js';

const isPrunable = (store: ObjectStore): store is ObjectStore & Prunable => 'prune' in store;

/** The records of each tenant and of each of its roots. */
async function* statesIn(store: ObjectStore): AsyncGenerator<ObjectStore> {
  for await (const entry of listAll(store, { prefix: 'state/', delimited: true })) {
    const tenant = withPrefix(store, keyOf(entry));
    yield tenant;
    for await (const folder of listRootFolders(tenant)) yield withPrefix(tenant, folder);
  }
}

/** Does for a folder or for memory what lifecycle rules do for a bucket. */
export async function sweep({ store, services }: App, config: Config): Promise<void> {
  if (!isPrunable(store)) return;
  const daysAgo = (days: number) => new Date(services.clock() - days * DAY_MS);
  const days = recordDays({ retentionDays: config.retentionDays, sessionDays: config.chat.sessionDays });
  const folders = { 'receipts/': days.receipt, 'changes/': days.change };
  for await (const state of statesIn(store)) {
    await sweepSessions(state, daysAgo(days.session));
    for (const [folder, kept] of Object.entries(folders)) {
      for await (const record of listAll(state, { prefix: folder })) {
        if (typeof record !== 'string' && record.modifiedAt < daysAgo(kept)) await state.purge(record.key);
      }
    }
  }
  for await (const tenant of listAll(store, { prefix: 'cache/', delimited: true })) {
    await expireCache(withPrefix(store, keyOf(tenant)), daysAgo(config.retentionDays));
  }
  const { maxOldVersions: versions } = config;
  const cap = versions === undefined ? undefined : { versions, before: daysAgo(VERSION_CAP_DAYS) };
  await store.prune(daysAgo(config.retentionDays), cap);
}
