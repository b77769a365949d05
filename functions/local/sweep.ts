import { ignoring } from '../../common/errors.js';
import { sessionKeys } from '../agent/sessions/records.js';
import type { App } from '../app.js';
import type { Config } from '../config.js';
import { DAY_MS } from '../core/clock.js';
import { RECORDS } from '../layers/draft/layout.js';
import { listRootFolders } from '../layers/roots.js';
import { keyOf, listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import { expire, type Prunable, recordDays, VERSION_CAP_DAYS } from '../storage/retention.js';
import { controlKeys } from '../tenants/layout.js';
import { LINKS } from '../tenants/links/records.js';
import { TOKEN_RECORD_DAYS } from '../tenants/tokens.js';

const isPrunable = (store: ObjectStore): store is ObjectStore & Prunable => 'prune' in store;

/** The records of a tenant or a root, and those of each of its drafts. */
async function* withDrafts(state: ObjectStore): AsyncGenerator<ObjectStore> {
  yield state;
  for await (const folder of listAll(state, { prefix: RECORDS, delimited: true }))
    if (typeof folder === 'string') yield withPrefix(state, folder);
}

/** The records of each tenant, of each of its roots and of their drafts. */
async function* statesIn(store: ObjectStore): AsyncGenerator<ObjectStore> {
  for await (const entry of listAll(store, { prefix: 'state/', delimited: true })) {
    const tenant = withPrefix(store, keyOf(entry));
    yield* withDrafts(tenant);
    for await (const folder of listRootFolders(tenant)) yield* withDrafts(withPrefix(tenant, folder));
  }
}

/** Removes the transcripts' pages that have no session. */
async function purgeOrphanedPages(state: ObjectStore): Promise<void> {
  const { sessions, transcripts } = sessionKeys;
  for await (const folder of listAll(state, { prefix: transcripts, delimited: true })) {
    const name = keyOf(folder).slice(transcripts.length, -1);
    if (typeof folder === 'string' && !(await state.head(`${sessions}${name}.json`))) await state.purgeAll(folder);
  }
}

/** To list a file's versions takes a copy of what another program has written there, which its next save would lose. */
async function recordOutsideWrites(store: ObjectStore): Promise<void> {
  for await (const entry of listAll(store, { prefix: 'files/' })) {
    if (!keyOf(entry).endsWith('/')) await store.versions(keyOf(entry), { limit: 1 }).catch(ignoring());
  }
}

/** Does for a folder or for memory what versioning and lifecycle rules do for a bucket. */
export async function sweep({ store, services }: App, config: Config): Promise<void> {
  if (!isPrunable(store)) return;
  const daysAgo = (days: number) => new Date(services.clock() - days * DAY_MS);
  const days = recordDays({ retentionDays: config.retentionDays, sessionDays: config.chat.sessionDays });
  await expire(store, controlKeys.allTokens, daysAgo(TOKEN_RECORD_DAYS));
  for await (const state of statesIn(store)) {
    await expire(state, sessionKeys.sessions, daysAgo(days.session));
    await purgeOrphanedPages(state);
    await expire(state, 'receipts/', daysAgo(days.receipt));
    await expire(state, 'changes/', daysAgo(days.change));
    await expire(state, LINKS, daysAgo(days.link));
  }
  // What is cached must not outlive the versions of its file.
  await expire(store, 'cache/', daysAgo(config.retentionDays));
  const { maxOldVersions: versions } = config;
  const cap = versions === undefined ? undefined : { versions, before: daysAgo(VERSION_CAP_DAYS) };
  await store.prune(daysAgo(config.retentionDays), cap);
  await recordOutsideWrites(store);
}
