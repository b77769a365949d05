import { expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { Files } from '../../functions/file-api/files.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { dyingAtFile, elsewhere } from '../jobs/job-setup.js';
import { filesIn, intercepted } from '../support/backends.js';
import { contentsOf, inSet } from './history-setup.js';

/* An undo tells its set's writes from others', even those that a crash or the undo itself came between. */

/** The file layer of a caller with this root, and that caller's name for `users/ann/a`. */
function seenFrom(store, root: string) {
  const { files, state, cache } = tenantStores(store, 't');
  const top = { store: files, state, cache, policy: Policy.OPEN };
  return { files: new Files(stackLayers(top, { root })), path: 'users/ann/a'.slice(root && root.length + 1) };
}

it.each([
  ['', 'users/ann', 'set'],
  ['users/ann', '', 'set'],
  ['users', 'users/ann', 'other'],
  ['users/ann', 'users/ann', 'other'],
])('does not take back, for a cut delete under %j, one under %j in the set %j', async (ours, theirs, id) => {
  const store = new MemoryObjectStore();
  await filesIn(store).write('users/ann/a', 'A');
  const { files, path } = seenFrom(store, ours);
  await files.write('b', 'B', inSet);
  const dying = dyingAtFile(store, ({ method }) => method === 'delete');
  await expect(seenFrom(dying, ours).files.delete(path, inSet)).rejects.toThrow();
  const other = seenFrom(store, theirs);
  await other.files.delete(other.path, { changeSet: { id } });
  await files.history().undo('set');
  expect(await contentsOf(filesIn(store))).toEqual({});
});

it.each([
  ['removes a file that the set made', undefined, {}],
  ['keeps an empty file that was there before', '', { a: '' }],
])('%s, when a write joined the set during its first undo', async (_, before, left) => {
  const store = new MemoryObjectStore();
  const files = filesIn(store);
  if (before !== undefined) await files.write('a', before);
  await files.write('a', 'one\n', inSet);
  let joined: Promise<unknown>;
  const racing = intercepted(elsewhere(store), async ({ key }, proceed) => {
    if (key === 'files/t/a') joined ??= files.append('a', 'two\n', inSet);
    await joined;
    return proceed();
  });
  await filesIn(racing).history().undo('set');
  expect(await contentsOf(files)).toEqual({ a: 'two\n' });
  const history = files.history();
  const { id } = await history.undo('set');
  expect(await contentsOf(files)).toEqual(left);
  await history.undo(id);
  expect(await contentsOf(files)).toEqual({ a: 'one\ntwo\n' });
});

it.each([true, false])(
  "does not take a later move's delete for that of an undo which died (strict: %s)",
  async (isStrict) => {
    const store = new MemoryObjectStore();
    const files = filesIn(store);
    await files.append('a', 'line\n', inSet);
    const dying = filesIn(dyingAtFile(store, ({ method }) => method === 'delete'));
    await expect(dying.history().undo('set', { isStrict })).rejects.toThrow();
    await files.move('a', 'b');
    await files.history().undo('set', { isStrict });
    expect(await contentsOf(files)).toEqual({});
  },
);

it('brings a moved file back once, if a cut delete and its repeat are both in the set', async () => {
  const store = new MemoryObjectStore();
  const files = filesIn(store);
  await files.write('a', 'A');
  await files.move('a', 'b', inSet);
  await expect(filesIn(dyingAtFile(store, ({ method }) => method === 'delete')).delete('b', inSet)).rejects.toThrow();
  await files.delete('b', inSet);
  await files.history().undo('set');
  expect([await contentsOf(files), (await files.history().changeSet('set')).undone]).toEqual([{ a: 'A' }, 'all']);
});

it("does not take a later move's delete for the set's own, which a crash cut off", async () => {
  const store = new MemoryObjectStore();
  const files = filesIn(store);
  await files.write('a', 'A');
  await files.write('made', 'M', inSet);
  await expect(filesIn(dyingAtFile(store, ({ method }) => method === 'delete')).delete('a', inSet)).rejects.toThrow();
  await files.move('a', 'b');
  await files.history().undo('set');
  expect(await contentsOf(files)).toEqual({ b: 'A' });
});
