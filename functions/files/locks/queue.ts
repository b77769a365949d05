import pMap from 'p-map';
import { backOff, type CallOptions } from '../../../common/deadline.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { decodeClaim, encodeClaims, overlap, shorten } from './claims.js';
import { LOCK_MS, LockEntry, type LockRecord, lockRecords, removeLock } from './lock-entry.js';

/*
 * Requests get a lock in the order they came, by Lamport's bakery algorithm. Each stores its claims, and then lists
 * those of the others, so of two that overlap at least one sees the other.
 *
 * | It sees             | It does                                                                               |
 * |---------------------|---------------------------------------------------------------------------------------|
 * | No overlap          | Goes ahead, with no ticket                                                            |
 * | Its own paused lock | Takes that over, and goes ahead                                                       |
 * | Others              | Stores a ticket above theirs. Then it waits for each that has a lower ticket, or none |
 */

/** How long to wait for one rival. It is longer than a lock lasts, so a process that has died causes no refusal. */
const WAIT_MS = LOCK_MS + 2000;
/** How long to wait in a queue that moves. */
const QUEUE_MS = 2 * WAIT_MS;
/** An older entry is always read, since it may be a dead process's that nobody has removed. */
const YOUNG_MS = 60_000;

type Wanted = Pick<LockRecord, 'claims' | 'owner'>;

interface Rival extends LockRecord {
  key: string;
}

/** One request's way through the queue. */
export class LockQueue {
  /** Its key has the time, and a short form of its claims that saves most others from reading its record. */
  private readonly entry: LockEntry;

  constructor(
    private readonly store: ObjectStore,
    private readonly wanted: Wanted,
  ) {
    const key = [`${Date.now().toString(36)}-${randomId(10)}`, ...encodeClaims(wanted.claims)].join('.');
    this.entry = new LockEntry(store, key, wanted);
  }

  /** Gives the entry that holds the lock. */
  async acquire(options: CallOptions): Promise<LockEntry> {
    const { entry } = this;
    try {
      await entry.enter();
      const rivals = await this.findRivals();
      const resumed = await this.resumeOwn(rivals);
      if (resumed) return await entry.leave().then(() => resumed);
      if (rivals.length > 0) await this.waitForTurn(Math.max(...rivals.map(({ ticket = 0 }) => ticket)) + 1, options);
      return entry;
    } catch (cause) {
      await entry.leave();
      if (cause instanceof BusyError || !isAfsError(cause, 'outcome_unknown')) throw cause;
      throw new AfsError('unavailable', 'Storage failed before any file was changed. Try again.', { cause });
    }
  }

  private async resumeOwn(rivals: Rival[]): Promise<LockEntry | undefined> {
    const { store, wanted } = this;
    const own = rivals.find(({ paused, owner }) => paused && owner === wanted.owner);
    if (!own) return undefined;
    const entry = new LockEntry(store, own.key, { ...wanted, ticket: own.ticket });
    if (!(await entry.resume(own.expiresAt))) return undefined;
    if (JSON.stringify(own.claims) === JSON.stringify(wanted.claims)) return entry;
    // The work has grown since, so it must queue again.
    await entry.leave();
    return undefined;
  }

  private async waitForTurn(ticket: number, { signal }: CallOptions): Promise<void> {
    const { entry } = this;
    await entry.takeTicket(ticket);
    const isAhead = (rival: Rival) =>
      rival.ticket === undefined || rival.ticket < ticket || (rival.ticket === ticket && rival.key < entry.key);
    const started = Date.now();
    const ahead = (await this.findRivals()).filter(isAhead).sort((a, b) => (a.ticket ?? 0) - (b.ticket ?? 0));
    for (const { key } of ahead) {
      const deadline = Math.min(Date.now() + WAIT_MS, started + QUEUE_MS);
      for (let round = 0, rival = await this.read(key); rival && isAhead(rival); rival = await this.read(key)) {
        if (Date.now() > deadline || signal?.aborted) throw new BusyError(rival.owner, this.wanted.owner);
        await backOff(round++, undefined, 20, 200);
      }
    }
    // Others pass over an entry that has run out.
    await entry.confirm();
  }

  private async findRivals(): Promise<Rival[]> {
    const ours = this.wanted.claims.map(shorten);
    const keys: string[] = [];
    for await (const found of listAll(this.store, { prefix: '', signal: AbortSignal.timeout(LOCK_MS) })) {
      const [name = '', ...claims] = keyOf(found).split('.');
      const isYoung = Date.now() - Number.parseInt(name, 36) < YOUNG_MS;
      const isApart = isYoung && claims.length > 0 && !overlap(claims.map(decodeClaim), ours);
      if (keyOf(found) !== this.entry.key && !isApart) keys.push(keyOf(found));
    }
    const others = await pMap(keys, (key) => this.read(key), { concurrency: 32 });
    return others.filter((other): other is Rival => other !== undefined && overlap(other.claims, this.wanted.claims));
  }

  /** Gives nothing for an entry that has gone. It removes one that has run out. */
  private async read(key: string): Promise<Rival | undefined> {
    // A record that was renewed while it was on its way here must not be taken for one that has run out.
    const askedAt = Date.now();
    const record = await lockRecords.read(this.store, key, { signal: AbortSignal.timeout(LOCK_MS) });
    if (record && record.expiresAt > askedAt) return { ...record, key };
    if (record) await removeLock(this.store, key);
    return undefined;
  }
}

class BusyError extends AfsError {
  constructor(holder: string | undefined, waiter: string | undefined) {
    const isRetry = waiter !== undefined && holder === waiter;
    super(
      isRetry ? 'outcome_unknown' : 'conflict',
      isRetry
        ? 'An earlier try of this request is still running. Send it again to learn how it ends.'
        : 'A move, copy, delete, restore, merge, purge or undo of some of the same files is still running, so this one did not start. Try again when that has ended.',
    );
  }
}
