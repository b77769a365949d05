import { afterEach, describe, expect, it, vi } from 'vitest';
import { FileSystemAgentFileStore, S3AgentFileStore } from '../../functions/index.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { gate } from '../agent/chat-service.js';
import { filesIn, intercepted, scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';
import { fill, namesIn } from './job-setup.js';

afterEach(() => vi.useRealTimers());

const inSet = { changeSet: { id: 'set' } };
const pathsOf = async (root) => [...(await treeOf(filesIn(root))).keys()];
/** A call with no time left does not wait for a lock. */
const atOnce = { signal: AbortSignal.abort() };

/** Holds a store's deletes of files until the test lets them go. */
function holdingDeletes(root) {
  const held = gate();
  const store = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'delete' && key.startsWith('files/')) await held.pass(undefined);
    return proceed();
  });
  return { store, ...held };
}

/** Starts the move of `a` to `b`, and holds it between its copies and its deletes. */
async function runningMove(paths = ['a/1', 'a/2', 'c/1']) {
  const root = new MemoryObjectStore();
  await fill(root, paths);
  const { store, open, reached } = holdingDeletes(root);
  const moving = filesIn(store).move('a', 'b', inSet);
  await reached;
  return { root, files: filesIn(root), moving, open };
}

describe('while a move is running', () => {
  it.each([
    ['the opposite move', (files) => files.move('b', 'a', { overwrite: true }), ['a/1', 'a/2', 'c/1']],
    ['the opposite move of one file', (files) => files.move('b/1', 'a/1', { overwrite: true }), ['a/1', 'b/2', 'c/1']],
    ['a copy of its target', (files) => files.copy('b', 'd'), ['b/1', 'b/2', 'c/1', 'd/1', 'd/2']],
    ['its undo', async (files) => files.history().undo('set'), ['a/1', 'a/2', 'c/1']],
  ])('%s waits for it', async (_, rival, paths) => {
    const { root, moving, open } = await runningMove();
    const waiting = gate();
    let looks = 0;
    const watched = intercepted(root, ({ method, key }, proceed) => {
      if (method === 'get' && key.includes('/locks/') && ++looks === 6) waiting.pass(undefined);
      return proceed();
    });
    const second = rival(filesIn(watched));
    await Promise.race([waiting.reached, second]);
    open();
    expect((await moving).files).toBe(2);
    await second;
    expect(await pathsOf(root)).toEqual(paths);
  });

  it('work that overlaps it is refused when it cannot wait, and other work goes on', async () => {
    const { root, files, moving, open } = await runningMove();
    const refusal = { code: 'conflict', message: expect.stringContaining('still running') };
    await expect(files.deleteDirectoryTree('b', atOnce)).rejects.toMatchObject(refusal);
    await expect(files.history().undo('set', { signal: AbortSignal.timeout(200) })).rejects.toMatchObject(refusal);
    await files.move('c', 'ab', inSet);
    await files.write('b/3', 'new');
    open();
    await moving;
    expect(await pathsOf(root)).toEqual(['ab/1', 'b/1', 'b/2', 'b/3']);
    expect((await root.list({ prefix: 'state/t/locks/' })).objects).toEqual([]);
  });
});

it("locks a root's files against the tenant's own key", async () => {
  const root = new MemoryObjectStore();
  await fill(root, ['users/ann/a/1']);
  const { store, open, reached } = holdingDeletes(root);
  const { admin } = await openService({ store });
  await admin.tenant('t');
  const moving = (await admin.issue('t', { root: 'users/ann' })).post('/v1/move', { from: 'a', to: 'b' });
  await reached;
  await expect(filesIn(root).deleteDirectoryTree('users', atOnce)).rejects.toMatchObject({ code: 'conflict' });
  open();
  expect((await moving).json).toEqual({ files: 1 });
});

