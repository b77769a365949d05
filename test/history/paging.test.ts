import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ignoring } from '../../common/errors.js';
import type { Files } from '../../functions/file-api/files.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { filesIn, intercepted } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { putOutside } from './moves-setup.js';

/** Files whose clock a test moves on, and the calls that they make to storage. */
function openTimed(wrap = (store: ObjectStore) => store) {
  let now = Date.now() - 86_400_000;
  const clock = () => now;
  const store = new MemoryObjectStore({ clock });
  const calls: string[] = [];
  const counted = intercepted(wrap(store), ({ method, key }, proceed) => {
    calls.push(`${method} ${key}`);
    return proceed();
  });
  const pass = (seconds: number) => {
    now += seconds * 1000;
    return new Date(now - 1).toISOString();
  };
  return { store, files: filesIn(counted, { clock }), calls, pass };
}

async function readPages<Page extends { nextCursor?: string }>(read: (cursor?: string) => Promise<Page>) {
  const pages = [await read()];
  for (let page = pages[0]; page?.nextCursor; page = pages.at(-1)) pages.push(await read(page.nextCursor));
  return pages;
}

const diffInPages = async (files: Files, since: string, limit: number) =>
  (await readPages((cursor) => files.history().diff({ since, limit, cursor }))).flatMap((page) => page.files);

const versionsInPages = async (files: Files, path: string, limit: number) =>
  (await readPages((cursor) => files.history().versions(path, { limit, cursor }))).flatMap((page) => page.versions);

it('gives the same diff and versions in small pages as in one', async () => {
  const paths = ['a', 'b', 'c', 'd/a', 'd/b', 'e', 'f'];
  const path = fc.constantFrom(...paths);
  const kind = fc.constantFrom('write', 'write', 'outside', 'move', 'move', 'copy', 'delete', 'restore');
  const steps = fc.array(fc.tuple(kind, path, path, fc.constantFrom(1, 60, 60)), {
    minLength: 10,
    maxLength: 50,
    size: 'max',
  });
  const property = fc.asyncProperty(steps, fc.integer({ min: 1, max: 3 }), async (steps, limit) => {
    const { store, files, pass } = openTimed();
    for (const name of paths) await files.write(name, name);
    const times = [];
    for (const [at, [kind, from, to, seconds]] of steps.entries()) {
      times.push(pass(seconds));
      const actions = {
        write: () => files.write(from, `text ${at % 3}`),
        outside: () => putOutside(store, from, `text ${at % 3}`),
        move: () => files.move(from, to, { overwrite: true }),
        copy: () => files.copy(from, to, { overwrite: true }),
        delete: () => files.delete(from),
        restore: () => files.history().restore(from),
      };
      await actions[kind]().catch(ignoring());
    }
    for (const since of [times[0], times.at(-6)] as string[])
      expect(await diffInPages(files, since, limit)).toEqual(await diffInPages(files, since, 1000));
    for (const name of paths)
      expect(await versionsInPages(files, name, limit)).toEqual(await versionsInPages(files, name, 1000));
  });
  await fc.assert(property, { seed: SEED, numRuns: 60, endOnFailure: true });
});

it('gives the same versions in small pages as in one after restores of the whole tree', async () => {
  const { store, files, pass } = openTimed();
  for (const name of 'abz') await files.write(name, name);
  const first = pass(60);
  await putOutside(store, 'z', 'one');
  const second = pass(60);
  const steps = [
    () => files.move('b', 'a', { overwrite: true }),
    () => files.delete('z'),
    () => putOutside(store, 'z', 'another'),
    () => files.history().restoreTree({ at: first }),
    () => files.move('a', 'z', { overwrite: true }),
    () => files.history().restoreTree({ at: second }),
  ];
  for (const step of steps) await step().then(() => pass(60));
  expect(await versionsInPages(files, 'z', 2)).toEqual(await versionsInPages(files, 'z', 1000));
});

