import type { ChatAnswer, ChatEvent } from '../../../common/contract/chat.js';
import type { Completion, CompletionChunk } from '../../../common/contract/completions.js';
import type { AfsError } from '../../../common/errors.js';
import type { TurnRef } from '../../agent/turns/settle.js';
import { EventStream } from '../chat/event-stream.js';
import { idHeaders } from '../chat/turn-response.js';
import { approvalNotice, errorBody, openAiErrorResponse, replyIn, toChoice, toTurnSummary } from './answer.js';

type Head = Pick<Completion, 'id' | 'created' | 'model'>;
type Choice = CompletionChunk['choices'][number];

/** The status waits this long for the model, so that a prompt refusal is an ordinary error. */
const OPEN_MS = 1000;

/** Sends a turn as chunks. The first has the turn's ids, and goes out before any tool is run. */
export class ChunkStream {
  private readonly stream: EventStream;
  private readonly timer = setTimeout(() => this.open(), OPEN_MS).unref();
  private opened = false;
  /** All the text that has been sent. */
  private said = '';
  /** What the model has written since it last began a reply. */
  private text = '';

  constructor(
    private readonly head: Head,
    private readonly ids: TurnRef,
    private readonly respond: (response: Response) => void,
    onHangUp: () => void,
  ) {
    this.stream = new EventStream(() => this.send(': heartbeat'), onHangUp);
  }

  /** Sends the status, the headers and the first chunk, unless they have been sent. */
  open(): void {
    if (this.opened) return;
    this.opened = true;
    clearTimeout(this.timer);
    const { sessionId, turnId } = this.ids;
    this.respond(this.stream.response(idHeaders(this.ids)));
    this.chunk({
      choices: [{ index: 0, delta: { role: 'assistant' }, finish_reason: null }],
      turn: { sessionId, turnId, status: 'running', approvals: [], changes: [], warnings: [] },
    });
  }

  /** This format cannot take text back, so a reply that is begun again starts a new paragraph, as each step does. */
  show(event: ChatEvent): void {
    if (event.type === 'text') this.say(event.delta);
    else if (event.type === 'retry' || event.type === 'tool_result') this.text = '';
  }

  finish(answer: ChatAnswer, usage?: Completion['usage']): void {
    const { message, finish_reason } = toChoice(answer);
    // A reply that was held back to be checked, or that an earlier try of the request produced, has not been sent.
    const reply = replyIn(answer);
    for (const text of [this.said.trim().endsWith(reply.trim()) ? '' : reply, approvalNotice(answer)]) {
      this.text = '';
      if (text) this.say(text);
    }
    for (const [index, call] of (message.tool_calls ?? []).entries()) this.delta({ tool_calls: [{ index, ...call }] });
    this.chunk({ choices: [{ index: 0, delta: {}, finish_reason }], turn: toTurnSummary(answer) });
    if (usage) this.chunk({ choices: [], usage });
    this.send('data: [DONE]');
    this.stream.close();
  }

  fail(error: AfsError): void {
    clearTimeout(this.timer);
    if (this.opened) this.send(`data: ${JSON.stringify(errorBody(error))}`);
    else this.respond(openAiErrorResponse(error, idHeaders(this.ids)));
    this.stream.close();
  }

  private say(text: string): void {
    this.delta({ content: this.said && !this.text ? `\n\n${text}` : text });
    this.text += text;
    this.said += text;
  }

  private delta(delta: Choice['delta']): void {
    this.chunk({ choices: [{ index: 0, delta, finish_reason: null }] });
  }

  private chunk(fields: Omit<CompletionChunk, keyof Head | 'object'>): void {
    this.send(`data: ${JSON.stringify({ ...this.head, object: 'chat.completion.chunk', ...fields })}`);
  }

  private send(line: string): void {
    this.open();
    this.stream.send(line);
  }
}
