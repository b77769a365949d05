import { beforeAll, describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { backends, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

const inSet = (id: string) => ({ 'x-change-set': id });
const append = (api: Api, content: string, headers = {}) =>
  api.tool('file_access_append', { fileName: 'diary', content }, headers);
const undo = (api: Api, id: string, body?: object) => api.post(`/v1/changes/${id}/undo`, body);

describe.each(backends)('change sets on $name', ({ open }) => {
  let admin: Api;
  let count = 0;
  beforeAll(async () => {
    ({ admin } = await openService({ store: await open() }));
  });
  const tenant = () => admin.tenant(`t${++count}`);

  it('shows what a set made, changed, moved and deleted, as diffs', async () => {
    const api = await tenant();
    for (const path of ['changed', 'deleted', 'old']) await api.write(path, 'one\n');
    await api.write('made', 'new\n', inSet('s'));
    await api.write('changed', 'two\n', inSet('s'));
    await api.remove('deleted', inSet('s'));
    await api.write('scratch', 'x', inSet('s'));
    await api.remove('scratch', inSet('s'));
    await api.tool('file_access_move', { fileName: 'old', newName: 'via' }, inSet('s'));
    await api.tool('file_access_move', { fileName: 'via', newName: 'new' }, inSet('s'));
    await api.write('picture', Buffer.from([0, 1]), inSet('s'));
    expect((await api.get('/v1/changes/s')).json.files).toEqual([
      { path: 'changed', kind: 'changed', diff: '--- a/changed\n+++ b/changed\n@@ -1,1 +1,1 @@\n-one\n+two\n' },
      { path: 'deleted', kind: 'deleted', diff: '--- a/deleted\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-one\n' },
      { path: 'made', kind: 'created', diff: '--- /dev/null\n+++ b/made\n@@ -0,0 +1,1 @@\n+new\n' },
      { path: 'new', kind: 'moved', from: 'old', diff: '--- a/old\n+++ b/new\n' },
      { path: 'picture', kind: 'created', diff: expect.stringContaining('not text') },
    ]);
  });

  it('lists sets newest first, in pages', async () => {
    const api = await tenant();
    for (const id of ['one', 'two', 'three']) {
      await Promise.all(['a', 'b', 'c'].map((path) => api.write(path, id, inSet(id))));
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    const first = (await api.get('/v1/changes?limit=2')).json;
    const second = (await api.get(`/v1/changes?limit=2&cursor=${first.nextCursor}`)).json;
    expect([first.changeSets, second]).toMatchObject([
      [{ id: 'three' }, { id: 'two' }],
      { changeSets: [{ id: 'one', files: { length: 3 } }] },
    ]);
    expect(second.nextCursor).toBeUndefined();
  });

  it("takes out only its own lines, once, from among others'", async () => {
    const api = await tenant();
    await append(api, 'same\n', inSet('s'));
    await append(api, 'theirs\n');
    await append(api, 'ours\n', inSet('s'));
    await append(api, 'same\n');
    expect((await undo(api, 's', { dryRun: true })).json.files).toEqual([{ path: 'diary', action: 'merge' }]);
    expect((await api.read('diary')).text).toBe('same\ntheirs\nours\nsame\n');
    await Promise.all([undo(api, 's'), undo(api, 's')]);
    expect((await undo(api, 's')).json.files).toEqual([{ path: 'diary', action: 'keep' }]);
    expect((await api.read('diary')).text).toBe('theirs\nsame\n');
  });

  it('changes nothing where later work overlaps, unless forced, and a forced undo can be undone', async () => {
    const api = await tenant();
    await api.write('clash', 'start\n');
    await api.write('clash', 'ours\n', inSet('s'));
    await api.write('calm', 'ours\n', inSet('s'));
    await api.write('clash', 'theirs\n');
    expect((await undo(api, 's', { dryRun: true })).json.files).toEqual([
      { path: 'calm', action: 'delete' },
      { path: 'clash', action: 'conflict' },
    ]);
    expect(await undo(api, 's')).toMatchObject({
      status: 409,
      code: 'conflict',
      text: expect.stringContaining('clash'),
    });
    expect([await api.paths(), (await api.read('clash')).text]).toEqual([['calm', 'clash'], 'theirs\n']);
    const forced = (await undo(api, 's', { force: true })).json;
    expect([await api.paths(), (await api.read('clash')).text]).toEqual([['clash'], 'start\n']);
    await undo(api, forced.id);
    expect((await api.read('clash')).text).toBe('theirs\n');
  });

  it('says so when the versions are gone', async () => {
    const api = await tenant();
    await api.write('f', 'one');
    await api.write('f', 'two', inSet('s'));
    await api.call('DELETE', '/v1/versions/f');
    expect(await undo(api, 's')).toMatchObject({ status: 404, text: expect.stringContaining('is gone') });
    expect((await api.get('/v1/changes/s')).json.files[0].diff).toContain('is gone');
  });

  it("obeys the caller's rules in lists, diffs, versions and undo", async () => {
    const api = await tenant();
    await api.write('open/a', 'plain', inSet('mixed'));
    await api.write('secret/b', 'classified', inSet('mixed'));
    await api.write('secret/c', 'classified', inSet('hidden'));
    await api.write('open/d', 'plain', inSet('own'));
    const [scoped, reader] = [
      await admin.issue(`t${count}`, { deny: ['secret/**'] }),
      await admin.issue(`t${count}`, { write: [] }),
    ];
    const seen = [
      await scoped.get('/v1/changes'),
      await scoped.get('/v1/changes/mixed'),
      await scoped.get('/v1/changes/hidden'),
      await undo(scoped, 'hidden'),
      await undo(scoped, 'mixed', { dryRun: true }),
    ];
    expect(seen.map(({ status }) => status)).toEqual([200, 200, 404, 404, 403]);
    for (const { text } of seen) expect(text).not.toMatch(/secret|classified/);
    for (const refused of [
      await scoped.get('/v1/versions/secret/b'),
      await scoped.post('/v1/versions/secret/b'),
      await undo(reader, 'own'),
      await reader.post('/v1/versions/open/a'),
      await reader.call('DELETE', '/v1/versions/open/a'),
    ]) {
      expect(refused.code).toBe('forbidden');
    }
    expect((await undo(scoped, 'own')).status).toBe(200);
  });
});

it('is a conflict when a directory has taken the name of a file that must come back', async () => {
  const api = await (await openService()).admin.tenant('t');
  await api.write('name', 'x');
  await api.remove('name', inSet('s'));
  await api.write('other', 'x', inSet('s'));
  await api.write('name/theirs', 'y');
  expect([(await undo(api, 's', { force: true })).code, await api.paths()]).toEqual([
    'conflict',
    ['name/theirs', 'other'],
  ]);
});

it('keeps a line that arrives while the undo is deleting the file', async () => {
  const root = new MemoryObjectStore();
  const api = await (await openService({ store: root })).admin.tenant('t');
  await append(api, 'ours\n', inSet('s'));
  const store = intercepted(root, async ({ method }, proceed) => {
    if (method === 'delete') await root.put('files/t/diary', Buffer.from('ours\ntheirs\n'), { kind: 'overwrite' });
    return proceed();
  });
  await undo((await openService({ store })).admin.as(api.key), 's');
  expect((await api.read('diary')).text).toBe('theirs\n');
});

it('makes no extra request for a write outside any set, and refuses a bad id', async () => {
  const calls: string[] = [];
  const store = intercepted(
    new MemoryObjectStore(),
    ({ method, key }, proceed) => calls.push(`${method} ${key}`) && proceed(),
  );
  const api = await (await openService({ store })).admin.tenant('t');
  await api.write('f', 'a');
  calls.length = 0;
  await api.tool('file_access_replace', { fileName: 'f', oldString: 'a', newString: 'b' });
  for (const id of ['', 'a/b', 'undo-1', 'x'.repeat(129)])
    expect((await api.write('f', 'x', inSet(id))).code).toBe('invalid_request');
  expect(calls).toEqual(['get files/t/f', 'put files/t/f']);
});

it('takes a moved file back with what was added to it since', async () => {
  const api = await (await openService()).admin.tenant('t');
  await api.write('old', 'one\n');
  await api.tool('file_access_move', { fileName: 'old', newName: 'diary' }, inSet('s'));
  await append(api, 'two\n');
  expect([(await undo(api, 's')).status, await api.paths()]).toEqual([200, ['old']]);
  expect((await api.read('old')).text).toBe('one\ntwo\n');
});

it("does not count a later delete by another as the set's own refused one", async () => {
  const root = new MemoryObjectStore();
  const api = await (await openService({ store: root })).admin.tenant('t');
  await api.write('doc', 'one');
  const refusing = intercepted(root, ({ method }, proceed) =>
    method === 'delete' ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed(),
  );
  expect((await (await openService({ store: refusing })).admin.as(api.key).remove('doc', inSet('s'))).status).toBe(503);
  await api.write('doc', 'two');
  await api.remove('doc');
  expect((await api.get('/v1/changes/s')).status).toBe(404);
});

it('lets only an unrestricted key purge, and a forced undo pass over the purged file', async () => {
  const { admin } = await openService();
  const api = await admin.tenant('t');
  for (const path of ['kept', 'purged']) await api.write(path, 'x', inSet('s'));
  expect((await (await admin.issue('t', { deny: ['other'] })).call('DELETE', '/v1/versions/purged')).code).toBe(
    'forbidden',
  );
  await api.call('DELETE', '/v1/versions/purged');
  expect((await undo(api, 's', { force: true })).json.files).toEqual([
    { path: 'kept', action: 'delete' },
    { path: 'purged', action: 'gone' },
  ]);
});
