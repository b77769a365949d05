import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { RecordKind } from '../../functions/storage/records.js';
import { inDraft, openDraft, readTree } from '../drafts/support.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

async function mint(maker: Api, request: object = {}): Promise<Api> {
  const made = await maker.post('/v1/tokens', request);
  expect(made.status, made.text).toBe(201);
  return maker.as(made.json.token);
}

it('puts every request of a held key or token in its draft, and says so', async () => {
  const { admin, real, draft } = await openDraft({ a: 'real' });
  const made = await admin.post('/v1/tenants/t/keys', { draft: 'd' });
  const minted = await real.post('/v1/tokens', { draft: 'd' });
  expect([made.json.draft, minted.json.draft]).toEqual(['d', 'd']);
  expect((await admin.get('/v1/tenants/t/keys')).json.keys).toContainEqual(expect.objectContaining({ draft: 'd' }));
  const [key, token] = [real.as(made.json.key), real.as(minted.json.token)];
  await key.write('a', 'by the key');
  await inDraft(token, 'd').write('b', 'by the token');
  expect(await readTree(real)).toEqual({ a: 'real' });
  expect(await readTree(draft)).toEqual({ a: 'by the key', b: 'by the token' });
  const shown = await Promise.all([key, token, draft, real].map(async (api) => (await api.get('/v1/me')).json));
  expect(shown.map(({ draft, held }) => [draft, held])).toEqual([
    ['d', true],
    ['d', true],
    ['d', undefined],
    [undefined, undefined],
  ]);
});

it('holds the tokens of a held key, and of a request in a draft, to that draft and no other', async () => {
  const { admin, real, draft } = await openDraft();
  const key = await admin.issue('t', { draft: 'd' });
  for (const maker of [key, draft]) {
    for (const request of [{}, { draft: 'd' }]) {
      const token = real.as((await mint(maker, request)).key);
      expect((await token.get('/v1/me')).json).toMatchObject({ draft: 'd', held: true });
      expect((await inDraft(token, 'e').write('a', '')).json.error.message).toMatch(/held to the draft "d"/);
    }
  }
  expect((await key.post('/v1/tokens', { draft: 'e' })).code).toBe('forbidden');
  expect((await draft.post('/v1/tokens', { draft: 'e' })).code).toBe('invalid_request');
});

it.each([undefined, 'users'])(
  "lets the tenant's key merge the work of a token below a held key's root %s",
  async (root) => {
    const { admin, real } = await openDraft({ 'users/ann/a': 'real' });
    const key = await admin.issue('t', { draft: 'd', root });
    await (await mint(key, { root: root ? 'ann' : 'users/ann' })).write('a', 'changed');
    expect(await readTree(real)).toEqual({ 'users/ann/a': 'real' });
    const { drafts } = (await real.get('/v1/drafts')).json;
    expect(drafts).toMatchObject([{ id: expect.stringMatching(/^d@/), root: 'users/ann' }]);
    const [{ id }] = drafts;
    expect((await real.get(`/v1/drafts/${id}`)).json.files).toMatchObject([{ path: 'users/ann/a' }]);
    expect((await inDraft(real, id).post('/v1/tokens')).json.error.message).toMatch(/another root's draft/);
    expect((await real.post(`/v1/drafts/${id}/merge`)).status).toBe(200);
    expect(await readTree(real)).toEqual({ 'users/ann/a': 'changed' });
  },
);

it.each(['', ' ', '-a', 'a/b', 'a\n', `d@${'0'.repeat(24)}`, 'a'.repeat(129), null])(
  'makes no key or token for the draft %j',
  async (draft) => {
    const { admin, real } = await openDraft();
    for (const made of [await admin.post('/v1/tenants/t/keys', { draft }), await real.post('/v1/tokens', { draft })])
      expect(made.json.error).toMatchObject({ code: 'invalid_request', message: expect.stringContaining('draft') });
  },
);

it('holds a key and a token of format 3 to their drafts', async () => {
  const sample = JSON.parse(readFileSync('test/fixtures/tenants/held-format-3.json', 'utf8'));
  const store = new MemoryObjectStore();
  for (const [key, text] of Object.entries<string>(sample.objects))
    await store.put(key, Buffer.from(text), { kind: 'create' });
  const { admin } = await openService({ store, clock: () => 1_798_000_060_000 });
  expect((await admin.as(sample.key).get('/v1/me')).json).toMatchObject({ draft: 'review', held: true });
  expect((await admin.as(sample.token).get('/v1/me')).json).toMatchObject({ draft: 'review', root: 'ann', held: true });
});

it('stores a held key and token so that a release which knows no drafts refuses them', async () => {
  const { app, admin } = await openService();
  await admin.post('/v1/tenants', { id: 't' });
  await mint(await admin.issue('t', { draft: 'd' }));
  for (const prefix of ['control/keys/', 'control/tokens/']) {
    const [stored] = (await app.store.list({ prefix })).objects;
    await expect(new RecordKind('key', 2).read(app.store, stored?.key ?? '')).rejects.toThrow(/Upgrade the service/);
  }
});
