import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { RetrieveAnswer } from '../../common/contract/retrieve.js';
import { readConfig } from '../../functions/config.js';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { pickShard } from '../../functions/search/ranked/shard.js';
import { VectorStore } from '../../functions/search/ranked/vectors.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { expire } from '../../functions/storage/retention.js';
import type { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { embeddingServer, evenLines, filesFound, openRecallCache } from './fixture.js';

const server = await embeddingServer();
const NOTES = { 'a.md': 'Mia is allergic to peanuts.', 'b.md': 'The car is red.', 'c.md': 'It rained.' };

async function open(settings?: object) {
  const store = new MemoryObjectStore();
  const { admin } = await openService({ store, env: server.env });
  const api = await admin.tenant('t', settings);
  for (const [name, text] of Object.entries(NOTES)) await api.write(name, text);
  const vectors = async () => {
    const bodies: string[] = [];
    for await (const entry of listAll(store, { prefix: 'cache/t/recall/vectors/' })) {
      bodies.push(Buffer.from((await store.get(keyOf(entry)))?.body ?? []).toString());
    }
    return bodies.join('');
  };
  return { store, admin, api, vectors };
}

async function ask(api: Api, query: string): Promise<RetrieveAnswer> {
  server.texts = [];
  return (await api.post('/v1/retrieve', { query })).json;
}

test('a passage is found by meaning, its tokens are counted, and it is embedded once', async () => {
  const { api } = await open();
  const answer = await ask(api, 'diet');
  expect(answer).toMatchObject({ method: 'hybrid', notes: [expect.stringContaining('nearest in meaning')] });
  expect(filesFound(answer)[0]).toBe('a.md');
  expect(filesFound(await ask(api, 'vehicle'))[0]).toBe('b.md');
  expect(server.texts).toEqual(['vehicle']);
  expect((await api.get('/v1/usage')).text).toContain('"inputTokens":50');
});

test('after an edit, only the passages near it are embedded again', async () => {
  const { api } = await open();
  const lines = evenLines(600);
  await api.write('log.txt', lines.join('\n'));
  await ask(api, 'diet');
  expect(server.texts.length).toBeGreaterThan(60);
  for (const at of [0, 123, 300, 477, 604]) {
    lines.splice(at, 0, `A new line at ${at}.`);
    await api.write('log.txt', lines.join('\n'));
    expect((await ask(api, 'diet')).method).toBe('hybrid');
    expect(server.texts.join()).toContain(`A new line at ${at}.`);
    expect(server.texts.length).toBeLessThan(6);
  }
});

test("stored vectors serve a new process, but not another model's name", async () => {
  const folder = scratchFolder();
  const storeWith = (model: string) =>
    new FileSystemAgentFileStore(folder, { embeddings: { model, baseUrl: server.url } });
  await storeWith('one').writeFile('a.md', NOTES['a.md']);
  await storeWith('one').retrieve({ query: 'diet' });
  server.texts = [];
  expect((await storeWith('two').retrieve({ query: 'diet' })).method).toBe('hybrid');
  expect(server.texts).toEqual(['diet', NOTES['a.md']]);

  const { store, api } = await open();
  await ask(api, 'diet');
  // A process remembers by the store's location.
  const elsewhere = new Proxy(store, { get: (it, name) => (name === 'location' ? 'copy:' : Reflect.get(it, name)) });
  const other = (await openService({ store: elsewhere, env: server.env })).admin.as(api.key);
  expect((await ask(other, 'diet')).method).toBe('hybrid');
  expect(server.texts).toEqual(['diet']);
});

test.each([
  ['is down', { status: 503, body: { error: { message: 'secret detail' } } }, 'failed'],
  ['gives no vectors', { status: 200, body: { data: [] } }, 'one vector for each text'],
  ['gives zeros', { status: 200, body: { data: [{ embedding: [0, 0, 0, 0] }] } }, 'one vector for each text'],
  ['gives text', { status: 200, body: { data: [{ embedding: 'AAAA' }] } }, 'one vector for each text'],
])('while the server %s, the answer comes from words and says so', async (_, fault, cause) => {
  const { api } = await open();
  server.fault = () => fault;
  const answer = await ask(api, 'peanut');
  expect(answer).toMatchObject({ method: 'words', passages: [{ fileName: 'a.md' }] });
  expect(answer.notes).toEqual([expect.stringMatching(`words alone.*${cause}`)]);
  expect(JSON.stringify(answer)).not.toContain('secret');
  server.fault = undefined;
  expect((await ask(api, 'peanut')).method).toBe('hybrid');
});

test('vectors that were made before a failure are kept', async () => {
  const { api } = await open();
  await api.write('log.txt', evenLines(600).join('\n'));
  server.fault = (input) => (input.join().includes('0599') ? { status: 429, body: {} } : undefined);
  const { method, notes } = await ask(api, 'peanut');
  const lacking = Number(/(\d+) of \d+ passages have no vector/.exec(notes.join())?.[1]);
  expect([method, lacking <= 32]).toEqual(['words', true]);
  server.fault = undefined;
  expect((await ask(api, 'peanut')).method).toBe('hybrid');
  expect(server.texts).toHaveLength(1 + lacking);
});

test('a spent budget, or too many passages, sends nothing to the server', async () => {
  const { api } = await open({ dailyTokenBudget: 30 });
  await ask(api, 'peanut');
  expect(await ask(api, 'peanut')).toMatchObject({ method: 'words', notes: [expect.stringContaining('daily budget')] });
  expect(server.texts).toEqual([]);
  const large = (await open()).api;
  await large.write('many.md', '# a\nb\n'.repeat(50_000));
  expect((await ask(large, 'peanut')).notes).toEqual([expect.stringMatching(/50,003 passages.*at most 50,000/)]);
  expect(server.texts).toEqual([]);
}, 60_000);

test("a key's hidden files are not sent, do not move its scores, and keep their vectors", async () => {
  const { api, admin } = await open();
  const narrow = await admin.issue('t', { deny: ['secret/**'] });
  const before = await ask(narrow, 'peanut diet');
  await api.write('secret/plan.md', 'A vegan diet without a peanut.');
  expect(await ask(narrow, 'peanut diet')).toEqual(before);
  expect(server.texts).toEqual(['peanut diet']);
  await ask(api, 'diet');
  expect(await ask(narrow, 'peanut diet')).toEqual(before);
  await ask(api, 'diet');
  expect(server.texts).toEqual(['diet']);
});

test("a deleted file's vectors go at the next search, and a purged file's at once", async () => {
  const { api, vectors } = await open();
  await ask(api, 'diet');
  expect(await vectors()).toContain('b.md');
  await api.remove('b.md');
  await ask(api, 'diet');
  expect(await vectors()).not.toContain('b.md');
  await api.call('DELETE', '/v1/versions/a.md');
  expect([(await vectors()).includes('a.md'), (await vectors()).includes('c.md')]).toEqual([false, true]);
  expect(filesFound(await ask(api, 'diet'))).toEqual(['c.md']);
  expect(await vectors()).not.toContain('a.md');
});

test("a narrow search does not take over a purged file's vectors from a shard that a slower search stored late", async () => {
  const { api, store } = await open();
  await ask(api, 'diet');
  const key = `cache/t/recall/vectors/f013aa4b8daf3e22/${pickShard('a.md')}`;
  const late = (await store.get(key)).body;
  await api.call('DELETE', '/v1/versions/a.md');
  await store.put(key, late, { kind: 'overwrite' });

  const names = Array.from({ length: 200 }, (_, at) => `new/${at}.txt`);
  const neighbour = names.find((name) => pickShard(name) === pickShard('a.md'));
  await api.write(neighbour, 'A vegan meal.');
  await api.post('/v1/retrieve', { query: 'diet', directory: 'new' });
  const stored = Buffer.from((await store.get(key)).body).toString();
  expect([stored.includes(neighbour), stored.includes('a.md')]).toEqual([true, false]);
});

test('vectors keep their generation from expiring before they do', async () => {
  let now = Date.now();
  const stored = new MemoryObjectStore({ clock: () => now });
  const recall = await openRecallCache(stored);
  now += 1000;
  const shard = new Map([['a.md', new Map([[7, Int8Array.of(1, 2, 3)]])]]);
  new VectorStore(recall, 'topics', 3).save(0, shard, new Map());
  await recall.close();
  await expire(stored, '', new Date(now));
  expect(await new VectorStore(await openRecallCache(stored), 'topics', 3).load(0)).toEqual(shard);
});

test("the chat model's server and key are the defaults, but its key goes to no other server", async () => {
  const chat = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'chat-key', AFS_EMBEDDING_MODEL: 'topics' };
  const elsewhere = { ...chat, OPENAI_BASE_URL: 'http://127.0.0.1:9/v1', AFS_EMBEDDING_URL: server.url };
  const sent: unknown[] = [];
  for (const env of [chat, { ...chat, AFS_EMBEDDING_KEY: 'own-key' }, elsewhere]) {
    const api = await (await openService({ env })).admin.tenant('t');
    await api.write('a.md', 'Text.');
    expect((await ask(api, 'diet')).method).toBe('hybrid');
    sent.push(server.keys.at(-1));
  }
  expect(sent).toEqual(['Bearer chat-key', 'Bearer own-key', undefined]);
  expect(() => readConfig({ AFS_EMBEDDING_MODEL: 'topics' })).toThrow('AFS_EMBEDDING_URL');
  expect(() => readConfig({ AFS_EMBEDDING_URL: 'ftp://x' })).toThrow('AFS_EMBEDDING_URL');
});

