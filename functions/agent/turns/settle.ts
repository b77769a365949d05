import { type CallOptions, sleep } from '../../../common/deadline.js';
import { LIMITS } from '../../../common/limits.js';
import { Lease } from '../sessions/lease.js';
import type { Session, Turn } from '../sessions/records.js';
import type { TurnHost } from './run.js';
import { runTurn } from './run-turn.js';

const POLLS = 40;
const POLL_MS = 125;

export interface TurnRef {
  sessionId: string;
  turnId: string;
}

export interface FoundTurn {
  session: Session;
  turn: Turn;
  /** The turn is held by a process that gave no sign of working on it. That process is undoing it, or has died. */
  isSilent?: boolean;
}

interface SettleOptions extends CallOptions {
  /** Says whether to end and undo this turn, which was interrupted before it gave an answer. */
  abandons(turn: Turn): boolean;
  /** Says whether to find out if the process that holds this turn is still working on it. */
  pings(turn: Turn): boolean;
}

/**
 * Waits a few seconds until a turn that has not answered its client has either ended or is known to be running in some
 * process, and gives it. It gives nothing if the turn is not in its session's record.
 */
export async function settleTurn(
  host: TurnHost,
  { sessionId, turnId }: TurnRef,
  { abandons, pings, signal }: SettleOptions,
): Promise<FoundTurn | undefined> {
  const { sessions } = host;
  let ping: number | undefined;
  for (let poll = 0; ; poll++) {
    const session = await sessions.read(sessionId, { signal });
    const turn = session?.turns.find(({ id }) => id === turnId);
    if (!session || !turn) return undefined;
    const isHeld = sessions.isHeld(session);
    const isAtWork = isHeld && ping !== undefined && (session.inbox.pingsAnswered ?? 0) >= ping;
    const isOpen = turn.status === 'running' && turn.rollback !== undefined;
    if (!isOpen || isAtWork || !(isHeld ? pings(turn) : abandons(turn))) return { session, turn };
    if (poll === POLLS) return { session, turn, isSilent: true };

    if (!isHeld) await abandonTurn(host, { sessionId, turnId }, { signal });
    else if (ping === undefined) ping = await Lease.ping(sessions, sessionId, { signal });
    else await sleep(POLL_MS, signal);
  }
}

/** Runs an interrupted turn as one whose client has hung up. So it writes nothing new, fails, and is undone. */
async function abandonTurn(host: TurnHost, { sessionId, turnId }: TurnRef, options: CallOptions): Promise<void> {
  const decide = (session: Session | null) => {
    const turn = session?.turns.find(({ id }) => id === turnId);
    if (!session || turn?.status !== 'running' || !turn.rollback || host.sessions.isHeld(session)) return undefined;
    turn.recoveries++;
    return session;
  };
  const lease = await Lease.claim(host.sessions, sessionId, decide, options);
  const deadline = Date.now() + LIMITS.requestMs;
  if (lease) await runTurn(host, lease, { deadline, recovering: true, hangUp: AbortSignal.abort() });
}
