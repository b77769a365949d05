import pMap from 'p-map';
import { backOff, type CallOptions } from '../../core/deadline.js';
import { AfsError, isAfsError } from '../../core/errors.js';
import { randomId } from '../../core/ids.js';
import { digest } from '../../storage/digest.js';
import { withGuard } from '../../storage/guarded-store.js';
import { keyOf, listAll } from '../../storage/listing.js';
import { MemoryObjectStore } from '../../storage/memory-store.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import type { Scope } from '../scope.js';
import type { WriteOptions } from '../write-options.js';
import { overlap } from './claims.js';
import { type Claim, LOCK_MS, LockEntry, type LockRecord, lockRecords, removeLock } from './lock-entry.js';

/*
 * A move deletes its source because the bytes are at the target. Conditions on writes cannot keep that true: S3 compares
 * content, so two opposite moves of equal files would each delete the other's copy. So moves, jobs and undos that
 * overlap take turns. Writes to a single file need no lock, and never wait for one.
 *
 * A request stores its claims, and then lists the claims of others. Of two that overlap, at least one sees the other,
 * takes its own claims back, and waits.
 */

/** It is longer than a lock lasts, so a process that has died causes a wait and no refusal. */
const WAIT_MS = LOCK_MS + 2000;

export interface LockRequest {
  claims: Claim[];
  /** Is the same for each request of one piece of work, if the caller has named it. */
  owner?: string;
  /** The work is the move of one file. */
  isFileMove?: boolean;
}

/** A store that has no place for locks is locked against the rest of this process only. */
const processLocks = new WeakMap<ObjectStore, ObjectStore>();

function lockStoreOf(scope: Scope): ObjectStore {
  const state = scope.root?.tenantState ?? scope.state;
  if (state) return withPrefix(state, 'locks/');
  const store = scope.locks ?? processLocks.get(scope.store) ?? new MemoryObjectStore({ versioned: () => false });
  processLocks.set(scope.store, store);
  return store;
}

/**
 * Runs `work` while no other holds an overlapping claim. Its scope refuses every write once the lock has run out.
 * If the lock is not free soon, it throws `conflict`.
 */
export async function withLock<T>(
  scope: Scope,
  request: LockRequest,
  options: WriteOptions,
  work: (locked: Scope) => Promise<T>,
): Promise<T> {
  if (options.dryRun) return work(scope);
  const entry = await new Contender(lockStoreOf(scope), request).acquire(options);
  const guard = (store: ObjectStore) => withGuard(store, () => entry.confirm());
  let goesOn = false;
  try {
    return await work({ ...scope, store: guard(scope.store), state: scope.state && guard(scope.state) });
  } catch (error) {
    // The client sends the rest of a long job at once, and nothing should get in between.
    const ranOutOfTime = isAfsError(error) && error.progress !== undefined && error.cause === undefined;
    goesOn = ranOutOfTime && request.owner !== undefined && !options.stop?.aborted;
    throw error;
  } finally {
    await (goesOn ? entry.pause() : entry.leave());
  }
}

interface Rival extends LockRecord {
  key: string;
}

/** One request's wait for a lock. */
class Contender {
  /** Begins the key of each of its entries. Those who came first sort first. */
  private readonly prefix = `${Date.now().toString(36)}-${randomId(10)}`;
  private readonly owner?: string;
  /** A file move's key ends in a hash of each of its two names. So other file moves seldom need to read its record. */
  private readonly tags: string[];
  /** The entries that have run out, and those that were paused for this request. */
  private readonly ended = new Set<string>();

  constructor(
    private readonly store: ObjectStore,
    private readonly request: LockRequest,
  ) {
    this.owner = request.owner && digest(request.owner, 24);
    this.tags = request.isFileMove ? request.claims.flatMap(({ name, shared }) => (shared ? [] : digest(name, 8))) : [];
  }

  async acquire({ signal }: CallOptions): Promise<LockEntry> {
    const deadline = Date.now() + WAIT_MS;
    let rivals: Rival[] = [];
    for (let round = 0; ; round++) {
      if (rivals.length === 0) {
        const entry = await this.tryToEnter(round);
        if (entry instanceof LockEntry) return entry;
        rivals = entry;
      }
      if (Date.now() > deadline || signal?.aborted) throw this.busyError(rivals);
      await backOff(round, undefined, 20, 400);
      rivals = await this.findRivals();
    }
  }

  private async tryToEnter(round: number): Promise<LockEntry | Rival[]> {
    const { store, prefix, owner } = this;
    const entry = new LockEntry(store, [`${prefix}-${round}`, ...this.tags].join('.'), {
      claims: this.request.claims,
      owner,
    });
    try {
      await entry.enter();
      let rivals = await this.findRivals();
      // Of several that come at once, the first stays while the others step back.
      for (let look = 0; look < 3 && rivals.length > 0 && rivals.every(({ key }) => key > prefix); look++) {
        await backOff(look, undefined, 20);
        rivals = await this.findRivals();
      }
      if (rivals.length > 0) return await entry.leave().then(() => rivals);
      await pMap(this.ended, (key) => removeLock(store, key), { concurrency: 8 });
      return entry;
    } catch (cause) {
      await entry.leave();
      if (!isAfsError(cause, 'outcome_unknown')) throw cause;
      throw new AfsError('unavailable', 'Storage failed before any file was changed. Try again.', { cause });
    }
  }

  private async findRivals(): Promise<Rival[]> {
    const call = { signal: AbortSignal.timeout(LOCK_MS) };
    const keys: string[] = [];
    for await (const entry of listAll(this.store, { prefix: '', ...call })) keys.push(keyOf(entry));
    const read = async (key: string): Promise<Rival[]> => {
      // A record that was renewed while it was on its way here must not be taken for one that has run out.
      const askedAt = Date.now();
      const record = await lockRecords.read(this.store, key, call);
      if (!record) return [];
      if (record.expiresAt > askedAt && !(record.paused && record.owner === this.owner))
        return overlap(this.request.claims, record.claims) ? [{ ...record, key }] : [];
      this.ended.add(key);
      return [];
    };
    return (
      await pMap(
        keys.filter((key) => this.mayOverlap(key)),
        read,
        { concurrency: 32 },
      )
    ).flat();
  }

  private mayOverlap(key: string): boolean {
    if (key.startsWith(this.prefix)) return false;
    const tags = key.split('.').slice(1);
    return tags.length === 0 || this.tags.length === 0 || tags.some((tag) => this.tags.includes(tag));
  }

  private busyError(rivals: Rival[]): AfsError {
    if (this.owner && rivals.some(({ owner }) => owner === this.owner))
      return new AfsError(
        'outcome_unknown',
        'An earlier try of this request is still running. Send it again to learn how it ends.',
      );
    return new AfsError(
      'conflict',
      'A move, copy, delete or undo of some of the same files is still running, so this one did not start. Try again when that has ended.',
    );
  }
}
