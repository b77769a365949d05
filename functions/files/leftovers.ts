import { openObject } from '../storage/bodies.js';
import type { ObjectHead } from '../storage/object-store.js';
import { markOf, wasCreated } from '../storage/write-trail.js';
import { type Current, commitDelete, commitWrite } from './commit.js';
import { asRestored, isLeftover } from './lineage.js';
import type { Scope } from './scope.js';
import type { WriteOptions } from './write-options.js';

/**
 * Takes back the copy that a move has made, when the move cannot be finished. What the copy replaced comes back, if the
 * store has kept it. It gives false, and changes nothing, unless the copy is untouched and its source is still there.
 */
export async function withdrawCopy(
  scope: Scope,
  keys: { source: string; target: string },
  { changeSet, signal }: WriteOptions,
): Promise<boolean> {
  const { store } = scope;
  const [source, copy] = await Promise.all([store.head(keys.source, { signal }), store.head(keys.target, { signal })]);
  if (!source || !copy || !isLeftover(copy, source)) return false;
  const target = { path: copy.key, spellings: [copy.key] };
  const isUntouched = (current: Current | null) => current !== null && markOf(current) === markOf(copy);

  const replaced = await findReplaced(scope, copy, source, signal);
  if (!replaced) return commitDelete(scope, target, { approve: isUntouched }, { changeSet, signal });
  const change = (current: Current | null) => (isUntouched(current) ? asRestored(replaced) : undefined);
  // It takes no room, since it was there before the move.
  const { etag } = await commitWrite(
    { ...scope, quota: undefined },
    target,
    { kind: 'overwrite', change },
    { changeSet, signal },
  );
  return etag !== undefined;
}

/** The version that was there before the copy, and before earlier copies of the same source. */
async function findReplaced({ store }: Scope, copy: ObjectHead, source: ObjectHead, signal?: AbortSignal) {
  if (wasCreated(copy) || copy.versionId === undefined) return undefined;
  const { versions } = await store.versions(copy.key, { after: copy.versionId, limit: 32, signal });
  for (const { versionId, deleted } of versions) {
    const version = deleted ? null : await openObject(store, copy.key, { versionId, signal });
    if (!version || !isLeftover(version, source)) return version;
  }
  return undefined;
}
