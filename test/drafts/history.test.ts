import { describe, expect, it } from 'vitest';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { move, openDraft, readTree } from './support.js';
import { listPages, openTimedTwins } from './twins.js';

const SET = { 'x-change-set': 'set' };
const FILES = { first: 'one\n', 'dir/b': 'b\n', 'dir/c': 'c\n', old: 'old\n' };
const listDeleted = (api: Api) => listPages(api, { deleted: 'true', recursive: 'true' });
const listVersions = async (api: Api, path: string) =>
  (await api.get(`/v1/versions/${path}`)).json.versions.map((it) => `${it.path ?? path} ${it.deleted || it.size}`);

/** The real files have a past already: `first` was edited and renamed to `a`, and `old` deleted. */
async function openWithPast() {
  const twins = await openTimedTwins(FILES);
  const times = [twins.readTime()];
  for (const change of [
    (api: Api) => api.write('first', 'one\ntwo\n'),
    (api: Api) => move(api, 'first', 'a'),
    (api: Api) => api.remove('old'),
  ]) {
    twins.passHour();
    for (const api of [twins.direct, twins.real]) await change(api);
    times.push(twins.readTime());
  }
  const work = async (api: Api) => {
    const later = [];
    for (const change of [
      () => api.write('a', 'one\ntwo\nthree\n', SET),
      () => api.post('/v1/move', { from: 'a', to: 'dir/a' }, SET),
      () => api.remove('dir/b', SET),
      () => api.write('new', 'new\n', SET),
    ]) {
      expect((await change()).status).toBe(200);
      later.push(twins.readTime());
    }
    return [...times, ...later];
  };
  return { ...twins, work };
}

it('versions, past times, the Deleted list and diffs go through the real past and the draft as one', async () => {
  const { same, work, draft } = await openWithPast();
  await same(async (api) => {
    const times = await work(api);
    for (const path of ['dir/a', 'a', 'dir/b', 'new']) await api.get(`/v1/versions/${path}`);
    for (const { versionId } of (await api.get('/v1/versions/dir/a')).json.versions)
      await api.get(`/v1/files/dir/a?version=${versionId}`);
    await api.get('/v1/files?deleted=true&recursive=true');
    await api.tool('file_access_history', { fileName: 'dir/a' });
    for (const at of times) {
      await api.get(`/v1/files?recursive=true&at=${at}`);
      await api.get(`/v1/files/a?at=${at}`);
      await api.get(`/v1/diff?since=${at}`);
      await api.get(`/v1/diff?since=${times[0]}&until=${at}`);
      await api.tool('file_access_read', { fileName: 'dir/a', at });
    }
  });
  expect(await listVersions(draft, 'dir/a')).toEqual(['dir/a 14', 'a 14', 'a 8', 'first 8', 'first 4']);
  expect(await listDeleted(draft)).toEqual(['dir/b 2', 'old 4']);
});

it.each([0, 2, 4, 5])('a restore to time %i and its undo stay in the draft, and merge as they show', async (place) => {
  const { same, work, real, direct } = await openWithPast();
  await same(async (api) => {
    const at = (await work(api))[place];
    const restore = (id: string) => api.post('/v1/restore', { at }, { 'x-change-set': id });
    expect((await restore('back')).json.files).not.toEqual([]);
    expect((await api.post('/v1/changes/back/undo', {})).status).toBe(200);
    expect((await restore('again')).status).toBe(200);
  });
  expect((await real.post('/v1/drafts/d/merge', {})).status).toBe(200);
  expect(await readTree(real)).toEqual(await readTree(direct));
});

