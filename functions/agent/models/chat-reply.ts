import { tryParseJson } from '../../../common/parse-json.js';
import type { ModelCall, ModelReply, Usage } from './model.js';

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
  reasoning_content?: string | null;
  reasoning_details?: Record<string, unknown>[] | null;
}

export interface ChatChunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[] | null;
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}

const isWholeJson = (text: string): boolean => text.trimEnd().endsWith('}') && tryParseJson(text) !== undefined;

/** Puts a Chat Completions answer together from its chunks, however the server numbers them. */
export class ChatReply {
  finishReason?: string;
  private text = '';
  private reasoning?: string;
  private usage?: Usage;
  private readonly details: Record<string, unknown>[] = [];
  private readonly calls: (ModelCall & { index?: number })[] = [];

  constructor(private readonly onText?: (delta: string) => void) {}

  add({ choices, usage }: ChatChunk): void {
    if (usage?.prompt_tokens) {
      this.usage = { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens ?? 0 };
    }
    const choice = choices?.[0];
    if (!choice) return;
    const delta = choice.delta ?? choice.message ?? {};
    const { content } = delta;
    const text = (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content) || delta.refusal;
    if (text) {
      this.text += text;
      this.onText?.(text);
    }
    if (typeof delta.reasoning_content === 'string') this.reasoning = (this.reasoning ?? '') + delta.reasoning_content;
    for (const detail of delta.reasoning_details ?? []) this.addDetail(detail);
    for (const [position, call] of (delta.tool_calls ?? []).entries()) {
      this.addCall(choice.delta ? call : { ...call, index: position });
    }
    this.finishReason = choice.finish_reason || this.finishReason;
  }

  /** The calls count whatever the finish reason, since some servers say "stop" beside them. */
  finish(origin: string): ModelReply {
    const fields = {
      reasoning_content: this.reasoning,
      reasoning_details: this.details.length > 0 ? this.details : undefined,
    };
    const echoes = Object.values(fields).some((field) => field !== undefined) || this.calls.some((c) => c.signature);
    return {
      text: this.text,
      calls: this.calls.map(({ index: _, ...call }) => call),
      cutOff: ['length', 'model_length', 'content_filter'].includes(this.finishReason ?? ''),
      usage: this.usage,
      echo: echoes ? { origin, fields } : undefined,
    };
  }

  /** An index alone does not tell calls apart: it may be missing, or 0 for all. A new id or a second name does. */
  private addCall({ index: given, id, function: part, extra_content }: CallDelta): void {
    const index = given ?? undefined;
    const name = part?.name ?? '';
    const raw = part?.arguments ?? '';
    const args = typeof raw === 'string' ? raw : JSON.stringify(raw);
    const peers = this.calls.filter((call) => index === undefined || call.index === index);
    let call = (id && peers.findLast((peer) => peer.id === id)) || peers.at(-1);
    // A call that is sent once more, whole and under its own id, must not run twice.
    if (id && call?.id === id && call.name === name && call.arguments === args && isWholeJson(args)) return;
    const isAnother = (open: ModelCall) =>
      (id && open.id && id !== open.id) ||
      (open.name && name !== open.name) ||
      (isWholeJson(open.arguments) && (args !== '' || !id));
    if (!call || (name && isAnother(call))) {
      call = { index, id: '', name: '', arguments: '' };
      this.calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= name;
    call.arguments += args;
    call.signature ??= extra_content ?? undefined;
  }

  /** A block of reasoning comes in pieces, and its signature holds only for the whole. */
  private addDetail(detail: Record<string, unknown>): void {
    const last = this.details.at(-1);
    const field = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' }[String(detail.type)];
    if (!field || !last || last.type !== detail.type || last.index !== detail.index) this.details.push({ ...detail });
    else {
      const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
      Object.assign(last, given, { [field]: `${last[field] ?? ''}${detail[field] ?? ''}` });
    }
  }
}
