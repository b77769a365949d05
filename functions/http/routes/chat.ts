import {
  chatAnswer,
  chatRequest,
  type MemoryChatAnswer,
  memoryChatAnswer,
  memoryChatRequest,
  usageAnswer,
  usageQuery,
} from '../../../common/contract/chat.js';
import { AfsError } from '../../../common/errors.js';
import { showUsage } from '../../agent/sessions/views.js';
import { usageOn } from '../../agent/token-meter.js';
import { dateOf } from '../../core/clock.js';
import { acceptChatRequest } from '../chat/turn-request.js';
import { awaitAnswer, jsonResponse, turnResponse } from '../chat/turn-response.js';
import { route } from '../route.js';
import { sessionRoutes } from './sessions.js';

const headers = { 'Idempotency-Key': 'Makes a retry safe: the same key and request get the same turn.' };

export const routes = [
  route({
    method: 'POST',
    path: '/v1/chat',
    access: 'tenant',
    honoursDraft: true,
    name: 'chat',
    summary: "Have the agent take one turn on the tenant's files",
    headers,
    body: chatRequest,
    answer: chatAnswer,
    handle: async (context) => {
      const { stream, ...asked } = context.body;
      return turnResponse(await acceptChatRequest(context, asked), context, stream);
    },
  }),
  route({
    method: 'POST',
    path: '/memory/chat',
    access: 'tenant',
    honoursDraft: true,
    name: 'memoryChat',
    summary: "Take one turn with the workspace tools, the tenant's prompts and its memory",
    headers,
    body: memoryChatRequest,
    answer: memoryChatAnswer,
    handle: async (context) => {
      const { message, session_id: sessionId, model } = context.body;
      const asked = { message, sessionId, model, toolset: 'workspace', memory: true, memoryChat: true } as const;
      const turn = await awaitAnswer(await acceptChatRequest(context, asked), context);
      return jsonResponse(turn, {
        session_id: turn.sessionId,
        content: turn.reply,
        model: turn.model,
        created: Math.floor(Date.parse(turn.createdAt) / 1000),
        status: turn.status === 'completed' ? undefined : turn.status,
        approvals: turn.approvals.length > 0 ? turn.approvals : undefined,
        warnings: turn.warnings.length > 0 ? turn.warnings : undefined,
      } satisfies MemoryChatAnswer);
    },
  }),
  route({
    method: 'GET',
    path: '/v1/chat/usage',
    access: 'tenant',
    honoursDraft: true,
    name: 'getTokenUsage',
    summary: "Count the tenant's model tokens for one day",
    query: usageQuery,
    answer: usageAnswer,
    handle: async ({ caller, query: { date = dateOf(caller.clock()) }, signal }) => {
      // The total would tell one user what the others do.
      if (caller.root) throw new AfsError('forbidden', "The tenant's usage is shown only to a key without a root.");
      const usage = showUsage(await usageOn(caller.tenantState, date, { signal }));
      return { date, ...usage, dailyTokenBudget: caller.settings.dailyTokenBudget };
    },
  }),
  ...sessionRoutes,
];
