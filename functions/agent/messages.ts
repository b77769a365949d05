import type { FileRef } from '../files/moves/whereabouts.js';
import type { ImageSource } from '../files/views/view.js';
import { fitBytes } from '../text/pages.js';
import type { Part } from '../tools/result.js';

interface UserMessage {
  role: 'user';
  text: string;
  images?: ImageRef[];
}

/** What a session stores in place of an image. */
export interface ImageRef {
  /** A digest of the image. */
  id: string;
  source?: ImageSource;
  /** Is set for an attachment, which is looked for under its new name after a move. */
  attached?: FileRef;
}

/** A call holds its own result, so nothing that drops or shortens messages can separate the two. */
export interface AnsweredCall<Result = string> {
  id: string;
  name: string;
  /** A JSON object. */
  arguments: string;
  result: Result;
  images?: ImageRef[];
  /** A signature that the server attached to the call and wants back. */
  signature?: unknown;
}

/** What a server wants back, such as its reasoning. It is sent only to the model and API that gave it. */
export interface Echo {
  origin: string;
  fields?: Record<string, unknown>;
  items?: object[];
}

export interface AssistantMessage<Result = string> {
  role: 'assistant';
  text: string;
  calls?: AnsweredCall<Result>[];
  echo?: Echo;
}

/** As a session stores it: each tool's result is text, with references to its images. */
export type Message = UserMessage | AssistantMessage;

/** As a model API is given it: a user's message and each tool's result are parts. */
export type ModelMessage = { role: 'user'; parts: Part[] } | AssistantMessage<Part[]>;

/** On the safe side for English and code, and about right for Chinese. */
export const BYTES_PER_TOKEN = 3;

export const estimateTokens = (value: unknown): number =>
  Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);

/** The messages without the reasoning that is not sent to the model which `origin` names. Without one, none is kept. */
export function asSentTo(origin: string | undefined, messages: Message[]): Message[] {
  return messages.map((message) => {
    if (message.role === 'user' || message.echo?.origin === origin) return message;
    return { ...message, echo: undefined, calls: message.calls?.map(({ signature: _, ...call }) => call) };
  });
}

/** Cuts text to `maxBytes`, and then adds `note`. */
export function clip(text: string, maxBytes: number, note = '…'): string {
  return Buffer.byteLength(text) <= maxBytes + note.length ? text : fitBytes(text, Math.floor(maxBytes)) + note;
}
