import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import { digest } from '../../functions/storage/digest.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import type { Api } from '../support/api.js';
import { backends, filesIn } from '../support/backends.js';
import { markTime } from '../support/mark-time.js';
import { countRoundTrips } from '../support/round-trips.js';
import { findStored, listStoredKeys } from './stored.js';
import { actionsOf, inDraft, move, openDraft, purge, readTree } from './support.js';

async function openWith(files: Record<string, string> = {}, store: ObjectStore = new MemoryObjectStore()) {
  return { ...(await openDraft(files, store)), store };
}

const listDraftIds = async (api: Api) => (await api.get('/v1/drafts')).json.drafts.map(({ id }: { id: string }) => id);

describe.each(backends)('a purge on $name', ({ open }) => {
  it("takes a file from every root's drafts, merged ones too, under every name", async () => {
    const { admin, real, store } = await openWith({ 'in/a': 'secret 1', other: 'other' }, await open());
    const ann = await admin.issue('t', { root: 'ann' });
    await inDraft(real, 'earlier').write('in/a', 'secret 2');
    await move(real, 'in/a', 'ann/a');
    await inDraft(ann, 'merged').write('a', 'secret 3');
    await ann.post('/v1/drafts/merged/merge', {});
    for (const text of ['secret 4', 'secret'.padEnd(DELETE_MARKER_BYTES)])
      await inDraft(ann, 'edited').write('a', text);
    await inDraft(real, 'deleted').remove('ann/a');
    const moving = inDraft(real, 'moved');
    await move(moving, 'ann/a', 'b');
    await move(moving, 'b', 'c/d');
    await moving.write('c/d', 'secret 5');
    await moving.write('other', 'changed');
    expect((await findStored(store, 'secret', 'draft/')).length).toBeGreaterThan(10);

    await purge(real, 'ann/a');
    expect(await findStored(store, 'secret')).toEqual([]);
    expect([await listDraftIds(real), await readTree(moving)]).toEqual([['moved'], { other: 'changed' }]);
    expect(await listStoredKeys(store, 'draft/')).toHaveLength(2);
  });

  it('keeps the present versions if asked to, and purged text cannot then return unseen', async () => {
    const { real, draft, store, merge } = await openWith({ a: 'secret\n1\n2\n3\n' }, await open());
    for (const text of ['secret\n1\n2\nthree\n', '1\n2\nThree\n']) await draft.write('a', text);
    await real.write('a', 'clean\n1\n2\n3\n');
    const later = inDraft(real, 'later');
    for (const text of ['secret', 'clean\n1\n2\n3\n4\n']) await later.write('a', text);

    await purge(real, 'a?keepCurrent=true');
    expect(await findStored(store, 'secret')).toEqual([]);
    expect(await readTree(draft)).toEqual({ a: '1\n2\nThree\n' });
    expect((await merge()).json.error.message).toContain('no longer kept');
    expect(await findStored(store, 'clean', 'draft/t/bases/')).toHaveLength(1);
    await real.write('a', 'Clean\n1\n2\n3\n');
    expect(actionsOf(await real.post('/v1/drafts/later/merge', {}))).toEqual({ a: 'merge' });
  });
});

describe.each(['the service', 'another program'])('a purge of a file that %s wrote', (writer) => {
  async function openFiles(files: Record<string, string>) {
    const opened = await openWith();
    const put = (path: string, text: string) =>
      writer === 'the service'
        ? opened.real.write(path, text)
        : opened.store.put(`files/t/${path}`, Buffer.from(text), { kind: 'overwrite' });
    for (const [path, text] of Object.entries(files)) await put(path, text);
    return { ...opened, put };
  }

  it('spares the change of a later file under its earlier name', async () => {
    const { real, draft, store, merge, put } = await openFiles({ a: 'secret' });
    await draft.write('a', 'secret 2');
    await merge();
    await move(real, 'a', 'b');
    await put('a', 'later');
    await draft.write('a', 'later 2');
    await move(draft, 'a', 'c');
    await purge(real, 'b');
    expect(await findStored(store, 'secret')).toEqual([]);
    expect([actionsOf(await merge()), await readTree(real)]).toEqual([{ a: 'delete', c: 'write' }, { c: 'later 2' }]);
  });

  it('leaves the file that the draft had moved it over, and the one that took its earlier name', async () => {
    const { real, draft, store } = await openFiles({ a: 'secret', b: 'b' });
    await draft.write('b', 'b 2');
    await draft.write('a', 'secret 2');
    await move(draft, 'a', 'b', true);
    await draft.write('a', 'new');
    await move(real, 'a', 'c');
    await purge(real, 'c');
    expect([await findStored(store, 'secret'), await readTree(draft)]).toEqual([[], { a: 'new', b: 'b 2' }]);
  });

  it('takes back the move of another file to its path, so that the merge does not delete that one', async () => {
    const { real, draft } = await openFiles({ a: 'secret', b: 'b' });
    await move(draft, 'b', 'a', true);
    await purge(real, 'a');
    expect([await listDraftIds(real), await readTree(draft)]).toEqual([[], { b: 'b' }]);
  });

  it('spares a file that has only passed through its path', async () => {
    const { real, draft, merge } = await openFiles({ b: 'b' });
    await move(draft, 'b', 'a');
    await move(draft, 'a', 'c');
    await purge(real, 'a');
    await merge();
    expect(await readTree(real)).toEqual({ c: 'b' });
  });

  it('has nothing left to reach once its moves in the draft are discarded', async () => {
    const { real, draft, store } = await openFiles({ a: 'secret' });
    await move(draft, 'a', 'b');
    await move(draft, 'b', 'c');
    await real.call('DELETE', '/v1/drafts/d?path=c');
    expect(await findStored(store, 'secret')).toEqual(['files/t/a']);
  });

  it("keeps the draft's move of it with keepCurrent", async () => {
    const { real, draft, store, merge, put } = await openFiles({ a: 'secret' });
    await move(draft, 'a', 'b');
    await draft.write('b', 'clean');
    await put('a', 'corrected');
    await purge(real, 'a?keepCurrent=true');
    expect([await findStored(store, 'secret'), await readTree(draft)]).toEqual([[], { b: 'clean' }]);
    expect((await merge()).code).toBe('conflict');
  });
});

