import { type OpenObject, openObject } from '../storage/bodies.js';
import type { ObjectHead } from '../storage/object-store.js';
import { markOf, wasCreated } from '../storage/write-trail.js';
import { type Current, commitDelete, commitWrite } from './commit.js';
import { asReturned, isAnotherFile, isLeftover } from './lineage.js';
import type { Scope } from './scope.js';
import type { WriteOptions } from './write-options.js';

interface UnfinishedMove {
  source: string;
  target: string;
  /** Whether this version is the move's own copy. It must know that the move has not deleted the source. */
  isOwn(copy: ObjectHead): boolean;
}

/**
 * Takes back the copy that a move has made, when the move cannot be finished, and brings back what the copy replaced.
 * It gives false, and changes nothing, unless the copy is untouched, its source is still there, and the store has kept
 * what was replaced.
 */
export async function withdrawCopy(
  scope: Scope,
  move: UnfinishedMove,
  { changeSet, signal }: WriteOptions,
): Promise<boolean> {
  const { store } = scope;
  const [source, copy] = await Promise.all([store.head(move.source, { signal }), store.head(move.target, { signal })]);
  if (!source || !copy || isAnotherFile(source, copy) || !(move.isOwn(copy) || isLeftover(copy, source))) return false;
  const target = { path: copy.key, spellings: [copy.key] };
  const isUntouched = (current: Current | null) => current !== null && markOf(current) === markOf(copy);

  const replaced = await findReplaced(scope, copy, source, signal);
  if (replaced === 'unknown') return false;
  if (replaced === 'nothing') return commitDelete(scope, target, { approve: isUntouched }, { changeSet, signal });
  const change = (current: Current | null) => (isUntouched(current) ? asReturned(replaced) : undefined);
  // It takes no room, since it was there before the move.
  const { etag } = await commitWrite(
    { ...scope, quota: undefined },
    target,
    { kind: 'overwrite', change },
    { changeSet, signal },
  );
  return etag !== undefined;
}

/** What was there before the copy, and before earlier copies of the same source. */
async function findReplaced(
  { store }: Scope,
  copy: ObjectHead,
  source: ObjectHead,
  signal?: AbortSignal,
): Promise<OpenObject | 'nothing' | 'unknown'> {
  if (wasCreated(copy)) return 'nothing';
  if (copy.versionId === undefined) return 'unknown';
  const { versions } = await store.versions(copy.key, { after: copy.versionId, limit: 32, signal });
  for (const { versionId, deleted } of versions) {
    const version = deleted ? null : await openObject(store, copy.key, { versionId, signal });
    if (!version) break;
    if (!isLeftover(version, source)) return version;
    if (wasCreated(version)) return 'nothing';
  }
  return 'unknown';
}
