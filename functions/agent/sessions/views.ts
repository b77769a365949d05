import type {
  Approval,
  ChatAnswer,
  SessionSummary,
  SessionTurn,
  TokenUsage,
  ToolCall,
} from '../../../common/contract/chat.js';
import { tryParseJson } from '../../../common/parse-json.js';
import type { Usage } from '../models/model.js';
import { type Call, lastTurn, replyOf, type Session, type Turn } from './records.js';
import type { SessionStore } from './session-store.js';
import { pendingCalls, readPause } from './turn-states.js';

/* What callers see of the stored records. */

const iso = (time: number): string => new Date(time).toISOString();

export const showUsage = (usage: Usage): TokenUsage => ({
  ...usage,
  totalTokens: usage.inputTokens + usage.outputTokens,
});

/** The call's arguments, or `undefined` if they are not a JSON object. Some servers send `""` or `null` for none. */
export function parseArguments(call: Pick<Call, 'arguments'>): Record<string, unknown> | undefined {
  const value = tryParseJson(call.arguments.trim() || '{}');
  return typeof value === 'object' && !Array.isArray(value) ? { ...value } : undefined;
}

/** The arguments as a JSON object, in the model's own text, since parsing would round a long number such as an id. */
const formatArguments = (call: Pick<Call, 'arguments'>): string =>
  /^\s*\{/.test(call.arguments) && parseArguments(call) ? call.arguments.trim() : '{}';

/** The call's name and arguments in a form that no model server refuses. */
export const asReplayed = (call: Pick<Call, 'name' | 'arguments'>) => ({
  name: /^[\w-]{1,64}$/.test(call.name) ? call.name : 'unknown_tool',
  arguments: formatArguments(call),
});

export const showCall = (call: Call): ToolCall => ({
  id: call.id,
  name: call.name,
  arguments: parseArguments(call) ?? call.arguments,
  ...call.result,
});

function showApprovals(turn: Turn): Approval[] {
  const pause = readPause(turn);
  if (pause?.kind !== 'approval') return [];
  const { id, askedAgain, changes } = pause.approval;
  return [{ id, toolCall: showCall(pause.call), changes: changes.map(({ etag: _, ...change }) => change), askedAgain }];
}

function commonFields(turn: Turn) {
  return {
    turnId: turn.id,
    stopReason: turn.stopReason,
    error: turn.error,
    model: turn.options.model,
    createdAt: iso(turn.createdAt),
    reply: replyOf(turn),
    ...(turn.output !== undefined && { output: turn.output }),
    approvals: showApprovals(turn),
    pendingToolCalls: pendingCalls(turn).map((call) => ({ ...showCall(call), argumentsText: formatArguments(call) })),
    changes: turn.changes,
    warnings: turn.warnings,
    usage: showUsage(turn.usage),
  };
}

/** The answer of `POST /v1/chat`. The library's callers always get these two keys, which JSON drops when empty. */
export type TurnAnswer = ChatAnswer & { stopReason: ChatAnswer['stopReason']; error: ChatAnswer['error'] };

/** A turn that has ended or is paused. */
export const showAnswer = (sessionId: string, turn: Turn): TurnAnswer => ({
  sessionId,
  status: turn.status as ChatAnswer['status'],
  ...commonFields(turn),
  toolCalls: turn.steps.flatMap((step) => step.calls.map(showCall)),
});

const statusOf = (store: SessionStore, session: Session, turn: Turn) =>
  turn.status === 'running' && !store.isHeld(session) ? ('interrupted' as const) : turn.status;

export const showTurn = (store: SessionStore, session: Session, turn: Turn): SessionTurn => ({
  number: turn.number,
  status: statusOf(store, session, turn),
  message: turn.message,
  attachments: turn.attachments ?? [],
  notices: turn.notices,
  ...commonFields(turn),
  steps: turn.steps.map((step) => ({ text: step.text, toolCalls: step.calls.map(showCall) })),
});

export function showSession(store: SessionStore, session: Session): SessionSummary {
  const turn = lastTurn(session);
  return {
    id: session.id,
    title: session.title,
    owner: session.owner,
    status: statusOf(store, session, turn),
    turnCount: turn.number,
    createdAt: iso(session.createdAt),
    updatedAt: iso(session.updatedAt),
    expiresAt: iso(store.expiresAt(session)),
    usage: showUsage(session.usage),
  };
}
