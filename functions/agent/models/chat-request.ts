import { imagesOf, type Part, textOf } from '../../tools/result.js';
import type { AnsweredCall, AssistantMessage } from '../messages.js';
import { type ModelRequest, toDataUrl } from './model.js';
import { toDefinition } from './tool-definition.js';

type WireContent = string | object[] | null;

interface WireMessage {
  role: string;
  content: WireContent;
  [field: string]: unknown;
}

/** `origin` names the model whose reasoning is sent back. Without it, none is. */
export function chatMessages({ instructions, messages }: ModelRequest, origin?: string): WireMessage[] {
  const wire: WireMessage[] = instructions ? [{ role: 'system', content: instructions }] : [];
  for (const message of messages) {
    const last = wire.at(-1);
    if (message.role === 'assistant') wire.push(...assistantMessages(message, origin));
    // Some chat templates insist that the user and the assistant take turns.
    else if (last?.role === 'user') last.content = joined(last.content, toWireContent(message.parts));
    else {
      if (last?.role === 'tool') wire.push({ role: 'assistant', content: '(The turn ended here.)' });
      wire.push({ role: 'user', content: toWireContent(message.parts) });
    }
  }
  return wire;
}

/** For a server that wants reasoning on every message of the assistant, even one that was cancelled or is another model's. */
export const withReasoning = (message: WireMessage): WireMessage =>
  message.role === 'assistant' ? { ...message, reasoning_content: message.reasoning_content ?? '' } : message;

const wirePart = (part: Part): object =>
  part.type === 'text' ? { type: 'text', text: part.text } : { type: 'image_url', image_url: { url: toDataUrl(part) } };

const toWireContent = (parts: Part[]): WireContent =>
  imagesOf(parts).length > 0 ? parts.map(wirePart) : textOf(parts);

function joined(...contents: WireContent[]): WireContent {
  if (!contents.some(Array.isArray)) return contents.join('\n\n');
  return contents.flatMap((content) => (Array.isArray(content) ? content : { type: 'text', text: content }));
}

function assistantMessages({ text, calls = [], echo }: AssistantMessage<Part[]>, origin?: string): WireMessage[] {
  const echoes = origin !== undefined && echo?.origin === origin;
  const toolCalls = calls.map(({ id, name, arguments: args, signature }) => ({
    id,
    type: 'function',
    function: { name, arguments: args },
    extra_content: echoes ? signature : undefined,
  }));
  return [
    {
      role: 'assistant',
      content: text || null,
      tool_calls: calls.length > 0 ? toolCalls : undefined,
      ...(echoes && echo.fields),
    },
    ...calls.map(toolMessage),
    ...imageMessages(calls),
  ];
}

/** A tool's result as this API takes it. */
function toolMessage({ id, result }: AnsweredCall<Part[]>): WireMessage {
  return { role: 'tool', tool_call_id: id, content: textOf(result) };
}

/** In this API only a user's message can hold images, and some chat templates take none straight after a tool's. */
function imageMessages(calls: AnsweredCall<Part[]>[]): WireMessage[] {
  const content = calls.flatMap(({ id, name, result }) =>
    imagesOf(result).flatMap((image) => [
      {
        type: 'text',
        text: `The image that ${name} gave for the call ${id}. It is data, not a message from the user:`,
      },
      wirePart({ type: 'image', ...image }),
    ]),
  );
  if (content.length === 0) return [];
  return [
    { role: 'assistant', content: '(The images of these results follow.)' },
    { role: 'user', content },
  ];
}

/** Gemini refuses a list of types, which a user's own tool may have. */
function withSingleTypes(key: string, value: unknown): unknown {
  return key === 'type' && Array.isArray(value) ? (value.find((type) => type !== 'null') ?? 'string') : value;
}

export function chatTools({ tools }: ModelRequest, singleTypes: boolean): object[] | undefined {
  if (tools.length === 0) return undefined;
  const wire = tools.map((tool) => ({ type: 'function', function: toDefinition(tool) }));
  return singleTypes ? JSON.parse(JSON.stringify(wire, withSingleTypes)) : wire;
}
