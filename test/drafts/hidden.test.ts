import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { dyingAt } from '../support/dying-store.js';
import { openService } from '../support/service.js';
import { inDraft, openDraft } from './support.js';

/** Three users with a draft `d` each, and the ids by which the tenant knows those. */
async function openUsers() {
  const { admin, real } = await openDraft();
  for (const user of ['ann', 'bob', 'cy']) {
    const draft = inDraft(await admin.issue('t', { root: `users/${user}` }), 'd');
    for (const path of ['a', 'z']) await draft.write(path, user);
  }
  const { drafts } = (await real.get('/v1/drafts')).json;
  const ids: Record<string, string> = Object.fromEntries(drafts.map(({ id, root }) => [root.slice(6), id]));
  return { admin, ids };
}

const tryEveryWay = (api: Api, id: string) =>
  Promise.all(
    [
      api.get(`/v1/drafts/${id}`),
      api.post(`/v1/drafts/${id}/merge`, { revision: 'any' }),
      api.call('DELETE', `/v1/drafts/${id}`),
      inDraft(api, id).write('public/a', 'x'),
    ].map(async (sent) => (await sent).text.replaceAll(id, 'ID')),
  );

it.each([{ read: ['public/**'] }, { draft: 'own' }])(
  "answers a key with %j the same for a root's draft that it may not see and for none",
  async (terms) => {
    const { admin, ids } = await openUsers();
    const narrow = await admin.issue('t', terms);
    expect(await tryEveryWay(narrow, `${ids.bob}`)).toEqual(await tryEveryWay(narrow, `no-${ids.bob}`));
  },
);

it.each(['ann', 'bob', 'cy'])("gives a key that sees one of %s's files that draft, and no cursor", async (user) => {
  const { admin, ids } = await openUsers();
  const narrow = await admin.issue('t', { read: [`users/${user}/z`] });
  expect((await narrow.get('/v1/drafts?limit=1')).json).toEqual({
    drafts: [expect.objectContaining({ id: ids[user] })],
  });
  expect((await inDraft(narrow, `${ids[user]}`).read(`users/${user}/z`)).text).toBe(user);
});

it("names no hidden path to a key that finishes another's merge", async () => {
  const statuses = new Set<number>();
  for (let call = 1; ; call++) {
    const store = new MemoryObjectStore();
    const { admin, real, draft } = await openDraft({}, store);
    // The merge has nothing to write at the hidden path, so the narrow key may finish it.
    for (const writer of [draft, real]) await writer.write('secret', 'x');
    await draft.write('public/a', 'x');
    const narrow = await admin.issue('t', { read: ['public/**'] });
    const dying = dyingAt(store, call);
    await (await openService({ store: dying.store })).admin.as(real.key).post('/v1/drafts/d/merge', {});
    if (!dying.died()) break;
    for (const { key } of (await store.list({ prefix: 'state/t/locks/' })).objects) await store.purge(key);
    const { status, text } = await narrow.post('/v1/drafts/d/merge', {});
    expect(text).not.toContain('secret');
    statuses.add(status);
  }
  expect(statuses).toContain(200);
});
