import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { Files } from '../../functions/file-api/files.js';
import { TUNING } from '../../functions/search/corpus/corpus.js';
import { readPackIndex } from '../../functions/search/corpus/pack-cache.js';
import { TRIMMERS } from '../../functions/search/trimmers.js';
import { purgeCache } from '../../functions/storage/cache/purge.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectHead, ObjectStore } from '../../functions/storage/object-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import { recall } from '../recall/fixture.js';
import { Instance, numbered, PACKS, TINY } from '../search/fixture.js';
import { backends, intercepted, quickFolder } from '../support/backends.js';
import { crashPoints, dyingAt } from '../support/dying-store.js';
import { findTraces, notingEmbedder } from './traces.js';

const SECRET = 'd/0003-secret.txt';
const notes = (count: number) =>
  Object.fromEntries(Object.entries(numbered(count)).map(([path, text]) => [path, `Here is a plain ${text}`]));

const purge = ({ scope }: Instance, path = SECRET) => new Files(scope).history().purge(path);
const purgeCached = ({ scope }: Instance, keys: string[]) =>
  purgeCache({ ...scope, loadTrimmers: async () => TRIMMERS }, keys, {});

/** Greps and recalls, and gives what that took. */
async function searchBothWays(instance: Instance, scope = {}) {
  const embedder = notingEmbedder();
  const { searchedFiles } = await instance.search({ pattern: 'zebra' }, scope);
  const { calls } = instance;
  expect(await recall(instance, 'note', { embedder, ...scope })).toMatchObject({ method: 'hybrid', searchedFiles });
  instance.calls = [...calls, ...instance.calls];
  return { fetched: instance.called('get', 'files/').length, embedded: embedder.passages.length };
}

/** A tree whose cache holds two versions of the secret file. */
async function searched(root?: ObjectStore, count = 15) {
  const instance = await new Instance(root).put(notes(count));
  for (const text of ['A zebra was here. '.repeat(5), 'The zebra has gone. '.repeat(5)]) {
    await searchBothWays(await instance.put({ [SECRET]: text }));
  }
  return instance;
}

/** As another process, it does not wait in this one's queue for a key. */
function apart({ root }: Instance): Instance {
  const location = `${randomUUID()}:`;
  const store = intercepted(root, (_, proceed) => proceed());
  return new Instance(
    new Proxy(store, { get: (it, name) => (name === 'location' ? location : Reflect.get(it, name)) }),
  );
}

/** The metadata of another write of the same bytes in the same generation. */
const restamp = ({ metadata }: ObjectHead, ending: string) => ({
  ...metadata,
  'afs-cache-stamp-1': metadata['afs-cache-stamp-1'] + ending,
});

const NOTHING = { fetched: 0, embedded: 0 };

