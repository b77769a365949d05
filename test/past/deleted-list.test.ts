import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';

const listDeleted = async (api: Api, query = 'recursive=true') =>
  (await api.get(`/v1/files?deleted=true&${query}`)).json.entries.map(({ path }) => path);

describe.each(backends)('on $name', ({ open }) => {
  it.each([{}, { 'x-change-set': 'set' }])('a moved file is deleted only under its last name, with %j', async (set) => {
    const api = await (await openService({ store: await open() })).admin.tenant('t');
    for (const path of ['d/a', 'd/b', 'c']) await api.write(path, path);
    await api.post('/v1/move', { from: 'd', to: 'e' }, set);
    await api.post('/v1/move', { from: 'c', to: 'f' }, set);
    expect([await listDeleted(api), await listDeleted(api, '')]).toEqual([[], []]);
    await api.remove('e/a', set);
    await api.write('c', 'another file');
    await api.remove('c', set);
    expect(await listDeleted(api)).toEqual(['c', 'e/a']);
    expect(await listDeleted(api, '')).toEqual(['c', 'e']);
  });
});

it('lists a file that was moved out of sight, and none in a mount', async () => {
  const { admin } = await openService();
  await admin.tenant('library');
  const api = await admin.tenant('t', { mounts: [{ path: 'shared', tenant: 'library', directory: 'public' }] });
  await api.write('ann/a', 'text');
  await api.post('/v1/move', { from: 'ann/a', to: 'bob/a' });
  expect([await listDeleted(api), await listDeleted(await tokenOf(api, { root: 'ann' }))]).toEqual([[], ['a']]);
  expect(await listDeleted(api, 'directory=shared')).toEqual([]);
});

it('lists none of a moved directory of 40, with no request for each file', async () => {
  const store = new MemoryObjectStore();
  for (let index = 0; index < 40; index++) await filesIn(store).write(`d/${index}`, 'text');
  await filesIn(store).move('d', 'e');
  const calls: string[] = [];
  const files = filesIn(intercepted(store, ({ method }, proceed) => proceed().finally(() => calls.push(method))));
  expect((await files.list({ deleted: true, recursive: true })).entries).toEqual([]);
  expect(calls).toEqual(['keepsVersions', 'listVersions', 'list', 'get']);
});
