import type { WriteAnswer } from '../../common/contract/files.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { DAY_MS } from '../core/clock.js';
import { deriveWriteId, type Swapped } from '../storage/compare-and-swap.js';
import type { HeadOptions, ObjectHead } from '../storage/object-store.js';
import { type Base, findPutVersion, versionsSince, wasAbsent } from '../storage/write-trail.js';
import { readLastErasure } from './past/last-erasure.js';
import { readPurgedSpans } from './past/purge-notes.js';
import { findKey, type Scope, type Target } from './scope.js';
import type { WriteOptions } from './write-options.js';

/* A short receipt holds no answer. So the repeat of its request learns from the file's versions what the first run did. */

/** A write that an earlier run of the request was about to make. */
interface EarlierWrite {
  writeId: string;
  base: Base;
}

/** How a write makes its content from the file's. */
interface Edit {
  read?(key: string, options: HeadOptions): Promise<ObjectHead | null>;
  change(current: ObjectHead | null): unknown;
}

/** Storage gives times in whole seconds, and by its own clock. */
const TIME_SLACK_MS = 2000;

/** Whether an earlier run of the request got as far as a write, and so passed every check that comes before it. */
export const hasReachedWrite = ({ operation }: WriteOptions): boolean =>
  Object.keys(operation?.receipt?.earlierAnchors ?? {}).length > 0;

/** The key to write to. A repeat takes the spelling that the first run took, even if no file has that any more. */
export async function findAimedKey(
  scope: Scope,
  target: Target,
  kind: 'put' | 'delete',
  step: string | undefined,
  { operation, signal }: WriteOptions,
): Promise<{ key: string; earlier?: EarlierWrite }> {
  if (operation?.receipt?.earlierAnchors) {
    for (const key of target.spellings) {
      const writeId = deriveWriteId(operation.id, kind, key, step);
      const base = operation.receipt.earlierAnchors[writeId];
      if (base) return { key, earlier: { writeId, base } };
    }
  }
  return { key: await findKey(scope, target, { signal }) };
}

/** A write leaves a lasting version only if the store keeps versions, and puts no cap on them. */
export function noteIfRebuildable({ retention }: Scope, { written, replayed }: Swapped, options: WriteOptions): void {
  if (written?.versionId !== undefined && !replayed && retention?.maxOldVersions === undefined)
    options.operation?.receipt?.noteRebuildable();
}

/**
 * Gives what the first run answered. An edit is worked out again from the version that it replaced, so that its caller
 * learns the same of it. It gives nothing if those versions cannot be read. A passing failure is thrown, since the
 * poorer answer would be stored for good.
 */
export function rebuildAnswer(
  { store }: Scope,
  key: string,
  { writeId, base }: EarlierWrite,
  edit: Edit | undefined,
  { signal, onBase }: WriteOptions,
): Promise<Omit<WriteAnswer, 'path'> | undefined> {
  const rebuild = async () => {
    const newer = await versionsSince(store, key, base, { signal });
    const found = newer && (await findPutVersion({ store, key, writeId, base, signal }, newer));
    if (!found) return undefined;
    const version = found.before && { versionId: found.before.versionId ?? 'null', signal };
    const before = version && (await (edit?.read?.(key, version) ?? store.head(key, version)));
    if (before || !version) {
      onBase?.(before?.etag ?? null);
      await edit?.change(before);
    }
    return { etag: found.made.etag, versionId: found.made.versionId, created: !version };
  };
  return rebuild().catch((error) => (isAfsError(error) && !error.transient ? undefined : Promise.reject(error)));
}

/**
 * Is called when no version shows the first run's write. It may have been made all the same, and its version removed
 * since by a purge, by the erasure of a root, or by age. Then it must not be made again.
 */
export async function refuseIfTraceIsGone(scope: Scope, key: string, base: Base, options: CallOptions): Promise<void> {
  const [purged, erasedAt] = await Promise.all([readPurgedSpans(scope, key, options), readLastErasure(scope, options)]);
  const isSinceFirstRun = (time: number) => time >= base.seenAt - TIME_SLACK_MS;
  const mayHaveExpired = Date.now() - base.seenAt > (scope.retention?.days ?? Number.POSITIVE_INFINITY) * DAY_MS;
  // Age and an erasure take the older versions too, so where the first run found one, it would be missing.
  const mayBeAllGone = wasAbsent(base) && (mayHaveExpired || isSinceFirstRun(erasedAt));
  if (!mayBeAllGone && !purged.some(({ until }) => isSinceFirstRun(until))) return;
  throw new AfsError(
    'outcome_unknown',
    `An earlier try may have written ${quote(key)}, and the versions that would tell are gone, so nothing was written now. To write it anew, use another Idempotency-Key.`,
  );
}
