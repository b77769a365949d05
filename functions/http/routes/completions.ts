import { completion, completionRequest, modelList } from '../../../common/contract/completions.js';
import { refusalOfModel } from '../chat/turn-options.js';
import { openAiErrorResponse, unknownModelResponse } from '../completions/answer.js';
import { acceptCompletion } from '../completions/request.js';
import { completionResponse } from '../completions/response.js';
import { route } from '../route.js';

export const routes = [
  route({
    method: 'POST',
    path: '/v1/chat/completions',
    access: 'tenant',
    honoursDraft: true,
    name: 'createChatCompletion',
    summary: "Have the agent answer in OpenAI's Chat Completions format, with the tenant's files",
    headers: { 'Idempotency-Key': 'Names the request, so that a retry gets the answer of its first try.' },
    body: completionRequest,
    answer: completion,
    events: "With stream: true, server-sent events that hold OpenAI's chunks, and then [DONE].",
    errorResponse: openAiErrorResponse,
    handle: async (context) => {
      const { body, bytes, services } = context;
      const refusal = refusalOfModel(services.chat.models, body.model);
      if (refusal) return unknownModelResponse(refusal);
      return completionResponse(await acceptCompletion(context, body, bytes), context, body);
    },
  }),
  route({
    method: 'GET',
    path: '/v1/models',
    access: 'tenant',
    honoursDraft: true,
    name: 'listModels',
    summary: "List the models that a request may name, in OpenAI's format. The first is the default",
    answer: modelList,
    errorResponse: openAiErrorResponse,
    handle: async ({ services }) => ({
      object: 'list' as const,
      data: services.chat.models.map((id) => ({
        id,
        object: 'model' as const,
        created: 0,
        owned_by: 'agent-file-store',
      })),
    }),
  }),
];
