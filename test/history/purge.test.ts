import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { digest } from '../../functions/storage/digest.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { makePdf } from '../documents/make-pdf.js';
import type { Api } from '../support/api.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { markMoment } from './history-setup.js';
import { inSetNamed, listTexts, move, openTenant, putOutside, readStored, undo } from './moves-setup.js';

const purge = (api: Api, path: string, headers = {}) => api.call('DELETE', `/v1/versions/${path}`, undefined, headers);

describe.each(backends)('a purge on $name', ({ open }) => {
  it("removes a file's versions under its earlier names, and no other file's", async () => {
    const { api, store } = await openTenant(await open());
    await api.write('a', 'before');
    await api.remove('a');
    await api.write('a', 'secret 1');
    await api.write('b', 'replaced');
    await move(api, 'a', 'b');
    await api.write('b', 'secret 2');
    await move(api, 'b', 'd/c');
    await move(api, 'd', 'e');
    await api.write('a', 'after');
    await purge(api, 'e/c');
    expect(await readStored(store)).toEqual({ a: ['before', 'deleted', 'after'], b: ['replaced', 'deleted'] });
    expect(await api.paths()).toEqual(['a']);
  });

  it('keeps the current version if asked to', async () => {
    const { api, store } = await openTenant(await open());
    await api.write('a', 'secret');
    await move(api, 'a', 'b');
    const { etag } = (await api.write('b', 'clean')).json;
    await purge(api, 'b?keepCurrent=true');
    expect(await readStored(store)).toEqual({ b: ['clean'] });
    expect((await api.write('b', 'next', { 'if-match': etag })).status).toBe(200);
    await api.remove('b');
    expect((await purge(api, 'b?keepCurrent=true')).code).toBe('not_found');
    expect(await listTexts(api, 'b')).toEqual(['deleted', 'next', 'clean']);
  });

  it('of a root reaches the earlier names outside it, and spares a file that was moved out', async () => {
    const { api, store } = await openTenant(await open());
    for (const name of ['secret', 'visitor']) {
      await putOutside(store, `inbox/${name}`, name);
      await move(api, `inbox/${name}`, `ann/${name}`);
    }
    await move(api, 'ann/secret', 'ann/d/secret');
    await move(api, 'ann/visitor', 'out');
    expect((await api.call('DELETE', '/v1/roots/ann')).status).toBe(200);
    expect(await readStored(store)).toEqual({ 'inbox/visitor': ['visitor', 'deleted'], out: ['visitor'] });
  });
});

it("leaves nothing under the temporary names of an editor's saves", async () => {
  const { api, store } = await openTenant();
  for (const name of ['tmp1', 'tmp2', 'tmp1']) {
    await putOutside(store, name, 'secret');
    await move(api, name, 'f');
  }
  await purge(api, 'f');
  expect(await readStored(store)).toEqual({});
});

it.each(['', 'restored', 'written'])('spares the earlier past of a file that lives on elsewhere (%s)', async (then) => {
  const { api, store } = await openTenant();
  await api.write('a', 'lives');
  await move(api, 'a', 'b');
  await move(api, 'b', 'c');
  if (then) await (then === 'restored' ? api.post('/v1/versions/b') : api.write('b', 'secret'));
  await purge(api, 'b');
  expect(await listTexts(api, 'c')).toEqual(['lives', 'a: lives']);
  await purge(api, 'c');
  expect(await readStored(store)).toEqual({});
});

it('takes a file out from between the versions of one that it had replaced', async () => {
  const { api, store } = await openTenant();
  await api.write('a', 'secret');
  await api.write('b', 'B');
  await move(api, 'a', 'b', inSetNamed('s'));
  await undo(api, await undo(api, await undo(api, 's')));
  await purge(api, 'a');
  const { b, ...others } = await readStored(store);
  expect([others, b.filter((text) => text !== 'deleted'), b.at(-1)]).toEqual([{}, ['B', 'B', 'B'], 'B']);
});

describe('a file that was moved, ended there, and came back under its old name', () => {
  const openMoved = async () => {
    const tenant = await openTenant();
    await tenant.api.write('a', 'secret');
    await tenant.api.write('other', 'other');
    const at = await markMoment();
    await move(tenant.api, 'a', 'b', inSetNamed('s'));
    return { ...tenant, at };
  };

  it.each(['undo', 'restore', 'tree'])('is purged under the name where it was deleted (%s)', async (way) => {
    const { api, store, at } = await openMoved();
    await move(api, 'b', 'c', inSetNamed('s'));
    await api.remove('c', inSetNamed('s'));
    if (way === 'undo') await undo(api, 's');
    else await (way === 'tree' ? api.post('/v1/restore', { at }) : api.post('/v1/versions/a'));
    await purge(api, 'a');
    expect(await readStored(store)).toEqual({ other: ['other'] });
  });

  it('is purged under the name where it was replaced', async () => {
    const { api, store } = await openMoved();
    await move(api, 'other', 'b', inSetNamed('s'));
    await undo(api, 's');
    await purge(api, 'a');
    expect(await readStored(store)).toEqual({ b: ['other', 'deleted'], other: ['other', 'deleted', 'other'] });
  });

  it('spares the moved one if that has come back too', async () => {
    const { api } = await openMoved();
    await api.remove('b');
    for (const path of ['a', 'b']) await api.post(`/v1/versions/${path}`);
    await purge(api, 'a');
    expect(await listTexts(api, 'b')).toEqual(['secret', 'deleted', 'secret']);
  });

  it('spares the moved one if the two existed side by side', async () => {
    const { api } = await openMoved();
    await api.post('/v1/versions/a');
    await markMoment();
    await api.remove('b');
    await purge(api, 'a');
    expect(await listTexts(api, 'b')).toEqual(['deleted', 'secret']);
  });
});

