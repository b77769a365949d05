import { type ChatChunk, ChatReply } from './chat-reply.js';
import { chatMessages, chatTools, withReasoning } from './chat-request.js';
import { post } from './endpoint.js';
import { withFallbacks } from './fallbacks.js';
import { FORMAT_NAME, isOpenAi, type Model, type ModelSettings, originOf } from './model.js';
import { cutStreamError } from './model-error.js';

/** What some servers need and others refuse. */
const FALLBACKS = {
  noUsage: { when: /stream_options|include_usage/ },
  emptyReasoning: { when: /reasoning_content.*(passed back|is missing|required)|missing.{0,4}reasoning_content/i },
  noReasoning: { when: /reasoning_content|reasoning_details|extra_content/ },
  otherLimit: { when: /max_(completion_)?tokens/ },
  singleTypes: { when: /function_declarations|cannot start list/, once: true },
};

const errorIn = ({ choices }: ChatChunk): unknown =>
  choices?.[0]?.error ?? (choices?.[0]?.finish_reason === 'error' ? 'It stopped with an error.' : undefined);

/** The Chat Completions API. It learns from a server's refusals which fields to leave out. */
export function chatCompletionsModel(settings: ModelSettings, name: string): Model {
  const { stream, maxOutputTokens, baseUrl } = settings;
  const origin = originOf('chat', name);
  return withFallbacks(FALLBACKS, async (request, { signal, onText }, uses) => {
    // OpenAI refuses the old name, and several others silently ignore the new one.
    const limit = isOpenAi(baseUrl) === uses.has('otherLimit') ? 'max_tokens' : 'max_completion_tokens';
    // Many other servers hold every token to the format, so the model could call no tool. The instructions have it too.
    const schema = isOpenAi(baseUrl) || request.tools.length === 0 ? request.responseFormat : undefined;
    const messages = chatMessages(request, uses.has('noReasoning') ? undefined : origin);
    const body = {
      model: name,
      messages: uses.has('emptyReasoning') && !uses.has('noReasoning') ? messages.map(withReasoning) : messages,
      tools: chatTools(request, uses.has('singleTypes')),
      stream,
      stream_options: stream && !uses.has('noUsage') ? { include_usage: true } : undefined,
      [limit]: maxOutputTokens,
      temperature: request.temperature,
      reasoning_effort: request.reasoningEffort,
      response_format: schema && { type: 'json_schema', json_schema: { name: FORMAT_NAME, schema, strict: false } },
    };
    const reply = new ChatReply(onText);
    let answered = false;
    const onChunk = (chunk: ChatChunk) => {
      answered ||= Boolean(chunk.choices?.length);
      reply.add(chunk);
    };
    const { ended } = await post(settings, { path: '/chat/completions', body, signal, onChunk, errorIn });
    if (!answered || !(ended || reply.finishReason)) throw cutStreamError();
    return reply.finish(origin);
  });
}
