import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { prefixOf } from '../../common/paths.js';
import type { Scope } from '../files/scope.js';
import { BATCH_FILES } from '../jobs/pacing.js';
import { planPurgeOfDrafts, removeFromDrafts } from '../layers/draft/purge/remove.js';
import { scanVersions } from '../storage/listing.js';
import { findLeftBehind } from './left-behind.js';
import { openEarlierNames } from './moved-versions.js';
import { purgeEarlierNames, toPurgeTarget } from './purge-names.js';

/**
 * Purges what the files under a directory left under names outside it, in drafts too. It reads no real file outside but
 * those names.
 */
export async function eraseEarlierNames(scope: Scope, directory: string, options: CallOptions): Promise<void> {
  const prefix = prefixOf(directory);
  const names = openEarlierNames(scope, options);
  const { moves } = names.tracker;
  const arrivals = await moves.listArrivingUnder(directory);
  if (arrivals.every(({ from }) => from?.startsWith(prefix))) return;
  const targets = new Set(arrivals.map(({ to }) => to));
  await moves.preloadLeaving(directory);
  const eraseBatch = async (keys: string[]) => {
    const left = await findLeftBehind(scope, names, keys, options);
    const present = keys.map((key) => ({ key, versionIds: [] }));
    await removeFromDrafts(scope, await planPurgeOfDrafts(scope, toPurgeTarget(present, left), options), options);
    await purgeEarlierNames(
      scope,
      left.rounds.map((round) => round.filter(({ key }) => !key.startsWith(prefix))),
      options,
    );
    // A repeated erase then has less to do. A name that files have left may still lead to their earlier ones.
    const finish = async (key: string) => (await moves.listLeaving(key)).length > 0 || scope.store.purge(key, options);
    await pMap(keys, finish, { concurrency: 16 });
  };
  const batch: string[] = [];
  for await (const { key } of scanVersions(scope.store, { prefix, ...options })) {
    if (targets.has(key) && batch.push(key) === BATCH_FILES) await eraseBatch(batch.splice(0));
  }
  await eraseBatch(batch);
}
