import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { inDraft } from '../drafts/support.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';
import { CONTENT, DAY_MS, FILE, listPaths, makeLink, openLinks } from './support.js';

it('is refused, by the route and the tool alike, with the cause', async () => {
  const { api, admin } = await openLinks();
  const off = await admin.tenant('off');
  await off.write(FILE, CONTENT);
  await api.write('open/a', 'x');
  const cases: [Api, string, RegExp][] = [
    [off, FILE, /switched off/],
    [await admin.issue('t', { read: ['open/**'] }), FILE, /may not read/],
    [await admin.issue('t', { root: 'open' }), FILE, /not_found/],
    [await admin.issue('t', { write: [] }), FILE, /read-only key/],
    [await tokenOf(await admin.issue('t', { write: [] }), {}), FILE, /read-only key/],
    [await admin.issue('t', { draft: 'd' }), FILE, /draft/],
    [inDraft(api, 'd'), FILE, /draft/],
    [api, 'reports', /directory/],
    [api, 'reports/plan.text', /plan\.txt/],
    [api, '../t', /invalid_path/],
  ];
  for (const [caller, path, cause] of cases) {
    const [route, tool] = [
      await caller.post('/v1/links', { path }),
      await caller.tool('file_access_link', { fileName: path }),
    ];
    expect([JSON.stringify(route.json.error), JSON.stringify(tool.json.error)]).toEqual([
      expect.stringMatching(cause),
      expect.stringMatching(cause),
    ]);
  }
  expect(await listPaths(api)).toEqual([]);
});

it('shows and ends only the links that a caller is entitled to', async () => {
  const { api, admin } = await openLinks();
  for (const path of ['ann/a', 'ann/b', 'bob/a', 'top']) await api.write(path, 'x');
  const key = await admin.issue('t', { deny: ['secret'] });
  const asAnn = () => tokenOf(key, { root: 'ann', subject: 'ann' });
  const anns = await makeLink(await asAnn(), 'a');
  const guest = await tokenOf(key, { root: 'ann', subject: 'guest' });
  await makeLink(guest, 'b');
  const bob = await admin.issue('t', { root: 'bob' });
  await makeLink(bob, 'a');
  await makeLink(api, 'top');
  const narrower = await tokenOf(key, { root: 'ann', subject: 'ann', deny: ['a'] });
  expect(await Promise.all([api, key, await asAnn(), guest, bob, narrower].map(listPaths))).toEqual([
    ['ann/a', 'ann/b', 'bob/a', 'top'],
    ['ann/a', 'ann/b'],
    ['a'],
    ['b'],
    ['a'],
    [],
  ]);
  const end = async (caller: Api) => (await caller.call('DELETE', `/v1/links/${anns.id}`)).status;
  for (const stranger of [guest, bob, narrower, await admin.tenant('other', { links: true })])
    expect(await end(stranger)).toBe(404);
  expect((await anns.open()).status).toBe(200);
  expect([await end(await asAnn()), await end(api), (await anns.open()).status]).toEqual([200, 404, 404]);
});

it('lists newest first, in pages that leave out what has ended', async () => {
  const { api, time } = await openLinks();
  const ids: string[] = [];
  for (let count = 0; count < 70; count++, time.ahead += 2000) {
    const { id } = await makeLink(api, FILE, { expiresIn: count % 2 ? 1 : 3600 });
    if (count % 2 === 0) ids.unshift(id);
  }
  const pages: string[][] = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const { json } = await api.get(`/v1/links?limit=16&cursor=${cursor}`);
    pages.push(json.links.map(({ id }: { id: string }) => id));
    cursor = json.nextCursor;
  }
  expect([pages.map(({ length }) => length), pages.flat()]).toEqual([[16, 16, 3], ids]);
  expect((await api.get('/v1/links?cursor=..')).code).toBe('invalid_request');
});

it.each([
  ['/v1/links', { path: FILE }],
  ['/v1/tools/file_access_link', { fileName: FILE }],
])('makes one link for the repeats of %s, and none once that has ended', async (route, body) => {
  const { api, time, start } = await openLinks({ env: { AFS_SESSION_DAYS: '90' } });
  const other = (await start()).admin.as(api.key);
  const send = async (through: Api) => (await through.post(route, body, { 'idempotency-key': 'k' })).text;
  const [first, twin] = await Promise.all([send(api), send(other)]);
  await api.remove(FILE);
  time.ahead = DAY_MS;
  const { links } = (await api.get('/v1/links')).json;
  expect([twin, await send(other), links.length]).toEqual([first, first, 1]);
  await api.write(FILE, 'the second plan');
  await api.call('DELETE', `/v1/links/${links[0].id}`);
  expect([await send(api), await listPaths(api)]).toEqual([expect.stringContaining('has ended'), []]);
});

it('reads format 1 of links', async () => {
  const sample = JSON.parse(readFileSync('test/fixtures/tenants/links-format-1.json', 'utf8'));
  const store = new MemoryObjectStore();
  for (const [key, text] of Object.entries<string>(sample.objects))
    await store.put(key, Buffer.from(text), { kind: 'create' });
  // The store gives each version a new id, which the sample cannot know.
  const { versionId } = await store.put('files/t/ann/a.txt', Buffer.from('Hello'), { kind: 'create' }, sample.file);
  const record = sample.objects[sample.record].replace(sample.versionId, versionId);
  await store.put(sample.record, Buffer.from(record), { kind: 'overwrite' });
  const { admin } = await openService({ store, clock: () => sample.now });
  expect((await admin.get(sample.live)).text).toBe('Hello');
  expect((await admin.get(sample.ended)).status).toBe(404);
  expect(await listPaths(admin.as(sample.key))).toEqual(['ann/a.txt']);
});
