import { randomBytes } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { backends, quickFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';
import { codesOf, deleteMany, file, numbered, openTenant, readMany, writeMany } from './batch-calls.js';

describe.each(backends)('the batch routes on $name', ({ open }) => {
  it('write each file under its own condition, and refuse the others one by one', async () => {
    const { api, tree } = await openTenant(await open());
    for (const path of ['.a', 'taken', 'stale', 'plain', 'dir/x']) await api.write(path, 'old');
    const { etag } = (await api.write('matched', 'old')).json;
    const cases: [object, string][] = [
      [file('new/deep/文.txt', 'new'), 'ok'],
      [file('.a', ''), 'ok'],
      [file('matched', 'new', { ifMatch: `"${etag}"` }), 'ok'],
      [file('taken', 'new', { overwrite: false }), 'already_exists'],
      [file('stale', 'new', { ifMatch: 'other' }), 'precondition_failed'],
      [file('absent', 'new', { ifMatch: '*' }), 'precondition_failed'],
      [file('dir'), 'conflict'],
      [file('dir/y'), 'ok'],
      [file('plain/below'), 'conflict'],
      [file('new/deep'), 'conflict'],
      [file('new/deep/文.txt/below'), 'conflict'],
      [file('./dir//y', 'again'), 'invalid_request'],
      [file('../up'), 'invalid_path'],
      [{ path: 'bad', content: 'not base64!!' }, 'invalid_request'],
      [{ path: 'cut', content: 'QUJDR' }, 'invalid_request'],
      [file('__proto__'), 'ok'],
    ];
    const answer = await writeMany(
      api,
      cases.map(([given]) => given),
    );
    expect(codesOf(answer)).toEqual(cases.map(([, code]) => code));
    expect(answer.json.files.slice(0, 2)).toEqual([
      {
        path: 'new/deep/文.txt',
        etag: (await api.read('new/deep/文.txt')).headers.get('etag').slice(1, -1),
        created: true,
      },
      { path: '.a', etag: expect.any(String), created: false },
    ]);
    expect(await tree()).toEqual({
      ...{ taken: 'old', stale: 'old', plain: 'old', 'dir/x': 'old', '.a': '', matched: 'new', 'dir/y': 'dir/y' },
      ...{ 'new/deep/文.txt': 'new', ['__proto__']: '__proto__' },
    });
  });

  it('delete and read each file by itself', async () => {
    const { api, tree } = await openTenant(await open());
    const written = (
      await writeMany(
        api,
        ['a', 'b', 'c', 'd/e'].map((path) => file(path)),
      )
    ).json.files;
    const asked = [{ path: 'a', ifMatch: written[0].etag }, { path: 'b', ifMatch: 'other' }, { path: 'c' }];
    const deleted = await deleteMany(api, [...asked, { path: 'c' }, { path: 'd' }, { path: 'none' }]);
    expect(codesOf(deleted)).toEqual(['ok', 'precondition_failed', 'ok', 'invalid_request', 'not_found', 'not_found']);
    expect(await tree()).toEqual({ b: 'b', 'd/e': 'd/e' });
    const read = await readMany(api, ['b', 'a', 'd', '/']);
    expect(codesOf(read)).toEqual(['ok', 'not_found', 'not_found', 'invalid_path']);
    expect(read.json.files[0]).toEqual({ ...file('b'), etag: written[1].etag });
  });

  it('set the executable bit, keep it unless told, and read it', async () => {
    const { api } = await openTenant(await open());
    const bits = [];
    for (const executable of [undefined, true, undefined, false]) {
      await writeMany(api, [file('run', 'echo', { executable })]);
      bits.push((await readMany(api, ['run'])).json.files[0].executable);
    }
    expect(bits).toEqual([undefined, true, true, undefined]);
  });

  it('join a change set, whose undo puts back every file', async () => {
    const { api, tree } = await openTenant(await open());
    await writeMany(api, [file('changed'), file('deleted')]);
    const before = await tree();
    await writeMany(api, [file('changed', 'new'), file('made/file')], {
      'x-change-set': 'set',
      'idempotency-key': '1',
    });
    await deleteMany(api, [{ path: 'deleted' }], { 'x-change-set': 'set' });
    expect(await tree()).toEqual({ changed: 'new', 'made/file': 'made/file' });
    expect((await api.post('/v1/changes/set/undo')).status).toBe(200);
    expect(await tree()).toEqual(before);
  });

  it('find files that lie far apart, or are stored in the other Unicode form', async () => {
    const root = await open();
    const { api } = await openTenant(root);
    const stored = [...numbered(200), 'd/.x', 'd/00100.d/inner', 'd/cafe\u0301'];
    await Promise.all(stored.map((key) => root.put(`files/t/${key}`, Buffer.from('old'), { kind: 'create' })));
    const taken = ['d/.x', ...numbered(200).filter((_, at) => at % 33 === 0), 'd/caf\u00e9'];
    const asked = [...taken, 'd/00100.d', 'd/00150/below', 'd/00150.new'];
    const answer = await writeMany(
      api,
      asked.map((path) => file(path, 'new', { overwrite: false })),
    );
    expect(codesOf(answer)).toEqual([...taken.map(() => 'already_exists'), 'conflict', 'conflict', 'ok']);
  });
});

it('refuses only the file that lies behind a symbolic link', async () => {
  const folder = quickFolder();
  const { api } = await openTenant(new DiskObjectStore(folder));
  await api.write('a', 'a');
  symlinkSync(quickFolder(), join(folder, 'files/t/link'));
  expect(codesOf(await writeMany(api, [file('link/x'), file('b')]))).toEqual(['forbidden', 'ok']);
});

it('answers alike for a hidden file and a missing one, and writes nothing through a mount', async () => {
  const { admin, api, tree } = await openTenant();
  await api.write('secret/there', 'hidden');
  const scoped = await admin.issue('t', { read: ['open/**'], write: ['open/**', 'secret/**'] });
  const paths = ['secret/there', 'secret/none'];
  const guesses = paths.map((path) => ({ path, ifMatch: 'guess' }));
  expect(codesOf(await readMany(scoped, paths))).toEqual(['forbidden', 'forbidden']);
  expect(codesOf(await deleteMany(scoped, guesses))).toEqual(['forbidden', 'forbidden']);
  const written = await writeMany(scoped, [...guesses.map((it) => file(it.path, '', it)), file('top'), file('open/a')]);
  expect(codesOf(written)).toEqual(['forbidden', 'forbidden', 'forbidden', 'ok']);

  const other = await admin.tenant('other', { mounts: [{ path: 'shared', tenant: 't', directory: 'open' }] });
  const user = await tokenOf(other, { root: 'ann' });
  expect(codesOf(await writeMany(user, [file('shared/a', 'new'), file('own')]))).toEqual(['forbidden', 'ok']);
  expect((await readMany(user, ['shared/a'])).json.files).toMatchObject([file('shared/a', 'open/a')]);
  expect([await other.paths(), await tree()]).toEqual([
    ['ann/own', 'shared/a'],
    { 'open/a': 'open/a', 'secret/there': 'hidden' },
  ]);
});

it('writes each file that the quota still has room for, and then holds later writes to it', async () => {
  const { api, calls } = await openTenant(undefined, { storageQuotaBytes: 1000 });
  await api.write('old', 'x'.repeat(100));
  const sized = (path: string, bytes: number) => file(path, 'x'.repeat(bytes));
  calls.length = 0;
  const tooMany = numbered(100).map((path) => sized(path, 500));
  const answer = await writeMany(api, [sized('a', 600), ...tooMany, sized('b', 290), sized('old', 100)]);
  expect(codesOf(answer)).toEqual(['ok', ...tooMany.map(() => 'quota_exceeded'), 'ok', 'ok']);
  expect(calls.length).toBeLessThan(30);
  expect((await api.write('more', 'x'.repeat(50))).code).toBe('quota_exceeded');
});

it('goes by each condition when a file changes just before its write, and an undo brings that change back', async () => {
  const root = new MemoryObjectStore();
  const { api, hooks, tree } = await openTenant(root);
  const { etag } = (await api.write('matched', 'old')).json;
  await api.write('plain', 'old');
  const waiting = new Set(['matched', 'plain', 'created', 'new']);
  hooks.before = async ({ method, key }) => {
    const path = key.replace('files/t/', '');
    if (method === 'put' && waiting.delete(path)) await root.put(key, Buffer.from('theirs'), { kind: 'overwrite' });
  };
  const asked = [file('matched', 'ours', { ifMatch: etag }), file('created', 'ours', { overwrite: false })];
  const answer = await writeMany(api, [...asked, file('plain', 'ours'), file('new', 'ours')], { 'x-change-set': 's' });
  expect(codesOf(answer)).toEqual(['precondition_failed', 'already_exists', 'ok', 'ok']);
  expect(await tree()).toEqual({ matched: 'theirs', created: 'theirs', plain: 'ours', new: 'ours' });
  await api.post('/v1/changes/s/undo');
  expect(Object.values(await tree())).toEqual(['theirs', 'theirs', 'theirs', 'theirs']);
});

it('keeps the answer to a read within its size, and says which files to ask for again', async () => {
  const { api, files } = await openTenant();
  const paths = numbered(40);
  for (const path of paths) await files.write(path, randomBytes(400_000));
  await files.write('large', randomBytes(600_000));
  const { json, bytes } = await readMany(api, ['large', ...paths]);
  expect(bytes.length).toBeLessThan(4_500_000);
  expect(json.files[0]).toEqual({ path: 'large', error: { code: 'too_large', message: expect.any(String) } });
  expect(json.files.filter(({ content }) => content)).toHaveLength(7);
  expect(json.files.filter(({ deferred, error }) => deferred && error.code === 'too_large')).toHaveLength(33);
});

it('takes an empty batch, and refuses a whole one that is too long or has an unknown field', async () => {
  const { api, tree } = await openTenant();
  expect((await writeMany(api, [], { 'idempotency-key': 'k' })).json).toEqual({ files: [] });
  expect(
    (
      await writeMany(
        api,
        numbered(1001).map((path) => file(path)),
      )
    ).text,
  ).toContain('at most 1,000 items');
  expect((await writeMany(api, [file('a'), file('b', '', { ifmatch: 'x' })])).code).toBe('invalid_request');
  expect(await tree()).toEqual({});
});

it("counts the files in the request's log line, and names none", async () => {
  const lines: object[] = [];
  const note = (_: string, fields: object) => void lines.push(fields);
  const api = await (await openService({ logger: { info: note, error: note } })).admin.tenant('t');
  await writeMany(api, [file('some-name'), file('..')]);
  expect(lines.at(-1)).toMatchObject({ route: 'writeFiles', files: 2, filesLeftOut: 1 });
  expect(JSON.stringify(lines)).not.toContain('some-name');
});
