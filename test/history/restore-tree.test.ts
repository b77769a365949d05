import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { counted, dyingAtFile, elsewhere, fill, namesIn, untilDone } from '../jobs/job-setup.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';
import { contentsOf, markMoment, withFiles } from './history-setup.js';

const actionsOf = ({ files }) => Object.fromEntries(files.map(({ path, action }) => [path, action]));
const textsOf = async (api) =>
  Object.fromEntries(await Promise.all((await api.paths()).map(async (path) => [path, (await api.read(path)).text])));

describe.each(backends)('on $name', ({ name, open }) => {
  async function afterSomeWork() {
    const store = await open();
    const api = await (await openService({ store })).admin.tenant('t');
    for (const path of ['changed', 'deleted', 'old/moved', 'same']) await api.write(path, `${path}\n`);
    const [before, at] = [await textsOf(api), await markMoment(name)];
    await api.write('changed', 'two\n');
    await api.remove('deleted');
    await api.post('/v1/move', { from: 'old', to: 'new' });
    const middle = await markMoment(name);
    await store.put('files/t/made', Buffer.from('outside\n'), { kind: 'create' });
    await api.write('scratch', 'x');
    await api.remove('scratch');
    return { api, before, at, middle };
  }

  it('shows what changed between two times, by any program and in pages', async () => {
    const { api, at, middle } = await afterSomeWork();
    const all = [
      { path: 'changed', kind: 'changed', diff: '--- a/changed\n+++ b/changed\n@@ -1,1 +1,1 @@\n-changed\n+two\n' },
      { path: 'deleted', kind: 'deleted', diff: '--- a/deleted\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-deleted\n' },
      { path: 'made', kind: 'created', diff: '--- /dev/null\n+++ b/made\n@@ -0,0 +1,1 @@\n+outside\n' },
      { path: 'new/moved', kind: 'moved', from: 'old/moved', diff: '--- a/old/moved\n+++ b/new/moved\n' },
    ];
    const diff = async (query: string) => (await api.get(`/v1/diff?${query}`)).json;
    const first = await diff(`since=${at}&limit=3`);
    expect([first.files, await diff(`since=${at}&cursor=${first.nextCursor}`)]).toEqual([
      all.slice(0, 3),
      { files: [all[3]] },
    ]);
    expect((await diff(`since=${at}&until=${middle}`)).files).toEqual(all.toSpliced(2, 1));
    expect((await diff(`since=${middle}`)).files).toEqual([all[2]]);
    expect((await diff(`since=${at}&directory=new&diffs=false`)).files).toEqual([
      { path: 'new/moved', kind: 'created' },
    ]);
  });

  it('restores after a dry run that changes nothing, as a change set that can be undone', async () => {
    const { api, before, at } = await afterSomeWork();
    const now = await textsOf(api);
    const actions = {
      changed: 'restore',
      deleted: 'restore',
      made: 'delete',
      'new/moved': 'delete',
      'old/moved': 'restore',
    };
    expect(actionsOf((await api.post('/v1/restore', { at, dryRun: true })).json)).toEqual(actions);
    expect(await textsOf(api)).toEqual(now);
    const { json } = await api.post('/v1/restore', { at });
    expect([actionsOf(json), await textsOf(api)]).toEqual([actions, before]);
    expect((await api.get(`/v1/changes/${json.id}?diffs=false`)).json.files).toContainEqual({
      path: 'old/moved',
      kind: 'moved',
      from: 'new/moved',
    });
    await api.post(`/v1/changes/${json.id}/undo`);
    expect(await textsOf(api)).toEqual(now);
  });

  it('says which files were purged, and deletes none of them, under whichever name they have', async () => {
    const files = filesIn(await open());
    const history = files.history();
    for (const path of ['kept', 'renamed', 'remade', 'other']) await files.write(path, 'secret');
    const at = await markMoment(name);
    for (const path of ['kept', 'renamed', 'other']) await files.write(path, 'clean');
    await files.move('renamed', 'second');
    for (const path of ['kept', 'second']) await history.purge(path, { keepCurrent: true });
    await files.move('second', 'third');
    await history.purge('remade');
    await files.write('remade', 'new');
    expect(actionsOf(await history.restoreTree({ at }))).toMatchObject({
      kept: 'gone',
      other: 'restore',
      remade: 'gone',
      third: 'gone',
    });
    expect(await contentsOf(files)).toEqual({ kept: 'clean', other: 'secret', remade: 'new', third: 'clean' });
    expect((await history.diff({ since: at })).files).toContainEqual({
      path: 'kept',
      kind: 'changed',
      diff: expect.stringContaining('purged'),
    });
  });
});