describe.each(backends)('on $name, a purge', ({ name, open }) => {
  it('leaves no trace of the file, and all that was cached of the others', async () => {
    const instance = await searched(await open());
    expect((await findTraces(instance.root)).join()).toMatch(/recall\/vectors.*recall\/words.*search\/packs/);
    await purge(instance);
    expect(await findTraces(instance.root, SECRET)).toEqual([]);
    expect([await searchBothWays(instance), await searchBothWays(instance.another())]).toEqual([NOTHING, NOTHING]);
    expect(await findTraces(instance.root, SECRET)).toEqual([]);
  });

  it('of old versions and an earlier name takes their text, and the file is still found', async () => {
    const instance = await searched(await open());
    await instance.root.purge(`files/t/${SECRET}`);
    await searchBothWays(await instance.put({ 'z.txt': 'A zebra, moved.' }));
    await instance.root.purge('files/t/z.txt');
    await purgeCached(await instance.put({ 'z.txt': 'A horse.' }), ['z.txt', SECRET]);
    expect(await findTraces(instance.root, SECRET)).toEqual([]);
    expect(await searchBothWays(instance)).toEqual({ fetched: 1, embedded: 1 });
    expect((await instance.search('horse')).results).toHaveLength(1);
  });

  it('removes orphans, expired and damaged entries, and those of earlier releases', async () => {
    const instance = await searched(await open());
    const { root } = instance;
    const put = (key: string, body: Uint8Array, metadata = {}) =>
      root.put(key, body, { kind: 'overwrite' }, { metadata });
    for (const key of new Set(await findTraces(root))) {
      const entry = key.startsWith('cache/') && (await root.get(key));
      if (!entry) continue;
      await put(key.replace(/\w+$/, 'orphan/$&'), entry.body, restamp(entry, 'orphan'));
      await put(`${key}unlabelled`, entry.body);
      await put(`${key}expired`, entry.body, restamp(entry, 'expired'));
      await root.delete(`${key}expired`);
      await put(key, Buffer.concat([entry.body, Buffer.from('zebra')]), entry.metadata);
    }
    await put(`${PACKS}first`, readFileSync('test/fixtures/search/pack-1.bin'));
    await purge(instance);
    expect(await findTraces(root, SECRET)).toEqual([]);
    expect((await instance.keys('cache/')).filter((key) => /first|unlabelled/.test(key))).toEqual([]);
  });

  it('that is cut short at any call is finished by a repeat, and still loses nothing else', async () => {
    for (const call of crashPoints(name, 200)) {
      const instance = await searched(await open(), 8);
      await instance.root.purge(`files/t/${SECRET}`);
      const { store, died } = dyingAt(instance.root, call);
      await purgeCached(new Instance(store), [SECRET]).catch((error) => expect(error).toBeInstanceOf(AfsError));
      if (call % 2 === 0) await searchBothWays(instance);
      await purge(instance);
      expect([call, await findTraces(instance.root, SECRET)]).toEqual([call, []]);
      expect([call, await searchBothWays(instance)]).toEqual([call, NOTHING]);
      if (!died()) return;
    }
    expect.unreachable('The purge never came to its end.');
  }, 240_000);

  it.each(['packs/', 'index.json', 'words/', 'vectors/', 'generation.json'])(
    'holds against a search that is about to store %s',
    async (place) => {
      const instance = await searched(await open());
      const racer = await instance.another().put({ [SECRET]: 'A third zebra. '.repeat(9) });
      let purged: Promise<void> | undefined;
      racer.before = ({ method, key }) => {
        if (method !== 'put' || !key.includes(place)) return;
        purged ??= purge(apart(instance));
        return purged;
      };
      await recall(racer, 'note', { embedder: notingEmbedder() });
      expect([purged !== undefined, await findTraces(instance.root, SECRET)]).toEqual([true, []]);
      await searchBothWays(racer);
      expect(await findTraces(instance.root, SECRET)).toEqual([]);
    },
  );

  it.each(['one process', 'several'])('of several files at once, by %s, leaves no trace of any', async (by) => {
    const instance = await searched(await open(), 40);
    const { partitions } = await readPackIndex(instance.scope);
    const others = Object.keys(notes(8)).filter((key) => !partitions.some(({ from }) => from === key));
    await Promise.all([SECRET, ...others].map((path) => purge(by === 'several' ? apart(instance) : instance, path)));
    expect(await findTraces(instance.root, SECRET, ...others)).toEqual([]);
    // MinIO's conditional puts are checked afterwards, and another process's purge can make one look false.
    if (name !== 's3' || by !== 'several') expect(await searchBothWays(instance)).toEqual(NOTHING);
  });
});

it('leaves no name in the index, whichever file is purged', async () => {
  const boundaries: string[] = [];
  for (const path of Object.keys(notes(20))) {
    const instance = await new Instance().put(notes(20));
    await searchBothWays(instance);
    const startsPack = (await readPackIndex(instance.scope)).partitions.some(({ from }) => from === path);
    if (startsPack) boundaries.push(path);
    await purge(instance, path);
    expect(await findTraces(instance.root, path)).toEqual([]);
    const { fetched, embedded } = await searchBothWays(instance);
    expect([fetched <= (startsPack ? TINY.packBytes / TINY.entryBytes : 0), embedded]).toEqual([true, 0]);
  }
  expect(boundaries).not.toEqual([]);
});

it('holds whichever of its calls a whole search comes before, or a late write of a search that then dies', async () => {
  for (let call = 1, isReached = true; isReached; call++) {
    const other = await searched(undefined, 8);
    const late = await Promise.all([...new Set(await findTraces(other.root))].map((key) => other.root.get(key)));
    let [calls, sweeps] = [0, 0];
    isReached = false;
    const racing = intercepted(other.root, async ({ method, key }, proceed) => {
      if (++calls === call) {
        isReached = true;
        // Once a section is swept, only the writer itself can take its write back.
        for (const entry of late.filter(({ key }) => sweeps < (key.startsWith(PACKS) ? 1 : 2))) {
          const metadata = restamp(entry, 'late');
          await other.root.put(entry.key, entry.body, { kind: 'overwrite' }, { metadata });
        }
        // A narrow search passes on what it finds of other files.
        await other.put({ 'd/0003-neighbour.txt': 'A new note.' });
        await recall(other, { query: 'note', glob: '*neighbour*' }, { embedder: notingEmbedder() });
      }
      if (method === 'purgeAll' && !key.includes('/views/')) sweeps = key.includes('recall') ? 2 : 1;
      return proceed();
    });
    await purge(new Instance(racing));
    expect([call, await findTraces(other.root, SECRET)]).toEqual([call, []]);
  }
}, 60_000);

