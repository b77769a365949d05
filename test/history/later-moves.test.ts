import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { counted } from '../jobs/job-setup.js';
import { backends, filesIn } from '../support/backends.js';
import { openService } from '../support/service.js';
import { contentsOf, inSet, withFiles } from './history-setup.js';

/* An undo follows each file through the moves that others have made since, in a change set or not. */

describe.each(backends)('on $name, after a later move', ({ open }) => {
  async function start(contents: Record<string, string> = {}) {
    const files = filesIn(await open());
    for (const [path, text] of Object.entries(contents)) await files.write(path, text);
    return { files, history: files.history() };
  }

  it('removes a file that the set made from its moved directory', async () => {
    const { files, history } = await start({ 'a/other': 'O' });
    await files.write('a/x', 'X', inSet);
    await files.move('a', 'b');
    const { id } = await history.undo('set');
    expect(await contentsOf(files)).toEqual({ 'b/other': 'O' });
    expect(await history.changeSet('set')).toMatchObject({ undone: 'all' });
    await history.undo(id);
    expect(await contentsOf(files)).toEqual({ 'b/other': 'O', 'b/x': 'X' });
  });

  it.each([false, true])('takes an edit out under the new name (force: %s)', async (force) => {
    const { files, history } = await start({ n: 'old\n' });
    await files.write('n', 'new\n', inSet);
    await files.move('n', 'm');
    await history.undo('set', { force });
    expect(await contentsOf(files)).toEqual({ m: 'old\n' });
    expect(await history.changeSet('set')).toMatchObject({ undone: 'all' });
  });

  it('calls two renames of one file a conflict, and by force leaves one file', async () => {
    const { files, history } = await start({ n: 'one\n' });
    await files.move('n', 'm', inSet);
    await files.move('m', 'z');
    await files.append('z', 'two\n');
    await expect(history.undo('set')).rejects.toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('"z"'),
    });
    await history.undo('set', { force: (await history.undo('set', { dryRun: true })).conflicts });
    expect(await contentsOf(files)).toEqual({ n: 'one\ntwo\n' });
    expect(await history.changeSet('set')).toMatchObject({ undone: 'all' });
  });

  it("gives what the merge's worked example says", async () => {
    const { files, history } = await start({ n: 'old\n', a: 'A\n', b: 'B\n' });
    await files.write('n', 'new\n', inSet);
    await files.move('a', 'b', { overwrite: true, ...inSet });
    await files.write('x', 'X\n', inSet);
    await files.move('n', 'm');
    await files.append('b', 'more\n');
    await files.move('x', 'y');
    await history.undo('set');
    expect(await contentsOf(files)).toEqual({ m: 'old\n', a: 'A\nmore\n', b: 'B\n' });
  });
});

it("takes out the set's lines from before and after several renames, and keeps others'", async () => {
  const { files, history } = await withFiles({ n: 'one\n' });
  await files.append('n', 'ours\n', inSet);
  await files.move('n', 'm');
  await files.append('m', 'theirs\n');
  await files.append('m', 'ours again\n', inSet);
  await files.move('m', 'd/z', { changeSet: { id: 'other' } });
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ 'd/z': 'one\ntheirs\n' });
  await history.undo('other');
  expect(await contentsOf(files)).toEqual({ m: 'one\ntheirs\n' });
});

it('follows a file through a name whose versions were purged', async () => {
  const { files, history } = await withFiles({});
  await files.write('a', 'A', inSet);
  await files.move('a', 'b');
  await files.append('b', '');
  await files.move('b', 'c');
  await history.purge('b');
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({});
});

it('counts a set as undone, and takes nothing more by force, if one of its files needed no change', async () => {
  const { files, history } = await withFiles({ a: 'A', b: 'B' });
  await files.move('a', 'b', { overwrite: true, ...inSet });
  await files.write('a', 'new', inSet);
  await files.move('b', 'a', { overwrite: true, ...inSet });
  await history.undo('set');
  expect(await history.changeSet('set')).toMatchObject({ undone: 'all' });
  await history.undo('set', { force: true });
  expect(await contentsOf(files)).toEqual({ a: 'A', b: 'B' });
});

it('counts a set as undone if it had moved a file away and back', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  for (const move of ['a b', 'b a']) await files.move(...move.split(' '), inSet);
  await files.write('made', 'M', inSet);
  await history.undo('set');
  expect([(await history.changeSet('set')).undone, await contentsOf(files)]).toEqual(['all', { a: 'A' }]);
});