it('does not take the time while a purge ran for one without the file', async () => {
  let at = '';
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    if (method === 'purge' && key === 'files/t/remade') at = await markMoment();
    return proceed();
  });
  const files = filesIn(store);
  await files.write('remade', 'secret');
  await files.history().purge('remade');
  await files.write('remade', 'new');
  expect(actionsOf(await files.history().restoreTree({ at }))).toEqual({ remade: 'gone' });
});

describe.each(['the service', 'another program'])('where %s wrote versions that were capped', (writer) => {
  it('says so and deletes nothing', async () => {
    const root = new MemoryObjectStore();
    const files = filesIn(root, { retention: { days: 30, maxOldVersions: 1 } });
    const write = (path: string, text: string) =>
      writer === 'the service'
        ? files.write(path, text)
        : root.put(`files/t/${path}`, Buffer.from(text), { kind: 'overwrite' });
    for (const path of ['busy', 'moved', 'calm']) await write(path, '0');
    const at = await markMoment();
    for (const text of ['1', '2', '3']) for (const path of ['busy', 'moved']) await write(path, text);
    await files.move('moved', 'away');
    await write('calm', '1');
    await write('new', '1');
    await root.prune(new Date(0), { versions: 1, before: new Date(Date.now() + 1000) });
    const actions = { away: 'gone', busy: 'gone', calm: 'restore', moved: 'gone', new: 'delete' };
    expect(actionsOf(await files.history().restoreTree({ at }))).toEqual(actions);
    expect(await contentsOf(files)).toEqual({ away: '3', busy: '3', calm: '0' });
  });
});

it.each([
  ['were purged', ({ history }) => history.purge('d/a')],
  ['have expired', ({ root }) => root.prune(new Date(Date.now() + 1000))],
  [
    'were capped under a new file',
    async ({ root, files }) => {
      await files.write('d/a', 'new');
      await root.prune(new Date(0), { versions: 1, before: new Date(Date.now() + 1000) });
    },
  ],
])("does not take a moved file for a new one if its old name's versions %s", async (_, lose) => {
  const setup = await withFiles({ 'd/a': 'A' });
  const { files, history } = setup;
  const at = await markMoment();
  await files.move('d', 'e');
  await files.move('e/a', 'b');
  await lose(setup);
  expect((await history.diff({ since: at })).files).toContainEqual({
    path: 'b',
    kind: 'changed',
    diff: expect.stringContaining('purged'),
  });
  expect(actionsOf(await history.restoreTree({ at }))).toMatchObject({ b: 'gone' });
  expect(await files.readText('b')).toBe('A');
});

it('does not delete a new file if the cap may have removed all of an earlier one of its name', async () => {
  let daysLater = 0;
  const clock = () => Date.now() + daysLater * 86_400_000;
  const root = new MemoryObjectStore({ clock });
  const files = filesIn(root, { clock, retention: { days: 30, maxOldVersions: 1 } });
  await files.write('a', 'old');
  const at = await markMoment();
  await files.delete('a');
  for (const text of ['new', 'newer']) await files.write('a', text);
  daysLater = 2;
  await root.prune(new Date(0), { versions: 1, before: new Date(clock()) });
  expect(actionsOf(await files.history().restoreTree({ at }))).toEqual({ a: 'gone' });
});

