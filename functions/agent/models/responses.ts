import type {
  Response,
  ResponseCreateParams,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import { post } from './endpoint.js';
import { withFallbacks } from './fallbacks.js';
import { FORMAT_NAME, type Model, type ModelSettings, originOf, type ReplyOptions } from './model.js';
import { cutStreamError } from './model-error.js';
import { inputItems, itemsToKeep } from './responses-input.js';
import { toDefinition } from './tool-definition.js';

/** Servers other than OpenAI's leave fields out. */
type Answer = Partial<Response>;

/** An event of the stream, or a whole answer. */
type Chunk = ResponseStreamEvent | (Answer & { type?: undefined });

const FALLBACKS = {
  modelDoesNotReason: { when: /encrypted.content.*(not |un)supported|(not |un)supported.*encrypted.content/i },
  unreadableReasoning: { when: /encrypted.content|without its required/i, once: true },
};

function errorIn(chunk: Chunk): unknown {
  if (chunk.type === 'error') return chunk;
  return chunk.type === 'response.failed' ? (chunk.response?.error ?? 'The response failed.') : undefined;
}

const isCommentary = (item: ResponseOutputItem): boolean => item.type === 'message' && item.phase === 'commentary';

function textIn(items: ResponseOutputItem[]): string {
  return items
    .filter((item) => item.type === 'message')
    .map(({ content }) => (content ?? []).map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''))
    .filter(Boolean)
    .join('\n\n');
}

/** The Responses API. The server stores nothing, so the model's reasoning goes back to it encrypted. */
export function responsesModel(settings: ModelSettings, name: string): Model {
  const origin = originOf('responses', name);
  return withFallbacks(FALLBACKS, async (request, options, uses) => {
    const reasons = uses.size === 0;
    const { tools, temperature, reasoningEffort: effort, responseFormat: schema } = request;
    // Strict mode takes only some schemas, and none with an optional property.
    const strict = false;
    const answer = await fetchAnswer(settings, options, {
      model: name,
      instructions: request.instructions || undefined,
      input: inputItems(request.messages, origin, reasons),
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...toDefinition(tool), strict })) : undefined,
      store: false,
      include: reasons ? ['reasoning.encrypted_content'] : undefined,
      stream: settings.stream,
      max_output_tokens: settings.maxOutputTokens,
      temperature,
      reasoning: effort && { effort },
      text: schema && { format: { type: 'json_schema', name: FORMAT_NAME, schema, strict } },
    });
    const { output, text, usage } = answer;
    const items = itemsToKeep(output);
    // llama.cpp calls an answer "completed" even when the limit has ended it.
    const reachedLimit = (usage?.output_tokens ?? 0) >= (settings.maxOutputTokens ?? Infinity);
    return {
      text,
      calls: output
        .filter((item) => item.type === 'function_call')
        .map((item) => ({ id: item.call_id ?? '', name: item.name ?? '', arguments: item.arguments ?? '' })),
      cutOff: answer.status === 'incomplete' || reachedLimit,
      usage: usage?.input_tokens
        ? { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens ?? 0 }
        : undefined,
      echo: items && { origin, items },
    };
  });
}

/** Commentary is held back, and is the answer's text only if no final answer comes with it. */
async function fetchAnswer(settings: ModelSettings, { signal, onText }: ReplyOptions, body: ResponseCreateParams) {
  const finished: ResponseOutputItem[] = [];
  let answer: Answer | undefined;
  let inCommentary = false;
  let shown = false;
  let gap = '';
  const onChunk = (chunk: Chunk) => {
    if (chunk.type === 'response.output_item.added') {
      inCommentary = isCommentary(chunk.item);
      if (shown && chunk.item.type === 'message') gap = '\n\n';
    } else if (chunk.type === 'response.output_text.delta' || chunk.type === 'response.refusal.delta') {
      if (inCommentary || !chunk.delta) return;
      onText?.(gap + chunk.delta);
      shown = true;
      gap = '';
    } else if (chunk.type === 'response.output_item.done') finished.push(chunk.item);
    else if (chunk.type === 'response.completed' || chunk.type === 'response.incomplete') answer = chunk.response;
    else if (chunk.type === undefined && chunk.output) answer = chunk;
  };
  await post(settings, { path: '/responses', body, signal, onChunk, errorIn });
  if (!answer) throw cutStreamError();
  const output = answer.output?.length ? answer.output : finished;
  const text = textIn(output.filter((item) => !isCommentary(item))) || textIn(output);
  if (text && !shown) onText?.(text);
  return { status: answer.status, usage: answer.usage, output, text };
}
