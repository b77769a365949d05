import type { CompletionMessage } from '../../../common/contract/completions.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import type { AnsweredCall, Message } from '../../agent/messages.js';
import { asReplayed } from '../../agent/sessions/views.js';
import { withinLimit } from '../../tools/result.js';
import { toImageRefs } from './images.js';

const NO_RESULT = 'This call was given no result.';

export function textOf({ content }: CompletionMessage): string {
  if (!Array.isArray(content)) return content ?? '';
  const texts = content.map((part) => (part.type === 'text' ? part.text : part.type === 'refusal' && part.refusal));
  return texts.filter(Boolean).join('\n');
}

/** The system and developer messages, wherever they stand. */
export const instructionsIn = (messages: CompletionMessage[]): string =>
  messages
    .filter(({ role }) => role === 'system' || role === 'developer')
    .map(textOf)
    .join('\n\n');

/** Model servers refuse a conversation that the user does not open, and some want the two sides to take turns. */
function append(history: Message[], message: Message): void {
  const last = history.at(-1);
  if (message.role === 'assistant' && last?.role === 'assistant' && !last.calls?.length) {
    Object.assign(last, { text: message.text ? `${last.text}\n\n${message.text}` : last.text, calls: message.calls });
  } else if (message.role === 'assistant' && !last) {
    history.push({ role: 'user', text: '(The conversation begins.)' }, message);
  } else history.push(message);
}

/** The caller's messages as a session holds them: each call with its result, and without what servers refuse. */
export function toHistory(messages: CompletionMessage[]): Message[] {
  const history: Message[] = [];
  const unanswered = new Map<string, AnsweredCall>();
  let callCount = 0;
  for (const [index, message] of messages.entries()) {
    const [text, shown] = [textOf(message), toImageRefs(message)];
    if (message.role === 'user' && (text.trim() || shown)) append(history, { role: 'user', text, images: shown });
    else if (message.role === 'assistant') {
      const calls = (message.tool_calls ?? []).map(({ id, function: called }) => {
        const call = {
          // Nine letters and digits suit every server, and counting keeps a prompt's start the same for its cache.
          id: `h${String(++callCount).padStart(8, '0')}`,
          ...asReplayed(called),
          result: NO_RESULT,
        };
        unanswered.set(id, call);
        return call;
      });
      if (text.trim() || calls.length > 0) append(history, { role: 'assistant', text: text.trim() && text, calls });
    } else if (message.role === 'tool') {
      const call = unanswered.get(message.tool_call_id);
      if (!unanswered.delete(message.tool_call_id) || !call) {
        const result = `messages.${index} is a result for the unknown call ${quote(message.tool_call_id, 100)}`;
        throw new AfsError('invalid_request', `${result}. Each result must follow its call, and come once.`);
      }
      Object.assign(call, { result: withinLimit(text) || '(empty)', images: shown });
    }
  }
  const last = history.at(-1);
  if (last?.role === 'user' || last?.calls?.some(({ result }) => result !== NO_RESULT)) return history;
  throw new AfsError('invalid_request', "The messages must end with one of the user's, or with a tool's result.");
}