it('shows in a diff the text that a move has replaced', async () => {
  const { files, history } = await withFiles({ a: 'A\n', b: 'B\n' });
  const since = await markMoment();
  await files.move('a', 'b', { overwrite: true });
  expect((await history.diff({ since })).files).toEqual([
    { path: 'b', kind: 'moved', from: 'a', diff: expect.stringContaining('-B\n+A\n') },
  ]);
});

it('does not delete a file whose old version expired sooner than the service was told', async () => {
  const { root, files, history } = await withFiles({ a: 'old' });
  const at = await markMoment();
  await files.write('a', 'new');
  await root.prune(new Date(Date.now() + 1000));
  expect(actionsOf(await history.restoreTree({ at }))).toEqual({ a: 'gone' });
  expect(await contentsOf(files)).toEqual({ a: 'new' });
});

it.each([
  ['a time in the future', { at: '2999-01-01T00:00:00Z' }, 'invalid_request', 'future'],
  ['a time before what is kept', { at: '2001-01-01T00:00:00Z' }, 'invalid_request', '30 days'],
  ['a time with no zone', { at: '2001-01-01T00:00:00' }, 'invalid_request', 'must be a time'],
  ['a directory that never was', { directory: 'typo' }, 'not_found', '"typo"'],
  ['a file as the directory', { directory: 'a' }, 'invalid_request', 'is a file'],
])('refuses %s by name', async (_, body, code, words) => {
  const api = await (await openService()).admin.tenant('t');
  const { at, ...rest } = { at: await markMoment(), ...body };
  await api.write('a', 'A');
  const query = new URLSearchParams({ since: at, ...rest });
  for (const { json } of [await api.post('/v1/restore', { at, ...rest }), await api.get(`/v1/diff?${query}`)])
    expect(json.error).toMatchObject({ code, message: expect.stringContaining(words) });
  expect(await api.paths()).toEqual(['a']);
});

it('refuses a time before the tenant was made, unless its files were there already', async () => {
  const store = new MemoryObjectStore();
  await store.put('files/old/a', Buffer.from('A'), { kind: 'create' });
  const at = await markMoment();
  const { admin } = await openService({ store });
  const [fresh, old] = [await admin.tenant('fresh'), await admin.tenant('old')];
  for (const api of [fresh, old]) await api.write('b', 'B');
  expect((await fresh.post('/v1/restore', { at })).json.error.message).toContain('The tenant was made at');
  await old.post('/v1/restore', { at });
  expect([await fresh.paths(), await old.paths()]).toEqual([['b'], ['a']]);
});

it("keeps to the key's rules and root", async () => {
  const { admin } = await openService();
  const api = await admin.tenant('t');
  const paths = ['ann/a', 'ann/leaves', 'ann/secret/s', 'bob/b'];
  for (const path of paths) await api.write(path, 'old');
  const at = await markMoment();
  for (const path of paths) await api.write(path, 'new');
  await api.post('/v1/move', { from: 'ann/leaves', to: 'bob/private-name' });
  const ann = await admin.issue('t', { root: 'ann', deny: ['secret/**'] });
  const reader = await admin.issue('t', { write: ['ann/**'] });

  expect((await reader.post('/v1/restore', { at })).code).toBe('forbidden');
  expect((await ann.get(`/v1/diff?since=${at}&diffs=false`)).json.files).toEqual([
    { path: 'a', kind: 'changed' },
    { path: 'leaves', kind: 'deleted' },
  ]);
  expect(actionsOf((await ann.post('/v1/restore', { at })).json)).toEqual({ a: 'restore', leaves: 'restore' });
  expect(await textsOf(api)).toEqual({
    'ann/a': 'old',
    'ann/leaves': 'old',
    'ann/secret/s': 'new',
    'bob/b': 'new',
    'bob/private-name': 'new',
  });
});

