import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { Policy } from '../../common/rules/policy.js';
import { decodePack } from '../../functions/search/corpus/pack.js';
import { purgeCache } from '../../functions/storage/cache/purge.js';
import { Instance, namesIn, numbered, PACKS, TINY } from './fixture.js';

async function packed(files = { ...numbered(40, 'a'), ...numbered(40, 'b') }): Promise<Instance> {
  const instance = await new Instance().put(files);
  await instance.search('note');
  return instance;
}

async function packedNames(instance: Instance): Promise<string[]> {
  const objects = await Promise.all((await instance.keys(PACKS)).map((key) => instance.root.get(key)));
  return objects.flatMap((it) => decodePack(it?.body as Uint8Array)?.files.map((file) => file.entry.key) ?? []).sort();
}

const refuse = () => Promise.reject(new AfsError('unavailable', 'Refused.'));

describe('stored packs', () => {
  it('spare a new process every file, and memory spares the packs too', async () => {
    const other = (await packed()).another();
    expect((await other.search('note')).results).toHaveLength(80);
    expect(other.called('get', 'files/')).toEqual([]);
    await other.search('note');
    expect(other.called('get', '')).toEqual(['cache/t/search/index.json']);
    expect(other.called('put', '')).toEqual([]);
  });

  it('let a listing run in ranges, which stay put even where directory markers abound', async () => {
    const markers = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`m${at}/`, '']));
    const files = Object.fromEntries(Object.keys(markers).map((marker) => [`${marker}x`, 'note']));
    const other = new Instance(undefined, { ...TINY, rangeKeys: 21 });
    await other.put({ ...markers, ...files, ...numbered(20, 'a'), ...numbered(40, 'z') });
    for (let round = 0; round < 2; round++) await other.search('note');
    expect(other.called('put', '')).toEqual([]);
    const listings: number[] = [];
    other.before = async ({ method }) =>
      method === 'list' && listings.push(await setImmediate().then(() => other.called('list', '').length));
    await other.search('note');
    expect(listings).toEqual([5, 5, 5, 5, 5]);
  });

  it('are not made for a few files', async () => {
    expect(await (await packed(numbered(3))).keys('cache/')).toEqual([]);
  });

  it('are rewritten only where a file changed', async () => {
    const instance = await (await packed()).put({ 'a/0007.txt': 'changed' });
    expect(namesIn(await instance.search('changed'))).toEqual(['a/0007.txt']);
    expect(instance.called('get', 'files/')).toEqual(['files/t/a/0007.txt']);
    expect(instance.called('put', PACKS)).toHaveLength(1);
  });

  it.each([{ glob: 'b/0020.*' }, { directory: 'c' }])('are read only where %j needs them', async (query) => {
    const other = (await packed({ ...numbered(40, 'b'), 'c/x': 'note', ...numbered(40, 'd') })).another();
    expect((await other.search({ pattern: 'note', ...query })).results).toHaveLength(1);
    expect(other.called('get', PACKS)).toHaveLength(1);
    expect(other.called('get', 'files/')).toEqual([]);
  });

  it('lose the text of deleted files, and merge as they shrink', async () => {
    const instance = await packed();
    const kept = ['a/0000.txt', 'a/0020.txt', 'b/0000.txt'];
    for (const key of await instance.keys('files/')) if (!kept.includes(key.slice(8))) await instance.root.delete(key);
    await instance.search('note');
    expect(await packedNames(instance)).toEqual(kept);
    await instance.search('note');
    expect(await instance.keys(PACKS)).toHaveLength(1);
  });

  it('keep for others what a restricted caller may not see', async () => {
    const instance = await (await packed()).put({ 'a/0001.txt': 'note again' });
    const policy = Policy.OPEN.withRules({ read: ['a/0001.txt'] });
    expect(namesIn(await instance.search('note', { policy }))).toEqual(['a/0001.txt']);
    expect(instance.called('put', PACKS)).toHaveLength(1);
    expect(await packedNames(instance)).toHaveLength(80);
  });

  it('hold each file once after two instances built them together', async () => {
    const instance = await new Instance().put(numbered(80));
    const answers = await Promise.all([instance.search('note'), instance.another().search('note')]);
    expect(answers.map((answer) => answer.results.length)).toEqual([80, 80]);
    expect(await packedNames(instance)).toEqual(Object.keys(numbered(80)));
  });

  it.each(['get', 'put'])('cost no result when every %s of them fails', async (failing) => {
    const other = (await (await packed()).put({ 'a/new': 'note' })).another();
    other.before = ({ method, key }) => method === failing && key.startsWith('cache/') && refuse();
    expect(await other.search('note')).toMatchObject({ complete: true, results: { length: 81 } });
  });

  it.each([
    ['index-1.json', 'pack-2.bin', 0],
    ['index-2.json', 'pack-2.bin', 0],
    ['index-2.json', 'pack-3.bin', 0],
    // A pack of format 1 holds no document's text, so it is rebuilt.
    ['index-1.json', 'pack-1.bin', 5],
  ])('are found through the frozen %s, and with %s fetch %i files', async (index, pack, fetched) => {
    const instance = await new Instance().put(numbered(5));
    const frozen = (name: string) => readFileSync(new URL(`../fixtures/search/${name}`, import.meta.url));
    const { id } = JSON.parse(frozen('index-1.json').toString()).slots[0].pack;
    await instance.root.put('cache/t/search/index.json', frozen(index), { kind: 'create' });
    await instance.root.put(PACKS + id, frozen(pack), { kind: 'create' });
    expect(namesIn(await instance.search('NOTE 3'))).toEqual(['d/0003.txt']);
    expect(instance.called('get', 'files/')).toHaveLength(fetched);
  });
});

