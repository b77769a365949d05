import type { CompletionRequest } from '../../../common/contract/completions.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { estimateTokens } from '../../agent/messages.js';
import { startTurn } from '../../agent/turns/start.js';
import { turnHost } from '../chat/turn-host.js';
import { type AskedOptions, type RequestContext, turnOptions } from '../chat/turn-options.js';
import { newReceipt } from '../chat/turn-request.js';
import { readIdempotencyKey } from '../idempotency.js';
import { type AcceptedTurn, continueTurn } from './continuation.js';
import { admitRequest } from './equal-requests.js';
import { instructionsIn, toHistory } from './history.js';
import { loadImages } from './images.js';
import { turnOfKey } from './keyed-requests.js';

/** `tool_choice` speaks of the caller's tools. The file tools are offered whatever it says. */
function parseTools({ tools, tool_choice: choice, parallel_tool_calls: parallel }: CompletionRequest): AskedOptions {
  const chosen = typeof choice === 'object' ? choice?.function.name : undefined;
  const offered = (choice === 'none' ? [] : (tools ?? []))
    .map(({ function: { name, description, parameters } }) => ({
      name,
      description: description ?? undefined,
      parameters: parameters ?? {},
    }))
    .filter(({ name }) => chosen === undefined || name === chosen);
  const mustCallTool = choice === 'required' || chosen !== undefined;
  if (mustCallTool && offered.length === 0) {
    const wanted = chosen === undefined ? 'a tool' : `the tool ${quote(chosen, 100)}`;
    throw new AfsError('invalid_request', `tool_choice asks for ${wanted}, and tools has none such.`);
  }
  return { tools: offered, mustCallTool, oneCallAtATime: parallel === false };
}

function parseResponseFormat({ response_format: format }: CompletionRequest): AskedOptions['responseFormat'] {
  if (!format || format.type === 'text') return undefined;
  return (format.type === 'json_schema' && format.json_schema.schema) || { type: 'object' };
}

export const listStops = ({ stop }: CompletionRequest): string[] => [stop ?? []].flat().filter(Boolean);

/** Says whether the reply is checked or cut before the caller may see it. */
export const isHeldBack = (body: CompletionRequest): boolean =>
  Boolean(parseResponseFormat(body) || parseTools(body).mustCallTool || listStops(body).length);

function askedIn(body: CompletionRequest, contextTokens: number): AskedOptions {
  const { model, toolset, approval, memory, maxSteps, temperature, reasoning_effort: reasoningEffort } = body;
  const instructions = instructionsIn(body.messages);
  const tokens = estimateTokens(instructions);
  if (tokens > contextTokens) {
    const sizes = `about ${tokens} tokens, and the model is given at most ${contextTokens}`;
    throw new AfsError('too_large', `The system messages have ${sizes}. Shorten them.`);
  }
  const passed = { model, toolset, approval, memory, maxSteps, temperature, reasoningEffort };
  return { ...passed, instructions, responseFormat: parseResponseFormat(body), ...parseTools(body) };
}

/** All that the request says but how to answer. It includes fields that have no effect, since `user` is one of them. */
function toComparable(body: CompletionRequest, bytes: Uint8Array): object {
  const { stream: _, stream_options: __, ...meant } = { ...body, ...JSON.parse(new TextDecoder().decode(bytes)) };
  return meant;
}

/** Takes on the turn whose calls the request answers, or else begins a session with the caller's history in it. */
export async function acceptCompletion(
  context: RequestContext,
  body: CompletionRequest,
  bytes: Uint8Array,
): Promise<AcceptedTurn> {
  const { services, signal } = context;
  const { messages } = body;
  const options = (await turnOptions(context, askedIn(body, services.chat.contextTokens)))();
  const host = turnHost(context, options);
  const history = toHistory(messages);
  await loadImages(messages, host.images, { signal });
  const continued = await continueTurn(host, { messages, history, options }, { signal });
  if (continued) return continued;

  const fresh = newReceipt(context, toComparable(body, bytes));
  const isNamed = readIdempotencyKey(context.request) !== undefined;
  if (!isNamed) await admitRequest(context, host, fresh);
  const earlier = await turnOfKey(context, host, fresh);
  const { sessionId, turnId } = earlier ?? fresh;
  const message = history.findLast(({ role }) => role === 'user')?.text.trim() || '(An image.)';
  const request = { sessionId, turnId, firstTriedAt: earlier?.startedAt, message, history, options: () => options };
  const turn = await startTurn(host, { ...request, undoOnFailure: true, expect: earlier ? 'any' : 'new' }, { signal });
  return { turn, host, isNamed, reported: { inputTokens: 0, outputTokens: 0 } };
}
