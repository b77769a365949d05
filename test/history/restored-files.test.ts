import { describe, expect, it, vi } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { contentsOf, inSet, withFiles } from './history-setup.js';

/* A version that is brought back continues its file, but that file may also live on under another name. */

const undoneEdit = async ({ files, history }) => {
  await files.append('a', 'undone\n', { changeSet: { id: 'edit' } });
  await history.undo('edit');
};
const undoneDelete = async ({ files, history }, id = 'delete') => {
  await files.delete('a', { changeSet: { id } });
  return history.undo(id);
};
const undoneMove = async ({ files, history }) => {
  await files.move('a', 'c', { changeSet: { id: 'move' } });
  await history.undo('move');
};
const renamedAndBack = async ({ files }) => {
  await files.move('a', 'c');
  await files.move('c', 'a');
};
const manyToggles = async (setup) => {
  let { id } = await undoneDelete(setup);
  for (let toggle = 0; toggle < 12; toggle++) ({ id } = await setup.history.undo(id));
};
const LATER_WORK = [
  ['nothing', async () => {}],
  ['an edit that was undone', undoneEdit],
  ['a delete that was undone', undoneDelete],
  ['a move that was undone', undoneMove],
  ['a rename and a rename back', renamedAndBack],
  ['a delete that was undone and redone many times', manyToggles],
];

it('does not take a restored version under the old name for the file that moved away', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  await files.move('a', 'b', inSet);
  await history.restore('a', { changeSet: { id: 'restore' } });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  await history.undo('restore');
  expect(await contentsOf(files)).toEqual({ b: 'A' });
});

describe.each(LATER_WORK)('after %s', (_, work) => {
  it.each(['', 'more\n'])(
    'an undo spares a file that was moved back over its restored version and got %j',
    async (more) => {
      const { files, history } = await withFiles({ a: 'one\n' });
      await files.move('a', 'b');
      await history.restore('a', inSet);
      await files.move('b', 'a', { overwrite: true });
      await work({ files, history });
      if (more) await files.append('a', more);
      await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
      expect(await contentsOf(files)).toEqual({ a: `one\n${more}` });
    },
  );

  it('a file that a set made is removed by its undo', async () => {
    const { files, history } = await withFiles({});
    await files.write('a', 'one\n', { changeSet: { id: 'made' } });
    await work({ files, history });
    await history.undo('made');
    expect(await contentsOf(files)).toEqual({});
  });

  describe.each(['the service', 'another program'])('a file that %s made', (maker) => {
    async function made() {
      const setup = await withFiles(maker === 'the service' ? { a: 'one\n' } : {});
      if (maker !== 'the service') await setup.root.put('files/t/a', Buffer.from('one\n'), { kind: 'overwrite' });
      return setup;
    }

    it('is deleted again by a redo', async () => {
      const setup = await made();
      const { id } = await undoneDelete(setup, 'first');
      await work(setup);
      await setup.history.undo(id);
      expect(await contentsOf(setup.files)).toEqual({});
    });

    it.each([
      ['is moved', (files) => files.move('a', 'b', inSet), { b: 'one\n' }],
      ['gets its edit', (files) => files.append('a', 'two\n', inSet), { a: 'one\ntwo\n' }],
    ])('%s again by a redo', async (_, change, redone) => {
      const { files, history } = await made();
      await change(files);
      const { id } = await history.undo('set');
      await work({ files, history });
      await history.undo(id);
      expect(await contentsOf(files)).toEqual(redone);
    });
  });
});

it('tells two restored versions of one file apart', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  await files.delete('a');
  await history.restore('a', {});
  await files.move('a', 'b');
  await history.restore('a', inSet);
  await files.move('b', 'a', { overwrite: true });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'A' });
});

it('spares the original that was moved over its restored version and then set back to that version', async () => {
  const { files, history } = await withFiles({ a: 'A' });
  await files.move('a', 'b');
  const { versionId } = await history.restore('a', inSet);
  await files.move('b', 'a', { overwrite: true });
  await history.restore('a', { versionId });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'A' });
});

it('spares the original that was moved over its restored version and then saved by another program', async () => {
  const { root, files, history } = await withFiles({ a: 'one\n' });
  await files.move('a', 'b');
  await history.restore('a', inSet);
  await files.move('b', 'a', { overwrite: true });
  await root.put('files/t/a', Buffer.from('one\ntwo\n'), { kind: 'overwrite' });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'one\ntwo\n' });
});

it.each([
  ['a move', (files) => files.move('a', 'b', inSet), 'b'],
  ['an edit', (files) => files.append('a', '!', inSet), 'a'],
])('tells a file from the version that came back with the forced undo of %s', async (_, change, name) => {
  const { files, history } = await withFiles({ a: 'A' });
  await change(files);
  await files.move(name, 'c');
  const narrow = files.restrict((_, path) => (path === 'c' ? 'it is hidden' : undefined), true);
  const { id } = await narrow.history().undo('set', { force: true });
  await files.write('c', 'A', { overwrite: true });
  await files.move('c', 'a', { overwrite: true });
  await expect(history.undo(id)).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'A' });
});

it('undoes a move again after it and a later edit were undone and redone', async () => {
  const { files, history } = await withFiles({ a: 'one\n' });
  await files.move('a', 'b', inSet);
  await files.append('b', 'two\n', { changeSet: { id: 'edit' } });
  const [edit, move] = [await history.undo('edit'), await history.undo('set')];
  const { id } = await history.undo(move.id);
  await history.undo(edit.id);
  await history.undo(id);
  expect(await contentsOf(files)).toEqual({ a: 'one\ntwo\n' });
});

it('removes a file that a set made, however often it was deleted and brought back', async () => {
  const { root, files, history } = await withFiles({});
  await files.write('a', 'A', inSet);
  const sizes = new Set<number>();
  for (let round = 0; round < 12; round++) {
    await files.delete('a');
    await history.restore('a', {});
    if (round > 5) sizes.add((await root.head('files/t/a')).metadata['afs-file'].length);
  }
  expect(sizes.size).toBe(1);
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({});
});

it('spares the original of a copy that a release with no file ids made', async () => {
  const { root, files, history } = await withFiles({});
  const earlierRelease = vi.spyOn(root, 'put').mockImplementation((key, body, mode, options) => {
    const { 'afs-file': _file, 'afs-copied': _copied, 'afs-arrival': _arrival, ...metadata } = options?.metadata ?? {};
    return MemoryObjectStore.prototype.put.call(root, key, body, mode, { ...options, metadata });
  });
  await files.write('a', 'A');
  await files.copy('a', 'b', inSet);
  await files.write('c', 'C', { changeSet: { id: 'made' } });
  earlierRelease.mockRestore();

  await files.move('a', 'b', { overwrite: true });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  await files.delete('c');
  await history.restore('c', {});
  await history.undo('made');
  expect(await contentsOf(files)).toEqual({ b: 'A' });
});
