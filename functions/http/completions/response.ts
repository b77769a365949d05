import type { ChatAnswer, ChatEvent } from '../../../common/contract/chat.js';
import type { Completion, CompletionRequest } from '../../../common/contract/completions.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { hasLeftChanges } from '../../agent/turns/rollback.js';
import type { RunOptions } from '../../agent/turns/run.js';
import { settleTurn } from '../../agent/turns/settle.js';
import { awaitAnswer, idHeaders, reportInterruption, type TurnContext } from '../chat/turn-response.js';
import { cutAtStop, openAiErrorResponse, toChoice, toTurnSummary, toUsage } from './answer.js';
import { ChunkStream } from './chunk-stream.js';
import type { AcceptedTurn } from './continuation.js';
import { RetryRefused } from './equal-requests.js';
import { isHeldBack, listStops } from './request.js';

/** Has the turn stop while its answer can still be sent. A client that the gateway drops would run it a second time. */
function beforeGatewayDrops({ platform, services }: TurnContext): TurnContext {
  const { deadline = Number.POSITIVE_INFINITY, firstByteDeadline = deadline } = platform;
  return { services, platform: { ...platform, deadline: Math.min(deadline, firstByteDeadline) } };
}

/** Runs the turn, and answers whole or as a stream. The turn stops if the client hangs up. */
export async function completionResponse(
  accepted: AcceptedTurn,
  context: TurnContext & { request: Request },
  body: CompletionRequest,
): Promise<Response> {
  const { turn, isNamed, reported } = accepted;
  const model = body.model || (context.services.chat.models[0] as string);
  const head = { id: `chatcmpl-${randomId(24)}`, created: Math.floor(Date.now() / 1000), model };
  const run = (options: Omit<RunOptions, 'deadline'>) => {
    const outcome = runToOutcome(accepted, body.stream || isNamed ? context : beforeGatewayDrops(context), options);
    context.platform.waitUntil?.(outcome);
    return outcome.then((answer) => (isAfsError(answer) ? answer : cutAtStop(answer, listStops(body))));
  };
  if (!body.stream) {
    const headers = idHeaders(turn);
    const answer = await run({ hangUp: context.request.signal });
    if (isAfsError(answer)) return openAiErrorResponse(answer, headers);
    const rest = { choices: [toChoice(answer)], usage: toUsage(answer, reported), turn: toTurnSummary(answer) };
    return Response.json({ ...head, object: 'chat.completion', ...rest } satisfies Completion, { headers });
  }
  return new Promise((respond) => {
    const cancelled = new AbortController();
    const chunks = new ChunkStream(head, turn, respond, () => cancelled.abort());
    const showsText = !isHeldBack(body);
    const onEvent = (event: ChatEvent) => {
      if (event.type === 'tool_call') chunks.open();
      if (showsText) chunks.show(event);
    };
    void run({ onEvent, hangUp: AbortSignal.any([context.request.signal, cancelled.signal]) }).then((answer) => {
      if (isAfsError(answer)) chunks.fail(answer);
      else chunks.finish(answer, body.stream_options?.include_usage ? toUsage(answer, reported) : undefined);
    });
  });
}

/** Gives the turn's answer, or the error that its client is told. It never throws. */
async function runToOutcome(
  { turn, host, isNamed }: AcceptedTurn,
  context: TurnContext,
  options: Omit<RunOptions, 'deadline'>,
): Promise<ChatAnswer | AfsError> {
  let error: AfsError;
  try {
    const answer = await awaitAnswer(turn, context, options);
    if (!answer.error) return answer;
    error = new AfsError(answer.error.code, answer.error.message);
  } catch (thrown) {
    error = reportInterruption(turn, context, thrown);
  }
  // A run that storage cut short has left its turn to be undone. If that fails here too, a retry does it.
  const signal = AbortSignal.timeout(context.services.requestMs);
  const found = await settleTurn(host, turn, { abandons: () => true, pings: () => false, signal }).catch(() => {});
  const stored = found?.turn.status === 'failed' && found.turn.error;
  if (!stored) return error;
  const { rollback } = found.turn;
  // A retry with a key resumes a turn whose changes all remain. Any other retry would make them again.
  const resumes = rollback === 'refused' && isNamed;
  if (hasLeftChanges(found.turn) && !resumes) return new RetryRefused(stored.message);
  return new AfsError(stored.code, stored.message);
}
