import type { ReasoningEffort, TokenUsage } from '../../../common/contract/chat.js';
import type { CallOptions } from '../../../common/deadline.js';
import type { Secret } from '../../../common/environment.js';
import type { SourcedImage } from '../../tools/result.js';
import type { Tool } from '../../tools/tool.js';
import type { Echo, ModelMessage } from '../messages.js';

/** Where the model server is, and how to speak to it. */
export interface ModelSettings {
  /** Absent for OpenAI's own endpoint. */
  baseUrl?: string;
  apiKey?: string;
  /** Where the model's key is kept outside the environment. It wins over `apiKey`. */
  apiKeySecret?: Secret;
  stream: boolean;
  maxOutputTokens?: number;
  /** A model that sends nothing for this long has stalled. */
  idleMs: number;
}

export const isOpenAi = (baseUrl: string | undefined): boolean =>
  baseUrl === undefined || /(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname);

/** The total is not stored. It is added up when usage is shown. */
export type Usage = Omit<TokenUsage, 'totalTokens'>;

export const addUsage = (a: Usage, b: Usage): Usage => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
});

/** What a caller may choose for one request. A server that refuses one of them is asked again without it. */
export interface ReplySettings {
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
  /** A JSON Schema for the final answer. Not every server takes it, so the instructions must give it too. */
  responseFormat?: Record<string, unknown>;
}

/** The APIs want a name for a response format. */
export const FORMAT_NAME = 'answer';

/** All that a model is told of a tool. */
export interface ToolDefinition {
  name: string;
  description?: string;
  /** Any JSON Schema for an object. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest extends ReplySettings {
  instructions: string;
  tools: (Tool | ToolDefinition)[];
  messages: ModelMessage[];
}

/** Names the model that gave an `Echo`. */
export const originOf = (api: string, model: string): string => `${api} ${model}`;

export const toDataUrl = ({ mediaType, data }: SourcedImage): string => `data:${mediaType};base64,${data}`;

export interface ModelCall {
  /** As the server gave it: it may be empty, or one that it has used before. */
  id: string;
  name: string;
  /** As the model wrote them: they may be empty or malformed. */
  arguments: string;
  signature?: unknown;
}

export interface ModelReply {
  text: string;
  calls: ModelCall[];
  /** The model was stopped before its end, so its last words or last call are not whole. */
  cutOff: boolean;
  /** Absent if the server gave none. */
  usage?: Usage;
  echo?: Echo;
  /** The settings that the server would not take. */
  refused?: (keyof ReplySettings)[];
}

export interface ReplyOptions extends CallOptions {
  onText?(delta: string): void;
  /** The call failed and is being made again, so the text given so far is void. */
  onRetry?(reason: string): void;
  /** No retry waits past this time, in milliseconds since the epoch. */
  deadline?: number;
}

/** A language model, whichever API it speaks. It fails with a `ModelError`. */
export interface Model {
  reply(request: ModelRequest, options: ReplyOptions): Promise<ModelReply>;
}

export interface ConnectedModel extends Model {
  /** Names this API and model. An `Echo` is sent back only to the model of the same origin. */
  origin: string;
}
