import { isAfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import type { Approval, ChatEvent, ChatRequest } from '../../typescript/index.js';
import { Observable } from '../ui/observable.js';
import type { Workspace } from '../workspace.js';
import { applyEvent, newTurn, subjectOf, type Turn, writes } from './turn-events.js';

export type Message = Pick<ChatRequest, 'message' | 'approval'> & { attachments: string[] };

/** A message as it was sent. However often it is sent under this key, it makes one turn. */
interface Sent {
  request: Message & Pick<ChatRequest, 'sessionId'>;
  idempotencyKey: string;
  /** How many turns came before it. */
  after: number;
}

interface State {
  id?: string;
  turns: Turn[];
  /** A message that has had no answer yet, and so may or may not have run. */
  unanswered?: Sent;
  loading?: boolean;
  /** A request of this tab is under way. */
  busy?: boolean;
  error?: unknown;
}

const POLL_MS = 2000;

/** No answer says how the request ended, or the service cannot be reached. */
export const isOutOfTouch = (error: unknown): boolean => isAfsError(error, 'outcome_unknown', 'unavailable');

/** One chat session, as it is stored and as it streams. */
export class Conversation {
  readonly state: Observable<State>;
  private readonly open = new AbortController();
  /** Counts reads and streams, so that a slow read does not replace what came after it. */
  private requests = 0;
  private poll?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly workspace: Workspace,
    id?: string,
    unanswered?: Sent,
  ) {
    this.state = new Observable<State>({ id, unanswered, turns: [], loading: id !== undefined });
    void this.load();
  }

  /** Stops listening. A turn that is running goes on. */
  close(): void {
    this.open.abort();
  }

  /** False if the message certainly did not run, so that it can go back in its box. */
  async send(message: Message): Promise<boolean> {
    const { id, turns } = this.state.value;
    const sent = { request: { ...message, sessionId: id }, idempotencyKey: randomId(32), after: turns.length };
    const refusal = await this.deliver(sent);
    if (!refusal || isAfsError(refusal, 'outcome_unknown')) return true;
    this.update({ unanswered: undefined });
    return false;
  }

  /** Shows the turn of the unanswered message if there is one, and starts it if not. */
  async resend(): Promise<void> {
    const { unanswered } = this.state.value;
    if (unanswered) await this.deliver(unanswered);
  }

  dropUnanswered(): void {
    this.update({ unanswered: undefined, error: undefined });
  }

  async answer({ id: approvalId }: Approval, approve: boolean, reason?: string): Promise<void> {
    const { id = '', turns } = this.state.value;
    const { signal } = this.open;
    await this.follow(turns, this.workspace.client.chat.streamAnswer(id, { approvalId, approve, reason }, { signal }));
  }

  /** Attached files may have been moved or deleted, which the stored session then shows. */
  followAttachments(): void {
    if (this.state.value.turns.some(({ attachments }) => attachments.length > 0))
      void this.load(this.state.value.error);
  }

  async stop(): Promise<void> {
    await this.workspace.client.sessions.cancel(this.state.value.id ?? '');
    await this.load();
  }

  /** Reads the stored session, and again for as long as another process may take its last turn on. */
  async load(error?: unknown): Promise<void> {
    const { id, busy, turns: before } = this.state.value;
    const { signal } = this.open;
    if (!id || busy || signal.aborted) return;
    const request = ++this.requests;
    try {
      const { turns } = await this.workspace.client.sessions.get(id, { signal });
      if (request !== this.requests) return;
      const { unanswered } = this.state.value;
      const hasRun = unanswered && turns[unanswered.after]?.message === unanswered.request.message;
      this.update({ turns, loading: false, error, ...(hasRun && { unanswered: undefined }) });
      const progress = (all: Turn[]) => JSON.stringify([all.length, all.at(-1)?.status, all.at(-1)?.steps]);
      if (before.length > 0 && progress(before) !== progress(turns)) this.workspace.changed();
    } catch (failure) {
      if (request !== this.requests) return;
      if (isAfsError(failure, 'not_found')) return this.update({ id: undefined, turns: [], loading: false, error });
      this.update({ loading: false, error: failure });
      if (!isOutOfTouch(failure)) return;
    }
    // The service ends a turn at its time limit, or calls it interrupted once its lease has run out.
    const { turns, error: latest } = this.state.value;
    clearTimeout(this.poll);
    if (isOutOfTouch(latest) || ['running', 'needs_tool_results'].includes(turns.at(-1)?.status ?? ''))
      this.poll = setTimeout(() => this.load(), POLL_MS);
  }

  private deliver(sent: Sent): Promise<unknown> {
    const { request, idempotencyKey } = sent;
    this.update({ unanswered: sent });
    const events = this.workspace.client.chat.stream(request, { idempotencyKey, signal: this.open.signal });
    return this.follow([...this.state.value.turns, newTurn(request)], events);
  }

  /** Gives the error if the request failed before its first event. */
  private async follow(turns: Turn[], events: AsyncIterable<ChatEvent>): Promise<unknown> {
    const before = this.state.value.turns;
    let turn = turns.at(-1) as Turn;
    let began = false;
    this.requests++;
    this.update({ turns, busy: true, error: undefined });
    try {
      for await (const event of events) {
        began = true;
        turn = applyEvent(turn, event);
        if (event.type === 'turn') this.update({ id: event.sessionId });
        this.update({ turns: turns.with(-1, turn), unanswered: undefined });
        if (event.type === 'tool_result' && event.toolCall.ok && writes(event.toolCall))
          this.workspace.changed(subjectOf(event.toolCall));
      }
      this.update({ busy: false });
      if (turn.changes.length > 0) this.workspace.changed();
      // A reply that came whole, or a stream that was joined late, is complete only in the stored session.
      void this.load();
      return undefined;
    } catch (error) {
      this.update({ busy: false, error, ...(!began && { turns: before }) });
      // The stored session tells how a request without an answer ended, but not why one was refused.
      void this.load(isAfsError(error, 'outcome_unknown') ? undefined : error);
      return began ? undefined : error;
    }
  }

  private update(change: Partial<State>): void {
    this.state.set({ ...this.state.value, ...change });
  }
}
