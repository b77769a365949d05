import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { Files } from '../../functions/file-api/files.js';
import { PastReader } from '../../functions/files/past/past-reader.js';
import { checkPastTime } from '../../functions/files/past/past-time.js';
import { notePurge, purgeNotesUnder } from '../../functions/files/past/purge-notes.js';
import type { Scope } from '../../functions/files/scope.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { backends, intercepted, scratchFolder } from '../support/backends.js';
import { mark } from './moments.js';

function openPast(store: ObjectStore = new MemoryObjectStore(), maxOldVersions?: number) {
  const retention = { days: 30, maxOldVersions };
  const scope: Scope = { store, state: new MemoryObjectStore(), policy: Policy.OPEN, retention };
  const listVersions = async (key = 'f') => (await store.versions(key)).versions;
  const read = async (time: number, key = 'f') => {
    const state = await new PastReader(scope, {}).readState({ key, versions: await listVersions(key) }, time);
    return typeof state === 'string' ? state : Buffer.from((await store.get(key, state))?.body ?? []).toString();
  };
  const keepNewest = async (count: number) =>
    store.purge('f', { versionIds: (await listVersions()).slice(count).map(({ versionId }) => versionId) });
  const putOutside = (text: string) => store.put('f', Buffer.from(text), { kind: 'overwrite' });
  return { scope, store, files: new Files(scope), read, listVersions, keepNewest, putOutside };
}

describe.each(backends)('the state of a key on $name', ({ open }) => {
  it('is the version of that time, or absent before the first and after a delete', async () => {
    const { files, read, putOutside } = openPast(await open());
    const times = [await mark()];
    for (const step of [() => putOutside('one'), () => files.write('f', 'two'), () => files.delete('f')]) {
      await step();
      times.push(await mark());
    }
    expect(await Promise.all(times.map((time) => read(time)))).toEqual(['absent', 'one', 'two', 'absent']);
  });

  it('is gone where the cap has taken it, and still absent before the file was made', async () => {
    const { files, read, keepNewest } = openPast(await open(), 1);
    const before = await mark();
    await files.write('f', 'one');
    const during = await mark();
    for (const text of ['two', 'three']) await files.write('f', text);
    await keepNewest(2);
    expect([await read(before), await read(during)]).toEqual(['absent', 'gone']);
  });
});

it('is gone if the cap has left a delete marker, or a write of another program, as the oldest version', async () => {
  const [deleted, foreign] = [openPast(undefined, 1), openPast(undefined, 1)];
  for (const { files } of [deleted, foreign]) await files.write('f', 'one');
  const time = await mark();
  await deleted.files.delete('f');
  await deleted.files.write('f', 'another file');
  for (const text of ['two', 'three']) await foreign.putOutside(text);
  for (const { keepNewest } of [deleted, foreign]) await keepNewest(2);
  expect([await deleted.read(time), await foreign.read(time)]).toEqual(['gone', 'gone']);
});

it("is still absent before the file was made, when only an undo's or a restore's write is left", async () => {
  const { files, read, keepNewest } = openPast(undefined, 1);
  const before = await mark();
  await files.write('f', 'one');
  const at = new Date(await mark()).toISOString();
  await files.write('f', 'two');
  const { id } = await files.history().restoreTree({ at });
  await files.history().undo(id);
  await keepNewest(1);
  expect(await read(before)).toBe('absent');
});

it('is gone before a version from the time when the bucket had no versioning', async () => {
  const { scope, putOutside } = openPast();
  await putOutside('one');
  const head = await scope.store.head('f');
  const store = intercepted(scope.store, async () => head);
  const versions = [{ versionId: 'null', deleted: false, size: 3, etag: 'e', modifiedAt: new Date(2000) }];
  expect(await new PastReader({ ...scope, store }, {}).readState({ key: 'f', versions }, 1000)).toBe('gone');
});

