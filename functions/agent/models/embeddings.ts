import { z } from 'zod';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { describeError, type Logger } from '../../core/log.js';
import type { EmbeddingConfig } from '../config.js';
import { estimateTokens } from '../messages.js';
import type { TokenMeter } from '../token-meter.js';
import { post } from './endpoint.js';

export interface EmbeddingHost {
  meter?: TokenMeter;
  /** Is told what the server said when it failed. */
  logger: Logger;
}

const MOST_DIMENSIONS = 8192;

/**
 * A vector of zeros is a fault of the server. It is refused, since it would stay in the cache after the server had
 * recovered.
 */
const vector = z
  .array(z.number())
  .max(MOST_DIMENSIONS)
  .refine((values) => values.some(Boolean));

const embeddingsAnswer = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: vector })),
  usage: z.object({ prompt_tokens: z.int().min(0).optional() }).nullish(),
});

/** One call of an OpenAI-compatible `/embeddings`, within the tenant's budget and counted. The next search retries. */
export async function embed(
  config: EmbeddingConfig,
  { meter, logger }: EmbeddingHost,
  texts: string[],
  { signal }: CallOptions,
): Promise<number[][]> {
  await meter?.check();
  const count = async (inputTokens: number) => {
    meter?.add({ inputTokens, outputTokens: 0 });
    await meter?.settled();
  };
  let answer: unknown;
  try {
    const body = { model: config.model, input: texts, encoding_format: 'float' };
    const onChunk = (chunk: unknown) => (answer = chunk);
    await post({ ...config, idleMs: LIMITS.requestMs }, { path: '/embeddings', body, signal, onChunk });
  } catch (error) {
    if (!isAfsError(error)) throw error;
    // A call that is cut short is still paid for, and must not be a way around the budget.
    if (signal?.aborted) await count(estimateTokens(texts));
    else logger.error('embeddings failed', { error: describeError(error) });
    throw new AfsError('model_error', 'The embedding server failed or could not be reached. The log has the cause.');
  }
  const { data: parsed } = embeddingsAnswer.safeParse(answer);
  await count(parsed?.usage?.prompt_tokens || estimateTokens(texts));
  if (parsed?.data.length !== texts.length) {
    throw new AfsError('model_error', 'The embedding server did not give one vector for each text.');
  }
  return parsed.data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
}
