import { randomBytes } from 'node:crypto';
import { expect, it, vi } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { Files } from '../../functions/file-api/files.js';
import { TUNING } from '../../functions/search/corpus/corpus.js';
import { indexAhead } from '../../functions/search/index-ahead.js';
import { CacheMemory } from '../../functions/storage/cache/memory.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { makeDocx } from '../documents/make-office.js';
import { recall } from '../recall/fixture.js';
import { Instance, numbered, PACKS } from '../search/fixture.js';
import { openService } from '../support/service.js';

vi.mock('../../functions/core/memory-budget.js', () => ({
  CACHE_BYTES: 256 * 1024,
  CONVERSIONS_AT_ONCE: 1,
  OCR_KEPT_MIB: 192,
}));

const randomText = (length: number, alphabet: string) =>
  [...randomBytes(length)].map((byte) => alphabet[byte % 16]).join('');
const randomFile = () =>
  randomText(900, 'bcdfghjklmnpqrtv').replace(/.{20}/g, '$& ') + randomText(5000, '!$%&()*+,-./:;<=');
/** The pack and the word index of these files each fit in the memory, and together they do not. */
const LARGE = Object.fromEntries(Object.keys(numbered(40)).map((key) => [key, randomFile()]));

const purge = async ({ scope }: Instance, path: string) => (await new Files(scope).history()).purge(path, {});

it("has one bound for all kinds of entry, which the worker's indexing leaves to searches", async () => {
  const small = await new Instance().put(numbered(20));
  const large = await new Instance(undefined, TUNING).put(LARGE);
  await small.search('note');
  await indexAhead(large.scope, Object.keys(LARGE), new AbortController().signal);
  await small.search('note');
  expect(small.called('get', PACKS)).toEqual([]);

  await recall(large, 'note');
  await large.search('note');
  expect(large.called('get', PACKS)).toHaveLength(1);
});

it("forgets a small tree's words after a purge elsewhere, however often it is recalled", async () => {
  const instance = await new Instance().put({ 'a.md': 'note one', 'secret.md': 'note two' });
  await recall(instance, 'note');
  new CacheMemory(instance.scope).set('words', 'secret', 6);
  await purge(instance.another(), 'secret.md');
  const start = Date.now();
  for (const seconds of [20, 40]) {
    vi.spyOn(Date, 'now').mockReturnValue(start + seconds * 1000);
    await recall(instance, 'note');
  }
  expect(new CacheMemory(instance.scope).get('words')).toBeUndefined();
});

it('keeps the packs that the index names when one update of the index fails', async () => {
  const instance = await new Instance().put(numbered(40));
  await instance.search('note');
  await instance.put({ 'd/0000.txt': 'note x\n', 'd/0024.txt': 'note y\n' });
  instance.before = ({ method, key }) => {
    if (method === 'put' && key.endsWith('index.json')) throw new AfsError('unavailable', 'Storage failed.');
  };
  await instance.search('note');
  const next = instance.another();
  expect((await next.search('note')).results).toHaveLength(40);
  expect(next.called('get', 'files/')).toEqual([]);
});

it('forgets a tree at its next search after a purge elsewhere, and takes nothing more from older searches', async () => {
  const instance = await new Instance().put(numbered(20));
  await instance.search('note');
  const older = new CacheMemory(instance.scope);
  expect(older.set('words', 'secret', 6)).toBe(true);
  await purge(instance.another(), 'd/0001.txt');
  await instance.search('note');
  older.set('more words', 'secret', 6);
  const memory = new CacheMemory(instance.scope);
  expect([memory.get('words'), memory.get('more words')]).toEqual([undefined, undefined]);
  await instance.search('note');
  expect(instance.called('get', PACKS)).toEqual([]);
});

it('keeps nothing of a search that a purge in the same process overtakes, where there is no stored cache', async () => {
  const instance = await new Instance().put(numbered(20));
  instance.scope.cache = undefined;
  let purged: Promise<void> | undefined;
  instance.before = ({ method }) => {
    if (method !== 'get') return;
    purged ??= purge(instance, 'd/0019.txt');
    return purged;
  };
  await instance.search('note');
  await instance.search('note');
  expect(instance.called('get', 'files/')).toHaveLength(19);
});

it("loses the view of a purged file, and keeps another's, where there is no stored cache", async () => {
  const docx = makeDocx(['A heron.']);
  const instance = await new Instance().put({ 'a.docx': docx, 'b.docx': docx });
  instance.scope.cache = undefined;
  await instance.search('heron');
  await purge(instance, 'a.docx');
  await (await instance.put({ 'a.docx': docx })).search('heron');
  expect(instance.called('get', 'files/')).toEqual(['files/t/a.docx']);
});

it.each([
  ['/v1/roots/ann', ['t/ann2/', 't2/']],
  ['/v1/tenants/t', ['t2/']],
])('forgets every tree within what DELETE %s erases', async (path, kept) => {
  const store = new MemoryObjectStore();
  const { admin } = await openService({ store });
  const api = await admin.tenant('t');
  const trees = ['t/', 't/ann/', 't/ann/project/', 't/ann2/', 't2/'];
  const open = (tree: string) => new CacheMemory({ store: withPrefix(store, `files/${tree}`) });
  for (const tree of trees) open(tree).set('words', 'secret', 6);
  await (path.includes('roots') ? api : admin).call('DELETE', path);
  expect(trees.filter((tree) => open(tree).get('words'))).toEqual(kept);
});
