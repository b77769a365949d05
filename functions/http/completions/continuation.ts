import type { CompletionMessage } from '../../../common/contract/completions.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Message } from '../../agent/messages.js';
import type { Usage } from '../../agent/models/model.js';
import type { TurnOptions } from '../../agent/sessions/records.js';
import { sees } from '../../agent/sessions/session-store.js';
import { pendingCalls } from '../../agent/sessions/turn-states.js';
import type { ReadyTurn, TurnHost } from '../../agent/turns/run.js';
import { answerToolCalls, matchResults } from '../../agent/turns/tool-results.js';
import { textOf } from './history.js';
import { toImageRefs } from './images.js';

/*
 * OpenAI's API has no sessions, but every client sends a call's id back with its result. So the id that the caller is
 * given names the session, and the call's place among those of the session's first turn.
 */

export const formatCallId = (sessionId: string, place: number): string => `call_${sessionId}_${place}`;

const CALL_ID = /^call_([a-z0-9]{24})_\d{1,6}$/;

export interface AcceptedTurn {
  turn: ReadyTurn;
  host: TurnHost;
  /** The request has an idempotency key or a call's id, so its retry finds this turn. */
  isNamed: boolean;
  /** What earlier requests of the turn have already reported. */
  reported: Usage;
}

interface Request {
  messages: CompletionMessage[];
  history: Message[];
  options: TurnOptions;
}

/** The first turn of the session, and its step that made the call, if this caller may see them. */
async function findCall(host: TurnHost, sessionId: string, callId: string, options: CallOptions) {
  const stored = await host.sessions.read(sessionId, options);
  const turn = stored && sees(host.viewer, stored) ? stored.turns.find(({ number }) => number === 1) : undefined;
  const calls = (turn?.steps ?? [])
    .flatMap((step) => step.calls.map((call) => ({ step, call })))
    .map((made, place) => ({ ...made, id: formatCallId(sessionId, place) }))
    .filter(({ call }) => call.forCaller);
  const step = calls.find(({ id }) => id === callId)?.step;
  return turn && step && { turn, step, calls };
}

/** If the request answers calls that this service handed out, it takes their turn on. Otherwise it gives nothing. */
export async function continueTurn(
  host: TurnHost,
  { messages, history, options }: Request,
  { signal }: CallOptions,
): Promise<AcceptedTurn | undefined> {
  const last = messages.findLast(({ role }) => role === 'tool' || role === 'assistant');
  const sessionId = last?.role === 'tool' && CALL_ID.exec(last.tool_call_id)?.[1];
  if (!sessionId) return undefined;
  const found = await findCall(host, sessionId, last.tool_call_id, { signal });
  const followUp = history.slice(history.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (followUp.length > 0) {
    // A user's message that comes with the results joins their turn. One that comes later begins a turn of its own.
    const waits = found && pendingCalls(found.turn).some((call) => found.step.calls.includes(call));
    if (!waits && JSON.stringify(found?.step.followUp) !== JSON.stringify(followUp)) return undefined;
  }
  if (!found) {
    // Starting afresh from the messages could repeat writes that they do not show.
    throw new AfsError(
      'invalid_request',
      `The call ${quote(last.tool_call_id)} is unknown: its session has ended or belongs to another key. ` +
        "Add a user's message to begin a new turn.",
    );
  }
  const { turn, step, calls } = found;
  const asked = calls.filter((made) => made.step === step);
  const given = messages.flatMap((message) =>
    message.role === 'tool' && asked.some(({ id }) => id === message.tool_call_id)
      ? { id: message.tool_call_id, text: textOf(message), images: toImageRefs(message) }
      : [],
  );
  const results = [...matchResults(asked, given)].map(([{ call }, result]) => ({ ...result, id: call.id }));
  // The caller runs its own loop, so each request has the whole allowance of steps.
  const maxSteps = turn.steps.length + (options.maxSteps ?? LIMITS.turnModelCalls);
  const answer = { results, followUp, options: { ...options, maxSteps } };
  return {
    turn: await answerToolCalls(host, sessionId, answer, { signal }),
    host,
    isNamed: true,
    reported: step.usageAtPause ?? turn.usage,
  };
}