it.each([
  ['was taken back', {}],
  ['is still a file', { b: ['secret'] }],
])("removes an unfinished move's copy only if it is no file: it %s", async (fate, left) => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  await files.write('a', 'secret');
  const failing = intercepted(root, ({ method, key }, proceed) =>
    method === 'delete' && key === 'files/t/a' ? Promise.reject(new AfsError('unavailable', 'Down.')) : proceed(),
  );
  await expect(filesIn(failing).move('a', 'b')).rejects.toThrow();
  if (fate === 'was taken back') await files.delete('b');
  await files.history().purge('a');
  expect(await readStored(root)).toEqual(left);
});

it('removes the text that was cached under an earlier name', async () => {
  const { api, store } = await openTenant();
  await api.write('d/a.pdf', makePdf([['A secret heron.']]));
  await api.tool('file_access_read', { fileName: 'd/a.pdf' });
  const countCached = async () => (await store.list({ prefix: 'cache/t/' })).objects.length;
  expect(await countCached()).toBe(1);
  await move(api, 'd/a.pdf', 'b.pdf');
  await purge(api, 'b.pdf');
  expect(await countCached()).toBe(0);
});

it.each([
  ['a purge', '/v1/versions/r/d', {}],
  ['a keyed purge', '/v1/versions/r/d', { 'idempotency-key': 'once' }],
  ['an erase', '/v1/roots/r', {}],
])('finishes %s that is repeated, wherever it was cut short', async (_, route, headers) => {
  let cuts = 0;
  for (let isCut = true; isCut; cuts++) {
    const root = new MemoryObjectStore();
    let left = Number.POSITIVE_INFINITY;
    const { api } = await openTenant(
      intercepted(root, ({ method }, proceed) =>
        method.startsWith('purge') && left-- <= 0 ? Promise.reject(new AfsError('unavailable', 'Down.')) : proceed(),
      ),
    );
    await putOutside(root, 'a', 'secret');
    await move(api, 'a', 'b');
    await api.write('b', 'secret too');
    await move(api, 'b', 'x', inSetNamed('s'));
    await move(api, 'x', 'y', inSetNamed('s'));
    await api.remove('y', inSetNamed('s'));
    await undo(api, 's');
    await move(api, 'b', 'r/c');
    await move(api, 'r/c', 'r/d');
    left = cuts;
    isCut = (await api.call('DELETE', route, undefined, headers)).status !== 200;
    left = Number.POSITIVE_INFINITY;
    expect((await api.call('DELETE', route, undefined, headers)).status).toBe(200);
    expect(await readStored(root), `cut at ${cuts}`).toEqual({});
  }
  expect(cuts).toBeGreaterThan(4);
});

it('loses no write that races with a purge of the old versions', async () => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  for (const text of ['secret', 'clean']) await files.write('a', text);
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'purge' && key === 'files/t/a') await files.write('a', 'racing');
    return proceed();
  });
  await filesIn(raced).history().purge('a', { keepCurrent: true });
  expect(await readStored(root)).toEqual({ a: ['clean', 'racing'] });
});

it("marks the file's whole life as unknown, under every name", async () => {
  const start = Date.now() - 3_600_000;
  let now = start;
  const clock = () => now;
  const files = filesIn(new MemoryObjectStore({ clock }), { clock });
  const history = files.history();
  for (const step of [
    () => files.write('a', 'secret'),
    () => files.move('a', 'b'),
    () => files.write('b', 'clean'),
    () => history.purge('b', { keepCurrent: true }),
  ]) {
    now += 60_000;
    await step();
  }
  const find = (path: string, minute: number) =>
    history.findVersionAt(path, new Date(start + minute * 60_000)).then(
      (found) => (found ? 'kept' : 'absent'),
      () => 'gone',
    );
  const states = (path: string) => Promise.all([0, 1, 2, 3].map((minute) => find(path, minute)));
  expect([await states('a'), await states('b')]).toEqual([
    ['absent', 'gone', 'absent', 'absent'],
    ['absent', 'gone', 'gone', 'kept'],
  ]);
});

it('purges only what a purge list of format 2 names', async () => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  const write = async (path: string, text: string) => (await files.write(path, text)).versionId;
  const ids = { EARLIER: await write('a', 'secret'), OLD: await write('b', 'secret') };
  for (const path of ['a', 'b']) await write(path, 'later');
  const frozen = readFileSync('test/fixtures/records/purge-list-format-2.json', 'utf8');
  const { state } = tenantStores(root, 't');
  const record = Buffer.from(frozen.replace(/EARLIER|OLD/g, (name) => ids[name]));
  await state.put(`receipts/purges/${digest('purge', 32)}.json`, record, { kind: 'create' });
  await files.history().purge('b', { keepCurrent: true, operation: storedOperation(state, 'purge') });
  expect(await readStored(root)).toEqual({ a: ['later'], b: ['later'] });
});