it('serves those that wait in the order they came, so that a stream of moves starves no job', async () => {
  const { root, moving, open } = await runningMove();
  const order: string[] = [];
  const queue = async (name: string, work) => {
    const ticketed = gate();
    let puts = 0;
    const watched = intercepted(root, ({ method, key }, proceed) =>
      proceed().finally(
        () => void (method === 'put' && key.includes('/locks/') && ++puts === 2 && ticketed.pass(undefined)),
      ),
    );
    const done = work(filesIn(watched)).then(() => order.push(name));
    await ticketed.reached;
    return { done };
  };
  const waiting = [
    await queue('copy', (files) => files.copy('b/', 'd')),
    await queue('move', (files) => files.move('b/1', 'e')),
    await queue('delete', (files) => files.deleteDirectoryTree('b')),
  ];
  open();
  await Promise.all([moving, ...waiting.map(({ done }) => done)]);
  expect([order, await pathsOf(root)]).toEqual([
    ['copy', 'move', 'delete'],
    ['c/1', 'd/1', 'd/2', 'e'],
  ]);
});

it('lets one of many moves of one file win, so that a move can claim a piece of work', async () => {
  const root = new MemoryObjectStore();
  await fill(root, ['task']);
  const results = await Promise.allSettled(namesIn('taken', 16).map((name) => filesIn(root).move('task', name)));
  expect(results.map((result) => result.reason?.code ?? 'won').sort()).toEqual([...Array(15).fill('not_found'), 'won']);
  expect(await pathsOf(root)).toHaveLength(1);
});

it('keeps the lock of a long job for its next request, and gives it up when the job is stopped', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 600));
  const files = filesIn(root);
  const history = files.history();
  const options = { ...inSet, operation: storedOperation(tenantStores(root, 't').state, 'one') };
  await expect(files.move('a/', 'b', { ...options, ...atOnce })).rejects.toMatchObject({ progress: { done: 250 } });
  await expect(history.undo('set', { signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ code: 'conflict' });
  const stopped = files.move('a/', 'b', { ...options, ...atOnce, stop: AbortSignal.abort() });
  await expect(stopped).rejects.toMatchObject({ progress: { done: 500 } });
  expect((await root.list({ prefix: 'state/t/locks/' })).objects).toEqual([]);
  await history.undo('set');
  expect(await pathsOf(root)).toEqual(namesIn('a', 600));
});

it('deletes nothing once its lock has run out, as when its process was frozen', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const root = new MemoryObjectStore();
  await fill(root, ['a']);
  const frozen = intercepted(root, async ({ method, key }, proceed) => {
    const result = await proceed();
    if (method === 'put' && key === 'files/t/b') {
      vi.setSystemTime(Date.now() + 11_000);
      await filesIn(root).move('b', 'a', { overwrite: true });
    }
    return result;
  });
  await expect(filesIn(frozen).move('a', 'b')).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect(await pathsOf(root)).toEqual(['a']);
});

const libraries = [
  [
    'a folder',
    async (folder = scratchFolder()) =>
      () =>
        new FileSystemAgentFileStore(folder),
  ],
  minioUrl && [
    'a bucket',
    async () => {
      const { bucket, endpoint } = await createBucket();
      return () => new S3AgentFileStore({ bucket, prefix: 'p', client: createS3Client({ endpoint }) });
    },
  ],
].filter(Boolean);

it.each(libraries)('two stores of the library over %s take turns, and show no lock', async (_, prepare) => {
  const open = await prepare();
  const [first, second] = [open(), open()];
  for (const path of ['a/1', 'b/1']) await first.writeFile(path, 'same');
  const inspect = async () => {
    await expect(second.files.move('b/', 'a', { overwrite: true, ...atOnce })).rejects.toMatchObject({
      code: 'conflict',
    });
    expect((await second.files.list()).entries.map(({ path }) => path)).toEqual(['a', 'b']);
  };
  await first.files.move('a', 'b', { overwrite: true, inspect });
  if (first instanceof S3AgentFileStore)
    await expect(first.writeFile('.afs-locks/note', 'x')).rejects.toMatchObject({ code: 'invalid_path' });
  expect(await second.listFiles('', { recursive: true })).toEqual(['b/1']);
});
