import { createParser } from 'eventsource-parser';
import OpenAI, { APIError } from 'openai';
import { formatBytes } from '../../../common/limits.js';
import type { ModelSettings } from './model.js';
import { ModelError, modelError } from './model-error.js';
import { unlessStalled } from './stall-guard.js';

const OPENAI_URL = 'https://api.openai.com/v1';
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

interface Exchange<Chunk> {
  path: string;
  body: object;
  signal?: AbortSignal;
  /** Takes each event of a stream, or the one body of an answer that was not streamed. */
  onChunk(chunk: Chunk): void;
  /** The error that a chunk reports, if it does so other than in an `error` field. */
  errorIn?(chunk: Chunk): unknown;
}

/** The package keeps only the `error` field of a refusal, which not every server has. This keeps the whole body. */
class Client extends OpenAI {
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, body, text, headers);
  }
}

/**
 * Makes one request, and says whether the answer was seen to end. The `openai` package sends it, but the answer is
 * read here, since the package neither times out a stalled stream nor tells a cut stream from a whole one.
 */
export async function post<Chunk>(
  settings: Pick<ModelSettings, 'baseUrl' | 'apiKey' | 'apiKeySecret' | 'idleMs'>,
  exchange: Exchange<Chunk>,
): Promise<{ ended: boolean }> {
  const key = (await settings.apiKeySecret?.()) ?? settings.apiKey;
  const client = new Client({
    baseURL: settings.baseUrl ?? OPENAI_URL,
    // The package insists on a key, and a local server needs none.
    apiKey: key ?? 'none',
    defaultHeaders: key ? undefined : { Authorization: null },
    maxRetries: 0,
    logLevel: 'off',
  });
  const take = (text: string) => {
    const chunk = parseChunk(text);
    const error = chunk.error ?? (chunk.object === 'error' ? chunk : exchange.errorIn?.(chunk as Chunk));
    if (error) throw modelError({ body: error }, key);
    exchange.onChunk(chunk as Chunk);
  };
  const explain = (error: unknown) => {
    if (error instanceof APIError && error.status) {
      return modelError({ status: error.status, body: error.error ?? error.message, headers: error.headers }, key);
    }
    const advice = 'If it goes on, the operator must check OPENAI_BASE_URL and OPENAI_API_KEY.';
    return new ModelError('transient', `The connection to the model server failed. ${advice}`);
  };
  return unlessStalled({ idleMs: settings.idleMs, signal: exchange.signal, explain }, async (signal, heard) =>
    readAnswer(await client.post(exchange.path, { body: exchange.body, signal }).asResponse(), take, heard),
  );
}

function parseChunk(text: string): { error?: unknown; object?: unknown } {
  try {
    // Gemini puts an error in a list.
    return { ...[JSON.parse(text)].flat()[0] };
  } catch {
    throw new ModelError('transient', 'The model server sent something that is not JSON. Check OPENAI_BASE_URL.');
  }
}

async function readAnswer(response: Response, take: (text: string) => void, onBytes: () => void) {
  const streamed = response.headers.get('content-type')?.includes('text/event-stream');
  const decoder = new TextDecoder();
  let ended = false;
  let whole = '';
  let bytes = 0;
  const parser = createParser({
    onEvent: ({ data }) => {
      if (data.trim() === '[DONE]') ended = true;
      else if (!ended && data.trim()) take(data);
    },
  });
  for await (const piece of response.body ?? []) {
    onBytes();
    bytes += piece.length;
    if (bytes > MAX_ANSWER_BYTES) {
      throw new ModelError('refused', `The model's answer is over the limit of ${formatBytes(MAX_ANSWER_BYTES)}.`);
    }
    const text = decoder.decode(piece, { stream: true });
    if (streamed) parser.feed(text);
    else whole += text;
    if (ended) break;
  }
  if (!streamed) take(whole);
  return { ended: ended || !streamed };
}