it('is gone after an editor saved in place a file that the store had never seen', async () => {
  const root = scratchFolder();
  const { files, read, scope } = openPast(new DiskObjectStore(root));
  const before = await mark();
  writeFileSync(join(root, 'f'), 'one');
  const time = await mark();
  writeFileSync(join(root, 'f'), 'two');
  const [unseen] = (await scope.store.listVersions({ prefix: '' })).keys;
  expect(unseen && (await new PastReader(scope, {}).readState(unseen, time))).toBe('gone');
  await files.write('f', 'three');
  expect([await read(before), await read(time)]).toEqual(['absent', 'gone']);
});

describe('a purge note', () => {
  async function purgeSecondOfFour() {
    const past = openPast();
    const times: number[] = [];
    for (const text of ['one', 'two', 'three', 'four']) {
      await past.files.write('d/f', text);
      times.push(await mark());
    }
    const [, third, second] = await past.listVersions('d/f');
    await past.store.purge('d/f', { versionIds: [second?.versionId as string] });
    const span = { from: Number(second?.modifiedAt), until: Number(third?.modifiedAt) };
    return { ...past, span, readAll: () => Promise.all(times.map((time) => past.read(time, 'd/f'))) };
  }

  it('keeps the version before a purged one from seeming to have lasted, from whichever root it was left', async () => {
    const { scope, span, readAll } = await purgeSecondOfFour();
    await notePurge(stackLayers(scope, { root: 'd' }), 'f', [span], {});
    expect(await readAll()).toEqual(['one', 'gone', 'three', 'four']);
  });

  it('spares the versions in its span that are known to have lasted', async () => {
    const { scope, readAll } = await purgeSecondOfFour();
    await notePurge(scope, 'd/f', [{ from: 0, until: Number.POSITIVE_INFINITY }], {});
    expect(await readAll()).toEqual(['gone', 'gone', 'three', 'four']);
  });

  it('speaks for a key with no versions left, names no file, and goes with its directory', async () => {
    const { scope, read } = openPast();
    await notePurge(scope, 'd/secret', [{ from: 10, until: 20 }], {});
    const states = await Promise.all([9, 10, 19, 20].map((time) => read(time, 'd/secret')));
    expect([...states, await read(15, 'd/other')]).toEqual(['absent', 'gone', 'gone', 'absent', 'absent']);
    const [{ key }] = (await scope.state.list({ prefix: '' })).objects;
    expect(key + Buffer.from((await scope.state.get(key)).body)).not.toContain('secret');
    await purgeNotesUnder(scope, 'd', {});
    expect(await read(15, 'd/secret')).toBe('absent');
  });
});

it('makes no request for a key that has a version of the time', async () => {
  const { scope, files, listVersions } = openPast();
  await files.write('d/f', 'one');
  const calls: string[] = [];
  const count = (store: ObjectStore) =>
    intercepted(store, ({ method }, proceed) => proceed().finally(() => calls.push(method)));
  const reader = new PastReader({ ...scope, store: count(scope.store), state: count(scope.state) }, {});
  await reader.preload('');
  const state = await reader.readState({ key: 'd/f', versions: await listVersions('d/f') }, Date.now());
  expect([state, calls]).toMatchObject([{ size: 3 }, ['list']]);
});

describe('a time that a caller gives', () => {
  const scope = { ...openPast().scope, clock: () => Date.parse('2027-03-10T12:00:00Z') };

  it.each(['2027-03-10T12:00:02Z', '2027-03-10T14:00:00.5+02:00', '2027-02-08T12:00Z'])('%s is taken', (time) => {
    expect(checkPastTime(scope, time, 'at')).toBe(Date.parse(time));
  });

  it.each([
    ['1', '"since" must be a time such as'],
    ['2027-02-30T09:00:00Z', 'must be a time'],
    ['2027-03-10T09:00:00', 'must be a time'],
    ['2027-03-10T09:00:00 02:00', 'write "+" as %2B'],
    [new Date(Number.NaN), 'must be a time'],
    ['2027-03-10T12:00:03Z', '"since" is in the future'],
    ['2027-02-08T11:59:59Z', 'kept for 30 days, so the earliest time is 2027-02-08T12:00:00.000Z'],
  ])('%s is refused', (time, message) => {
    expect(() => checkPastTime(scope, time, 'since')).toThrow(message);
  });
});