test.each([1, 2])('the frozen shard and generation of format %i are still read', async (format) => {
  const cache = new MemoryObjectStore();
  const samples = {
    'generation.json': `generation-${format}.json`,
    'vectors/f013aa4b8daf3e22/0': `vectors-${format}.bin`,
  };
  for (const [key, name] of Object.entries(samples)) {
    await cache.put(`recall/${key}`, readFileSync(`test/fixtures/recall/${name}`), { kind: 'create' });
  }
  const recall = await openRecallCache(cache);
  expect(recall.record.generation).toBe('d201a922wpk4emvf');
  const expected = new Map([['a.md', new Map([[7, Int8Array.of(127, -64, 0)]])]]);
  expect(await new VectorStore(recall, 'topics', 3).load(0)).toEqual(expected);
  expect(await new VectorStore(recall, 'topics', 4).load(0)).toEqual(new Map());
});

test('the frozen generation of format 3 inherits the shard whose stamp it names, and no other', async () => {
  const cache = new MemoryObjectStore();
  const put = (key: string, name: string, metadata = {}) =>
    cache.put(`recall/${key}`, readFileSync(`test/fixtures/recall/${name}`), { kind: 'create' }, { metadata });
  await put('generation.json', 'generation-3.json');
  for (const [number, id] of ['5kq0d7m2xw', 'late'].entries()) {
    await put(`vectors/f013aa4b8daf3e22/${number}`, 'vectors-2.bin', { 'afs-cache-stamp-1': `d201a922wpk4emvf.${id}` });
  }
  const store = new VectorStore(await openRecallCache(cache), 'topics', 3);
  expect([[...(await store.load(0)).keys()], (await store.load(1)).size]).toEqual([['a.md'], 0]);
});
