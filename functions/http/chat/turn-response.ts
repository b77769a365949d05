import type { ChatAnswer, ChatEvent } from '../../../common/contract/chat.js';
import type { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import type { ReadyTurn, RunOptions } from '../../agent/turns/run.js';
import { describeError } from '../../core/log.js';
import { publicError, STATUS_OF } from '../errors.js';
import type { Platform, Services } from '../services.js';
import { EventStream } from './event-stream.js';

export interface TurnContext {
  platform: Platform;
  services: Services;
}

/** The time left for a write under way and the last save, before the platform ends the invocation. */
const WIND_DOWN_MS = 20_000;

function computeDeadline({ deadline = Number.POSITIVE_INFINITY }: Platform): number {
  const left = deadline - Date.now();
  return Date.now() + Math.min(LIMITS.turnMs, left - Math.min(WIND_DOWN_MS, left / 4));
}

/** Runs the turn within the platform's time limit. Without `hangUp`, it goes on even if the client leaves. */
export function awaitAnswer(turn: ReadyTurn, { platform }: TurnContext, options: Omit<RunOptions, 'deadline'> = {}) {
  const answer: Promise<ChatAnswer> = turn.run({ ...options, deadline: computeDeadline(platform) });
  platform.waitUntil?.(answer.catch(() => {}));
  return answer;
}

/** The ids by which a turn is undone and cancelled. A stream sends them before the turn has done anything. */
export const idHeaders = ({ sessionId, turnId }: Pick<ReadyTurn, 'sessionId' | 'turnId'>): Record<string, string> => ({
  'X-Change-Set': turnId,
  'X-Session-Id': sessionId,
});

/** A failed turn has the status of its error, and its body still tells the session and what was changed. */
export function jsonResponse(answer: ChatAnswer, body: object = answer): Response {
  const { error } = answer;
  return Response.json({ ...body, error }, { status: error ? STATUS_OF[error.code] : 200, headers: idHeaders(answer) });
}

/** Logs why a turn has no outcome, and gives the error that its client is told. */
export function reportInterruption(turn: ReadyTurn, { services }: TurnContext, thrown: unknown): AfsError {
  services.logger.error('turn interrupted', { turnId: turn.turnId, error: describeError(thrown) });
  return publicError(thrown);
}

export async function turnResponse(turn: ReadyTurn, context: TurnContext, streams?: boolean | null): Promise<Response> {
  if (!streams) return jsonResponse(await awaitAnswer(turn, context));
  const send = (event: ChatEvent) => stream.send(`event: ${event.type}`, `data: ${JSON.stringify(event)}`);
  const stream: EventStream = new EventStream(() => send({ type: 'heartbeat' }));
  send({ type: 'turn', sessionId: turn.sessionId, turnId: turn.turnId });
  awaitAnswer(turn, context, { onEvent: send })
    .then(
      (answer) => send({ type: 'done', turn: answer }),
      (thrown) => {
        const { code, message } = reportInterruption(turn, context, thrown);
        send({ type: 'error', error: { code, message } });
      },
    )
    .finally(() => stream.close());
  return stream.response(idHeaders(turn));
}
