import type { ChatRequest } from '../../../common/contract/chat.js';
import { AfsError } from '../../../common/errors.js';
import { readAttachments } from '../../agent/attachments.js';
import { BYTES_PER_TOKEN, estimateTokens } from '../../agent/messages.js';
import type { TurnOptions } from '../../agent/sessions/records.js';
import type { ReadyTurn } from '../../agent/turns/run.js';
import { newSessionId, startTurn } from '../../agent/turns/start.js';
import { newTurnId } from '../../files/change-sets/records.js';
import { digest } from '../../storage/digest.js';
import { RecordKind } from '../../storage/records.js';
import { combinedTools } from '../../tools/tool-sets.js';
import { readIdempotencyKey } from '../idempotency.js';
import { claimReceipt } from '../receipt-claim.js';
import { toToolHost } from '../tool-host.js';
import { turnHost } from './turn-host.js';
import { type RequestContext, turnOptions } from './turn-options.js';

type Asked = Omit<ChatRequest, 'stream'> & Pick<TurnOptions, 'memoryChat'>;

/** The most that attached text may take of the room that the message leaves. */
const ATTACHMENT_SHARE = 0.4;

/** Gives every try of one request the same session and turn. */
export interface TurnReceipt {
  fingerprint: string;
  sessionId: string;
  turnId: string;
  startedAt: number;
}

export const turnReceipts = new RecordKind<TurnReceipt>('turn receipt', 1, 'receipt');

export function newReceipt({ caller }: RequestContext, asked: object, sessionId?: string | null): TurnReceipt {
  const startedAt = caller.clock();
  const fingerprint = digest(JSON.stringify(asked));
  return { fingerprint, sessionId: sessionId ?? newSessionId(startedAt), turnId: newTurnId(), startedAt };
}

/**
 * Claims the request's `Idempotency-Key`. If an earlier try has it, this gives that try's receipt and where it is
 * stored.
 */
export async function earlierTry({ caller, request, signal }: RequestContext, fresh: TurnReceipt) {
  const key = readIdempotencyKey(request);
  if (key === undefined) return undefined;
  const name = { kind: turnReceipts, folder: 'turns', key };
  const { owner, earlier, place } = await claimReceipt(caller, name, fresh, { signal });
  if (owner === caller.subject) return earlier && { ...earlier, place };
  throw new AfsError(
    'conflict',
    'Another token has sent this turn with this Idempotency-Key, and its session is private, so the turn was not run again. Tokens that are made with the same subject share their sessions.',
  );
}

/** Turns a chat request into a turn: checks and fills in the options, and honours an `Idempotency-Key`. */
export async function acceptChatRequest(context: RequestContext, asked: Asked): Promise<ReadyTurn> {
  const { caller, signal } = context;
  const { message, attachments } = asked;
  const options = await turnOptions(context, asked);
  const host = turnHost(context, asked);
  const fresh = newReceipt(context, asked, asked.sessionId);
  const earlier = await earlierTry(context, fresh);
  const { sessionId, turnId } = earlier ?? fresh;
  // `/memory/chat` lets its caller choose the id of a new session.
  const named = asked.memoryChat ? 'any' : 'existing';
  const expect = asked.sessionId ? named : earlier ? 'any' : 'new';
  const maxBytes = Math.floor((host.contextTokens - estimateTokens(message)) * BYTES_PER_TOKEN * ATTACHMENT_SHARE);
  const readAttached = (paths: string[], { toolset = 'files' }: TurnOptions) => {
    const offeredTools = combinedTools(toolset, toToolHost(context)).tools.map(({ name }) => name);
    return readAttachments({ files: caller.files, images: host.images }, paths, { maxBytes, offeredTools, signal });
  };
  const attach = attachments?.length ? (chosen: TurnOptions) => readAttached(attachments, chosen) : undefined;
  const request = { sessionId, turnId, firstTriedAt: earlier?.startedAt, message, attach, options };
  return startTurn(host, { ...request, expect }, { signal });
}