describe('a search that stops early', () => {
  it('at its deadline says so, and the next ones get further', async () => {
    const { root } = await new Instance().put(numbered(80));
    const fetched: number[] = [];
    for (const allowance of [30, 30, 30]) {
      const instance = new Instance(root);
      const deadline = new AbortController();
      const passed = once(deadline.signal, 'abort');
      instance.before = async () => {
        if (instance.called('get', 'files/').length <= allowance || instance.calls.at(-1)?.key.startsWith('cache/'))
          return;
        setTimeout(() => deadline.abort());
        await passed;
        await refuse();
      };
      const answer = await instance.search({ pattern: 'note', signal: deadline.signal });
      fetched.push((await packedNames(instance)).length);
      expect(answer.stopped?.reason).toBe(fetched.length < 3 ? 'deadline' : undefined);
      expect(answer).toMatchObject({ complete: fetched.length === 3, skipped: [] });
    }
    expect(fetched).toEqual([30, 60, 80]);
  });

  it('at the cap on results keeps what it fetched', async () => {
    const instance = await new Instance().put({ a: 'note\n'.repeat(10_001), ...numbered(20) });
    expect((await instance.search('note')).stopped?.reason).toBe('results');
    expect(await packedNames(instance)).toContain('a');
  });
});

describe('forgetting', () => {
  it('takes the text out of storage and out of memory', async () => {
    const instance = await packed();
    await purgeCache(instance.scope, [], {});
    expect(await instance.keys('cache/')).toEqual([]);
    await instance.search('note', { cache: undefined });
    expect(instance.called('get', 'files/t/a/0001.txt')).toHaveLength(1);
  });

  it('holds against a search elsewhere that had read the file already', async () => {
    const instance = await new Instance().put(numbered(20));
    let purged: Promise<void> | undefined;
    instance.before = ({ method, key }) => {
      if (method !== 'put' || !key.startsWith(PACKS)) return;
      purged ??= instance.root.purge('files/t/d/0001.txt').then(() => purgeCache(instance.another().scope, [], {}));
      return purged;
    };
    await instance.search('note');
    expect(await instance.keys('cache/')).toEqual([]);
  });

  it('leaves nothing in memory for a tenant that was erased and made again', async () => {
    const instance = await packed(numbered(20));
    for (const prefix of ['files/t/', 'cache/t/']) await instance.root.purgeAll(prefix);
    await instance.put(numbered(10));
    expect((await instance.search('note')).results).toHaveLength(10);
    expect(instance.called('get', 'files/')).toHaveLength(10);
  });
});
