import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { DiskHistory } from '../../functions/storage/disk/disk-history.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';

function restoreSample(name: string): string {
  const root = scratchFolder();
  const sample: Record<string, { text: string; modifiedMicros?: number }> = JSON.parse(
    readFileSync(`test/fixtures/records/${name}.json`, 'utf8'),
  );
  for (const [path, { text, modifiedMicros }] of Object.entries(sample)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
    if (modifiedMicros) utimesSync(join(root, path), 0, (modifiedMicros + 0.5) / 1e6);
  }
  return root;
}

async function textsOfVersions(store: DiskObjectStore, key: string): Promise<string[]> {
  const { versions } = await store.versions(key);
  return Promise.all(versions.map(async (version) => String((await store.get(key, version))?.body)));
}

it("opens no other tenant's history to erase a root or a tenant, list deleted files or count versions", async () => {
  const root = scratchFolder();
  const { admin } = await openService({ store: new DiskObjectStore(root) });
  const [small, large] = [await admin.tenant('small'), await admin.tenant('large')];
  for (const path of ['users/ann/a', 'users/ann/b', 'users/bob/a']) await small.write(path, 'text');
  await small.remove('users/bob/a');
  await large.write('users/ann/a', 'text');

  const read = vi.spyOn(DiskHistory.prototype, 'read');
  expect((await small.call('DELETE', '/v1/roots/users/ann')).status).toBe(200);
  expect((await small.get('/v1/files?recursive=true&deleted=true')).json.entries).toMatchObject([
    { path: 'users/bob/a' },
  ]);
  expect((await small.get('/v1/usage')).json.oldVersions).toEqual({ count: 1, bytes: 4, complete: true });
  expect((await admin.call('DELETE', '/v1/tenants/small')).status).toBe(200);
  const opened = (await Promise.all(read.mock.results.map(({ value }) => value))).map((version) => version?.key);
  read.mockRestore();

  expect(opened).toContain('files/small/users/ann/a');
  expect(opened.filter((key) => key?.includes('large'))).toEqual([]);
  expect((await large.get('/v1/versions/users/ann/a')).json.versions).toHaveLength(1);
});

it('purges by a prefix of any depth, and leaves no folder behind', async () => {
  const root = scratchFolder();
  const store = new DiskObjectStore(root);
  const deep = 'd/'.repeat(20);
  for (const key of [`${deep}a/f`, `${deep}b/f`]) {
    for (const text of ['one', 'two']) await store.put(key, Buffer.from(text), { kind: 'overwrite' });
  }
  await store.purgeAll(`${deep}a/`);
  expect([await textsOfVersions(store, `${deep}a/f`), await textsOfVersions(store, `${deep}b/f`)]).toEqual([
    [],
    ['two', 'one'],
  ]);
  await store.purgeAll('d/');
  expect(readdirSync(join(root, '.afs/history'))).toEqual([]);
});

it.each(['folder-format-1', 'folder-format-2'])('reads the versions in %s, from two stores at once', async (name) => {
  const root = restoreSample(name);
  const read = () => textsOfVersions(new DiskObjectStore(root), 'files/t/diary');
  expect(await Promise.all([read(), read()])).toEqual(Array(2).fill(['one\ntwo\n', 'one\n']));
  expect(existsSync(join(root, '.afs/versions'))).toBe(false);
});

it('moves the other histories of a folder of format 1 if some may not be opened', async () => {
  const root = restoreSample('folder-format-1');
  // More than are moved at once, and listed first, as if another user had made them.
  const barred = Array.from({ length: 40 }, (_, at) => `-barred-${at}`);
  for (const name of barred) mkdirSync(join(root, '.afs/versions', name));
  const { key } = DiskHistory.prototype;
  const spy = vi.spyOn(DiskHistory.prototype, 'key').mockImplementation(async function (this: DiskHistory) {
    if (this.folder.includes('-barred-')) throw Object.assign(new Error('permission denied'), { code: 'EACCES' });
    return key.call(this);
  });
  const texts = await textsOfVersions(new DiskObjectStore(root), 'files/t/diary').finally(() => spy.mockRestore());
  expect(texts).toEqual(['one\ntwo\n', 'one\n']);
  expect(readdirSync(join(root, '.afs/versions'))).toEqual(barred.sort());
});

it('opens a folder of format 1 in which one history is damaged, and keeps that one', async () => {
  const root = restoreSample('folder-format-1');
  mkdirSync(join(root, '.afs/versions/damaged'));
  writeFileSync(join(root, '.afs/versions/damaged/a.json'), '{"form');
  expect(await textsOfVersions(new DiskObjectStore(root), 'files/t/diary')).toHaveLength(2);
  expect(readdirSync(join(root, '.afs/versions'))).toEqual(['damaged']);
});
