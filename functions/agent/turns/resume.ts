import { backOff, type CallOptions, sleep } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import { Lease } from '../sessions/lease.js';
import { type Decision, lastTurn, type Session, type Turn } from '../sessions/records.js';
import { busyError, visibleTo } from '../sessions/session-store.js';
import { findTurn } from '../sessions/transcript.js';
import { isPaused, readPause } from '../sessions/turn-states.js';
import { showAnswer } from '../sessions/views.js';
import { isUndone } from './rollback.js';
import type { ReadyTurn, RunOptions, TurnHost } from './run.js';
import { runTurn } from './run-turn.js';

/** The caller's answer to one kind of pause. */
interface PauseAnswer {
  /** Says whether this turn was given the answer before. It throws if the turn was given a contrary one. */
  isRecordedIn(turn: Turn, session: Session): boolean;
  /** Writes the answer into the session's last turn. It throws if the turn is not waiting for it. */
  record(turn: Turn): void;
}

const CANCEL_POLLS = 40;
const CANCEL_POLL_MS = 125;

/**
 * The session, if this caller may run turns in it. A turn runs with its caller's rights, and the session's owner can
 * read all that it saw. So a privileged key must not run one in the session of a restricted key.
 */
export function sessionToContinue({ viewer }: TurnHost, id: string, current: Session | null): Session {
  const session = visibleTo(viewer, id, current);
  if (session.owner === viewer.subject || !session.restricted) return session;
  throw new AfsError(
    'forbidden',
    'This session belongs to a key with narrower rights, and only that key can go on with it. You can read, cancel or delete it.',
  );
}

/** Serves a repeated request: gives the turn's answer, waits for it, or runs an interrupted or failed turn again. */
export function retryTurn(host: TurnHost, sessionId: string, known: Turn): ReadyTurn {
  const { sessions } = host;
  const run = async (options: RunOptions) => {
    const { signal } = options;
    let turn = known;
    if (turn.status !== 'running' && turn.status !== 'failed') return showAnswer(sessionId, turn);
    let recovering = false;
    const decide = async (current: Session | null) => {
      const session = sessionToContinue(host, sessionId, current);
      turn = (await findTurn(sessions, session, known.id, known.createdAt, { signal })) ?? known;
      recovering = turn.status === 'running';
      // A turn that failed while this request waited is not run again. One that had failed before the request came is.
      const goesOn = recovering || (turn.status === 'failed' && known.status === 'failed' && !isUndone(turn));
      if (!goesOn || turn !== lastTurn(session) || sessions.isHeld(session)) return undefined;
      if (recovering) turn.recoveries++;
      else Object.assign(turn, { status: 'running', error: undefined, rollback: turn.rollback && 'armed' });
      return session;
    };
    for (let poll = 0; Date.now() < options.deadline; poll++) {
      const lease = await Lease.claim(sessions, sessionId, decide, { signal });
      if (lease) return runTurn(host, lease, { ...options, recovering });
      if (!recovering) return showAnswer(sessionId, turn);
      await backOff(poll, signal, 50, 2000);
    }
    throw busyError();
  };
  return { sessionId, turnId: known.id, run };
}

/**
 * Resumes a paused turn. The answer is stored in the same write that takes the lease, so the call that waited runs
 * once, however often the answer is sent.
 */
export async function resumeTurn(
  host: TurnHost,
  sessionId: string,
  answer: PauseAnswer,
  options: CallOptions,
): Promise<ReadyTurn> {
  let answered: Turn | undefined;
  const decide = (current: Session | null) => {
    const session = sessionToContinue(host, sessionId, current);
    answered = session.turns.find((turn) => answer.isRecordedIn(turn, session));
    if (answered) return undefined;
    const turn = lastTurn(session);
    answer.record(turn);
    if (host.sessions.isHeld(session)) throw busyError();
    turn.status = 'running';
    return session;
  };
  const lease = await Lease.claim(host.sessions, sessionId, decide, options);
  if (!lease) return retryTurn(host, sessionId, answered as Turn);
  return { sessionId, turnId: lastTurn(lease.session).id, run: (runOptions) => runTurn(host, lease, runOptions) };
}

/** Resumes a turn that is paused for an approval. */
export function answerApproval(host: TurnHost, sessionId: string, decision: Decision, options: CallOptions) {
  const { approvalId, approve, reason } = decision;
  const isRecordedIn = ({ decisions }: Turn) => {
    if (decisions[approvalId] === !approve) {
      throw new AfsError('conflict', `This call was already ${approve ? 'declined' : 'approved'}, and that stands.`);
    }
    return Object.hasOwn(decisions, approvalId);
  };
  const record = (turn: Turn) => {
    const pause = readPause(turn);
    if (pause?.kind !== 'approval' || pause.approval.id !== approvalId) {
      throw new AfsError('not_found', `No approval ${quote(approvalId)} is waiting. Read the session to see what is.`);
    }
    Object.assign(pause.approval, { approved: approve, reason });
    turn.decisions[approvalId] = approve;
  };
  return resumeTurn(host, sessionId, { isRecordedIn, record }, options);
}

/** Stops the open turn, on whichever instance it runs, and waits a few seconds to see it stop. */
export async function cancelTurn(host: TurnHost, sessionId: string, { signal }: CallOptions): Promise<Session> {
  const { sessions, viewer } = host;
  const read = async () => visibleTo(viewer, sessionId, await sessions.read(sessionId, { signal }));
  let session = await read();
  const turnId = lastTurn(session).id;
  const isOpen = (current: Session) => {
    const turn = lastTurn(current);
    return turn.id === turnId && (turn.status === 'running' || isPaused(turn));
  };
  // Leaves the record alone if the turn has ended, or its lease has been taken or released, since the last read.
  const withCancel = (current: Session | null, { held }: { held: boolean }) =>
    current && isOpen(current) && sessions.isHeld(current) === held
      ? { ...current, inbox: { ...current.inbox, cancelTurn: turnId } }
      : undefined;

  for (let poll = 0; poll < CANCEL_POLLS && isOpen(session); poll++) {
    if (!sessions.isHeld(session)) {
      // No process is running the turn, so it is run here. It sees the cancel at once, and stops.
      const lease = await Lease.claim(sessions, sessionId, (current) => withCancel(current, { held: false }), {
        signal,
      });
      const recovering = lease && lastTurn(lease.session).status === 'running';
      if (lease) await runTurn(host, lease, { deadline: Date.now() + LIMITS.requestMs, recovering });
    } else if (session.inbox.cancelTurn === turnId) await sleep(CANCEL_POLL_MS, signal);
    else await sessions.update(sessionId, (current) => withCancel(current, { held: true }), { signal });
    session = await read();
  }
  return session;
}
