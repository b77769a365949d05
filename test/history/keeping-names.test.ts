import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { gate } from '../agent/chat-service.js';
import { dyingAtFile, elsewhere } from '../jobs/job-setup.js';
import { filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';
import { contentsOf, inSet, withFiles } from './history-setup.js';

/* An undo never takes the last name from content that its set did not make. */

describe.each([
  ['a move over another file', { a: 'A', b: 'B' }, ['a b']],
  ['a chain of moves', { a: 'A', b: 'B', c: 'C' }, ['c d', 'b c', 'a b']],
  ['a swap', { a: 'A', b: 'B' }, ['a t', 'b a', 't b']],
  ['a swap of directories', { 'a/1': 'A', 'b/1': 'B', 'b/2': 'C' }, ['a t', 'b a', 't b']],
  ["a move into a directory of the file's own name", { a: 'A' }, ['a t', 't a/1']],
])('the undo of %s', (_, before, moves) => {
  async function moved() {
    const made = await withFiles(before);
    for (const move of moves) await made.files.move(...move.split(' '), { ...inSet, overwrite: true });
    return { ...made, after: await contentsOf(made.files) };
  }

  it('leaves each file a name wherever it dies, and then finishes and can be redone', async () => {
    for (let fatal = 1, writes = 1; writes >= fatal - 1 && fatal < 20; fatal++) {
      const { root, files, history, after } = await moved();
      writes = 0;
      const dying = dyingAtFile(root, ({ method }) => ['put', 'delete'].includes(method) && ++writes === fatal);
      await filesIn(dying)
        .history()
        .undo('set')
        .catch((error) => expect(error.code).toBe('outcome_unknown'));
      expect(Object.values(await contentsOf(files)), `write ${fatal}`).toEqual(
        expect.arrayContaining(Object.values(after)),
      );
      const { id } = await history.undo('set');
      expect(await contentsOf(files), `write ${fatal}`).toEqual(before);
      await history.undo(id);
      expect(await contentsOf(files), `write ${fatal}`).toEqual(after);
    }
  });
});

it('does not write over a moved file whose old name somebody takes during the undo', async () => {
  const { root, files } = await withFiles({ a: 'A', b: 'B' });
  await files.move('a', 'b', { ...inSet, overwrite: true });
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key === 'files/t/a') await filesIn(elsewhere(root)).write('a', 'theirs');
    return proceed();
  });
  await expect(filesIn(raced).history().undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'theirs', b: 'A' });
});

it('leaves no spare copy when somebody edits a file just before a swap is undone', async () => {
  const { root, files } = await withFiles({ a: 'A\n', b: 'B\n' });
  for (const move of ['a t', 'b a', 't b']) await files.move(...move.split(' '), inSet);
  let isRaced = false;
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key.includes('.undo-') && !isRaced) {
      isRaced = true;
      for (const path of ['a', 'b']) await files.append(path, 'more\n');
    }
    return proceed();
  });
  await filesIn(raced).history().undo('set');
  expect(await contentsOf(files)).toEqual({ a: 'A\nmore\n', b: 'B\nmore\n' });
});

it("hides a swap's spare copies by the files' rules, takes no room for them, and leaves no version of them", async () => {
  const root = new MemoryObjectStore();
  const held = gate();
  const store = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'purge' && key.includes('.undo-')) await held.pass(undefined);
    return proceed();
  });
  const { admin } = await openService({ store });
  const api = await admin.tenant('t', { storageQuotaBytes: 1000 });
  const narrow = await admin.issue('t', { deny: ['a.md', 'b.md'] });
  for (const name of ['a', 'b']) await api.write(`${name}.md`, name.repeat(300));
  for (const [from, to] of [
    ['a.md', 't'],
    ['b.md', 'a.md'],
    ['t', 'b.md'],
  ])
    await api.post('/v1/move', { from, to }, { 'x-change-set': 'set' });
  const undoing = api.post('/v1/changes/set/undo');
  await held.reached;
  const [spare] = (await api.paths()).filter((path) => path.includes('.undo-'));
  expect([await narrow.paths(), (await narrow.read(spare)).code]).toEqual([[], 'forbidden']);
  held.open();
  expect((await undoing).status).toBe(200);
  const { keys } = await root.listVersions({ prefix: 'files/t/' });
  expect(keys.filter(({ versions }) => versions[0]?.deleted).map(({ key }) => key)).toEqual(['files/t/t']);
});

it('does not take the original for its copy, after another program has moved it over that', async () => {
  const { root, files, history } = await withFiles({ a: 'A' });
  await files.copy('a', 'b', inSet);
  await root.put('files/t/b', Buffer.from('A'), { kind: 'overwrite' });
  await root.delete('files/t/a');
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ b: 'A' });
});

it('removes a file that the set made, after another program has saved it unchanged', async () => {
  const { root, files, history } = await withFiles({});
  await files.write('a', 'A', inSet);
  await root.put('files/t/a', Buffer.from('A'), { kind: 'overwrite' });
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({});
});

it.each(['move', 'copy'])(
  'takes an edit out of a file that was saved since by a %s of a working copy',
  async (kind) => {
    const { files, history } = await withFiles({ a: 'one\ntwo\nthree\n' });
    await files.write('a', 'ONE\ntwo\nthree\n', inSet);
    await files.write('a.tmp', 'ONE\ntwo\nTHREE\n');
    await files[kind]('a.tmp', 'a', { overwrite: true });
    await history.undo('set');
    expect(await files.readText('a')).toBe('one\ntwo\nTHREE\n');
  },
);

it('does not take the original for its copy, after it was moved over that', async () => {
  const { files, history } = await withFiles({ 'a/1': 'A' });
  await files.copy('a', 'b', inSet);
  await files.move('a', 'b', { overwrite: true });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ 'b/1': 'A' });
});

it('does not take a copy under the old name for the file that moved away', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  await files.move('a', 'b', inSet);
  await files.copy('b', 'a', { changeSet: { id: 'copy' } });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  await history.undo('copy');
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ a: 'A' });
});

it.each(['copy', 'restore', 'move'])(
  'redoes a move over another file only if what a %s has put there is the moved file',
  async (kind) => {
    const { files, history } = await withFiles({ a: 'A', b: 'B' });
    const { versionId } = await files.move('a', 'b', { overwrite: true, ...inSet });
    const { id } = await history.undo('set');
    if (kind === 'restore') await history.restore('b', { versionId });
    else await files[kind]('a', 'b', { overwrite: true });
    const outcome = await history.undo(id).then(
      () => 'redone',
      ({ code }) => code,
    );
    expect([outcome, await contentsOf(files)]).toEqual(
      kind === 'move' ? ['redone', { b: 'A' }] : ['conflict', { a: 'A', b: 'A' }],
    );
  },
);

it('takes back nothing more when an undo is retried under its key', async () => {
  const { root, files, history } = await withFiles({});
  const operation = storedOperation(tenantStores(root, 't').state, 'one');
  await files.write('a', 'A', inSet);
  const first = await history.undo('set', { operation });
  await files.write('b', 'B', inSet);
  expect(await history.undo('set', { operation })).toEqual(first);
  expect(await contentsOf(files)).toEqual({ b: 'B' });
});