it('removes a section whole if storage refuses to rewrite its entries', async () => {
  const instance = await searched();
  instance.before = ({ method }) => method === 'put' && Promise.reject(new AfsError('unavailable', 'Refused.'));
  await purge(instance);
  expect(await instance.keys('cache/')).toEqual([]);
});

it('removes from a folder what a writer that died had begun to write', async () => {
  const root = new DiskObjectStore(quickFolder(), { versioned: isVersioned });
  const instance = await searched(root);
  for (const file of readdirSync(root.root, { recursive: true, withFileTypes: true })) {
    const isCached =
      file.name.endsWith('.json') && readFileSync(join(file.parentPath, file.name)).includes('"cache/t/');
    if (isCached) writeFileSync(join(file.parentPath, 'unfinished.tmp'), 'zebra');
  }
  expect((await findTraces(root)).join()).toContain('unfinished.tmp');
  await purge(instance);
  expect([await findTraces(root, SECRET), await searchBothWays(instance)]).toEqual([[], NOTHING]);
});

it("keeps the other files' share of the memory where there is no stored cache, and not the purged file's", async () => {
  const files = { ...notes(40), [SECRET]: 'A zebra.' };
  const instance = await new Instance().put(files);
  instance.scope.cache = undefined;
  await searchBothWays(instance);
  await purge(instance);
  const { fetched, embedded } = await searchBothWays(await instance.put({ [SECRET]: files[SECRET] }));
  expect(instance.called('get', `files/t/${SECRET}`)).toHaveLength(1);
  expect([fetched <= TINY.packBytes / TINY.entryBytes, embedded]).toEqual([true, 1]);
});

it("costs one file's share of the cache of 4,000, where to drop the cache costs it all", async () => {
  const instance = new Instance(new MemoryObjectStore(), { ...TUNING, packBytes: 2 ** 20, blockBytes: 2 ** 12 });
  await searchBothWays(await instance.put(notes(4000)));
  const measure = async (work: () => Promise<void>) => {
    instance.calls = [];
    await work();
    const purging = instance.calls.filter(({ key }) => key.startsWith('cache/')).length;
    const read = instance.called('get', 'cache/').filter((key) => !key.endsWith('.json'));
    const searching = await searchBothWays(instance);
    const indexed = instance.called('put', 'cache/t/recall/words/').length;
    return { purging, entriesRead: read.length, ...searching, indexed, requests: instance.calls.length };
  };
  expect(await measure(() => purge(instance, 'd/1234.txt'))).toEqual({
    purging: 64,
    entriesRead: 3,
    fetched: 0,
    embedded: 0,
    indexed: 1,
    requests: 53,
  });
  expect(await measure(() => purgeCache(instance.scope, 'all', {}))).toEqual({
    purging: 5,
    entriesRead: 0,
    fetched: 3999,
    embedded: 3999,
    indexed: 8,
    requests: 4076,
  });
}, 60_000);

it('reads the frozen records and label of a generation that a purge began', async () => {
  const instance = await new Instance().put(numbered(5));
  const frozen = (name: string) => readFileSync(`test/fixtures/${name}`);
  const metadata = JSON.parse(frozen('search/label-1.json').toString());
  await instance.root.put('cache/t/search/index.json', frozen('search/index-3.json'), { kind: 'create' });
  const pack = `${PACKS}8822cf9ddb1ee63719597bc5e6636c3f`;
  await instance.root.put(pack, frozen('search/pack-3.bin'), { kind: 'create' }, { metadata });
  instance.calls = [];
  await purgeCached(instance, ['d/0005.txt']);
  expect(instance.called('get', PACKS)).toEqual([]);
  await purge(instance, 'd/0004.txt');
  expect(await findTraces(instance.root, 'd/0004.txt')).toEqual([]);
  expect([(await instance.search('note')).results.length, instance.called('get', 'files/')]).toEqual([4, []]);
});