it.each([
  ['is only in a draft', false],
  ['was merged', true],
])('purges a file that a draft made and renamed, and that %s', async (_, merges) => {
  const { real, draft, store, merge } = await openWith();
  await draft.write('a', 'secret');
  await move(draft, 'a', 'b');
  await draft.write('b', 'clean');
  await draft.write('c', 'other');
  if (merges) await merge();
  await purge(real, 'b?keepCurrent=true');
  expect([await findStored(store, 'secret'), await readTree(draft)]).toEqual([[], { b: 'clean', c: 'other' }]);
  await purge(real, 'b');
  expect([await findStored(store, 'clean'), await readTree(draft)]).toEqual([[], { c: 'other' }]);
});

it("spares a draft's change of the file that a purged copy was restored from", async () => {
  const { real, draft } = await openWith({ a: 'one' });
  await move(real, 'a', 'b');
  const { versions } = (await real.get('/v1/versions/a')).json;
  expect((await real.post('/v1/versions/a', { versionId: versions.at(-1).versionId })).status).toBe(200);
  await draft.write('b', 'two');
  await purge(real, 'a');
  expect(await readTree(draft)).toEqual({ b: 'two' });
});

it('follows a move in a draft when the old versions that showed it have expired', async () => {
  const store = new MemoryObjectStore();
  const { real, draft } = await openWith({ a: 'secret' }, store);
  await move(draft, 'a', 'b');
  await draft.write('a', 'new');
  await store.prune(new Date(Date.now() + 1000));
  await purge(real, 'a');
  expect(await findStored(store, 'secret')).toEqual([]);
});

it('leaves the past of a real file known where only a draft had put the purged one', async () => {
  const { real, draft } = await openWith({ a: 'secret', b: 'b' });
  await move(draft, 'a', 'b', true);
  const at = (await markTime()).toISOString();
  await purge(real, 'a');
  expect((await real.get(`/v1/files/b?at=${at}`)).text).toBe('b');
});

it('costs a tenant with no drafts two requests, and no round trip', async () => {
  const { store, during } = countRoundTrips(new MemoryObjectStore());
  const { real } = await openWith({ a: 'a' }, store);
  const isOfDrafts = (call: string) => call.includes('draft');
  const trips = await during(() => purge(real, 'a'));
  expect(trips.flat().filter(isOfDrafts)).toHaveLength(2);
  expect(trips.filter((calls) => calls.every(isOfDrafts))).toEqual([]);
});

it('makes no request for a draft that was merged elsewhere, or is of another root', async () => {
  const { store, during } = countRoundTrips(new MemoryObjectStore());
  const { admin, real } = await openWith({ 'docs/b': 'b', 'docs/c': 'c' }, store);
  const trace = async (path: string) =>
    (await during(() => purge(real, path))).flat().filter((it) => / draft\//.test(it));
  const addDrafts = async (ids: string[]) => {
    for (const id of ids) {
      await inDraft(real, id).write(`other/${id}`, id);
      await real.post(`/v1/drafts/${id}/merge`, {});
      await inDraft(await admin.issue('t', { root: id }), id).write('a', id);
    }
  };
  await addDrafts(['one']);
  const few = await trace('docs/b');
  await addDrafts(['two', 'three', 'four']);
  expect(await trace('docs/c')).toEqual(few);
});

it('removes from a draft only what a purge list of format 3 names', async () => {
  const { real, draft, store } = await openWith({ a: 'secret' });
  const { versionId } = (await draft.write('a', 'secret 2')).json;
  await draft.write('a', 'later');
  const [base = ''] = await listStoredKeys(store, 'draft/t/bases/');
  const ids = {
    BASE_KEY: base.split('/').slice(4).join('/'),
    BASE_VERSION: (await store.head(base))?.versionId,
    ENTRY_VERSION: versionId.replace('draft.', ''),
    REAL_VERSION: (await store.head('files/t/a'))?.versionId,
  };
  const frozen = readFileSync('test/fixtures/records/purge-list-format-3.json', 'utf8');
  const record = Buffer.from(frozen.replace(/[A-Z]+_[A-Z]+/g, (name) => ids[name as keyof typeof ids]));
  const { state, draft: drafts } = tenantStores(store, 't');
  await state.put(`receipts/purges/${digest('purge', 32)}.json`, record, { kind: 'create' });
  const options = { operation: storedOperation(state, 'purge') };
  await filesIn(store, { drafts }).history().purge('a', options);
  expect([await findStored(store, 'secret'), await readTree(real), await readTree(draft)]).toEqual([
    [],
    {},
    { a: 'later' },
  ]);
});
