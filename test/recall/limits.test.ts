import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../common/limits.js';
import type { Shard } from '../../functions/search/ranked/shard.js';
import { VectorStore } from '../../functions/search/ranked/vectors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { Instance, numbered } from '../search/fixture.js';
import { openService } from '../support/service.js';
import { filesFound, openRecallCache, recall } from './fixture.js';

test('past the most passages, a search ranks the files before them and names the next', async () => {
  const { rankedPassages } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { rankedPassages }));
  Object.assign(LIMITS, { rankedPassages: 12 });
  const instance = await new Instance().put(numbered(40));
  const answer = await recall(instance, { query: 'note', limit: 50 });
  expect(filesFound(answer).sort()).toEqual(Object.keys(numbered(12)));
  expect(answer).toMatchObject({ complete: false, stopped: { message: expect.stringContaining('d/0012.txt') } });
  expect((await recall(instance, { query: 'note', glob: '000*' })).complete).toBe(true);
});

test('a table of very many ids is skipped, and keeps no other file from being ranked', async () => {
  const ids = Array.from({ length: LIMITS.rankedWords + 1 }, (_, at) => `id${at}`).join('\n');
  const instance = await new Instance().put({ 'a.csv': ids, 'b.txt': 'A heron. '.repeat(60_000) });
  for (const process of [instance, instance.another()]) {
    expect(await recall(process, { query: 'heron', limit: 1 })).toMatchObject({
      passages: [{ fileName: 'b.txt' }],
      complete: false,
      skipped: [{ fileName: 'a.csv', code: 'too_large', reason: expect.stringContaining('grep') }],
    });
  }
  const api = await (await openService()).admin.tenant('t');
  await api.write('a.csv', ids);
  expect((await api.tool('file_access_search', { query: 'id7' })).json.text).toMatch(/too large to rank.*a\.csv/);
}, 60_000);

test('a full shard keeps the files of the search that writes it, and the others that fit', async () => {
  const cache = await openRecallCache(new MemoryObjectStore());
  const vector = new Int8Array(4096).fill(1);
  const shardOf = (mebibytes: Record<string, number>): Shard =>
    new Map(
      Object.entries(mebibytes).map(([key, size]) => [
        key,
        new Map(Array.from({ length: size * 256 }, (_, at) => [at, vector])),
      ]),
    );
  const store = new VectorStore(cache, 'model', vector.length);
  const kept = async (files: Shard, others: Shard) => {
    store.save(0, files, others);
    await cache.close();
    return [...(await store.load(0)).keys()];
  };
  expect(await kept(shardOf({ a: 6 }), shardOf({ a: 6, b: 3, c: 3 }))).toEqual(['a', 'b']);
  expect(await kept(shardOf({ d: 11 }), shardOf({ a: 6 }))).toEqual(['d']);
});

test('text that a search had no room to hold is read again, and is left out if it has changed', async () => {
  const padding = `${' '.repeat(1023)}\n`.repeat(11 * 1024);
  const instance = await new Instance().put({ a: padding, b: padding, c: `${padding}A heron.` });
  const scope = { store: { ...instance.scope.store, keepsPacks: false } };
  const reads = () => instance.called('get', 'files/t/c').length;
  expect((await recall(instance, 'heron', scope)).passages).toMatchObject([{ fileName: 'c', text: 'A heron.' }]);
  expect(reads()).toBe(2);
  instance.before = ({ key }) => key === 'files/t/c' && reads() === 2 && instance.put({ c: `${padding}A zebra.` });
  expect(await recall(instance, 'heron', scope)).toMatchObject({
    passages: [],
    complete: false,
    skipped: [{ fileName: 'c', code: 'unavailable' }],
  });
}, 60_000);
