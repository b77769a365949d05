import { sleep } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { remember } from '../../core/remember.js';
import type { ChatConfig } from '../config.js';
import { MODEL_APIS } from './apis.js';
import { type ConnectedModel, type Model, type ModelRequest, originOf, type ReplyOptions } from './model.js';
import { ModelError } from './model-error.js';

const ATTEMPTS = 4;
const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 60_000;

const connected = new WeakMap<ChatConfig, Map<string, Promise<Model>>>();

/**
 * Gives the default model's name. It throws unless there is one, and a key or a server that may need none. Bedrock
 * takes AWS credentials.
 */
export async function requireModel(config: ChatConfig): Promise<string> {
  const [name] = config.models;
  if (name && (config.api === 'bedrock' || config.baseUrl || config.apiKey || (await config.apiKeySecret?.())))
    return name;
  throw new AfsError(
    'model_not_configured',
    'No model is set up. Set OPENAI_MODEL and OPENAI_API_KEY, and OPENAI_BASE_URL for a server other than OpenAI. ' +
      'For Amazon Bedrock, set OPENAI_MODEL and AFS_MODEL_API=bedrock.',
  );
}

/** A model that retries transient failures. Its adapter is loaded on first use, and kept. */
export function connectModel(config: ChatConfig, name: string): ConnectedModel {
  const models = connected.get(config) ?? new Map<string, Promise<Model>>();
  connected.set(config, models);
  return {
    origin: originOf(config.api, name),
    reply: async (request, options) => {
      const model = await remember(models, name, () => MODEL_APIS[config.api](config, name));
      return replyWithRetries(model, request, options);
    },
  };
}

async function replyWithRetries(model: Model, request: ModelRequest, options: ReplyOptions) {
  const { signal, deadline = Number.POSITIVE_INFINITY } = options;
  for (let attempt = 1; ; attempt++) {
    try {
      return await model.reply(request, options);
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== 'transient' || attempt === ATTEMPTS) throw error;
      const wait = error.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.5 + Math.random());
      if (wait > MAX_WAIT_MS || Date.now() + wait >= deadline) throw error;
      options.onRetry?.(error.message);
      await sleep(wait, signal);
    }
  }
}