it('takes back the move of a file whose name is stored with separate accents', async () => {
  const { root, files, history } = await withFiles({});
  const stored = 'é'.normalize('NFD');
  await root.put(`files/t/${stored}`, Buffer.from('A'), { kind: 'create' });
  await files.move('é', 'b', inSet);
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ [stored]: 'A' });
});

it('reads no note of the moves from long before the set', async () => {
  let hoursAgo = 1;
  const root = new MemoryObjectStore({ clock: () => Date.now() - hoursAgo * 3_600_000 });
  const files = filesIn(root);
  for (let count = 0; count < 50; count++)
    await files.write('inbox', 'x').then(() => files.move('inbox', `done/${count}`));
  hoursAgo = 0;
  await files.write('inbox', 'x', inSet);
  const { store, seen } = counted(root);
  await filesIn(store).history().undo('set');
  expect(seen.calls.filter((call) => /^get .*moved-from/.test(call))).toEqual([]);
  expect(await files.stat('inbox')).toBeNull();
});

it('leaves alone another file that has taken the old name, even an equal one', async () => {
  const { files, history } = await withFiles({ n: 'old\n' });
  await files.write('n', 'new\n', inSet);
  await files.move('n', 'm');
  await files.copy('m', 'n');
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ m: 'old\n', n: 'new\n' });
});

it('follows two files that others have swapped', async () => {
  const { files, history } = await withFiles({ a: 'A\n', b: 'B\n' });
  for (const path of ['a', 'b']) await files.append(path, `more of ${path}\n`, inSet);
  for (const move of ['a t', 'b a', 't b']) await files.move(...move.split(' '));
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ a: 'B\n', b: 'A\n' });
});

it('follows a file that another program made, and one that it saved since', async () => {
  const { root, files, history } = await withFiles({ b: 'one\ntwo\nthree\n' });
  const save = (path: string, text: string) => root.put(`files/t/${path}`, Buffer.from(text), { kind: 'overwrite' });
  await save('a', 'one\n');
  await files.append('a', 'ours\n', inSet);
  await files.write('b', 'ONE\ntwo\nthree\n', inSet);
  await save('b', 'ONE\ntwo\nTHREE\n');
  for (const path of ['a', 'b']) await files.move(path, `moved/${path}`);
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ 'moved/a': 'one\n', 'moved/b': 'one\ntwo\nTHREE\n' });
});

it('does not write over a file that replaced the edited one and then moved on', async () => {
  const { files, history } = await withFiles({ n: 'old\n', x: 'X\n' });
  await files.write('n', 'new\n', inSet);
  await files.move('x', 'n', { overwrite: true });
  await files.move('n', 'z');
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  await history.undo('set', { force: true });
  expect(await contentsOf(files)).toEqual({ n: 'old\n', z: 'X\n' });
});

it('does not bring back a moved file that others have deleted, unless it is forced', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  await files.move('a', 'b', inSet);
  await files.delete('b');
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  await history.undo('set', { force: true });
  expect(await contentsOf(files)).toEqual({ a: 'A' });
});

it.each([
  ['its root', { root: 'open' }, 'x', 'conflict'],
  ['what it may read', { deny: ['secret/**'] }, 'open/x', 'conflict'],
  ['what it may write', { write: ['open/**'] }, 'open/x', 'forbidden'],
])('refuses a key whose file was moved out of %s', async (_, rules, path, code) => {
  const { admin } = await openService();
  const api = await admin.tenant('t');
  const narrow = await admin.issue('t', rules);
  await narrow.write(path, 'X', { 'x-change-set': 's' });
  await api.post('/v1/move', { from: 'open/x', to: 'secret/x' });
  const answer = await narrow.post('/v1/changes/s/undo');
  expect([answer.code, answer.text.includes('secret')]).toEqual([code, code === 'forbidden']);
  expect(await api.paths()).toEqual(['secret/x']);
});

it("follows, under a root, a move that the tenant's key made", async () => {
  const { admin } = await openService();
  const api = await admin.tenant('t');
  const ann = await admin.issue('t', { root: 'users/ann' });
  await ann.write('a/x', 'X', { 'x-change-set': 's' });
  await api.post('/v1/move', { from: 'users/ann/a', to: 'users/ann/b' });
  expect((await ann.post('/v1/changes/s/undo')).json.files).toContainEqual({ path: 'b/x', action: 'delete' });
  expect(await api.paths()).toEqual([]);
});
