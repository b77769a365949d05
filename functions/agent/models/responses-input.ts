import type {
  ResponseFunctionToolCall,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
} from 'openai/resources/responses/responses';
import { imagesOf, type Part, textOf } from '../../tools/result.js';
import type { AnsweredCall, AssistantMessage, ModelMessage } from '../messages.js';
import { toDataUrl } from './model.js';

/** `origin` names the model whose own items are sent back. Without `reasons`, its reasoning is left out of them. */
export function inputItems(messages: ModelMessage[], origin: string, reasons: boolean): ResponseInputItem[] {
  return messages.flatMap((message, position): ResponseInputItem[] => {
    if (message.role === 'user') return [{ type: 'message', role: 'user', content: toWireContent(message.parts) }];
    const kept = (message.echo?.origin === origin ? (message.echo.items ?? []) : []) as ResponseOutputItem[];
    return [...assistantItems(message, kept, reasons, position), ...(message.calls ?? []).map(outputItem)];
  });
}

/**
 * What a session keeps of an answer's items, in their order. A call's arguments are kept with its result. An answer
 * with no reasoning and no phase can be built again from its text and calls, so none of it is kept.
 */
export function itemsToKeep(output: ResponseOutputItem[]): object[] | undefined {
  const items = output.flatMap((item): object[] => {
    if (item.type === 'function_call') return [{ type: item.type, id: item.id }];
    return item.type === 'message' || (item.type === 'reasoning' && item.encrypted_content) ? [item] : [];
  });
  return items.some((item) => 'encrypted_content' in item || ('phase' in item && item.phase)) ? items : undefined;
}

function assistantItems(
  { text, calls = [] }: AssistantMessage<Part[]>,
  kept: ResponseOutputItem[],
  reasons: boolean,
  position: number,
): ResponseInputItem[] {
  const unsent = calls.map(callItem);
  // OpenAI refuses an item under its own id unless the reasoning that led to it comes too.
  const items = kept.flatMap((item, index): ResponseInputItem[] => {
    if (item.type === 'reasoning') return reasons ? [item] : [];
    if (item.type === 'message') return [reasons ? item : { ...item, id: `msg_${position}_${index}` }];
    return unsent.splice(0, 1).map((call) => ({ ...call, id: (reasons && item.id) || undefined }));
  });
  if (text && !kept.some((item) => item.type === 'message')) items.push(messageItem(text, `msg_${position}`));
  return [...items, ...unsent];
}

/** OpenAI takes a shorter form too, but llama.cpp needs the types, and vLLM the id and the status. */
function messageItem(text: string, id: string): ResponseOutputMessage {
  const content = [{ type: 'output_text' as const, text, annotations: [] }];
  return { type: 'message', id, role: 'assistant', status: 'completed', content };
}

function callItem({ id, name, arguments: args }: AnsweredCall<Part[]>): ResponseFunctionToolCall {
  return { type: 'function_call', call_id: id, name, arguments: args };
}

function outputItem({ id, result }: AnsweredCall<Part[]>): ResponseInputItem {
  return { type: 'function_call_output', call_id: id, output: toWireContent(result) };
}

/** A user's message or a tool's result, as this API takes it. */
function toWireContent(parts: Part[]) {
  if (imagesOf(parts).length === 0) return textOf(parts);
  return parts.map((part) =>
    part.type === 'text'
      ? { type: 'input_text' as const, text: part.text }
      : { type: 'input_image' as const, image_url: toDataUrl(part), detail: 'auto' as const },
  );
}