it('reads about as much as a page shows of a file that was saved by rename 500 times', async () => {
  const { files, calls, pass } = openTimed();
  for (let save = 0; save < 500; save++) {
    pass(10);
    await files.write('plan.tmp', `save ${save}`);
    await files.move('plan.tmp', 'plan.md', { overwrite: true });
  }
  calls.length = 0;
  const { versions, nextCursor } = await files.history().versions('plan.md', { limit: 10 });
  expect(versions.map(({ path }) => path).slice(0, 3)).toEqual([undefined, 'plan.tmp', undefined]);
  expect(calls.splice(0).length).toBeLessThanOrEqual(55);
  expect((await files.history().versions('plan.md', { limit: 10, cursor: nextCursor })).versions).toHaveLength(10);
  expect(calls.length).toBeLessThanOrEqual(95);
});

it('scans the versions once for the first page of a diff, and about once for all the others', async () => {
  const { store, files, calls, pass } = openTimed();
  const nameFile = (index: number) => `d/${10_000 + index}`;
  for (let index = 0; index < 10_000; index++) await putOutside(store, nameFile(index), 'old');
  const since = pass(60);
  for (let index = 0; index < 10_000; index += 10) await putOutside(store, nameFile(index), 'new');
  for (let index = 1; index < 10_000; index += 1000) await files.move(nameFile(index), `${nameFile(index + 5)}b`);
  calls.length = 0;
  expect(await diffInPages(files, since, 200)).toHaveLength(1010);
  expect(calls.filter((call) => call.startsWith('listVersions')).length).toBeLessThanOrEqual(25);
});

it('asks storage for little more than a page of a listing gives, now and at a time', async () => {
  let listed = 0;
  const { store, files, calls, pass } = openTimed((store) => ({
    ...delegateTo(store),
    list: async (options) => {
      const page = await store.list(options);
      listed += page.objects.length;
      return page;
    },
  }));
  for (let index = 0; index < 5000; index++) await putOutside(store, `${10_000 + index}`, 'old');
  const at = pass(60);
  for (let index = 0; index < 5000; index += 100) await files.write(`${10_000 + index}-new`, 'new');
  for (const limit of [10, 1000]) {
    listed = 0;
    expect((await files.list({ limit })).entries).toHaveLength(limit);
    expect(listed).toBe(limit + 20);
  }
  calls.length = 0;
  expect((await files.list({ at })).entries).toHaveLength(1000);
  const count = (method: string) => calls.filter((call) => call.startsWith(`${method} `)).length;
  expect([count('listVersions'), count('list'), count('head')]).toEqual([2, 1, 11]);
});

it('lists every file in small pages from a server that, like SeaweedFS, lists a directory before its lookalikes', async () => {
  const keys = ['docs-old/a', 'docs.md', ...Array.from({ length: 60 }, (_, at) => `docs/${100 + at}`)];
  const { store, files } = openTimed((store) => ({
    ...delegateTo(store),
    isRemote: true,
    list: async (options) => {
      const { objects } = await store.list({ ...options, limit: undefined });
      const inServerOrder = objects.toSorted((a, b) => +b.key.includes('/docs/') - +a.key.includes('/docs/'));
      const sent = objects.filter((object) => inServerOrder.slice(0, options.limit).includes(object));
      return { objects: sent, prefixes: [], next: sent.length < objects.length ? sent.at(-1)?.key : undefined };
    },
  }));
  for (const key of keys) await putOutside(store, key, 'text');
  const pages = await readPages((cursor) => files.list({ recursive: true, limit: 10, cursor }));
  expect(pages.flatMap(({ entries }) => entries.map(({ path }) => path))).toEqual(keys);
});

it('reads no head twice to plan a restore', async () => {
  const { files, calls, pass } = openTimed();
  await files.write('first', 'text');
  const at = pass(60);
  await files.move('first', 'moved');
  await files.write('moved', 'edited');
  await files.move('moved', 'last');
  calls.length = 0;
  expect((await files.history().restoreTree({ at, dryRun: true })).files).not.toEqual([]);
  const heads = calls.filter((call) => call.startsWith('head files/t/moved'));
  expect(heads).toHaveLength(1);
});
