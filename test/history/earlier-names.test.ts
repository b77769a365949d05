import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';
import { inSetNamed, listTexts, move, openTenant, putOutside, undo } from './moves-setup.js';

describe.each(backends)("a moved file's versions on $name", ({ open }) => {
  it('include those under earlier names, and no other file of those names', async () => {
    const { api } = await openTenant(await open());
    await api.write('a', 'before');
    await api.remove('a');
    for (const text of ['one', 'two']) await api.write('a', text);
    await api.write('d/b', 'replaced');
    await move(api, 'a', 'd/b');
    await api.write('d/b', 'three');
    await move(api, 'd', 'e');
    await api.write('a', 'after');
    expect(await listTexts(api, 'e/b')).toEqual(['three', 'd/b: three', 'd/b: two', 'a: two', 'a: one']);
    expect(await listTexts(api, 'e/b', 2)).toEqual(await listTexts(api, 'e/b'));
    expect(await listTexts(api, 'a')).toEqual(['after', 'deleted', 'two', 'one', 'deleted', 'before']);
  });

  it('are read, downloaded and restored under the present name, and the file stays the same one', async () => {
    const { api } = await openTenant(await open());
    const { versionId } = (await api.write('a', 'one')).json;
    await api.write('a', 'two');
    await move(api, 'a', 'b');
    const other = (await api.write('a', 'other')).json.versionId;
    const { url } = (await api.post('/v1/downloads', { path: 'b', version: versionId })).json;
    expect(url).toContain('http');
    expect([
      (await api.get(`/v1/files/b?version=${other}`)).status,
      (await api.post('/v1/downloads', { path: 'b', version: other })).status,
      (await api.post('/v1/versions/b', { versionId: other })).status,
    ]).toEqual([404, 404, 404]);
    await api.post('/v1/versions/b', { versionId });
    await move(api, 'b', 'c');
    expect(await listTexts(api, 'c')).toEqual(['one', 'b: one', 'b: two', 'a: two', 'a: one']);
  });

  it.each(['the service', 'another program'])(
    'include none of the file that an undone move replaced, if %s wrote both',
    async (writer) => {
      const { api, store } = await openTenant(await open());
      const write = (path: string, text: string) =>
        writer === 'the service' ? api.write(path, text) : putOutside(store, path, text);
      await write('a', 'A');
      await write('b', 'B of its own');
      await move(api, 'a', 'b', inSetNamed('s'));
      await undo(api, await undo(api, await undo(api, 's')));
      const texts = await listTexts(api, 'a');
      expect(texts.filter((text) => text !== 'deleted')).toEqual(['A', 'b: A', 'A', 'b: A', 'A']);
      expect((await listTexts(api, 'b')).filter((text) => text.includes(':'))).toEqual([]);
    },
  );
});

it("follows another program's file, and its writes over ours", async () => {
  const { api, store } = await openTenant();
  await putOutside(store, 'a', 'another file');
  await api.remove('a');
  await putOutside(store, 'a', 'one');
  await move(api, 'a', 'b');
  await putOutside(store, 'b', 'two');
  await move(api, 'b', 'c');
  expect(await listTexts(api, 'c')).toEqual(['two', 'b: two', 'b: one', 'a: one']);
});

it.each(['the service', 'another program'])('goes past a delete and restore of a file that %s made', async (writer) => {
  const { api, store } = await openTenant();
  await (writer === 'the service' ? api.write('a', 'one') : putOutside(store, 'a', 'one'));
  await api.remove('a');
  await api.post('/v1/versions/a');
  await move(api, 'a', 'b');
  await api.remove('b');
  expect(await listTexts(api, 'b')).toEqual(['deleted', 'one', 'a: one', 'a: deleted', 'a: one']);
});

it('goes past a name whose versions are gone, and past a first version that was capped', async () => {
  const { api, store } = await openTenant();
  await putOutside(store, 'a', 'one');
  await move(api, 'a', 'b');
  const first = (await api.get('/v1/versions/b')).json.versions[0].versionId;
  await api.write('b', 'two');
  await move(api, 'b', 'c');
  await api.write('c', 'three');
  await move(api, 'c', 'd');
  await store.purge('files/t/c');
  await store.purge('files/t/b', { versionIds: [first] });
  expect(await listTexts(api, 'd')).toEqual(['three', 'b: two', 'a: one']);
});

it('does not follow a move that stopped before it removed its source', async () => {
  const root = new MemoryObjectStore();
  const failing = intercepted(root, ({ method, key }, proceed) =>
    method === 'delete' && key === 'files/t/a' ? Promise.reject(new AfsError('unavailable', 'Down.')) : proceed(),
  );
  const files = filesIn(root);
  await files.write('a', 'one');
  await expect(filesIn(failing).move('a', 'b')).rejects.toThrow();
  const sources = async () => [
    (await files.history().versions('b')).versions.map(({ path }) => path),
    (await files.history().versions('b', { moves: true })).versions.map(({ movedFrom }) => movedFrom),
  ];
  expect(await sources()).toEqual([[undefined], [undefined]]);
  await files.write('a', 'two');
  await files.delete('a');
  expect(await sources()).toEqual([[undefined], [undefined]]);
});

