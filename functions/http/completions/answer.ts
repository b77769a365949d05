import type { ChatAnswer } from '../../../common/contract/chat.js';
import type { Completion } from '../../../common/contract/completions.js';
import type { AfsError, ErrorCode } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import type { Usage } from '../../agent/models/model.js';
import { jsonIn } from '../../agent/turns/reply-check.js';
import { errorResponse, STATUS_OF } from '../errors.js';
import { formatCallId } from './continuation.js';
import { RetryRefused } from './equal-requests.js';

/* A turn's answer and the service's errors, in OpenAI's shapes. */

const ERROR_TYPES: Partial<Record<ErrorCode, string>> = {
  unauthorized: 'authentication_error',
  forbidden: 'permission_error',
  quota_exceeded: 'insufficient_quota',
  rate_limited: 'rate_limit_error',
};

/** SDKs would retry these for their status, and get the same answer. */
const LASTING: ErrorCode[] = ['quota_exceeded', 'model_not_configured', 'conflict'];

export function errorBody({ code, message }: Pick<AfsError, 'code' | 'message'>) {
  const type = ERROR_TYPES[code] ?? (STATUS_OF[code] >= 500 ? 'server_error' : 'invalid_request_error');
  return { error: { message, type, param: null, code } };
}

export function openAiErrorResponse(error: AfsError, extraHeaders: Record<string, string> = {}): Response {
  const { status, headers } = errorResponse(error, undefined, extraHeaders);
  if (LASTING.includes(error.code)) headers.set('X-Should-Retry', 'false');
  // The Vercel AI SDK retries a 409 whatever the header says, and LangChain a 422. Neither retries a 400.
  return Response.json(errorBody(error), { status: error instanceof RetryRefused ? 400 : status, headers });
}

/** Clients know an unknown model by OpenAI's own status and code. */
export function unknownModelResponse(message: string): Response {
  const { error } = errorBody({ code: 'not_found', message });
  return Response.json({ error: { ...error, code: 'model_not_found' } }, { status: STATUS_OF.not_found });
}

/** An approval is never handed out as a tool call, because clients answer those without asking anyone. */
export function approvalNotice({ sessionId, approvals: [approval] }: ChatAnswer): string | undefined {
  if (!approval) return undefined;
  const changes = approval.changes.map(({ kind, path }) => `${kind} ${quote(path)}`).join(', ');
  return (
    `This needs approval, and has not been done: ${changes || approval.toolCall.name}. Answer in the console, or with ` +
    `POST /v1/sessions/${sessionId}/approvals and the approvalId ${approval.id}.`
  );
}

/** The reply as the caller gets it. Checked JSON keeps the model's own text, so that no long number is rounded. */
export const replyIn = ({ reply, output }: ChatAnswer): string => (output === undefined ? reply : jsonIn(reply));

/** The model is not given `stops`, since they could end a file's content in the middle. Checked JSON stays whole. */
export function cutAtStop(answer: ChatAnswer, stops: string[]): ChatAnswer {
  if (answer.output !== undefined) return answer;
  const ends = stops.map((stop) => answer.reply.indexOf(stop)).filter((at) => at >= 0);
  return { ...answer, reply: answer.reply.slice(0, Math.min(answer.reply.length, ...ends)) };
}

export function toChoice(answer: ChatAnswer): Completion['choices'][number] {
  const calls = answer.pendingToolCalls.map(({ id, name, argumentsText = '{}' }) => ({
    id: formatCallId(
      answer.sessionId,
      answer.toolCalls.findIndex((call) => call.id === id),
    ),
    type: 'function' as const,
    function: { name, arguments: argumentsText },
  }));
  const text = [replyIn(answer), approvalNotice(answer)].filter(Boolean).join('\n\n');
  const said = calls.length > 0 ? { content: text || null, tool_calls: calls } : { content: text };
  const ending = answer.status === 'stopped' ? 'length' : 'stop';
  return {
    index: 0,
    message: { role: 'assistant', refusal: null, ...said },
    logprobs: null,
    finish_reason: calls.length > 0 ? 'tool_calls' : ending,
  };
}

/** Clients add up the usage of a turn's requests, so each has only its own. */
export function toUsage({ usage }: ChatAnswer, reported: Usage): Completion['usage'] {
  const [input, output] = [usage.inputTokens - reported.inputTokens, usage.outputTokens - reported.outputTokens];
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
}

export function toTurnSummary(answer: ChatAnswer): Completion['turn'] {
  const { sessionId, turnId, status, stopReason, approvals, changes, warnings } = answer;
  return { sessionId, turnId, status, stopReason, approvals, changes, warnings };
}
