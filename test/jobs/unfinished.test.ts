import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { risingTime } from '../../functions/files/change-sets/records.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { backends, filesIn, intercepted, scratchFolder } from '../support/backends.js';
import { treeOf } from '../support/operations.js';
import { dyingAtFile, elsewhere, fill, namesIn } from './job-setup.js';

/* What follows a move or a copy that stopped part way. */

const inSet = { changeSet: { id: 'set' } };
const keyed = (root) => ({ operation: storedOperation(tenantStores(root, 't').state, 'one') });
const contentsOf = async (root) => Object.fromEntries(await treeOf(filesIn(root)));
const moved = (count: number) => Object.fromEntries(namesIn('a', count).map((name) => [name.replace('a', 'b'), name]));

/** Leaves copies at the target, with every source still there. */
async function halfMove(root, from: string, to: string, options = {}) {
  const dying = filesIn(dyingAtFile(root, ({ method }) => method === 'delete'));
  await expect(dying.move(from, to, options)).rejects.toMatchObject({ code: 'outcome_unknown' });
}

describe.each(backends)('on $name', ({ open }) => {
  it.each([
    ['nothing', async () => {}],
    ['a delete of its target', (files) => files.deleteAll('b')],
    ['an undo', async (files) => files.history().undo('set')],
  ])('a move that is sent again with no key, after %s, takes every file to the target', async (_, between) => {
    const root = await open();
    await fill(root, namesIn('a', 12));
    await halfMove(root, 'a', 'b', inSet);
    await between(filesIn(root));
    expect(await filesIn(root).move('a', 'b', inSet)).toEqual({ path: 'b', files: 12 });
    expect(await contentsOf(root)).toEqual(moved(12));
  });

  it('a copy that is sent again with no key copies what is missing, and names what differs', async () => {
    const root = await open();
    await fill(root, namesIn('a', 3));
    const dying = filesIn(dyingAtFile(root, ({ key }) => key.endsWith('b/00002')));
    await expect(dying.copy('a', 'b')).rejects.toMatchObject({ code: 'outcome_unknown' });
    const files = filesIn(root);
    await files.write('b/00000', 'a/00000');
    await files.write('b/00001', 'a/xxxxx');
    const { versionId } = await files.stat('b/00000');
    expect(await files.copy('a', 'b')).toEqual({ path: 'b', files: 2, skipped: ['a/00001'] });
    expect(await contentsOf(root)).toMatchObject({ ...moved(3), 'b/00001': 'a/xxxxx' });
    expect((await files.stat('b/00000')).versionId).toBe(versionId);
    await expect(files.copy('a', 'b')).rejects.toMatchObject({ code: 'already_exists' });
  });

  it.each([false, true])('a file that changes as it moves leaves no stale copy (overwrite: %s)', async (overwrite) => {
    const root = await open();
    await fill(root, ['a/1', 'a/2', ...(overwrite ? ['b/1'] : [])]);
    const files = filesIn(root);
    const before = await contentsOf(root);
    const raced = intercepted(root, async ({ method, key }, proceed) => {
      if (method === 'delete' && key === 'files/t/a/1') await filesIn(elsewhere(root)).append('a/1', '!');
      return proceed();
    });
    expect(await filesIn(raced).move('a', 'b', { overwrite, ...inSet })).toMatchObject({ files: 1, skipped: ['a/1'] });
    expect(await contentsOf(root)).toEqual({ 'a/1': 'a/1!', 'b/1': before['b/1'], 'b/2': 'a/2' });
    expect((await files.move('a', 'b', { overwrite, ...inSet })).files).toBe(1);
    expect(await contentsOf(root)).toEqual({ 'b/1': 'a/1!', 'b/2': 'a/2' });
    await files.history().undo('set');
    expect(await contentsOf(root)).toEqual({ ...before, 'a/1': 'a/1!' });
  });
});

it('leaves no stale copy when another program writes a file as it moves', async () => {
  const folder = scratchFolder();
  const root = new DiskObjectStore(folder);
  mkdirSync(join(folder, 'files/t/a'), { recursive: true });
  for (const name of ['1', '2']) writeFileSync(join(folder, 'files/t/a', name), name);
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'delete' && key === 'files/t/a/1') appendFileSync(join(folder, key), '!');
    return proceed();
  });
  expect(await filesIn(raced).move('a', 'b')).toMatchObject({ files: 1, skipped: ['a/1'] });
  expect((await filesIn(root).move('a', 'b')).files).toBe(1);
  expect(await contentsOf(root)).toEqual({ 'b/1': '1!', 'b/2': '2' });
});

it('keeps the copy of a skipped file where the store has not kept what it replaced', async () => {
  const root = new MemoryObjectStore({ versioned: () => false });
  await fill(root, ['a/1', 'b/1']);
  const raced = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'delete' && key === 'files/t/a/1') await filesIn(elsewhere(root)).append('a/1', '!');
    return proceed();
  });
  expect((await filesIn(raced).move('a', 'b', { overwrite: true })).skipped).toEqual(['a/1']);
  expect(await contentsOf(root)).toEqual({ 'a/1': 'a/1!', 'b/1': 'a/1' });
});

