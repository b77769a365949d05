import { asSentTo, BYTES_PER_TOKEN, clip, estimateTokens, type Message } from '../messages.js';
import type { Session } from '../sessions/records.js';

type Conversation = Pick<Session, 'summary' | 'context'>;

type Summarize = (summary: string | undefined, messages: Message[]) => Promise<string>;

/** Shares of the room. Making much room at once leaves the start of the prompt unchanged for many calls. */
const SHARES = { afterShortening: 0.6, summarizeAbove: 0.8, keptWhole: 0.4 };
const OLD_RESULT_BYTES = 200;
const SHORTENED = '\n[Shortened to save room. Call the tool again, or for a smaller part, if you need the rest.]';

/** The conversation as the model sees it. */
export function visibleMessages({ summary, context }: Conversation): Message[] {
  if (summary === undefined) return context;
  return [{ role: 'user', text: `A summary of the earlier part of this conversation:\n${summary}` }, ...context];
}

export const callsOf = (messages: Message[]) =>
  messages.flatMap((message) => (message.role === 'assistant' && message.calls) || []);

/**
 * Brings the context within `room` tokens for the model that `origin` names, as far as that can be done. The transcript
 * is not touched.
 */
export async function fitContext(
  conversation: Conversation,
  origin: string,
  room: number,
  summarize: Summarize,
): Promise<void> {
  const measure = (messages: Message[]) => estimateTokens(asSentTo(origin, messages));
  const size = () => measure(visibleMessages(conversation));
  let tokens = size();
  if (tokens <= room) return;

  for (const call of callsOf(conversation.context.slice(0, -1))) {
    if (tokens <= room * SHARES.afterShortening) break;
    const short = clip(call.result, OLD_RESULT_BYTES, SHORTENED);
    tokens -= estimateTokens(call.result) - estimateTokens(short);
    call.result = short;
  }
  if (tokens > room * SHARES.summarizeAbove) {
    const { old, kept } = split(conversation.context, room * SHARES.keptWhole, measure);
    if (old.length > 0) {
      conversation.summary = await summarize(conversation.summary, old);
      conversation.context = kept;
    }
  }
  // What is left is the newest step, which the model has yet to see.
  const newest = callsOf(conversation.context.slice(-1));
  for (let bytes = room * BYTES_PER_TOKEN; size() > room && bytes > OLD_RESULT_BYTES; bytes *= 0.7) {
    for (const call of newest) {
      call.result = clip(call.result, bytes, SHORTENED);
      if (Buffer.byteLength(call.arguments) > bytes) call.arguments = '{}';
    }
  }
}

/** Keeps the newest messages that fit, and always the last one and the request that is being worked on. */
function split(
  context: Message[],
  room: number,
  measure: (messages: Message[]) => number,
): { old: Message[]; kept: Message[] } {
  let start = context.length - 1;
  for (let used = measure(context.slice(start)); start > 0; start--) {
    used += measure(context.slice(start - 1, start));
    if (used > room) break;
  }
  const request = context.findLastIndex((message) => message.role === 'user');
  while (start < request && context[start]?.role !== 'user') start++;
  const keeps = (index: number) => index >= start || index === request;
  return { old: context.filter((_, index) => !keeps(index)), kept: context.filter((_, index) => keeps(index)) };
}
