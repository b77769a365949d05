import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { Files } from '../../functions/file-api/files.js';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import { findTraces } from '../cache/traces.js';
import { filesFound, recall } from '../recall/fixture.js';
import { quickFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { Instance, namesIn, numbered, PACKS, TINY } from './fixture.js';

const WORDS = 'cache/t/recall/words/';

function fill(folder: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** A service's folder, whose files another program has written. */
function openFolder(files: Record<string, string>, tuning = TINY) {
  const store = new DiskObjectStore(quickFolder(), { versioned: isVersioned });
  const open = () => new Instance(store, tuning, { keepsPacks: store.keepsPacks, isRemote: store.isRemote });
  return { store, open, top: fill(join(store.root, 'files/t'), files) };
}

async function findBothWays(instance: Instance, word: string): Promise<string[]> {
  const [grepped, recalled] = [await instance.search(word), await recall(instance, word)];
  expect([grepped.complete, recalled.complete]).toEqual([true, true]);
  expect(filesFound(recalled)).toEqual(namesIn(grepped));
  return namesIn(grepped);
}

it('reads no unchanged file again, in this process or a new one', async () => {
  const { open, top } = openFolder(numbered(30));
  const instance = open();
  await recall(instance, 'note');
  fill(top, { 'd/0007.txt': 'heron' });
  expect(namesIn(await instance.search('heron'))).toEqual(['d/0007.txt']);
  expect(instance.called('get', 'files/')).toEqual(['files/t/d/0007.txt']);
  const other = open();
  expect(filesFound(await recall(other, 'heron'))).toEqual(['d/0007.txt']);
  expect([other.called('get', 'files/'), other.called('put', 'cache/')]).toEqual([[], []]);
});

describe('a file that another program', () => {
  const FILE = 'd/e/bird.txt';
  const withSameTime = (path: string) => {
    const fresh = join(fill(quickFolder(), { 'bird.txt': 'stork' }), 'bird.txt');
    execFileSync('touch', ['-r', path, fresh]);
    return fresh;
  };
  const replace = (path: string, make: () => unknown) => {
    rmSync(path, { recursive: true });
    make();
  };
  const cases: [string, (path: string) => unknown, string[]][] = [
    ['overwrites, keeping size and time', (path) => execFileSync('cp', ['-p', withSameTime(path), path]), [FILE]],
    ['replaces by a rename, keeping size and time', (path) => renameSync(withSameTime(path), path), [FILE]],
    ['deletes', (path) => rmSync(path), []],
    ['turns into a link', (path) => replace(path, () => symlinkSync(withSameTime(dirname(path)), path)), []],
    ['turns into a directory', (path) => replace(path, () => fill(path, { a: 'stork' })), [`${FILE}/a`]],
    [
      'moves out, leaving a link to its directory',
      (path) => {
        const outside = join(quickFolder(), 'e');
        renameSync(dirname(path), outside);
        symlinkSync(outside, dirname(path));
      },
      [],
    ],
  ];

  it.each(cases)('%s is searched as it is now', async (_, change, storks) => {
    const { open, top } = openFolder({ ...numbered(12), [FILE]: 'heron' });
    const instance = open();
    expect(await findBothWays(instance, 'heron')).toEqual([FILE]);
    change(join(top, FILE));
    for (const process of [open(), instance]) {
      expect([await findBothWays(process, 'heron'), await findBothWays(process, 'stork')]).toEqual([[], storks]);
    }
  });

  it('changes between the walk and the read is searched as it is now', async () => {
    const { open, top } = openFolder({ ...numbered(12), [FILE]: 'heron' });
    const instance = open();
    instance.before = ({ key }) => key.endsWith(FILE) && fill(top, { [FILE]: 'stork' });
    expect(namesIn(await instance.search('stork'))).toEqual([FILE]);
    fill(top, { [FILE]: 'heron' });
    expect(await findBothWays(open(), 'heron')).toEqual([FILE]);
  });
});

it('keeps no more on disk than its files need, however they come and go', async () => {
  const { store, open, top } = openFolder({});
  const measureCache = () =>
    ['cache', '.afs']
      .flatMap((name) => readdirSync(join(store.root, name), { recursive: true, withFileTypes: true }))
      .reduce((sum, it) => sum + (it.isFile() ? statSync(join(it.parentPath, it.name)).size : 0), 0);
  const sizes: number[] = [];
  for (const directory of 'mcxakzbp') {
    rmSync(top, { recursive: true, force: true });
    fill(top, numbered(30, directory));
    const instance = open();
    await recall(instance, 'note');
    expect((await instance.keys(WORDS)).length).toBeLessThanOrEqual((await instance.keys(PACKS)).length);
    sizes.push(measureCache());
  }
  expect(Math.max(...sizes)).toBeLessThan((sizes[0] as number) * 1.3);
});

it('lets no other user read what it caches, since a file may be private', async () => {
  const { store, open } = openFolder(numbered(40));
  const instance = open();
  await recall(instance, 'note');
  const keys = [...(await instance.keys('cache/t/search/')), ...(await instance.keys(WORDS))];
  expect(new Set(keys.map((key) => statSync(join(store.root, key)).mode & 0o777))).toEqual(new Set([0o600]));
});

it('searches a folder whose cache cannot be written, and reads its files only once', async () => {
  const instance = openFolder({ ...numbered(30), a: 'heron' }).open();
  instance.before = ({ method }) => {
    if (/put|purge/.test(method)) throw new AfsError('unavailable', 'The disk refused the request (EROFS).');
  };
  expect(await findBothWays(instance, 'heron')).toEqual(['a']);
  expect(instance.called('get', 'files/')).toEqual([]);
});

it('leaves nothing of a purged file, or of an erased tenant, in the folder', async () => {
  const { store, open, top } = openFolder({ ...numbered(40), 'd/0003-secret.txt': 'A zebra was here.' });
  const instance = open();
  await recall(instance, 'note');
  expect(await findTraces(store, 'secret')).not.toEqual([]);
  await new Files(instance.scope).history().purge('d/0003-secret.txt');
  expect(await findTraces(store, 'secret')).toEqual([]);

  const { admin } = await openService({ store });
  const api = await admin.tenant('u');
  fill(join(top, '../u'), { ...numbered(40), a: 'A zebra was here.' });
  await api.post('/v1/retrieve', { query: 'zebra' });
  expect(await findTraces(store)).not.toEqual([]);
  expect((await admin.call('DELETE', '/v1/tenants/u')).status).toBe(200);
  expect(await findTraces(store)).toEqual([]);
});

it.each([
  ['reading files', 'get', 'files/', 100],
  ['indexing words', 'put', WORDS, 8],
])('a recall that runs out of time while %s gets further in each new process', async (_, method, prefix, allowed) => {
  const searchMs = 1_234_567;
  const { open } = openFolder(numbered(300), { ...TINY, searchMs });
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const endTime = () => timers.mock.calls.findLast(([, ms]) => ms === searchMs)?.[0]();
  const stored: number[] = [];
  for (let isComplete = false; !isComplete; ) {
    const instance = open();
    instance.before = () => instance.called(method, prefix).length >= allowed && endTime();
    const answer = await recall(instance, 'note');
    isComplete = answer.complete;
    if (isComplete) expect(answer.searchedFiles).toBe(300);
    else expect(answer.stopped?.message).toContain('search again to get further');
    const count = (await instance.keys('cache/')).length;
    if (!isComplete) expect(count).toBeGreaterThan(stored.at(-1) ?? 0);
    stored.push(count);
  }
  expect(stored.length).toBeGreaterThan(2);
});

describe('the library', () => {
  const searchBothWays = async (store: FileSystemAgentFileStore) => [
    (await store.searchFiles('d', 'note 17')).map(({ fileName }) => fileName),
    (await store.retrieve({ query: '17' })).passages.map(({ fileName }) => fileName),
  ];
  const FOUND = [['0017.txt'], ['d/0017.txt']];

  it('reads each file once, and leaves nothing in the folder', async () => {
    const store = new FileSystemAgentFileStore(fill(quickFolder(), numbered(40)));
    expect(await searchBothWays(store)).toEqual(FOUND);
    const reads = vi.spyOn(DiskObjectStore.prototype, 'get');
    expect(await searchBothWays(store)).toEqual(FOUND);
    expect([reads.mock.calls, readdirSync(store.root)]).toEqual([[], ['d']]);
  });

  it('stores its packs under a cacheFolder, and prunes nothing else there', async () => {
    const cacheFolder = fill(quickFolder(), { 'other.txt': 'not ours' });
    const store = new FileSystemAgentFileStore(fill(quickFolder(), numbered(40)), { cacheFolder });
    const listPacks = () => readdirSync(cacheFolder, { recursive: true }).filter((it) => it.includes('search/packs/'));
    expect(await searchBothWays(store)).toEqual(FOUND);
    expect([listPacks().length, readdirSync(store.root)]).toEqual([1, ['d']]);
    await store.prune({ retentionDays: 0 });
    expect([listPacks(), readdirSync(cacheFolder).includes('other.txt')]).toEqual([[], true]);
  });

  it('prunes what was cached in the root before it had a cacheFolder', async () => {
    const root = fill(quickFolder(), { '.afs/cache/views/old/text': 'of a document' });
    await new FileSystemAgentFileStore(root, { cacheFolder: quickFolder() }).prune({ retentionDays: 0 });
    expect(existsSync(join(root, '.afs/cache/views/old/text'))).toBe(false);
  });

  it('refuses a cacheFolder that a link hides among the files', () => {
    const [root, link] = [quickFolder(), join(quickFolder(), 'link')];
    symlinkSync(root, link);
    expect(() => new FileSystemAgentFileStore(root, { cacheFolder: join(link, 'cache') })).toThrow(/among the files/);
    expect(() => new FileSystemAgentFileStore(link, { cacheFolder: join(root, 'cache') })).toThrow(/among the files/);
  });

  it('refuses a cacheFolder among the files', () => {
    const root = quickFolder();
    const open = (cacheFolder: string) => () => new FileSystemAgentFileStore(root, { cacheFolder });
    for (const inside of [root, join(root, 'cache')]) expect(open(inside)).toThrow(/among the files/);
    expect(open('')).toThrow(/path of a folder/);
    for (const apart of [join(root, '.afs'), `${root}-cache`]) expect(open(apart)).not.toThrow();
  });
});