it('copies all 400 files again after a copy stopped at 250 and its target was deleted', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 400));
  const files = filesIn(root);
  const stopped = files.copy('a', 'b', { stop: AbortSignal.abort() });
  await expect(stopped).rejects.toMatchObject({ progress: { done: 250, total: 400 } });
  await files.deleteAll('b');
  expect((await files.copy('a', 'b')).files).toBe(400);
  expect(await contentsOf(root)).toMatchObject(moved(400));
});

it('comes equally far each time when storage refuses one file for good, and names it', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 200));
  const refusing = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key.endsWith('b/00050')) throw new AfsError('unavailable', 'Storage refused.');
    return proceed();
  });
  for (let tries = 0; tries < 3; tries++) {
    await expect(filesIn(refusing).copy('a', 'b', keyed(root))).rejects.toMatchObject({
      message: expect.stringContaining('"b/00050". Storage refused.'),
      progress: { done: 199, total: 200 },
    });
  }
});

describe.each([
  ['a file', 'a/1', 'b/1'],
  ['a directory', 'a', 'b'],
])('the half-made move of %s', (_, from, to) => {
  async function halfMoved(options = (_root) => ({})) {
    const root = new MemoryObjectStore();
    const files = filesIn(root);
    await files.write('a/1', 'one\n');
    await halfMove(root, from, to, options(root));
    return { root, files, history: files.history() };
  }

  it('is finished by a repeat, with what the source has gained since', async () => {
    const { root, files } = await halfMoved();
    await files.append('a/1', 'two\n');
    await files.move(from, to);
    expect(await contentsOf(root)).toEqual({ 'b/1': 'one\ntwo\n' });
  });

  it('is not finished over what the copy has gained since', async () => {
    const { root, files } = await halfMoved();
    await files.append('b/1', 'two\n');
    await expect(files.move(from, to)).rejects.toMatchObject({ code: 'already_exists' });
    expect(await contentsOf(root)).toEqual({ 'a/1': 'one\n', 'b/1': 'one\ntwo\n' });
  });

  it.each([
    ['deleted', (files) => files.delete('b/1')],
    ['replaced', (files) => files.write('b/1', 'other\n')],
  ])('keeps the file when it is retried under its key after the copy was %s', async (_, between) => {
    const { root, files } = await halfMoved(keyed);
    await between(files);
    await files.move(from, to, keyed(root)).catch((error) => expect(error.code).toBe('outcome_unknown'));
    expect(Object.values(await contentsOf(root))).toContain('one\n');
  });

  it.each([undefined, true] as const)('is not undone (force: %s) once the copy is all that is left', async (force) => {
    const { root, files, history } = await halfMoved(() => inSet);
    // A delete that came at once would be taken for the set's own, and the file would move back.
    vi.setSystemTime(risingTime() + 300_000);
    onTestFinished(() => vi.useRealTimers());
    await files.move(from, to);
    await history.undo('set', { force }).catch((error) => expect([force, error.code]).toEqual([undefined, 'conflict']));
    expect(await contentsOf(root)).toEqual({ 'b/1': 'one\n' });
  });

  it('is undone to the source as the set deleted it, and not to the older copy', async () => {
    const { root, files, history } = await halfMoved(() => inSet);
    await files.append('a/1', 'two\n');
    await files.delete('a/1', inSet);
    await history.undo('set');
    expect(await contentsOf(root)).toEqual({ 'a/1': 'one\ntwo\n' });
  });
});

it('keeps a file that its set half moved, somebody else finished moving, and the set moved back', async () => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  await files.write('a', 'A');
  await halfMove(root, 'a', 'b', inSet);
  vi.setSystemTime(risingTime() + 300_000);
  onTestFinished(() => vi.useRealTimers());
  await files.move('a', 'b');
  await files.move('b', 'a', inSet);
  await expect(files.history().undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(root)).toEqual({ a: 'A' });
});

it('keeps a file whose half-made move is finished between the two calls of its undo', async () => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  await fill(root, ['a/1', 'a/2']);
  await files.move('a', 'b', inSet);
  await halfMove(root, 'b/1', 'a/2', { ...inSet, ...keyed(root) });
  const dying = await filesIn(dyingAtFile(root, ({ method }) => method === 'put')).history();
  await expect(dying.undo('set')).rejects.toMatchObject({ code: 'outcome_unknown' });
  await files.move('b/1', 'a/2', { ...inSet, ...keyed(root) });
  await files.history().undo('set');
  expect(await contentsOf(root)).toEqual({ 'a/1': 'a/1', 'a/2': 'a/2' });
});

it('answers the retry of a finished move truly, wherever the file has gone since', async () => {
  const root = new MemoryObjectStore();
  await fill(root, ['a', 'b']);
  const files = filesIn(root);
  await files.move('a', 'c', keyed(root));
  await files.move('c', 'd');
  expect(await files.move('a', 'c', keyed(root))).toEqual({ path: 'c', files: 1 });

  // This one dies before it has copied anything, and then somebody else takes its source.
  const operation = storedOperation(tenantStores(root, 't').state, 'two');
  const dying = filesIn(dyingAtFile(root, ({ method }) => method === 'put'));
  await expect(dying.move('b', 'd', { operation, overwrite: true })).rejects.toThrow();
  await files.move('b', 'e');
  await expect(files.move('b', 'd', { operation, overwrite: true })).rejects.toMatchObject({ code: 'not_found' });
});
