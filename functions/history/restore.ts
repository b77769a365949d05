import type { WriteAnswer } from '../../common/contract/files.js';
import type { RestoreRequest } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { type Current, commitWrite } from '../files/commit.js';
import { asCopied, asRestored, isTransferred } from '../files/lineage.js';
import { claimAgainstPurge } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import { lastVersion } from '../files/moves/stretches.js';
import { admit, type Scope, type Target } from '../files/scope.js';
import { goneError, requireVersioning } from '../files/versioning.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import { allowTimeToCopy } from '../jobs/pacing.js';
import { openForCopy } from '../storage/bodies.js';
import { openEarlierNames, wasMovedAway } from './moved-versions.js';
import { checkVersionId, findEarlierName, findKeyWithHistory, findNewestContent } from './versions.js';

export interface RestoreOptions extends WriteOptions, Conditions, RestoreRequest {}

/**
 * Writes an old version again as the newest. No version is removed. Without a version's id it brings back a deleted
 * file, and never replaces one.
 */
export async function restoreVersion(scope: Scope, path: string, options: RestoreOptions): Promise<WriteAnswer> {
  const target = admit(scope, path, 'write', 'read');
  checkVersionId(options.versionId, 'version id');
  await requireVersioning(scope, options);
  const lock = { claims: [claimAgainstPurge(scope, target.path)] };
  return withLock(scope, lock, options, (locked) => restoreLocked(locked, target, options));
}

async function restoreLocked(scope: Scope, target: Target, options: RestoreOptions): Promise<WriteAnswer> {
  const { versionId, from, signal } = options;
  const key = await findKeyWithHistory(scope, target, options);
  const named = from === undefined ? key : await findKeyWithHistory(scope, admit(scope, from, 'read'), options);
  const id = versionId ?? (await findNewestContent(scope, named, options));
  const readHead = (name: string, version = id) => scope.store.head(name, { versionId: version, signal });
  const head = await readHead(named);
  const earlier = named === key && head ? undefined : await findEarlierName(scope, key, id, { signal });
  const source = from === undefined ? (earlier ?? key) : named;
  // A version from an earlier name is this file's own, though it may be from before the file had its id.
  const lastKnown = source === earlier ? await readHead(key, await findNewestContent(scope, key, options)) : null;
  const size = (head ?? (await readHead(source)))?.size ?? 0;
  const timed = allowTimeToCopy(size, options);
  const change = async (current: Current | null) => {
    checkConditions(target.path, current, options);
    if (current && versionId === undefined) {
      const isCopy = isTransferred(current) && current.size === size;
      if (source === key) await refuseTakenName(scope, key, { signal });
      else if (!lastKnown && !isCopy) throw nameTakenError(key, source, id);
      return undefined;
    }
    const version = await openForCopy(scope.store, source, { versionId: id, signal: timed.signal });
    if (!version) throw goneError(source);
    if (lastKnown) return asRestored({ ...version, metadata: lastKnown.metadata }, current);
    return source === key ? asRestored(version, current) : asCopied(version);
  };
  return commitWrite(scope, { path: key, spellings: [key] }, { kind: 'overwrite', change }, timed);
}

/** Throws if the last file that was deleted at a key is another than the one that is there now. */
async function refuseTakenName(scope: Scope, key: string, options: CallOptions): Promise<void> {
  const names = openEarlierNames(scope, options);
  for (const stretch of (await names.listStretches(key)).toReversed()) {
    if (!stretch.next?.deleted || (await wasMovedAway(scope, names, stretch, options))) continue;
    if ((await names.traceName(key)).stretches.has(stretch)) return;
    const { versionId, modifiedAt } = lastVersion(stretch);
    throw nameTakenError(key, key, versionId, modifiedAt);
  }
}

function nameTakenError(key: string, source: string, versionId: string, writtenAt?: Date): AfsError {
  const cause = `Another file has the name ${quote(key)} now, so the deleted one was not brought back.`;
  const advice = `To put it in that file's place, restore with the versionId ${quote(versionId, 1024)}. To keep both, restore that version to another path, with from set to ${quote(source)}.`;
  return new AfsError('conflict', `${cause} ${advice}`, {
    forModel: ({ takes }) =>
      writtenAt && takes('at')
        ? `${cause} If the user wants it in that file's place, call again with at set to ${writtenAt.toISOString()}.`
        : `${cause} Tell the user.`,
  });
}
