import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { z } from 'zod';
import { collect } from '../../common/collect.js';
import type {
  ApprovalRequest,
  ChatAnswer,
  ChatEvent,
  ChatRequest,
  MemoryChatAnswer,
  memoryChatRequest,
  SessionAnswer,
  SessionSummary,
  ToolResultsRequest,
  usageAnswer,
} from '../../common/contract/chat.js';
import type { ModelList } from '../../common/contract/completions.js';
import { type CallOptions, deadlineError, untilAborted } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { type Call, type Connection, encodeId, LONG_CALL_MS } from './connection.js';

interface TurnOptions extends CallOptions {
  /** By default each call makes its own. The same key gets the same turn. */
  idempotencyKey?: string;
}

type Asked = Omit<ChatRequest, 'stream'>;
type Answered = Omit<ApprovalRequest, 'stream'>;
type Results = Omit<ToolResultsRequest, 'stream'>;

/** The service sends a heartbeat far more often than this. */
const SILENCE_MS = 90_000;

const turnCall = (path: string, json: object, options: TurnOptions): Call => ({
  ...options,
  method: 'POST',
  path,
  json,
  timeoutMs: LONG_CALL_MS,
});

const sessionPath = (id: string): string => `/v1/sessions/${encodeId(id)}`;

/** Ends with the `done` event, or throws. Leaving early does not stop the turn; `sessions.cancel` does. */
async function* streamEvents(connection: Connection, call: Call): AsyncGenerator<ChatEvent> {
  const body = await connection.send(
    { ...call, json: { ...(call.json as object), stream: true } },
    (response) => response.body,
  );
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  try {
    while (reader) {
      const next = await untilAborted(reader.read(), AbortSignal.timeout(SILENCE_MS)).catch(() => undefined);
      if (!next?.value) break;
      const event = JSON.parse(next.value.data) as ChatEvent;
      if (event.type === 'error') throw new AfsError(event.error.code, event.error.message);
      yield event;
      if (event.type === 'done') return;
    }
  } finally {
    await reader?.cancel().catch(() => {});
  }
  if (call.signal?.aborted) throw deadlineError(call.signal);
  throw new AfsError(
    'outcome_unknown',
    'The stream broke before the turn ended. The turn goes on: read the session to see how it ends.',
  );
}

export class ChatClient {
  constructor(private readonly connection: Connection) {}

  /** If the turn fails, the error's `turn` is its whole answer. */
  send(request: Asked, options: TurnOptions = {}): Promise<ChatAnswer> {
    return this.connection.json(turnCall('/v1/chat', request, options));
  }

  /** The turn's events as they happen. The last is `done`; a stream that breaks before it throws. */
  stream(request: Asked, options: TurnOptions = {}): AsyncGenerator<ChatEvent> {
    return streamEvents(this.connection, turnCall('/v1/chat', request, options));
  }

  /** Approves or declines the call that a turn waits on, and takes the turn on. */
  async answer(sessionId: string, answer: Answered, options: TurnOptions = {}): Promise<ChatAnswer> {
    return this.connection.json(turnCall(`${sessionPath(sessionId)}/approvals`, answer, options));
  }

  async *streamAnswer(sessionId: string, answer: Answered, options: TurnOptions = {}): AsyncGenerator<ChatEvent> {
    yield* streamEvents(this.connection, turnCall(`${sessionPath(sessionId)}/approvals`, answer, options));
  }

  /** Gives a turn the results of its `pendingToolCalls`, and takes the turn on. */
  async sendToolResults(sessionId: string, results: Results, options: TurnOptions = {}): Promise<ChatAnswer> {
    return this.connection.json(turnCall(`${sessionPath(sessionId)}/tool-results`, results, options));
  }

  async *streamToolResults(sessionId: string, results: Results, options: TurnOptions = {}): AsyncGenerator<ChatEvent> {
    yield* streamEvents(this.connection, turnCall(`${sessionPath(sessionId)}/tool-results`, results, options));
  }

  /** The names that a request may give as its `model`. The first is the default. */
  async models({ signal }: CallOptions = {}): Promise<string[]> {
    const { data } = await this.connection.json<ModelList>({ method: 'GET', path: '/v1/models', signal });
    return data.map(({ id }) => id);
  }

  /** A turn of `/memory/chat`. */
  withMemory(request: z.input<typeof memoryChatRequest>, options: TurnOptions = {}): Promise<MemoryChatAnswer> {
    return this.connection.json(turnCall('/memory/chat', request, options));
  }

  /** The tenant's tokens on one UTC day, by default today. */
  usage(date?: string, { signal }: CallOptions = {}): Promise<z.infer<typeof usageAnswer>> {
    return this.connection.json({ method: 'GET', path: '/v1/chat/usage', query: { date }, signal });
  }
}

export class SessionsClient {
  constructor(private readonly connection: Connection) {}

  /** Newest first. */
  async *list({ signal }: CallOptions = {}): AsyncGenerator<SessionSummary> {
    yield* this.connection.items({ method: 'GET', path: '/v1/sessions', signal }, 'sessions');
  }

  /** With all its turns, oldest first. */
  async get(id: string, { signal }: CallOptions = {}): Promise<Omit<SessionAnswer, 'nextCursor'>> {
    const pages = await collect(this.connection.pages<SessionAnswer>({ method: 'GET', path: sessionPath(id), signal }));
    const { nextCursor: _, ...session } = pages[0] as SessionAnswer;
    return { ...session, turns: pages.reverse().flatMap((page) => page.turns) };
  }

  /** Stops the turn that is running or waiting. What it has changed stays. */
  async cancel(id: string, { signal }: CallOptions = {}): Promise<SessionSummary> {
    return this.connection.json({ method: 'POST', path: `${sessionPath(id)}/cancel`, kind: 'once', signal });
  }

  async delete(id: string, { signal }: CallOptions = {}): Promise<void> {
    await this.connection.json({ method: 'DELETE', path: sessionPath(id), kind: 'once', signal });
  }
}
