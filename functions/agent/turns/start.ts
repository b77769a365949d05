import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { newestFirst, randomId } from '../../../common/ids.js';
import type { Attached } from '../attachments.js';
import { clip, estimateTokens, type Message } from '../messages.js';
import { Lease } from '../sessions/lease.js';
import { lastTurn, type Session, type Turn, type TurnOptions } from '../sessions/records.js';
import { busyError } from '../sessions/session-store.js';
import { findTurn } from '../sessions/transcript.js';
import { PAUSES, readPause } from '../sessions/turn-states.js';
import { retryTurn, sessionToContinue } from './resume.js';
import type { ReadyTurn, TurnHost } from './run.js';
import { runTurn, runTurnKeepingLease } from './run-turn.js';

interface TurnRequest {
  sessionId: string;
  /** `new`: the session's id was just made. `existing`: the session must exist. `any`: it is made if missing. */
  expect: 'new' | 'existing' | 'any';
  turnId: string;
  /** When an earlier try of this request came, if one did. */
  firstTriedAt?: number;
  message: string;
  /** For a new session whose caller keeps the conversation: all of it, with the message. */
  history?: Message[];
  /** The turn is undone if it fails before its first answer. */
  undoOnFailure?: boolean;
  /** Reads the files that go with the message. A retry does not, since the turn may have changed them. */
  attach?(options: TurnOptions): Promise<Attached>;
  /** Gives the turn's options, from those of the session's last turn. It may refuse them. */
  options(previous: TurnOptions | undefined): TurnOptions;
}

export const newSessionId = (now: number): string => newestFirst(now) + randomId(15);

const TITLE_BYTES = 100;

function newSession({ viewer, sessions }: TurnHost, { sessionId, message, history = [] }: TurnRequest): Session {
  const now = sessions.clock();
  return {
    id: sessionId,
    incarnation: randomId(8),
    owner: viewer.subject,
    restricted: !viewer.privileged,
    title: clip(message.trim().replace(/\s+/g, ' '), TITLE_BYTES),
    createdAt: now,
    updatedAt: now,
    usage: { inputTokens: 0, outputTokens: 0 },
    inbox: { notices: [], toldUndos: [] },
    context: [...history],
    pages: [],
    turns: [],
  };
}

/** Adds the turn, with the notices that wait in the inbox. Called again by a retried save, it still adds one. */
function addTurn(host: TurnHost, session: Session, request: TurnRequest, attached?: Attached): void {
  const { turnId, message, history, options } = request;
  if (session.turns.at(-1)?.id === turnId) {
    session.turns.pop();
    session.context.pop();
  }
  const previous = session.turns.at(-1);
  const { notices } = session.inbox;
  const turn: Turn = {
    id: turnId,
    number: (previous?.number ?? 0) + 1,
    createdAt: host.sessions.clock(),
    message,
    attachments: attached?.paths,
    attachedFiles: attached?.files,
    notices,
    options: options(previous?.options),
    status: 'running',
    rollback: request.undoOnFailure ? 'armed' : undefined,
    steps: [],
    decisions: {},
    recoveries: 0,
    changes: [],
    warnings: [...(attached?.warnings ?? [])],
    usage: { inputTokens: 0, outputTokens: 0 },
  };
  session.turns.push(turn);
  const text = [...notices.map((notice) => `[${notice}]`), attached?.text, message].filter(Boolean).join('\n\n');
  const images = attached?.images.length ? attached.images : undefined;
  if (!history) session.context.push({ role: 'user', text, ...(images && { images }) });
  session.inbox = { ...session.inbox, notices: [] };
}

function checkLength({ contextTokens }: TurnHost, message: string): void {
  const tokens = estimateTokens(message);
  if (tokens <= contextTokens) return;
  throw new AfsError(
    'too_large',
    `The message has about ${tokens} tokens, and the model is given at most ${contextTokens}. ` +
      'Save the text as a file, and name the file in the message.',
  );
}

/**
 * Stores a new turn and takes the session's lease, in one write. If an earlier try of the request stored the turn, it
 * gives that one. A refusal changes nothing.
 */
export async function startTurn(host: TurnHost, request: TurnRequest, { signal }: CallOptions): Promise<ReadyTurn> {
  const { sessions } = host;
  const { sessionId, turnId, expect, firstTriedAt } = request;
  checkLength(host, request.message);
  // The budget is read alongside the session, and awaited once it is known that the turn is new.
  const budget = host.meter?.check();
  budget?.catch(() => {});

  let found: Turn | undefined;
  let attached: Attached | undefined;
  const decide = async (current: Session | null) => {
    const session =
      current || expect === 'existing' ? sessionToContinue(host, sessionId, current) : newSession(host, request);
    found =
      firstTriedAt === undefined
        ? session.turns.find((turn) => turn.id === turnId)
        : await findTurn(sessions, session, turnId, firstTriedAt, { signal });
    if (found) return undefined;
    if (sessions.isHeld(session)) throw busyError();
    const last = session.turns.at(-1);
    const pause = last && readPause(last);
    if (pause) {
      const { waitsFor } = PAUSES[pause.kind];
      throw new AfsError('conflict', `The last turn of this session waits for ${waitsFor}. Answer it, or cancel it.`);
    }
    await budget;
    // Whatever can refuse the turn does so now, even if the turn is added later.
    const options = request.options(last?.options);
    attached ??= await request.attach?.(options);
    // A running turn with no lease was interrupted. `run` below ends it first, and adds the new turn then.
    if (last?.status === 'running') last.recoveries++;
    else addTurn(host, session, request, attached);
    return session;
  };
  const lease = await Lease.claim(sessions, sessionId, decide, { signal, assume: expect === 'new' ? null : undefined });
  if (!lease) return retryTurn(host, sessionId, found as Turn);
  return {
    sessionId,
    turnId,
    run: async (options) => {
      if (lastTurn(lease.session).id !== turnId) {
        const cancelledBefore = lease.session.inbox.cancelTurn;
        await runTurnKeepingLease(host, lease, { deadline: options.deadline, recovering: true, superseded: true });
        const begin = (session: Session) => {
          addTurn(host, session, request, attached);
          // A cancel that came meanwhile found only the interrupted turn, and was meant for this one.
          if (session.inbox.cancelTurn !== cancelledBefore) session.inbox.cancelTurn = turnId;
        };
        await lease.save(begin).catch(async (error) => {
          await Promise.allSettled([lease.release()]);
          throw error;
        });
      }
      return runTurn(host, lease, options);
    },
  };
}
