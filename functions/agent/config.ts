import type { Secret } from '../../common/environment.js';
import { badVariable, type Environment, readChoice, readInteger, readText } from '../../common/environment.js';
import { MODEL_API_NAMES, type ModelApi } from './models/apis.js';
import { isOpenAi, type ModelSettings } from './models/model.js';

export interface ChatConfig extends ModelSettings {
  api: ModelApi;
  /** The models that a request may name. The first is the default; with none, chat is off. */
  models: string[];
  contextTokens: number;
  /** A session that has been idle for this long expires. */
  sessionDays: number;
}

export interface EmbeddingConfig extends Pick<ModelSettings, 'baseUrl' | 'apiKey' | 'apiKeySecret'> {
  model: string;
}

const NAMES = { key: 'OPENAI_API_KEY', url: 'OPENAI_BASE_URL', model: 'OPENAI_MODEL' };
const SHORT_NAMES = { key: 'API_KEY', url: 'OPENAI_URL', model: 'MODEL' };

export function readChatConfig(env: Environment, apiKeySecret?: Secret): ChatConfig {
  // The two sets are never mixed, so a key that was meant for one server does not go to another.
  const names = Object.values(NAMES).some((name) => readText(env, name)) ? NAMES : SHORT_NAMES;
  const baseUrl = readUrl(env, names.url);
  const model = readText(env, names.model);
  const others = (readText(env, 'AFS_MODELS') ?? '').split(',').map((name) => name.trim());
  return {
    baseUrl,
    apiKey: readText(env, names.key),
    apiKeySecret,
    api: readChoice(env, 'AFS_MODEL_API', MODEL_API_NAMES) ?? (isOpenAi(baseUrl) ? 'responses' : 'chat'),
    stream: readChoice(env, 'AFS_MODEL_STREAM', ['true', 'false']) !== 'false',
    maxOutputTokens: readInteger(env, 'AFS_MAX_OUTPUT_TOKENS', 0, 16, 10_000_000) || undefined,
    idleMs: readInteger(env, 'AFS_MODEL_IDLE_MS', 120_000, 50, 600_000),
    models: model ? [...new Set([model, ...others.filter(Boolean)])] : [],
    contextTokens: readInteger(env, 'AFS_CONTEXT_TOKENS', 64_000, 2000, 2_000_000),
    sessionDays: readInteger(env, 'AFS_SESSION_DAYS', 30, 1, 3650),
  };
}

/** Gives `undefined` if embeddings are off. The chat model's key is used only for the chat model's own server. */
export function readEmbeddingConfig(
  env: Environment,
  chat: Omit<EmbeddingConfig, 'model'> = {},
  apiKeySecret?: Secret,
): EmbeddingConfig | undefined {
  const model = readText(env, 'AFS_EMBEDDING_MODEL');
  const baseUrl = readUrl(env, 'AFS_EMBEDDING_URL') ?? chat.baseUrl;
  const apiKey = readText(env, 'AFS_EMBEDDING_KEY');
  if (!model) return undefined;
  const serverOf = (url?: string) => (isOpenAi(url) ? 'openai' : new URL(url as string).origin);
  const sharesKey = !apiKey && !apiKeySecret && serverOf(baseUrl) === serverOf(chat.baseUrl);
  const key = sharesKey ? { apiKey: chat.apiKey, apiKeySecret: chat.apiKeySecret } : { apiKey, apiKeySecret };
  // Otherwise a name alone would send each query to OpenAI.
  if (!baseUrl && !key.apiKey && !key.apiKeySecret) {
    throw badVariable('AFS_EMBEDDING_MODEL', 'set together with AFS_EMBEDDING_URL, or with a key for OpenAI');
  }
  return { model, baseUrl, ...key };
}

function readUrl(env: Environment, name: string): string | undefined {
  const text = readText(env, name);
  if (text !== undefined && !(/^https?:\/\/[^@/?#]+(\/[^?#]*)?$/.test(text) && URL.canParse(text))) {
    throw badVariable(name, 'an http or https URL with no user, password or query, such as http://127.0.0.1:11434/v1');
  }
  return text;
}
