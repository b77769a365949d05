import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { openObject, PIECE_BYTES, readPieces } from '../../functions/storage/bodies.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';
import { counted, fill, namesIn, untilDone } from './job-setup.js';

const inSet = { 'x-change-set': 'set' };

async function filled(directory: string, count: number) {
  const store = new MemoryObjectStore();
  await fill(store, namesIn(directory, count));
  return store;
}

describe.each(backends)('on $name', ({ open }) => {
  it('copies, moves and deletes a directory, empty ones in it too, and undoes all three', async () => {
    const api = await (await openService({ store: await open() })).admin.tenant('t');
    await api.write('a/bytes', Uint8Array.of(0, 255));
    await api.write('a/deep/笔记.md', 'note');
    await api.write('ab', 'beside');
    await api.post('/v1/directories', { path: 'a/empty' });

    expect((await api.post('/v1/copy', { from: 'a', to: 'b' }, inSet)).json).toEqual({ files: 2 });
    expect((await api.post('/v1/move', { from: 'a', to: 'c/d' }, inSet)).json).toEqual({ files: 2 });
    expect((await api.call('DELETE', '/v1/directories/b?recursive=true', undefined, inSet)).json.files).toBe(2);
    const { entries } = (await api.get('/v1/files?recursive=true')).json;
    expect(entries.map(({ path }) => path)).toEqual(['ab', 'c/d/bytes', 'c/d/deep/笔记.md', 'c/d/empty']);
    expect([...(await api.read('c/d/bytes')).bytes]).toEqual([0, 255]);

    await api.post('/v1/changes/set/undo');
    expect(await api.paths()).toEqual(['a/bytes', 'a/deep/笔记.md', 'ab']);
  });

  it.each(['move', 'copy'] as const)('a %s never replaces a file that appears just before its write', async (kind) => {
    const root = await open();
    await fill(root, ['a/1', 'a/2', 'one']);
    const files = filesIn(
      intercepted(root, async ({ method, key }, proceed) => {
        if (method === 'put' && /^files\/t\/(b\/1|two)$/.test(key))
          await root.put(key, Buffer.from('theirs'), { kind: 'create' });
        return proceed();
      }),
    );
    expect(await files[kind]('a', 'b')).toMatchObject({ files: 1, skipped: ['a/1'] });
    await expect(files[kind]('one', 'two')).rejects.toMatchObject({ code: 'already_exists' });
    expect(Object.fromEntries(await treeOf(filesIn(root)))).toMatchObject({
      'a/1': 'a/1',
      'b/1': 'theirs',
      'b/2': 'a/2',
      one: 'one',
      two: 'theirs',
    });
  });

  it('moves a file of several pieces, and brings it back after a delete, without reading it whole', async () => {
    const root = await open();
    const body = Buffer.alloc(PIECE_BYTES * 2 + 5, 'seven b');
    await root.put('files/t/a/large', body, { kind: 'create' });
    let largestRead = 0;
    const files = filesIn(
      intercepted(root, async (_, proceed) => {
        const result = (await proceed()) as { body?: Uint8Array } | null;
        largestRead = Math.max(largestRead, result?.body?.length ?? 0);
        return result;
      }),
    );
    await files.move('a', 'b');
    await files.copy('b/large', 'c');
    await files.deleteAll('c', { changeSet: { id: 'set' } });
    await files.history().undo('set');
    const hash = createHash('sha1');
    for await (const piece of readPieces(root, await openObject(root, 'files/t/c', {}))) hash.update(piece);
    expect([hash.digest('hex'), largestRead]).toEqual([createHash('sha1').update(body).digest('hex'), PIECE_BYTES]);
  });
});

it.each([
  [{ from: 'none', to: 'x' }, 'not_found', '"none"'],
  [{ from: 'a', to: 'a/inside' }, 'invalid_request', 'into itself'],
  [{ from: 'a/', to: 'a' }, 'invalid_request', 'already has that name'],
  [{ from: 'a', to: 'b' }, 'already_exists', '"b/2"'],
  [{ from: 'a', to: 'file/x' }, 'conflict', '"file"'],
  [{ from: '.', to: 'x' }, 'invalid_path', 'root'],
  [{ from: 'a', to: 'locked' }, 'forbidden', 'locked/2'],
])('refuses the move %j before it changes anything', async (request, code, named) => {
  const store = new MemoryObjectStore();
  const paths = ['a/1', 'a/2', 'b/2', 'file'];
  await fill(store, paths);
  const { admin } = await openService({ store });
  const api = await admin.tenant('t');
  const { json } = await (await admin.issue('t', { deny: ['locked/2'] })).post('/v1/move', request);
  expect([json.error, await api.paths()]).toMatchObject([{ code, message: expect.stringContaining(named) }, paths]);
});

it('leaves the files that a key may not see where they are, and does not count them', async () => {
  const store = new MemoryObjectStore();
  await fill(store, ['a/open', 'a/secret']);
  const { admin } = await openService({ store });
  const api = await admin.tenant('t');
  const narrow = await admin.issue('t', { deny: ['a/secret'] });
  expect((await narrow.post('/v1/move', { from: 'a', to: 'b' })).json).toEqual({ files: 1 });
  expect(await api.paths()).toEqual(['a/secret', 'b/open']);
});

it('lets a key that may write only inside a directory copy into it, with an Idempotency-Key too', async () => {
  const store = new MemoryObjectStore();
  await fill(store, ['a/1']);
  const { admin } = await openService({ store });
  await admin.tenant('t');
  const narrow = await admin.issue('t', { write: ['out/*'] });
  expect((await narrow.post('/v1/copy', { from: 'a', to: 'out' }, { 'idempotency-key': 'k' })).json).toEqual({
    files: 1,
  });
});

