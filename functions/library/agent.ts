import { type ApprovalMode, chatRequest } from '../../common/contract/chat.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { validate } from '../../common/validate.js';
import { type ChatConfig, readChatConfig } from '../agent/config.js';
import type { AgentTool, ContextProvider } from '../agent/context-provider.js';
import { SessionImages } from '../agent/images.js';
import type { ModelApi } from '../agent/models/apis.js';
import { connectModel, requireModel } from '../agent/models/connect.js';
import { todayProvider } from '../agent/providers/today.js';
import { checkCallerSchemas } from '../agent/schemas/schemas.js';
import type { Decision, TurnOptions } from '../agent/sessions/records.js';
import { SessionStore } from '../agent/sessions/session-store.js';
import type { TurnAnswer } from '../agent/sessions/views.js';
import { answerApproval } from '../agent/turns/resume.js';
import type { ReadyTurn, TurnEvent, TurnHost } from '../agent/turns/run.js';
import { newSessionId, startTurn } from '../agent/turns/start.js';
import { isTimeZone, systemClock } from '../core/clock.js';
import { consoleLogger, type Logger } from '../core/log.js';
import { newTurnId } from '../files/change-sets/records.js';
import { MemoryObjectStore } from '../storage/memory-store.js';

const settingsSchema = chatRequest.pick({
  responseFormat: true,
  maxSteps: true,
  temperature: true,
  reasoningEffort: true,
});

/** As on `POST /v1/chat`. Those of one turn win over the agent's. */
export type AgentSettings = Pick<TurnOptions, 'responseFormat' | 'maxSteps' | 'temperature' | 'reasoningEffort'>;

export interface AgentOptions extends AgentSettings {
  /** Without it, the environment names the model as it does for the service. */
  model?: { name: string; baseUrl?: string; apiKey?: string; api?: ModelApi };
  instructions?: string;
  tools?: AgentTool[];
  contextProviders?: ContextProvider[];
  approval?: ApprovalMode;
  contextTokens?: number;
  /** Where the user is, for the date that the model is told. Default: the process's own. */
  timeZone?: string;
  /** Is told why a tool or a turn failed. Default: standard error. */
  logger?: Logger;
}

export interface AgentSession {
  readonly id: string;
}

export interface AgentRunOptions extends CallOptions {
  onEvent?(event: TurnEvent): void;
}

function buildChatConfig({ model }: AgentOptions): ChatConfig {
  if (!model) return readChatConfig(process.env);
  const { name, baseUrl, apiKey, api } = model;
  return readChatConfig({ OPENAI_MODEL: name, OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: apiKey, AFS_MODEL_API: api });
}

function settingsIn(turn: AgentSettings, agent: AgentSettings): AgentSettings {
  const given = Object.entries({ ...agent, ...turn }).filter(
    ([name, value]) => name in settingsSchema.shape && value !== null,
  );
  return validate(settingsSchema, Object.fromEntries(given), 'options') as AgentSettings;
}

/** The service's tool loop, in your own process. Its sessions are kept in memory. */
export class Agent {
  private readonly config: ChatConfig;
  /** A session's records go when its handle does. */
  private readonly hosts = new WeakMap<AgentSession, TurnHost>();

  constructor(private readonly options: AgentOptions = {}) {
    this.config = buildChatConfig(options);
    const { timeZone } = options;
    if (timeZone !== undefined && !isTimeZone(timeZone)) {
      throw new AfsError(
        'invalid_request',
        `The timeZone ${quote(timeZone)} is unknown. Give one such as "Asia/Shanghai".`,
      );
    }
  }

  createSession(): AgentSession {
    const { tools, contextProviders = [], contextTokens, timeZone, logger = consoleLogger } = this.options;
    const session = { id: newSessionId(Date.now()) };
    const state = new MemoryObjectStore({ versioned: () => false });
    const today = todayProvider(systemClock, timeZone);
    this.hosts.set(session, {
      sessions: new SessionStore(state, systemClock, Number.POSITIVE_INFINITY),
      viewer: { subject: 'library', privileged: true },
      logger,
      contextTokens: contextTokens ?? this.config.contextTokens,
      model: (name) => connectModel(this.config, name),
      images: new SessionImages(),
      configure: () => ({ providers: () => [{ provide: () => ({ tools }) }, ...contextProviders, today] }),
    });
    return session;
  }

  /** One turn. It throws if the turn fails, and the session can go on all the same. `signal` cancels it. */
  async run(
    message: string,
    session = this.createSession(),
    options: AgentRunOptions & AgentSettings = {},
  ): Promise<TurnAnswer> {
    if (typeof message !== 'string' || !message.trim()) {
      throw new AfsError('invalid_request', 'The message must be a string with some text in it.');
    }
    const { instructions, approval = 'none' } = this.options;
    const model = await requireModel(this.config);
    const request = { sessionId: session.id, turnId: newTurnId(), message };
    const host = this.ensureHost(session);
    const settings = settingsIn(options, this.options);
    await checkCallerSchemas(settings, { contextTokens: host.contextTokens });
    const turnOptions = () => ({ model, instructions, approval, ...settings });
    return answerOrThrow(await startTurn(host, { ...request, expect: 'any', options: turnOptions }, {}), options);
  }

  /** Answers the approval that a turn waits for, and resumes the turn. */
  async answer(decision: Decision, session: AgentSession, options: AgentRunOptions = {}): Promise<TurnAnswer> {
    return answerOrThrow(await answerApproval(this.ensureHost(session), session.id, decision, {}), options);
  }

  private ensureHost(session: AgentSession): TurnHost {
    const host = this.hosts.get(session);
    if (!host) throw new AfsError('not_found', 'That is not a session of this agent. Pass what createSession() gave.');
    return host;
  }
}

async function answerOrThrow(turn: ReadyTurn, options: AgentRunOptions): Promise<TurnAnswer> {
  const answer = await turn.run({ ...options, deadline: Date.now() + LIMITS.turnMs });
  if (answer.error) throw new AfsError(answer.error.code, answer.error.message);
  return answer;
}
