import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { backends, intercepted, type StoreCall } from '../support/backends.js';
import { openService } from '../support/service.js';
import { inDraft, move, openDraft } from './support.js';

const bytes = (count: number, letter = 'x') => letter.repeat(count);
const openWithQuota = (files: Record<string, string>) => openDraft(files, undefined, { storageQuotaBytes: 1000 });
const readUsage = async (api: Api) => (await api.get('/v1/usage')).json;

describe.each(backends)('usage on $name', ({ open }) => {
  it("has the present files of every root's drafts, and no marker, base or old version", async () => {
    const { admin, real, draft } = await openDraft({ edited: bytes(100), deleted: bytes(30) }, await open());
    await draft.write('edited', bytes(50));
    await draft.write('edited', bytes(7));
    await draft.remove('deleted');
    await draft.write('sized/like a marker', bytes(DELETE_MARKER_BYTES));
    await draft.post('/v1/directories', { path: 'empty' });
    await inDraft(await admin.issue('t', { root: 'users/ann' }), 'd').write('new', bytes(2));
    const usage = { files: 2, bytes: 130, drafts: { files: 3, bytes: 9 + DELETE_MARKER_BYTES } };
    expect(await readUsage(real)).toMatchObject(usage);
    expect((await admin.get('/v1/usage', { 'x-tenant-id': 't' })).json).toMatchObject(usage);
  });
});

it('counts any number of drafts with one listing', async () => {
  const calls: StoreCall[] = [];
  const store = intercepted(new MemoryObjectStore(), (call, proceed) => {
    calls.push(call);
    return proceed();
  });
  const { real } = await openDraft({ a: 'a', b: 'b' }, store);
  for (const id of ['one', 'two', 'three']) await inDraft(real, id).write('a', id);
  await inDraft(real, 'one').remove('b');
  calls.length = 0;
  expect((await readUsage(real)).drafts).toEqual({ files: 3, bytes: 11 });
  expect(calls.filter(({ key }) => key.startsWith('draft/')).map(({ method }) => method)).toEqual(['list']);
});

it('lets drafts fill the quota to the byte, and says that they hold room', async () => {
  const { admin, real, draft } = await openWithQuota({ a: bytes(400) });
  expect((await real.write('b', bytes(601))).json.error.message).not.toContain('Drafts');
  expect((await draft.write('a', bytes(400, 'y'))).status).toBe(200);
  expect((await inDraft(real, 'other').write('b', bytes(200))).status).toBe(200);
  expect((await draft.write('a', bytes(400, 'z'))).status).toBe(200);
  expect((await real.write('c', 'x')).json.error).toEqual({
    code: 'quota_exceeded',
    message: expect.stringContaining('Drafts hold 600 bytes of the room'),
  });
  const { message } = (await inDraft(await admin.issue('t', { root: 'ann' }), 'd').write('c', 'x')).json.error;
  expect(message).toMatch(/^\D*Drafts hold some of the room\D*$/);
});

it('frees nothing for a real file that is deleted in a draft, until the merge', async () => {
  const { real, draft, merge } = await openWithQuota({ a: bytes(1000) });
  expect((await draft.remove('a')).status).toBe(200);
  expect((await draft.write('b', 'x')).json.error.message).toContain('Deleting a real file in a draft frees nothing');
  expect((await merge()).status).toBe(200);
  expect((await real.write('b', bytes(1000))).status).toBe(200);
});

it.each([
  ['merge', 'POST', '/v1/drafts/d/merge', 400],
  ['discard', 'DELETE', '/v1/drafts/d', 600],
])('lets a full tenant %s, and gives the room back', async (_, method, path, room) => {
  const { real, draft } = await openWithQuota({ a: bytes(400) });
  await draft.write('a', bytes(500));
  await draft.write('b', bytes(100));
  expect((await real.write('c', 'x')).code).toBe('quota_exceeded');
  expect((await real.call(method, path, method === 'POST' ? {} : undefined)).code).toBeUndefined();
  expect([(await real.write('c', bytes(room))).status, (await real.write('d', 'x')).status]).toEqual([200, 429]);
});

it("takes room to move a real file in a draft, and none to move the draft's own", async () => {
  const { draft } = await openWithQuota({ 'real/a': bytes(400) });
  await draft.write('own/b', bytes(600));
  await move(draft, 'own', 'moved');
  await move(draft, 'moved/b', 'c');
  for (const from of ['real', 'real/a']) expect((await draft.post('/v1/move', { from, to: 'e' })).status).toBe(429);
});

it('takes room for each real file that a batch replaces in a draft', async () => {
  const { real, draft } = await openWithQuota({ a: bytes(300), b: bytes(300) });
  const writeBoth = async (letter: string) => {
    const files = ['a', 'b'].map((path) => ({ path, content: btoa(bytes(300, letter)) }));
    const { json } = await draft.post('/v1/batch/write', { files });
    return json.files.map(({ error }: { error?: { code: string } }) => error?.code);
  };
  for (const letter of 'yz') expect(await writeBoth(letter)).toEqual([undefined, 'quota_exceeded']);
  expect((await readUsage(real)).drafts.bytes).toBe(300);
});

it("keeps a draft's reservation in a ledger of format 3 apart from the real path", async () => {
  const store = new MemoryObjectStore();
  const { admin } = await openService({ store, clock: () => 1_798_000_060_000 });
  const api = await admin.tenant('acme', { storageQuotaBytes: 5000 });
  const ledger = readFileSync('test/fixtures/tenants/ledger-3.json');
  await store.put('state/acme/quota/ledger.json', ledger, { kind: 'create' });
  const statuses = [];
  for (const writer of [api, inDraft(api, 'other'), inDraft(api, 'd')])
    statuses.push((await writer.write('a', bytes(4000))).status);
  expect(statuses).toEqual([429, 429, 200]);
  // The URL could fill the draft's path again once its file is merged.
  expect((await api.post('/v1/drafts/d/merge', {})).json.error.message).toContain('An upload URL keeps room');
});
