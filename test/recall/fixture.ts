import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeEach } from 'vitest';
import type { RetrieveAnswer } from '../../common/contract/retrieve.js';
import type { Scope } from '../../functions/files/scope.js';
import { withCache } from '../../functions/search/ranked/retrieve.js';
import { type RetrieveQuery, retrieve } from '../../functions/search/search.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Instance } from '../search/fixture.js';

export function recall(instance: Instance, query: string | RetrieveQuery, scope: Partial<Scope> = {}) {
  instance.calls = [];
  return retrieve({ ...instance.scope, ...scope }, typeof query === 'string' ? { query } : query, instance.tuning);
}

/** The cache of a tree with no files, as a ranked search opens it. */
export async function openRecallCache(stored: ObjectStore) {
  const { cache } = withCache({ corpus: { store: new MemoryObjectStore(), cache: stored } });
  await cache.open();
  await cache.start();
  return cache;
}

export const filesFound = ({ passages }: RetrieveAnswer): string[] => passages.map(({ fileName }) => fileName);

/** Lines of one length, which give a boundary between passages nothing to hold on to but their text. */
export const evenLines = (count: number): string[] =>
  Array.from({ length: count }, (_, at) => `Entry ${String(at).padStart(4, '0')} of the log says that all is well.`);

const TOPICS = [/diet|peanut|vegan/i, /vehicle|car\b|bicycle/i, /log\b/i];

/** Texts on one topic point the same way. */
export const vectorOf = (text: string): number[] => [...TOPICS.map((topic) => Number(topic.test(text))), 0.1];

/** An `/embeddings` on loopback for one test file. Each text counts as ten tokens. */
export async function embeddingServer() {
  const state = {
    texts: [] as string[],
    keys: [] as (string | undefined)[],
    /** Answers in place of the vectors, if it gives anything. */
    fault: undefined as ((input: string[]) => { status: number; body: unknown } | undefined) | undefined,
  };
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    const fault = request.url === '/v1/embeddings' ? state.fault?.(input) : { status: 404, body: {} };
    if (!fault) state.texts.push(...input);
    state.keys.push(request.headers.authorization);
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse();
    const { status, body } = fault ?? { status: 200, body: { data, usage: { prompt_tokens: input.length * 10 } } };
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeEach(() => void Object.assign(state, { texts: [], keys: [], fault: undefined }));
  afterAll(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return Object.assign(state, { url, env: { AFS_EMBEDDING_MODEL: 'topics', AFS_EMBEDDING_URL: url } });
}
