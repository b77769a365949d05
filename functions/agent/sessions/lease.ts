import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import type { StoredObject } from '../../storage/object-store.js';
import { lastTurn, type Session, sessionKeys } from './records.js';
import type { SessionStore } from './session-store.js';

const LEASE_MS = 30_000;
const WATCH_MS = 1000;

const lostError = () =>
  new AfsError('conflict', 'This turn lost its hold on the session to another request. Read the session to see it.');

/**
 * The right to change a session. It is renewed while the holder lives, and runs out when it dies. Every save checks
 * the token in the same conditional write, so a holder that was only slow cannot write over its successor.
 */
export class Lease {
  /** Is called when the turn is cancelled or the lease is lost. */
  onAbort?: () => void;
  /** Says whether the holder still works toward an answer. It answers pings only while it does. */
  isAtWork = (): boolean => true;
  private readonly timer: ReturnType<typeof setInterval>;
  private watching = false;
  private lost = false;
  private released = false;
  private renewedAt: number;

  private constructor(
    private readonly store: SessionStore,
    readonly session: Session,
    private readonly token: string,
    private object: StoredObject | undefined,
  ) {
    this.renewedAt = store.clock();
    this.timer = setInterval(() => void this.watch(), WATCH_MS).unref();
  }

  /**
   * Takes the lease and saves the session that `decide` gives, in one write. `decide` gives `undefined` to take no
   * lease, and must not give a session that is held. It runs again if another write came first.
   */
  static async claim(
    store: SessionStore,
    id: string,
    decide: (current: Session | null) => Promise<Session | undefined> | Session | undefined,
    options: CallOptions & { assume?: null },
  ): Promise<Lease | undefined> {
    const token = randomId();
    let session: Session | undefined;
    const change = async (current: Session | null) => {
      session = await decide(current);
      const now = store.clock();
      return session && Object.assign(session, { updatedAt: now, lease: { token, expiresAt: now + LEASE_MS } });
    };
    const { applied, object } = await store.update(id, change, options);
    return applied && session ? new Lease(store, session, token, object) : undefined;
  }

  /**
   * Asks the holder for a sign of life, which comes sooner than the end of a dead holder's lease. It gives the number
   * that the inbox's `pingsAnswered` then reaches.
   */
  static async ping(store: SessionStore, id: string, options: CallOptions): Promise<number> {
    let pings = 0;
    const change = (session: Session | null) => {
      pings = (session?.inbox.pings ?? 0) + 1;
      return session ? { ...session, inbox: { ...session.inbox, pings } } : undefined;
    };
    await store.update(id, change, options);
    return pings;
  }

  get cancelled(): boolean {
    return this.session.inbox.cancelTurn === lastTurn(this.session).id;
  }

  check(): void {
    if (this.lost) throw lostError();
  }

  /** `change` alters the session within the write, where it sees the inbox as it then is. It may run again. */
  save(change?: (session: Session) => void): Promise<void> {
    return this.write(() => {
      change?.(this.session);
      return { ...this.session, updatedAt: this.store.clock() };
    });
  }

  /** Saves, and lets go. If that fails, the lease runs out by itself. */
  async release(): Promise<void> {
    this.released = true;
    clearInterval(this.timer);
    await this.save();
  }

  private async write(build: (stored: Session) => Session): Promise<void> {
    this.check();
    const now = this.store.clock();
    const lease = this.released ? undefined : { token: this.token, expiresAt: now + LEASE_MS };
    const change = (stored: Session | null) => ({ ...build(this.adopt(stored)), lease });
    this.object = (await this.store.update(this.session.id, change, { assume: this.object })).object;
    this.renewedAt = now;
  }

  /** Checks that the stored record still has this lease, and takes in what others have left in its inbox. */
  private adopt(stored: Session | null): Session {
    if (stored?.lease?.token !== this.token) {
      this.lost = true;
      clearInterval(this.timer);
      this.onAbort?.();
      throw lostError();
    }
    this.session.inbox = stored.inbox;
    if (this.cancelled) this.onAbort?.();
    else if (this.isAtWork()) stored.inbox.pingsAnswered = stored.inbox.pings;
    return stored;
  }

  /** Renews the lease, and looks for a cancel or a ping that another request has left. */
  private async watch(): Promise<void> {
    if (this.watching) return;
    this.watching = true;
    try {
      const due = this.store.clock() - this.renewedAt > LEASE_MS / 3;
      const head = due ? null : await this.store.state.head(sessionKeys.session(this.session.id));
      if (!this.released && (due || head?.etag !== this.object?.etag)) await this.write((stored) => stored);
    } catch {
      // The next tick tries again, and the turn's next save reports a failure that lasts.
    } finally {
      this.watching = false;
    }
  }
}
