import { existsSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { collect } from '../../common/collect.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { scanVersions } from '../../functions/storage/listing.js';
import { scratchFolder } from '../support/backends.js';

function openFolder() {
  const root = scratchFolder();
  const clock = { offset: 0 };
  const store = new DiskObjectStore(root, { clock: () => Date.now() + clock.offset });
  const put = (key: string) => store.put(key, Buffer.from('ours'), { kind: 'overwrite' });
  const scan = () => collect(scanVersions(store, { prefix: '' }));
  const listTimes = async () => (await scan())[0]?.versions.map(({ modifiedAt }) => modifiedAt.getTime());
  const readTime = (key: string, name: 'ctimeMs' | 'mtimeMs') =>
    Number(statSync(join(root, key), { bigint: true })[name]);
  return { root, clock, store, put, scan, listTimes, readTime };
}

it('scans a file that it never wrote as one version, which it does not copy and which later joins the history', async () => {
  const { root, store, put, scan } = openFolder();
  writeFileSync(join(root, 'f'), 'theirs');
  const [found] = await scan();
  const head = await store.head('f');
  expect(found?.versions).toMatchObject([{ versionId: head?.versionId, etag: head?.etag, size: 6 }]);
  expect(existsSync(join(root, '.afs'))).toBe(false);
  await put('f');
  expect((await scan())[0]?.versions[1]).toEqual(found?.versions[0]);
  expect((await store.head('f', { versionId: head?.versionId }))?.metadata).toEqual(head?.metadata);
});

it('takes no lock for files that have not changed', async () => {
  const { root, store, put, scan } = openFolder();
  for (const key of ['a', 'a', 'b']) await put(key);
  await store.delete('b');
  rmSync(join(root, '.afs/locks'), { recursive: true });
  expect((await scan()).map(({ versions }) => versions.length)).toEqual([2, 2]);
  expect(existsSync(join(root, '.afs/locks'))).toBe(false);
});

it("dates another program's write by when it happened, whatever time the file was given", async () => {
  const { root, clock, put, listTimes, readTime } = openFolder();
  clock.offset = -DAY_MS;
  await put('f');
  writeFileSync(join(root, 'f'), 'theirs');
  utimesSync(join(root, 'f'), 1, 1);
  clock.offset = DAY_MS;
  expect((await listTimes())?.[0]).toBe(readTime('f', 'ctimeMs'));
});

it("dates another program's delete by the nearest directory that is left", async () => {
  const { root, clock, put, listTimes, readTime } = openFolder();
  clock.offset = -DAY_MS;
  await put('a/b/f');
  rmSync(join(root, 'a/b'), { recursive: true });
  clock.offset = DAY_MS;
  expect((await listTimes())?.[0]).toBe(readTime('a', 'mtimeMs'));
});

it('dates no change before the version that it replaced', async () => {
  const { root, clock, put, listTimes } = openFolder();
  clock.offset = DAY_MS;
  await put('f');
  await setTimeout(5);
  writeFileSync(join(root, 'f'), 'theirs');
  await listTimes();
  rmSync(join(root, 'f'));
  const times = await listTimes();
  expect(times).toEqual(Array(3).fill(times?.[2]));
});

it('sees a directory that another program moved away and back, and follows no link', async () => {
  const { root, put, scan } = openFolder();
  const away = join(scratchFolder(), 'away');
  await put('d/f');
  renameSync(join(root, 'd'), away);
  await scan();
  renameSync(away, join(root, 'd'));
  expect((await scan())[0]?.versions.map(({ deleted }) => deleted)).toEqual([false, true, false]);
  rmSync(join(root, 'd'), { recursive: true });
  mkdirSync(away);
  writeFileSync(join(away, 'f'), 'outside');
  symlinkSync(away, join(root, 'd'));
  expect(await scan()).toEqual([]);
});