it('spares the files that change while it runs, and restores the others', async () => {
  const { root, files } = await withFiles({ changed: 'old', calm: 'old', deleted: 'old', from: 'old' });
  const at = await markMoment();
  for (const path of ['changed', 'calm', 'made', 'made-calm']) await files.write(path, 'new');
  await files.delete('deleted');
  await files.move('from', 'to');
  let hasRaced = false;
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key.includes('/jobs/') && !hasRaced) {
      hasRaced = true;
      for (const path of ['changed', 'made', 'deleted', 'to']) await filesIn(elsewhere(root)).write(path, 'theirs');
    }
    return proceed();
  });
  const actions = actionsOf(await filesIn(raced).history().restoreTree({ at }));
  expect(actions).toEqual({
    ...{ calm: 'restore', 'made-calm': 'delete' },
    ...{ changed: 'conflict', deleted: 'conflict', made: 'conflict', from: 'conflict', to: 'conflict' },
  });
  expect(await contentsOf(files)).toEqual({
    calm: 'old',
    changed: 'theirs',
    deleted: 'theirs',
    made: 'theirs',
    to: 'theirs',
  });
});

it('spares a file that changes while it is being planned', async () => {
  const { root, files } = await withFiles({ a: 'old', b: 'old' });
  const at = await markMoment();
  await files.write('a', 'new');
  const raced = intercepted(root, async ({ method }, proceed) => {
    if (method === 'listVersions') await markMoment().then(() => files.write('b', 'theirs'));
    return proceed();
  });
  expect(actionsOf(await filesIn(raced).history().restoreTree({ at }))).toEqual({ a: 'restore', b: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'old', b: 'theirs' });
});

it('does not empty the old name of a moved file that it spares', async () => {
  const { root, files } = await withFiles({ a: 'A' });
  const at = await markMoment();
  await files.move('a', 'b');
  await files.write('a', 'new');
  const raced = intercepted(root, async ({ method }, proceed) => {
    if (method === 'listVersions') await markMoment().then(() => files.append('b', '!'));
    return proceed();
  });
  expect(actionsOf(await filesIn(raced).history().restoreTree({ at }))).toEqual({ a: 'conflict', b: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'new', b: 'A!' });
});

it('does not say that nothing was changed if storage fails after it has restored a file', async () => {
  const { root, files } = await withFiles({ a: 'old', b: 'old' });
  const at = await markMoment();
  for (const path of ['a', 'b']) await files.write(path, 'new');
  await expect(
    filesIn(dyingAtFile(root, ({ method }) => method === 'put'))
      .history()
      .restoreTree({ at }),
  ).rejects.toThrow();
  const failing = dyingAtFile(root, ({ method }) => method === 'listVersions');
  await expect(filesIn(failing).history().restoreTree({ at })).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect(await contentsOf(files)).toEqual({ a: 'old', b: 'old' });
});

it('does not report what a stopped restore had to skip, if the repeat finds it as it should be', async () => {
  const { root, files, history } = await withFiles({ a: 'old' });
  const at = await markMoment();
  await files.write('a', 'new');
  await expect(
    filesIn(dyingAtFile(root, ({ method }) => method === 'put'))
      .history()
      .restoreTree({ at }),
  ).rejects.toThrow();
  await files.write('a', 'old');
  expect((await history.restoreTree({ at })).files).toEqual([]);
});

it('reports the delete with which it finished a stopped restore, though a purge has since hidden that past', async () => {
  const { root, files, history } = await withFiles({ 'd/purged': 'old' });
  const at = await markMoment();
  await files.delete('d/purged');
  await files.write('d/purged', 'another file');
  await files.move('d/purged', 'd/later');
  await expect(
    filesIn(dyingAtFile(root, ({ method }) => method.startsWith('delete')))
      .history()
      .restoreTree({ at }),
  ).rejects.toThrow();
  await history.purge('d/purged');
  expect((await history.restoreTree({ at })).files).toContainEqual({ path: 'd/later', action: 'delete' });
});