it("shows no name outside the caller's root or rules", async () => {
  const { api, admin } = await openTenant();
  const { versionId } = (await api.write('secret/a', 'one')).json;
  await api.write('secret/a', 'two');
  await move(api, 'secret/a', 'ann/b');
  await move(api, 'ann/b', 'ann/c');
  const [ann, narrow] = [await admin.issue('t', { root: 'ann' }), await admin.issue('t', { deny: ['secret'] })];
  expect([await listTexts(ann, 'c'), await listTexts(narrow, 'ann/c')]).toEqual([
    ['two', 'b: two'],
    ['two', 'ann/b: two'],
  ]);
  expect([
    (await ann.get(`/v1/files/c?version=${versionId}`)).status,
    (await narrow.post('/v1/versions/ann/c', { versionId })).status,
  ]).toEqual([404, 404]);
});

it('keeps to one name with moves=true, and names the source of a move over another file', async () => {
  const { api } = await openTenant();
  const { versionId } = (await api.write('a', 'A')).json;
  await api.write('b', 'B');
  await move(api, 'a', 'b');
  const { versions } = (await api.get('/v1/versions/b?moves=true')).json;
  expect(versions.map(({ path, movedFrom }) => [path, movedFrom])).toEqual([
    [undefined, { path: 'a', versionId }],
    [undefined, undefined],
  ]);
});

it('reads few heads of a long history to tell whose versions they are', async () => {
  let heads = 0;
  const files = filesIn(
    intercepted(new MemoryObjectStore(), ({ method }, proceed) => {
      heads += Number(method === 'head');
      return proceed();
    }),
  );
  for (let at = 0; at < 500; at++) await files.write('a', `${at}`);
  await files.move('a', 'b');
  heads = 0;
  expect((await files.history().versions('b', { limit: 10 })).versions).toHaveLength(10);
  expect(heads).toBeLessThan(15);
});

it("shows the author and set of a rooted token's delete to the tenant's key, as it does those of a write", async () => {
  const { api, admin } = await openTenant();
  const [ann, team] = [await admin.issue('t', { root: 'team/ann' }), await admin.issue('t', { root: 'team' })];
  await ann.write('d/a', 'one', inSetNamed('s'));
  await ann.remove('d/a', inSetNamed('s'));
  const authors = async (caller: Api, path: string) =>
    (await caller.get(`/v1/versions/${path}`)).json.versions.map(({ author, changeSet }) => [author, changeSet]);
  const [{ id, author }] = (await api.get('/v1/changes')).json.changeSets;
  expect(await authors(api, 'team/ann/d/a')).toEqual([
    [author, id],
    [author, id],
  ]);
  expect((await authors(team, 'ann/d/a')).flat().filter(Boolean)).toEqual([]);

  await ann.write('b', 'one', inSetNamed('made'));
  const undoId = await undo(api, (await api.get('/v1/changes')).json.changeSets[0].id);
  expect((await authors(api, 'team/ann/b'))[0]).toEqual([`key:${api.key?.split('.')[2]}`, undoId]);
});

describe('restoring a deleted file without a version', () => {
  it('is a conflict once another file has its name, and says how to get it', async () => {
    const { api } = await openTenant();
    const { versionId } = (await api.write('a', 'first')).json;
    await api.remove('a');
    await api.write('a', 'second');
    expect(await api.post('/v1/versions/a')).toMatchObject({
      code: 'conflict',
      text: expect.stringContaining(versionId),
    });
    await api.post('/v1/versions/b', { versionId, from: 'a' });
    expect([(await api.read('a')).text, (await api.read('b')).text]).toEqual(['second', 'first']);
  });

  it.each(['the service', 'another program'])('can be repeated if %s made the file', async (writer) => {
    const { api, store } = await openTenant();
    await (writer === 'the service' ? api.write('a', 'first') : putOutside(store, 'a', 'first'));
    await api.remove('a');
    await api.post('/v1/versions/a');
    await api.write('a', 'edited');
    expect([(await api.post('/v1/versions/a')).status, (await api.read('a')).text]).toEqual([200, 'edited']);
  });

  it('succeeds as a keyed retry, though another file has come since its answer was lost', async () => {
    const root = new MemoryObjectStore();
    let receipts = 0;
    const store = intercepted(root, ({ method, key }, proceed) =>
      method === 'put' && key.includes('receipts/requests/') && ++receipts === 2
        ? Promise.reject(new Error('Died.'))
        : proceed(),
    );
    const api = await (await openService({ store })).admin.tenant('t');
    await api.write('a', 'first');
    await api.remove('a');
    const restore = () => api.post('/v1/versions/a', {}, { 'idempotency-key': 'once' });
    expect((await restore()).status).toBeGreaterThan(499);
    await api.remove('a');
    await api.write('a', 'second');
    expect([(await restore()).status, (await api.read('a')).text]).toEqual([200, 'second']);
  });
});

it('lists the change sets since a time, and refuses a time without a zone', async () => {
  const { api } = await openTenant();
  for (const id of ['one', 'two', 'three']) {
    await api.write(id, 'text', inSetNamed(id));
    for (const now = Date.now(); Date.now() === now; );
  }
  const list = async (query: string) => (await api.get(`/v1/changes?${query}`)).json;
  const { createdAt } = (await list('')).changeSets[1];
  expect((await list(`since=${createdAt}`)).changeSets.map(({ id }) => id)).toEqual(['three', 'two']);
  expect(await list('since=2999-01-01T00:00:00Z')).toEqual({ changeSets: [] });
  expect((await list('since=2027-01-01T00:00:00')).error.code).toBe('invalid_request');
});
