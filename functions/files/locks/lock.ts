import { isAfsError } from '../../../common/errors.js';
import { digest } from '../../storage/digest.js';
import { withGuard } from '../../storage/guarded-store.js';
import { MemoryObjectStore } from '../../storage/memory-store.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import type { Scope } from '../scope.js';
import type { WriteOptions } from '../write-options.js';
import type { Claim } from './lock-entry.js';
import { LockQueue } from './queue.js';

/*
 * A move deletes its source because the bytes are at the target. Conditions on writes cannot keep that true: S3 compares
 * content, so two opposite moves of equal files would each delete the other's copy. So moves, jobs and undos that
 * overlap take turns. A purge takes its turn with them and with restores, which would otherwise put back what they had
 * read before it. Other writes to a single file need no lock, and never wait for one.
 */

interface LockRequest {
  claims: Claim[];
  /** Is the same for each request of one piece of work, if the caller has named it. */
  owner?: string;
}

/** A store that has no place for locks is locked against the rest of this process only. */
const processLocks = new WeakMap<ObjectStore, ObjectStore>();

function findLockStore({ draft, root, state, locks, store }: Scope): ObjectStore {
  if (draft) return findLockStore(draft.below);
  const records = root?.tenantState ?? state;
  if (records) return withPrefix(records, 'locks/');
  if (locks) return locks;
  const inProcess = processLocks.get(store) ?? new MemoryObjectStore({ versioned: () => false });
  processLocks.set(store, inProcess);
  return inProcess;
}

/** Work on many files that stops for a failure has that as its cause. */
const ranOutOfTime = (error: unknown): boolean =>
  isAfsError(error) && error.progress !== undefined && error.cause === undefined;

/**
 * Runs `work` while no other holds an overlapping claim. Its scope refuses every write once the lock has run out.
 * If the lock is not free soon, it throws `conflict`.
 */
export async function withLock<T>(
  scope: Scope,
  { claims, owner }: LockRequest,
  options: WriteOptions,
  work: (locked: Scope) => Promise<T>,
): Promise<T> {
  if (options.dryRun) return work(scope);
  const entry = await new LockQueue(findLockStore(scope), { claims, owner: owner && digest(owner, 24) }).acquire(
    options,
  );
  const guard = (store: ObjectStore) => withGuard(store, () => entry.confirm());
  let goesOn = false;
  try {
    const { store, state, drafts } = scope;
    return await work({ ...scope, store: guard(store), state: state && guard(state), drafts: drafts && guard(drafts) });
  } catch (error) {
    // The client sends the rest of a long job at once, and nothing should get in between.
    goesOn = ranOutOfTime(error) && owner !== undefined && !options.stop?.aborted;
    throw error;
  } finally {
    await (goesOn ? entry.pause() : entry.leave());
  }
}
