import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { collect } from '../../common/collect.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { quickFolder } from '../support/backends.js';

vi.mock('node:fs', async (load) => {
  const fs = await load<typeof import('node:fs')>();
  return { ...fs, readdirSync: vi.fn(fs.readdirSync) };
});

const KEYS = ['a/b/1', 'a/b/2', 'a/b/3', 'a/b/4', 'a/b/5', 'a/c', 'd/'];

function openFolder(): DiskObjectStore {
  const store = new DiskObjectStore(quickFolder());
  for (const directory of ['a/b', 'd']) mkdirSync(join(store.root, directory), { recursive: true });
  for (const key of KEYS.slice(0, -1)) writeFileSync(join(store.root, key), '');
  return store;
}

it('reads each directory once for all the pages of a listing', async () => {
  const store = openFolder();
  vi.mocked(readdirSync).mockClear();
  expect((await collect(listAll(store, { prefix: '', limit: 4 }))).map(keyOf)).toEqual(KEYS);
  expect(readdirSync).toHaveBeenCalledTimes(4);
});

it('gives the same page again if it is asked for twice', async () => {
  const [store, cursor] = [openFolder(), {}];
  const listAfter = async (after?: string) => (await store.list({ prefix: '', after, limit: 2, cursor })).objects;
  const pages = [await listAfter(), await listAfter('a/b/2'), await listAfter('a/b/2')];
  expect(pages.map((page) => page.map(keyOf))).toEqual([KEYS.slice(0, 2), KEYS.slice(2, 4), KEYS.slice(2, 4)]);
});

it.each([
  ['a file that was deleted', (root: string) => rmSync(join(root, 'a/b/3')), KEYS.toSpliced(2, 1)],
  [
    'a directory that became a link',
    (root: string) => {
      const outside = join(quickFolder(), 'b');
      renameSync(join(root, 'a/b'), outside);
      symlinkSync(outside, join(root, 'a/b'));
    },
    KEYS.toSpliced(2, 3),
  ],
])('leaves out %s between two pages', async (_, change, expected) => {
  const store = openFolder();
  const keys: string[] = [];
  for await (const entry of listAll(store, { prefix: '', limit: 2 })) {
    if (keys.push(keyOf(entry)) === 2) change(store.root);
  }
  expect(keys).toEqual(expected);
});

it('lets other work run between pages', async () => {
  const store = openFolder();
  const { next } = await store.list({ prefix: '', limit: 2 });
  const otherWork = vi.fn();
  setImmediate(otherWork);
  await store.list({ prefix: '', after: next });
  expect(otherWork).toHaveBeenCalled();
});