it('a change set is shown, undone and redone, and a real version is restored across both renames', async () => {
  const { same, work, draft } = await openWithPast();
  await same(async (api) => {
    const [at] = await work(api);
    await api.get('/v1/changes/set');
    const { id } = (await api.post('/v1/changes/set/undo', {})).json;
    expect(await readTree(api)).toEqual({ a: 'one\ntwo\n', 'dir/b': 'b\n', 'dir/c': 'c\n' });
    await api.post(`/v1/changes/${id}/undo`, {});
    await api.tool('file_access_restore', { fileName: 'dir/a', at });
    await api.tool('file_access_restore', { fileName: 'old' });
  });
  expect(await readTree(draft)).toEqual({ 'dir/a': 'one\n', 'dir/c': 'c\n', new: 'new\n', old: 'old\n' });
});

it('the undo of a swap leaves nothing of its spare copy, though that has the size of a delete marker', async () => {
  const { draft, real, listDraftObjects } = await openTimedTwins({ a: 'a'.repeat(DELETE_MARKER_BYTES), b: 'b' });
  for (const [from, to] of ['at', 'ba', 'tb']) await draft.post('/v1/move', { from, to }, SET);
  expect((await draft.post('/v1/changes/set/undo', {})).status).toBe(200);
  await real.post('/v1/drafts/d/merge', {});
  expect(await listDraftObjects()).toEqual([]);
});

describe('after a merge', () => {
  async function openMerged() {
    const twins = await openWithPast();
    let times: string[] = [];
    await twins.same(async (api) => (times = await twins.work(api)));
    twins.passHour();
    expect((await twins.real.post('/v1/drafts/d/merge', {})).status).toBe(200);
    return { ...twins, times };
  }

  it('the draft still tells its own past, and the real files tell only of the merge', async () => {
    const { same, times, draft, real } = await openMerged();
    const readSizes = (api: Api, at: string) => listPages(api, { recursive: 'true', at });
    await same(async (api) => {
      for (const at of times) await api.get(`/v1/diff?since=${at}`);
    });
    expect(await readSizes(draft, times[4])).toEqual(['a 14', 'dir/b 2', 'dir/c 2']);
    expect(await readSizes(real, times[4])).toEqual(['a 8', 'dir/b 2', 'dir/c 2']);
    expect(await listVersions(draft, 'dir/a')).toEqual(['dir/a 14', 'dir/a 14', 'a 14', 'a 8', 'first 8', 'first 4']);
    expect(await listVersions(real, 'dir/a')).toEqual(['dir/a 14', 'a 8', 'first 8', 'first 4']);
    for (const api of [draft, real]) expect(await listDeleted(api)).toEqual(['dir/b 2', 'old 4']);
  });

  it.each<[string, (api: Api, times: string[]) => Promise<{ text: string; status: number }>]>([
    ['an undo', (api) => api.post('/v1/changes/set/undo', {})],
    ['a restore to a time', (api, times) => api.post('/v1/restore', { at: times[4] }, { 'x-change-set': 'back' })],
    ['a restore of a file', (api, [at]) => api.tool('file_access_restore', { fileName: 'dir/a', at })],
  ])('%s in the draft takes merged work back as a new change of the draft', async (_, takeBack) => {
    const { same, times, real } = await openMerged();
    await same(async (api) => expect((await takeBack(api, times)).status).toBe(200));
    expect((await real.get('/v1/drafts/d')).json.files).not.toEqual([]);
  });
});

describe.each(backends)('on $name, a draft follows a move', ({ open }) => {
  it('that a colleague made before the merge', async () => {
    const { real, draft, merge } = await openDraft({ a: '1' }, await open());
    await draft.write('a', '22');
    await move(real, 'a', 'b');
    await merge();
    expect([await listDeleted(draft), await listVersions(draft, 'b')]).toEqual([[], ['b 2', 'b 1', 'a 1']]);
  });

  it('that it makes after a merge which had nothing to write', async () => {
    const { draft, merge } = await openDraft({ a: '1' }, await open());
    await draft.write('a', '1');
    await merge();
    await move(draft, 'a', 'b');
    expect([await listDeleted(draft), await listVersions(draft, 'b')]).toEqual([[], ['b 1', 'a 1']]);
  });
});
