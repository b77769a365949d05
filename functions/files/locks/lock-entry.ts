import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import { swap } from '../../storage/compare-and-swap.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';

/** One thing that is locked. Two claims overlap if one's name starts with the other's. */
export interface Claim {
  name: string;
  /** Others may hold a shared claim on the same thing. */
  shared?: boolean;
}

export interface LockRecord {
  claims: Claim[];
  /** Names the work, so that its next request can be told from a stranger's. */
  owner?: string;
  /** Its place in the queue. One that has found nobody ahead of it, or has yet to look, has none. */
  ticket?: number;
  expiresAt: number;
  /** The holder has stopped, and keeps the lock only for the next request of the same work. */
  paused?: boolean;
}

export const lockRecords = new RecordKind<LockRecord>('lock', 1);

/** The lock of a process that has died is free after this long. */
export const LOCK_MS = 10_000;
const RENEW_MS = 2500;
/** No write is sent with less of the lock left than this, which is the time that S3 is given to answer. */
const WRITE_MS = 5000;

const briefly = (): CallOptions => ({ signal: AbortSignal.timeout(LOCK_MS) });

/** One request's stored claims. They are renewed while it lives, and run out when it dies. */
export class LockEntry {
  private timer?: ReturnType<typeof setInterval>;
  private renewal?: Promise<void>;
  private expiresAt = 0;
  private writes = 0;
  /** An entry that was written once is removed with one request. */
  private onlyVersion?: { versionId?: string };

  constructor(
    private readonly store: ObjectStore,
    readonly key: string,
    private record: Pick<LockRecord, 'claims' | 'owner' | 'ticket'>,
  ) {}

  async enter(): Promise<void> {
    this.expiresAt = await this.write((stored) => stored === null);
    this.keepRenewing();
  }

  /** Takes over a paused entry, which lasts until `expiresAt`. It gives false if that has run out or been taken. */
  async resume(expiresAt: number): Promise<boolean> {
    const renewed = await this.write((stored) => stored?.paused === true).catch(ignoring('unavailable'));
    if (renewed === undefined) return false;
    if (Date.now() >= expiresAt) return this.leave().then(() => false);
    this.expiresAt = renewed;
    this.keepRenewing();
    return true;
  }

  async takeTicket(ticket: number): Promise<void> {
    await this.renewal;
    this.record = { ...this.record, ticket };
    await this.renew();
  }

  /** Must be awaited before each write that the lock protects. It throws if the lock has run out. */
  async confirm(): Promise<void> {
    if (this.expiresAt - Date.now() < WRITE_MS) await this.renew();
    if (this.expiresAt - Date.now() < WRITE_MS) throw lapsedError();
  }

  /** Leaves the lock to run out by itself. */
  async pause(): Promise<void> {
    await this.stopRenewing();
    await this.write(isStored, true).catch(ignoring());
    // One that has run out may be somebody else's by now, so the next request must not take it over.
    if (Date.now() >= this.expiresAt) await this.leave();
  }

  /** If this fails, the lock runs out by itself. */
  async leave(): Promise<void> {
    await this.stopRenewing();
    const { store, key, onlyVersion } = this;
    if (!onlyVersion || this.writes > 1) return removeLock(store, key);
    const { versionId } = onlyVersion;
    const removal = versionId
      ? store.purge(key, { versionIds: [versionId], areAll: true, ...briefly() })
      : store.delete(key, briefly());
    await removal.catch(() => removeLock(store, key));
  }

  private keepRenewing(): void {
    this.timer = setInterval(() => this.renew().catch(() => {}), RENEW_MS).unref();
  }

  private async stopRenewing(): Promise<void> {
    clearInterval(this.timer);
    await this.renewal?.catch(() => {});
  }

  private renew(): Promise<void> {
    const extend = async () => {
      if (Date.now() >= this.expiresAt) throw lapsedError();
      const expiresAt = await this.write(isStored).catch((cause) => Promise.reject(lapsedError(cause)));
      // If it ran out before the renewal landed, somebody else may have taken the lock in between.
      if (Date.now() >= this.expiresAt) throw lapsedError();
      this.expiresAt = expiresAt;
    };
    this.renewal ??= extend().finally(() => (this.renewal = undefined));
    return this.renewal;
  }

  /** Writes the entry if `expects` holds for the stored one, and gives the time at which it then runs out. */
  private async write(expects: (stored: LockRecord | null) => boolean, paused?: boolean): Promise<number> {
    const { store, key } = this;
    const assume = this.writes++ === 0 && expects(null) ? null : undefined;
    const expiresAt = Date.now() + LOCK_MS;
    const read = (signal: AbortSignal) => store.get(key, { signal });
    const { applied, written } = await swap(store, key, { read, assume, ...briefly() }, (stored) =>
      expects(stored && lockRecords.decode(stored.body))
        ? lockRecords.encode({ ...this.record, paused, expiresAt })
        : undefined,
    );
    if (!applied) throw lapsedError();
    this.onlyVersion = assume === null ? written : undefined;
    return expiresAt;
  }
}

const isStored = (stored: LockRecord | null): boolean => stored !== null;

/** Removes its versions too, since delete markers would make each later listing of the locks slower. It never fails. */
export async function removeLock(store: ObjectStore, key: string): Promise<void> {
  await store
    .purge(key, briefly())
    .catch(() => lockRecords.delete(store, key, briefly()))
    .catch(() => {});
}

const lapsedError = (cause?: unknown): AfsError =>
  new AfsError('unavailable', 'Storage was out of reach for too long to keep the files locked. Try again.', { cause });
