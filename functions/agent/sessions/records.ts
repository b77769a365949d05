import type {
  Approval,
  ApprovalMode,
  ApprovalRequest,
  CallerTool,
  ChatAnswer,
  SessionTurn,
} from '../../../common/contract/chat.js';
import type { ToolAnswer } from '../../../common/contract/tools.js';
import type { FileRef } from '../../files/moves/whereabouts.js';
import type { PlannedChange } from '../../files/write-options.js';
import { digest } from '../../storage/digest.js';
import { RecordKind, type Upgrades } from '../../storage/records.js';
import type { Echo, ImageRef, Message } from '../messages.js';
import type { ModelCall, ReplySettings, Usage } from '../models/model.js';

/** The statuses that are stored. `turn-states.ts` has their table. */
export type TurnStatus = Exclude<SessionTurn['status'], 'interrupted'>;
export type StopReason = NonNullable<ChatAnswer['stopReason']>;

export type ProposedChange = Omit<PlannedChange, 'diff'> & { diff: string };

/** The user's answer to an approval. */
export type Decision = Omit<ApprovalRequest, 'stream'>;

/** A question to the user about one call, and the answer once there is one. */
export interface StoredApproval extends Pick<Approval, 'id' | 'askedAgain'>, Pick<Decision, 'reason'> {
  changes: ProposedChange[];
  approved?: boolean;
}

export type CallResult = Omit<ToolAnswer, 'result' | 'images'>;

export interface Call extends ModelCall {
  /** The model was stopped while it wrote this call. */
  cutOff?: boolean;
  /** It is a sound call of one of the caller's tools, so its result comes from the caller. */
  forCaller?: boolean;
  /** The question last put to the user about this call. */
  approval?: StoredApproval;
  /** The changes that the call was cleared to make. Once this is stored, the call may have begun. */
  cleared?: string[];
  result?: CallResult;
  /** The images of its result. */
  images?: ImageRef[];
}

/** One answer of the model, and the calls that it asked for. */
export interface Step {
  at: number;
  text: string;
  calls: Call[];
  cutOff?: boolean;
  echo?: Echo;
  /** Every call has its result, and the step has joined the context. */
  closed?: boolean;
  /** The reply was not what the caller demands, and the context has a message that says so. */
  corrected?: boolean;
  /** The user's messages that came along with the results of the caller's tools. */
  followUp?: Message[];
  /** What the turn had used when it paused for those results. */
  usageAtPause?: Usage;
}

/** What the turn was asked to run with. They are stored, so that any process that resumes it runs it the same way. */
export interface TurnOptions extends ReplySettings {
  model: string;
  approval: ApprovalMode;
  instructions?: string;
  /** A set's name, or several with commas. */
  toolset?: string;
  memory?: boolean;
  maxSteps?: number;
  /** The tools that the caller runs. */
  tools?: CallerTool[];
  /** The turn must end in a call of one of `tools`. */
  mustCallTool?: boolean;
  /** The caller takes one call from each step. */
  oneCallAtATime?: boolean;
  /** The turn came from `/memory/chat`. Only the host reads this, to configure the turn. */
  memoryChat?: boolean;
}

export interface Turn {
  id: string;
  /** From 1. */
  number: number;
  createdAt: number;
  message: string;
  /** The paths of the files that were shown with the message. */
  attachments?: string[];
  /** Which file each of them was, so that it can be found after a move. */
  attachedFiles?: FileRef[];
  /** What the model was told along with the message. */
  notices: string[];
  options: TurnOptions;
  status: TurnStatus;
  stopReason?: StopReason;
  error?: ChatAnswer['error'];
  /** Is set on a turn that must leave nothing behind if it fails. `turns/rollback.ts` has the table. */
  rollback?: 'armed' | 'pending' | 'done' | 'refused' | 'partial';
  steps: Step[];
  /** The reply as JSON, once it has been found to fit `responseFormat`. */
  output?: unknown;
  /** The answers given so far, by the id of the approval. */
  decisions: Record<string, boolean>;
  /** How many times it was resumed after an interruption. */
  recoveries: number;
  changes: ChatAnswer['changes'];
  warnings: string[];
  usage: Usage;
}

/** Some ended turns, moved out of the session's record. */
export interface PageRef {
  first: number;
  last: number;
  writtenAt: number;
}

/** All that a turn needs, in one record: one read loads it, and one conditional write saves it and checks the lease. */
export interface Session {
  id: string;
  /** Tells this session from an earlier one that had its id. */
  incarnation: string;
  owner: string;
  /** The owner's key has read, write or deny rules. */
  restricted: boolean;
  title: string;
  createdAt: number;
  updatedAt: number;
  usage: Usage;
  lease?: { token: string; expiresAt: number };
  /** What other requests leave for the lease's holder. They may write it without the lease. */
  inbox: { cancelTurn?: string; notices: string[]; toldUndos: string[]; pings?: number; pingsAnswered?: number };
  /** What the model is shown: a summary of the oldest part, and the rest. */
  summary?: string;
  context: Message[];
  /** A model's window, where it has proved smaller than the configured budget. */
  window?: { model: string; tokens: number };
  pages: PageRef[];
  /** The newest turns. The last is the only one that can still change. */
  turns: Turn[];
}

/**
 * Format 2 adds images, attachments and the caller's tools, format 3 `rollback` and pings, and format 4 which file an
 * attachment was and which old version an image was. All are optional.
 */
const UPGRADES: Upgrades = { 1: (record) => record, 2: (record) => record, 3: (record) => record };

export const sessionRecords = new RecordKind<Session>('chat session', 4, 'session', UPGRADES);
export const pageRecords = new RecordKind<{ turns: Turn[] }>('chat transcript', 4, 'session', UPGRADES);

/** An id that a caller chose may not be fit for a key, or for a disk that ignores case. */
const toKeyName = (id: string): string => (/^[a-z0-9_-]{1,64}$/.test(id) ? id : `x.${digest(id, 32)}`);

export const sessionKeys = {
  sessions: 'sessions/',
  transcripts: 'transcripts/',
  session: (id: string) => `sessions/${toKeyName(id)}.json`,
  pages: (id: string) => `transcripts/${toKeyName(id)}/`,
  page: ({ id, incarnation }: Session, { first, last }: PageRef) =>
    `transcripts/${toKeyName(id)}/${incarnation}-${first}-${last}.json`,
};

export const lastTurn = (session: Session): Turn => session.turns.at(-1) as Turn;

export const replyOf = (turn: Turn): string => turn.steps.at(-1)?.text ?? '';

/** Says whether the service has yet to run the call, or to hand it to the caller. */
export const isToRun = (call: Call): boolean => !call.result && !call.forCaller;

/** The service runs its calls in order, so this is the only one that can be under way or waiting for approval. */
export const nextCall = (turn: Turn): Call | undefined => turn.steps.at(-1)?.calls.find(isToRun);
