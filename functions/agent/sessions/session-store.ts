import { pMapIterable } from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, badCursorError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { type Clock, DAY_MS } from '../../core/clock.js';
import { swap } from '../../storage/compare-and-swap.js';
import { keyOf } from '../../storage/listing.js';
import type { ObjectStore, StoredObject } from '../../storage/object-store.js';
import { extendTrail } from '../../storage/write-trail.js';
import { type Session, sessionKeys, sessionRecords } from './records.js';

export interface Viewer {
  subject: string;
  /** Sees the sessions of others too. */
  privileged: boolean;
}

interface SessionPage {
  sessions: Session[];
  nextCursor?: string;
}

/** Each record costs a request to learn whose it is, so one page looks at no more than this. */
const MAX_SCANNED = 100;

const noSessionError = (id: string): AfsError =>
  new AfsError(
    'not_found',
    `There is no session ${quote(id)} for this key: it may have expired. Leave the id out to begin a new one.`,
  );

export const busyError = (): AfsError =>
  new AfsError('conflict', 'A turn is running in this session. Wait for its end, or cancel it.');

export const sees = (viewer: Viewer, session: Session): boolean =>
  viewer.privileged || session.owner === viewer.subject;

/** To a caller who may not see it, a session does not exist. */
export function visibleTo(viewer: Viewer, id: string, session: Session | null): Session {
  if (!session || !sees(viewer, session)) throw noSessionError(id);
  return session;
}

/** One tenant's sessions. One that has been idle for too long is gone, whether or not its record is. */
export class SessionStore {
  constructor(
    readonly state: ObjectStore,
    readonly clock: Clock,
    private readonly days: number,
  ) {}

  expiresAt(session: Session): number {
    return session.updatedAt + this.days * DAY_MS;
  }

  isHeld(session: Session): boolean {
    return session.lease !== undefined && session.lease.expiresAt > this.clock();
  }

  async read(id: string, { signal }: CallOptions = {}): Promise<Session | null> {
    return this.decode(await this.state.get(sessionKeys.session(id), { signal }));
  }

  /**
   * Applies `change` atomically; it gives `undefined` to leave the record alone. The answer holds the object as it
   * was left, to pass as `assume` next time, which saves a read.
   */
  async update(
    id: string,
    change: (current: Session | null) => Promise<Session | undefined> | Session | undefined,
    { signal, assume }: CallOptions & { assume?: StoredObject | null } = {},
  ): Promise<{ applied: boolean; object?: StoredObject }> {
    const key = sessionKeys.session(id);
    const read = (signal: AbortSignal) => this.state.get(key, { signal });
    let sent: Pick<StoredObject, 'body' | 'metadata'> | undefined;
    const { applied, written } = await swap(this.state, key, { read, assume, signal }, async (current, { writeId }) => {
      const next = await change(this.decode(current));
      const encoded = next && sessionRecords.encode(next);
      sent = encoded && { body: encoded.body, metadata: extendTrail(current, writeId) };
      return encoded;
    });
    if (!sent || !written?.etag) return { applied };
    const { etag, versionId } = written;
    return { applied, object: { ...sent, key, etag, versionId, size: sent.body.length, modifiedAt: new Date() } };
  }

  /** The service's own ids sort newest first. A page may be short, or empty, and still have a next. */
  async list(viewer: Viewer, query: CallOptions & { cursor?: string; limit?: number }): Promise<SessionPage> {
    const { cursor, limit = 20, signal } = query;
    if (cursor !== undefined && !/^[\w.-]{1,64}\.json$/.test(cursor)) {
      throw badCursorError();
    }
    const prefix = sessionKeys.sessions;
    const page = await this.state.list({ prefix, after: cursor && prefix + cursor, limit: MAX_SCANNED, signal });
    const load = async (key: string) => ({ key, session: this.decode(await this.state.get(key, { signal })) });
    const sessions: Session[] = [];
    let last: string | undefined;
    for await (const { key, session } of pMapIterable(page.objects.map(keyOf), load, { concurrency: 16 })) {
      if (sessions.length === limit) return { sessions, nextCursor: last };
      if (session && sees(viewer, session)) sessions.push(session);
      last = key.slice(prefix.length);
    }
    return { sessions, nextCursor: page.next?.slice(prefix.length) };
  }

  /** Removes a session for good, old versions included. The record goes last, so a second call finishes the job. */
  async purge(id: string, options: CallOptions = {}): Promise<void> {
    await this.state.purgeAll(sessionKeys.pages(id), options);
    await this.state.purge(sessionKeys.session(id), options);
  }

  private decode(object: StoredObject | null): Session | null {
    const session = object && sessionRecords.decode(object.body);
    return session && this.expiresAt(session) > this.clock() ? session : null;
  }
}
