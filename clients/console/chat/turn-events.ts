import type { ChatEvent, SessionTurn, ToolCall } from '../../typescript/index.js';

export type Turn = Pick<
  SessionTurn,
  | 'turnId'
  | 'message'
  | 'attachments'
  | 'missingAttachments'
  | 'pendingToolCalls'
  | 'status'
  | 'steps'
  | 'approvals'
  | 'changes'
  | 'warnings'
  | 'error'
  | 'stopReason'
>;

export const newTurn = ({ message, attachments }: Pick<Turn, 'message' | 'attachments'>): Turn => ({
  turnId: '',
  message,
  attachments,
  status: 'running',
  steps: [],
  approvals: [],
  pendingToolCalls: [],
  changes: [],
  warnings: [],
});

/** It is running or waiting, so its session takes no message. */
export const isOpen = ({ status }: Turn): boolean =>
  ['running', 'needs_approval', 'needs_tool_results'].includes(status);

function withCall({ steps }: Turn, call: ToolCall): Turn['steps'] {
  const last = steps.at(-1) ?? { text: '', toolCalls: [] };
  // Some model servers use an id again in a later step, so only a call without a result can be this one.
  const at = last.toolCalls.findIndex(({ id, ok }) => id === call.id && ok === undefined);
  const toolCalls = at < 0 ? [...last.toolCalls, call] : last.toolCalls.with(at, call);
  return [...steps.slice(0, -1), { ...last, toolCalls }];
}

/** The turn as it stands after one more event of its stream. */
export function applyEvent(turn: Turn, event: ChatEvent): Turn {
  const last = turn.steps.at(-1);
  const speaking = last?.toolCalls.length === 0 ? last : undefined;
  const earlier = speaking ? turn.steps.slice(0, -1) : turn.steps;
  switch (event.type) {
    case 'turn':
      return { ...turn, turnId: event.turnId, status: 'running', approvals: [] };
    case 'text':
      return { ...turn, steps: [...earlier, { text: (speaking?.text ?? '') + event.delta, toolCalls: [] }] };
    case 'retry':
      return { ...turn, steps: earlier };
    case 'tool_call':
    case 'tool_result':
      return { ...turn, steps: withCall(turn, event.toolCall) };
    case 'done':
      return { ...turn, ...event.turn };
    default:
      return turn;
  }
}

const READS = /read|_ls$|list|grep|search|glob|find/i;

/** Whether the call is one that changes files. A wrong guess costs one listing. */
export const writes = ({ name }: ToolCall): boolean => !READS.test(name);

/** What a call is about: a file, a directory or a pattern. */
export function subjectOf({ arguments: given }: ToolCall): string {
  const { newName, fileName, path, regexPattern, pattern, directory } =
    typeof given === 'string' ? ({} as Record<string, unknown>) : given;
  const found = [newName, fileName, path, regexPattern, pattern, directory].find((value) => typeof value === 'string');
  return found ?? '';
}
