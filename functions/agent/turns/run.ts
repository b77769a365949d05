import type { ApprovalMode, ChatEvent, ToolCall } from '../../../common/contract/chat.js';
import type { CallOptions } from '../../../common/deadline.js';
import type { Logger } from '../../core/log.js';
import type { WriteOptions } from '../../files/write-options.js';
import type { AgentTool, Context, ContextProvider } from '../context-provider.js';
import type { SessionImages } from '../images.js';
import type { ConnectedModel, ToolDefinition } from '../models/model.js';
import type { Lease } from '../sessions/lease.js';
import type { Call, CallResult, Session, Turn, TurnOptions } from '../sessions/records.js';
import type { SessionStore, Viewer } from '../sessions/session-store.js';
import type { TurnAnswer } from '../sessions/views.js';
import type { TokenMeter } from '../token-meter.js';

/*
 * A session is a conversation. A turn is one message and all the work that answers it. A step is one reply of the
 * model, with the tool calls that it asks for. A run is one process's work on a turn: a turn that is paused or
 * interrupted takes more than one.
 */

/** The events that a run emits. The others belong to the HTTP stream. */
export type TurnEvent =
  | Extract<ChatEvent, { type: 'text' | 'retry' | 'tool_call' | 'approval' }>
  | { type: 'tool_result'; toolCall: ToolCall & CallResult };

/** What memory found for a turn's message. */
export interface Recalled {
  /** For the model. */
  text?: string;
  /** For the answer. */
  warning?: string;
}

/** All that makes one kind of turn differ from another. The loop is the same for every kind. */
export interface TurnConfig {
  /** They give the turn its instructions, tools and leading messages. */
  providers(): ContextProvider[];
  /** Finds what to show the model along with the turn's message. */
  recall?(message: string): Promise<Recalled>;
  /**
   * Is called when the turn has completed or stopped, and may give a warning for the answer. After a crash it is
   * called again, with the same `operation`, so that a write which passes the options on is made once.
   */
  afterTurn?(turn: Turn, options: WriteOptions): Promise<string | undefined>;
}

/** Takes back the writes of a turn that has failed. */
export interface TurnUndo {
  /** Counts files that the caller may not see, too. */
  hasChanges(turnId: string, options: CallOptions): Promise<boolean>;
  /** Says whether an undo of the turn has changed any file. */
  hasBegun(turnId: string, options: CallOptions): Promise<boolean>;
  undo(turnId: string, options: CallOptions): Promise<void>;
}

/** What a turn runs on. The service makes one for each request, and the library's `Agent` one for each session. */
export interface TurnHost {
  sessions: SessionStore;
  viewer: Viewer;
  logger: Logger;
  contextTokens: number;
  model(name: string): ConnectedModel;
  images: SessionImages;
  /** Is called at the start of each run, with the turn's stored options. */
  configure(options: TurnOptions): TurnConfig;
  /** The least approval that a turn runs with. */
  approvalFloor?: ApprovalMode;
  meter?: TokenMeter;
  /** Throws if the caller's access has ended. With `fresh` it goes by nothing that was read before. */
  confirmAccess?(options?: { fresh: boolean }): Promise<void>;
  /** With this, each turn is a change set. */
  filesChanged?(turnId: string, options: CallOptions): Promise<Turn['changes']>;
  turnUndo?: TurnUndo;
}

export interface RunOptions extends CallOptions {
  onEvent?(event: TurnEvent): void;
  /** When the turn must stop, in milliseconds since the epoch. */
  deadline: number;
  /** Fires when the client has left. The turn then stops, and counts as failed. */
  hangUp?: AbortSignal;
}

/** A turn whose request was accepted. `run` must be called, since the session's lease may already be held. */
export interface ReadyTurn {
  sessionId: string;
  turnId: string;
  run(options: RunOptions): Promise<TurnAnswer>;
}

/** A context that may also offer the caller's tools, of which the service has only the definitions. */
export type Prompt = Omit<Context, 'tools'> & { tools: (AgentTool | ToolDefinition)[] };

/** The state of one run, which holds the session's lease. */
export interface Run {
  host: TurnHost;
  config: TurnConfig;
  lease: Lease;
  session: Session;
  turn: Turn;
  /** The start of every prompt. */
  context: Prompt;
  /** Goes just before the turn's message, so that all which comes earlier can be cached. It is not stored. */
  recalled?: string;
  /** Stops the model and reads. A write that has begun, and every save, has a time limit of its own. */
  signal: AbortSignal;
  deadline: number;
  hangUp?: AbortSignal;
  emit(event: TurnEvent): void;
  /** A call that may have been made already. The turn cannot end until that is known. */
  inDoubt?: Call;
  /** A new message waits, so the run only finds out whether the call in doubt was made, and drops the rest. */
  superseded: boolean;
  /** How many of this run's replies were not what the caller demands. */
  corrections?: number;
  /** The model refused a request with images and took it without, so this run sends no more. */
  textOnly?: boolean;
}

/** Adds a warning to the turn's answer, once. */
export function warn({ turn }: Run, warning: string): void {
  if (!turn.warnings.includes(warning)) turn.warnings.push(warning);
}
