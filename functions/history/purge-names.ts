import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { relativeTo } from '../../common/paths.js';
import { groupBy } from '../core/group-by.js';
import { notePurge } from '../files/past/purge-notes.js';
import type { Scope } from '../files/scope.js';
import type { PurgeTarget } from '../layers/draft/purge/doomed.js';
import { rootsAbove, sourceUnder } from '../layers/roots.js';
import { purgeCache } from '../storage/cache/purge.js';
import type { LeftBehind, Removal } from './left-behind.js';

/**
 * Removes what files left under earlier names. Each round's cached text goes with it, while a repeat still finds the
 * names.
 */
export async function purgeEarlierNames(scope: Scope, rounds: Removal[][], options: CallOptions): Promise<void> {
  const remove = async ({ key, versionIds, spans }: Removal) => {
    await notePurge(scope, key, spans, options);
    if (versionIds.length > 0) await scope.store.purge(key, { versionIds, ...options });
  };
  for (const round of rounds) {
    await pMap(round, remove, { concurrency: 16 });
    await purgeCachedText(
      scope,
      round.map(({ key }) => key),
      options,
    );
  }
}

/** What the drafts are to lose, with the versions that go from the files' present names and what they left behind. */
export function toPurgeTarget(present: Omit<Removal, 'spans'>[], { rounds, fileIds }: LeftBehind): PurgeTarget {
  const keys = new Set(present.map(({ key }) => key));
  const versionIds = new Map([...present, ...rounds.flat()].map((it) => [it.key, it.versionIds]));
  const held = new Map(rounds.flat().map(({ key, spans }) => [key, spans]));
  return { covers: (path) => keys.has(path), versionIds, fileIds, held };
}

/** Each root or mount that shows a file has a cache of its own. */
export async function purgeCachedText(scope: Scope, keys: string[], options: CallOptions): Promise<void> {
  const views = keys.flatMap((key) =>
    (scope.cache ? rootsAbove(key.normalize('NFC')) : ['']).map((root) => ({ root, key })),
  );
  await pMap(
    groupBy(views, ({ root }) => root),
    ([root, seen]) =>
      purgeCache(
        sourceUnder(scope, root),
        seen.map(({ key }) => relativeTo(root)(key)),
        options,
      ),
    { concurrency: 16 },
  );
}