it('does not call a file restored that a stopped restore wrote, if it has been replaced and its past purged', async () => {
  const { root, files, history } = await withFiles({ file: 'old', other: 'other' });
  const at = await markMoment();
  await files.write('file', 'changed');
  await files.write('later', 'new');
  const dying = filesIn(dyingAtFile(root, ({ method }) => method.startsWith('delete')));
  await expect(dying.history().restoreTree({ at })).rejects.toThrow();
  await files.move('other', 'file', { overwrite: true });
  await history.purge('other');
  const answer = await history.restoreTree({ at });
  expect([actionsOf(answer).file, await files.readText('file')]).toEqual(['gone', 'other']);
});

it('leaves a moved file where it is if a directory that must stay has its old name', async () => {
  const { files, history } = await withFiles({ name: 'A', other: 'old' });
  const at = await markMoment();
  await files.move('name', 'away');
  await files.createDirectory('name');
  await files.write('other', 'new');
  expect(actionsOf(await history.restoreTree({ at }))).toEqual({
    away: 'conflict',
    name: 'conflict',
    other: 'restore',
  });
  expect(await files.readText('away')).toBe('A');
});

it.each([true, false])('finishes as one change set wherever it dies (with a key: %s)', async (isKeyed) => {
  const before = { a: 'A', b: 'B', c: 'C', d: 'D' };
  for (let fatal = 1, writes = 1; writes >= fatal - 1 && fatal < 20; fatal++) {
    const { root, files, history } = await withFiles(before);
    const at = await markMoment();
    for (const move of ['a t', 'b a', 't b', 'c t', 't c/1']) await files.move(...move.split(' '));
    await files.write('d', 'new');
    const after = await contentsOf(files);
    const options = { at, operation: isKeyed ? storedOperation(tenantStores(root, 't').state, 'one') : undefined };
    writes = 0;
    const dying = dyingAtFile(root, ({ method }) => ['put', 'delete'].includes(method) && ++writes === fatal);
    const first = await filesIn(dying)
      .history()
      .restoreTree(options)
      .catch(({ code }) => void expect(code).toBe('outcome_unknown'));
    expect(Object.values(await contentsOf(files)), `write ${fatal}`).toEqual(expect.arrayContaining(['A', 'B', 'C']));
    const { id } = first ?? (await history.restoreTree(options));
    expect(await contentsOf(files), `write ${fatal}`).toEqual(before);
    await history.undo(id);
    expect(await contentsOf(files), `write ${fatal}`).toEqual(after);
  }
});

it('goes on in batches when its time is up, and makes no request for an unchanged file', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('d', 2000));
  const at = await markMoment();
  for (const path of namesIn('d', 300)) await filesIn(root).write(path, 'new');
  const { store, seen } = counted(root);
  const options = { at, signal: AbortSignal.abort(), operation: storedOperation(tenantStores(root, 't').state, 'one') };
  const { result, stops } = await untilDone(() => filesIn(store).history().restoreTree(options));
  expect([result.files.length, stops]).toEqual([300, [{ done: 250, total: 300 }]]);
  expect(await filesIn(root).readText('d/00299')).toBe('d/00299');
  expect(seen.calls.length).toBeLessThan(300 * 3 + 60);
});

it('asks nothing about a directory that still holds files, and finds what is in the way there', async () => {
  const before = { 'd/e/kept': 'K', 'd/e/deleted': 'D', 'd/e/taken': 'T', 'emptied/f': 'F' };
  const { root, files } = await withFiles(before);
  const at = await markMoment();
  for (const path of ['d/e/deleted', 'd/e/taken', 'emptied/f']) await root.delete(`files/t/${path}`);
  for (const path of ['d/e/taken/x', 'emptied']) await files.write(path, 'new');
  const { store, seen } = counted(root);
  await filesIn(store).history().restoreTree({ at });
  expect(await contentsOf(files)).toEqual(before);
  expect(seen.calls.filter((call) => /^(head|list) files\/t\/d(\/e)?\/?$/.test(call))).toEqual([]);
});