it('finishes a copy that just fits the quota after a failure in the middle of a batch', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 40));
  let isBroken = true;
  const store = intercepted(root, async ({ key }, proceed) => {
    if (isBroken && key.endsWith('b/00030')) throw new AfsError('unavailable', 'Storage did not answer.');
    return proceed();
  });
  const api = await (await openService({ store })).admin.tenant('t', { storageQuotaBytes: 2 * 40 * 'a/00000'.length });
  const copy = () => api.post('/v1/copy', { from: 'a', to: 'b' });
  expect((await copy()).code).toBe('outcome_unknown');
  isBroken = false;
  expect((await copy()).json).toEqual({ files: 40 });
});

it('does not say that a delete left a file which somebody else has deleted', async () => {
  const root = await filled('a', 300);
  const [files, operation] = [filesIn(root), storedOperation(root, 'one')];
  await expect(files.deleteAll('a', { operation, stop: AbortSignal.abort() })).rejects.toMatchObject({
    progress: { done: 250 },
  });
  await files.delete('a/00299');
  expect(await files.deleteAll('a', { operation })).toEqual({ path: 'a', files: 300 });
});

it('previews a new delete, and not the rest of an earlier one', async () => {
  const files = filesIn(await filled('a', 300));
  await expect(files.deleteAll('a', { stop: AbortSignal.abort() })).rejects.toMatchObject({ progress: { done: 250 } });
  expect((await files.deleteAll('a', { dryRun: true })).files).toBe(50);
});

it('refuses a copy that the quota has no room for, and allows the move', async () => {
  const api = await (await openService()).admin.tenant('t', { storageQuotaBytes: 1000 });
  for (const name of ['a/1', 'a/2']) await api.write(name, 'x'.repeat(300));
  expect((await api.post('/v1/copy', { from: 'a', to: 'b' })).code).toBe('quota_exceeded');
  expect((await api.post('/v1/move', { from: 'a', to: 'b' })).status).toBe(200);
  expect(await api.paths()).toEqual(['b/1', 'b/2']);
});

it.each(['move', 'copy', 'deleteAll'] as const)(
  'a %s with no time left still does a batch in each call, at a bounded cost',
  async (kind) => {
    const root = new MemoryObjectStore();
    await fill(root, namesIn('a', 1000));
    const { store, seen } = counted(root);
    const options = { stop: AbortSignal.abort(), changeSet: { id: 'set' }, operation: storedOperation(root, 'one') };
    const call = () =>
      kind === 'deleteAll' ? filesIn(store)[kind]('a', options) : filesIn(store)[kind]('a', 'b', options);
    const { result, stops } = await untilDone(call);
    expect([result.files, stops]).toEqual([1000, [250, 500, 750].map((done) => ({ done, total: 1000 }))]);
    expect(seen.calls.length / 1000).toBeLessThan(kind === 'deleteAll' ? 2.2 : 3.2);
    const left = { move: namesIn('b', 1000), copy: [...namesIn('a', 1000), ...namesIn('b', 1000)], deleteAll: [] };
    expect([...(await treeOf(filesIn(root))).keys()]).toEqual(left[kind]);
  },
);

it.each([
  ['move', 100, namesIn('b', 600)],
  ['copy', 600, [...namesIn('a', 600), ...namesIn('b', 600)]],
  ['deleteAll', 100, []],
] as const)('a %s with no key ends too if it is sent often enough', async (kind, counted, left) => {
  const files = filesIn(await filled('a', 600));
  const options = { stop: AbortSignal.abort() };
  const { result, stops } = await untilDone(() =>
    kind === 'deleteAll' ? files[kind]('a', options) : files[kind]('a', 'b', options),
  );
  expect([result.files, stops.map(({ done, total }) => total - done)]).toEqual([counted, [350, 100]]);
  expect([...(await treeOf(files)).keys()]).toEqual(left);
});

it('says how far a delete came when storage fails for one file, and has nothing running by then', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 40));
  let isBroken = true;
  const { store, seen } = counted(
    intercepted(root, async ({ method, key }, proceed) => {
      if (method !== 'delete') return proceed();
      if (isBroken && key.endsWith('00007')) throw new AfsError('unavailable', 'Storage did not answer.');
      await new Promise((resolve) => setTimeout(resolve, 20));
      return proceed();
    }),
  );
  const api = await (await openService({ store })).admin.tenant('t');
  const remove = () => api.call('DELETE', '/v1/directories/a?recursive=true', undefined, { 'idempotency-key': 'one' });
  const { error } = (await remove()).json;
  expect(seen.running).toBe(0);
  const left = await api.paths();
  expect(error).toMatchObject({ code: 'outcome_unknown', progress: { done: 40 - left.length, total: 40 } });
  isBroken = false;
  expect([(await remove()).json.files, await api.paths()]).toEqual([40, []]);
});

it('moves each file once when two instances are sent the same request at once', async () => {
  const store = new MemoryObjectStore();
  await fill(store, namesIn('a', 600));
  const api = await (await openService({ store })).admin.tenant('t');
  const other = (await openService({ store })).admin.as(api.key);
  const headers = { ...inSet, 'idempotency-key': 'one' };
  const answers = await Promise.all([api, other].map((one) => one.post('/v1/move', { from: 'a', to: 'b' }, headers)));
  expect(answers.map(({ json }) => json)).toEqual([{ files: 600 }, { files: 600 }]);
  expect((await api.get('/v1/versions/b/00300?moves=true')).json.versions).toHaveLength(1);
  await api.post('/v1/changes/set/undo');
  expect(await api.paths()).toEqual(namesIn('a', 600));
});
