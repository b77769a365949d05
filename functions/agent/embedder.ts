import type { Embedder } from '../core/embedder.js';
import type { EmbeddingConfig } from './config.js';
import type { EmbeddingHost } from './models/embeddings.js';

/** What ranked search embeds with. The model client loads on first use, which keeps it out of a cold start. */
export function createEmbedder(config: EmbeddingConfig | undefined, host: EmbeddingHost): Embedder | undefined {
  if (!config) return undefined;
  return {
    model: config.model,
    embed: async (texts, options) => (await import('./models/embeddings.js')).embed(config, host, texts, options),
  };
}
