import type { Model, ModelSettings } from './model.js';

type LoadModel = (settings: ModelSettings, name: string) => Promise<Model>;

/**
 * The model APIs, by the names that `AFS_MODEL_API`, the library and the construct take. Every start reads this table,
 * so each entry imports its adapter only when it is first used.
 */
export const MODEL_APIS = {
  responses: async (settings, name) => (await import('./responses.js')).responsesModel(settings, name),
  chat: async (settings, name) => (await import('./chat-completions.js')).chatCompletionsModel(settings, name),
  bedrock: async (settings, name) => (await import('./bedrock.js')).bedrockModel(settings, name),
} satisfies Record<string, LoadModel>;

export type ModelApi = keyof typeof MODEL_APIS;

export const MODEL_API_NAMES = Object.keys(MODEL_APIS) as ModelApi[];
