import { describe, expect, it } from 'vitest';
import { digest } from '../../functions/storage/digest.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { dyingAt } from '../support/dying-store.js';
import { openService } from '../support/service.js';
import { findStored, listStoredKeys } from './stored.js';
import { inDraft, move, openDraft, purge, readTree } from './support.js';

const erase = (api: Api, root: string) => api.call('DELETE', `/v1/roots/${root}`);

/** Puts `secret` into drafts of each kind that can hold a file of `users/ann`. */
async function fillDrafts(store: ObjectStore) {
  const files = { 'users/ann/a': 'secret', 'users/ann/out': 'secret', 'users/anna/a': 'anna', inbox: 'secret' };
  const { admin, real, draft } = await openDraft(files, store);
  const inRoot = async (root: string, id = 'd') => inDraft(await admin.issue('t', { root }), id);
  await (await inRoot('users/ann')).write('a', 'secret 2', { 'x-change-set': 'secret-set' });
  await (await inRoot('users/ann/deep')).write('b', 'secret 3');
  await (await inRoot('users/ann/deep', 'merged')).write('c', 'secret 4');
  await (await admin.issue('t', { root: 'users/ann/deep' })).post('/v1/drafts/merged/merge', {});
  await (await inRoot('users')).remove('ann/a');
  const anna = await inRoot('users/anna');
  await anna.write('a', 'anna 2');
  await draft.write('inbox', 'secret 5');
  await move(real, 'inbox', 'users/ann/inbox');
  await move(draft, 'users/ann/out', 'out');
  await draft.write('made', 'secret 6');
  await move(draft, 'made', 'users/ann/made');
  await draft.write('other', 'other');
  const wide = inDraft(real, 'wide');
  for (const path of ['users/ann/wide', 'users/ann/deep/wide']) await wide.write(path, 'secret 8');
  await wide.write('wide', 'passing');
  await real.post('/v1/drafts/wide/merge', {});
  await purge(real, 'wide');
  return { admin, real, draft, anna };
}

describe.each(backends)('on $name', ({ open }) => {
  it('erasing a root takes its drafts, those beneath it, and its files in those above', async () => {
    const store = await open();
    const { real, draft, anna } = await fillDrafts(store);
    const listed = (await real.get('/v1/drafts')).json.drafts;
    const { id } = listed.find(({ root }: { root?: string }) => root === 'users/ann');
    await inDraft(real, id).write('users/ann/a', 'secret 7', { 'x-change-set': 'secret-review' });

    expect((await erase(real, 'users/ann')).status).toBe(200);
    expect(await findStored(store, 'secret')).toEqual([]);
    expect(await readTree(draft)).toEqual({ other: 'other', 'users/anna/a': 'anna' });
    expect(await readTree(anna)).toEqual({ a: 'anna 2' });
    expect(await listStoredKeys(store, 'draft/')).toHaveLength(3);
    expect(await listStoredKeys(store, 'state/t/changes/merged-drafts/')).toEqual([]);
  });

  it('erasing a root takes its part of a merge of many directories, and a purge still finds the rest', async () => {
    const store = await open();
    const { real, draft, merge } = await openDraft({}, store);
    const others = Array.from({ length: 20 }, (_, at) => `users/${at}/a`);
    const hers = ['users/ann/a', 'users/ann/deep/a'];
    for (const path of [...others, 'users/bob/a']) await draft.write(path, `<${path}>`);
    for (const path of hers) await draft.write(path, 'secret');
    expect((await merge()).status).toBe(200);
    const findTraces = async () => {
      const notes = (await listStoredKeys(store, 'state/t/changes/merged-drafts/')).join();
      return ['users/ann', ...hers].filter((path) => notes.includes(digest(path, 6)));
    };
    expect(await findTraces()).toHaveLength(3);

    expect((await erase(real, 'users/ann')).status).toBe(200);
    expect([await findStored(store, 'secret'), await findTraces()]).toEqual([[], []]);
    await purge(real, 'users/0/a');
    await purge(real, 'users/9/a');
    await erase(real, 'users/bob');
    for (const name of ['0', '9', 'bob']) expect(await findStored(store, `<users/${name}/a>`)).toEqual([]);
    expect(await findStored(store, '<users/8/a>')).toHaveLength(2);
  });

  it('erasing a tenant takes all its drafts', async () => {
    const store = await open();
    const { admin } = await fillDrafts(store);
    expect((await admin.call('DELETE', '/v1/tenants/t')).code).toBeUndefined();
    expect([await findStored(store, 'secret'), await listStoredKeys(store, 'draft/')]).toEqual([[], []]);
  });
});

it('finishes an erasure that was cut short', async () => {
  for (let call = 1, died = true; died; call += 4) {
    const store = new MemoryObjectStore();
    const { real } = await fillDrafts(store);
    const dying = dyingAt(store, call);
    await erase((await openService({ store: dying.store })).admin.as(real.key), 'users/ann');
    died = dying.died();
    await erase(real, 'users/ann');
    expect(await findStored(store, 'secret'), `at call ${call}`).toEqual([]);
  }
});

it("spares a draft's change of a file that has really left the root", async () => {
  const { real, draft, merge } = await openDraft({ 'ann/a': 'one' });
  await draft.write('ann/a', 'two');
  await merge();
  await move(real, 'ann/a', 'out');
  await draft.write('out', 'three');
  await erase(real, 'ann');
  expect(await readTree(draft)).toEqual({ out: 'three' });
});

it('does not make a retried write in an erased draft again', async () => {
  const { real, draft } = await openDraft();
  const write = () => draft.write('ann/a', 'secret', { 'idempotency-key': 'once' });
  await write();
  await erase(real, 'ann');
  expect([(await write()).code, await readTree(draft)]).toEqual(['outcome_unknown', {}]);
});

it('takes an odd name for a root if only a draft has a file there', async () => {
  const { real, draft } = await openDraft();
  await draft.write('{ann}/a', 'secret');
  expect([(await erase(real, '%7Bann%7D')).status, await readTree(draft)]).toEqual([200, {}]);
});
