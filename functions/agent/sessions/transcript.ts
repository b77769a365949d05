import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { DAY_MS } from '../../core/clock.js';
import { swap } from '../../storage/compare-and-swap.js';
import { lastTurn, type PageRef, pageRecords, type Session, sessionKeys, type Turn } from './records.js';
import type { SessionStore } from './session-store.js';

const PAGE_TURNS = 10;
const PAGE_CHARACTERS = 64 * 1024;
const MAX_PAGES_AT_ONCE = 8;
const ANSWER_CHARACTERS = 4_000_000;
/** Allows for instances whose clocks differ. */
const CLOCK_SKEW_MS = 60_000;

const dayOf = (time: number): number => Math.floor(time / DAY_MS);

/**
 * Keeps the session's record small by moving ended turns to a page, and keeps old pages alive. A lifecycle rule counts
 * whole UTC days from an object's last write, so a page that is written again once on each day of use goes no sooner
 * than its session. A page's key names its turns, which no longer change, so a holder that lost its lease does no harm.
 */
export async function archiveTurns({ state, clock }: SessionStore, session: Session, { signal }: CallOptions) {
  const now = clock();
  const write = async (page: PageRef, turns?: Turn[]) => {
    const key = sessionKeys.page(session, page);
    const read = (signal: AbortSignal) => state.get(key, { signal });
    await swap(state, key, { read, assume: turns && null, signal }, (current) => {
      const kept = turns ? { turns } : current && pageRecords.decode(current.body);
      return kept ? pageRecords.encode(kept) : undefined;
    });
    page.writtenAt = now;
  };
  const ended = session.turns.slice(0, -1);
  const [first] = ended;
  if (first && (ended.length >= PAGE_TURNS || JSON.stringify(ended).length > PAGE_CHARACTERS)) {
    const page = { first: first.number, last: first.number + ended.length - 1, writtenAt: now };
    await write(page, ended);
    session.pages.push(page);
    session.turns = [lastTurn(session)];
  }
  const aging = session.pages.filter((page) => dayOf(page.writtenAt) < dayOf(now));
  await pMap(aging, (page) => write(page), { concurrency: 16 });
}

/** The session's turns, newest first, from the pages that `wanted` picks. */
export async function* readTurnsNewestFirst(
  store: SessionStore,
  session: Session,
  wanted: (page: PageRef) => boolean,
  { signal, pagesAtOnce = 1 }: CallOptions & { pagesAtOnce?: number },
) {
  yield* session.turns.toReversed();
  const read = (page: PageRef) => pageRecords.read(store.state, sessionKeys.page(session, page), { signal });
  for (const unread = session.pages.filter(wanted).reverse(); unread.length > 0; ) {
    for (const page of await Promise.all(unread.splice(0, pagesAtOnce).map(read))) yield* page?.turns.reverse() ?? [];
  }
}

/** The last turns before the one numbered `before`, oldest first. */
export async function readTurns(
  store: SessionStore,
  session: Session,
  { before = Number.POSITIVE_INFINITY, limit = 50, signal }: CallOptions & { before?: number; limit?: number },
): Promise<{ turns: Turn[]; more: boolean }> {
  const turns: Turn[] = [];
  let size = 0;
  const pagesAtOnce = Math.min(Math.ceil(limit / PAGE_TURNS), MAX_PAGES_AT_ONCE);
  for await (const turn of readTurnsNewestFirst(store, session, (page) => page.first < before, {
    signal,
    pagesAtOnce,
  })) {
    if (turn.number >= before) continue;
    turns.unshift(turn);
    size += JSON.stringify(turn).length;
    if (turns.length === limit || size > ANSWER_CHARACTERS) return { turns, more: turn.number > 1 };
  }
  return { turns, more: false };
}

/** A turn that began no earlier than `since`. */
export async function findTurn(store: SessionStore, session: Session, id: string, since: number, options: CallOptions) {
  for await (const turn of readTurnsNewestFirst(store, session, () => true, options)) {
    if (turn.id === id) return turn;
    if (turn.createdAt < since - CLOCK_SKEW_MS) break;
  }
  return undefined;
}
