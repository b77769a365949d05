import { expect, test } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { countRoundTrips } from '../support/round-trips.js';
import { inDraft, move, openDraft } from './support.js';

const TEXT = 'one\ntwo\nthree\nfour\n';

/**
 * Each file has a directory of its own, which is the costliest case. Another program wrote them, so they have no ids.
 */
async function openCounted(files: number) {
  const bucket = new MemoryObjectStore();
  const paths = Array.from({ length: files }, (_, at) => `team/${at}/a.md`);
  for (const path of paths) await bucket.put(`files/t/${path}`, Buffer.from(TEXT), { kind: 'create' });
  const { store, during } = countRoundTrips(bucket);
  const opened = await openDraft({}, store);
  await opened.real.read(paths[0]);
  const trips = (work: () => Promise<{ status: number }>) =>
    during(async () => expect((await work()).status).toBe(200));
  return { ...opened, paths, trips };
}

test.each([
  ['a new file', 'team/0/new.md'],
  ['an overwrite', 'team/0/a.md'],
])('beginning a draft with %s makes the same requests among few files and among many', async (_, path) => {
  const begin = async (files: number) => {
    const { real, trips } = await openCounted(files);
    const calls = await trips(() => inDraft(real, 'new').write(path, 'Other text.'));
    return calls.map((trip) => trip.map((call) => call.replace(/(?<=^put \S+bases\/).*/, '')));
  };
  expect(await begin(2500)).toEqual(await begin(1));
});

test('a read in a draft takes one round trip, whether the file is changed or not', async () => {
  const { draft, paths, trips } = await openCounted(2);
  await draft.write(paths[0], 'Other text.');
  for (const fileName of paths) {
    expect(await trips(() => draft.read(fileName))).toHaveLength(1);
    expect(await trips(() => draft.tool('file_access_read', { fileName }))).toHaveLength(1);
  }
});

type Change = (draft: Api, path: string, real: Api) => Promise<unknown>;

const edit: Change = (draft, path) => draft.write(path, `zero\n${TEXT}`);
const editBoth: Change = (draft, path, real) => edit(draft, path, real).then(() => real.write(path, `${TEXT}five\n`));

/** The requests of a call in a draft that has changed some of the files. */
async function countRequests(
  change: Change,
  changed: number,
  files: number,
  call: (real: Api) => ReturnType<Api['get']>,
) {
  const { real, draft, paths, trips } = await openCounted(files);
  for (const path of paths.slice(0, changed)) await change(draft, path, real);
  return (await trips(() => call(real))).flat().length;
}

test.each<[string, number, Change]>([
  ['an edit', 4, edit],
  ['a new file', 5, (draft, path) => draft.write(`${path}.new`, TEXT)],
  ['a delete', 2, (draft, path) => draft.remove(path)],
  ['the two paths of a move', 8, (draft, path) => move(draft, path, `${path}.new`)],
  ['a file that is merged by line', 5, editBoth],
])('for %s, a merge makes %i more requests, however many other files there are', async (_, each, change) => {
  const merge = (real: Api) => real.post('/v1/drafts/d/merge', {});
  const few = await countRequests(change, 5, 10, merge);
  expect(await countRequests(change, 5, 1500, merge)).toBe(few);
  expect(await countRequests(change, 10, 10, merge)).toBe(few + 5 * each);
});

test('a move takes no more requests if other names start with its new one', async () => {
  const merge = (real: Api) => real.post('/v1/drafts/d/merge', {});
  const moveTo =
    (name: string): Change =>
    (draft, path) =>
      move(draft, path, path.replace('a.md', name));
  expect(await countRequests(moveTo('a'), 5, 5, merge)).toBe(await countRequests(moveTo('b'), 5, 5, merge));
});

test('a merge lists only a few new files of a directory by name, since a folder reads all of it for each', async () => {
  const { real, draft, trips } = await openCounted(1);
  for (let at = 0; at < 40; at++) await draft.write(`team/0/${at}.new`, TEXT);
  const calls = (await trips(() => real.post('/v1/drafts/d/merge', {}))).flat();
  expect(calls.filter((call) => /^list files.*\.new$/.test(call))).toHaveLength(16);
});

test('a purge makes no request for the drafts that have merged other files of the same directories', async () => {
  const countPurge = async (drafts: number) => {
    const { real, paths, trips } = await openCounted(3);
    for (let at = 0; at < drafts; at++) {
      for (const path of paths) await inDraft(real, `d${at}`).write(`${path}.${at}`, TEXT);
      await real.post(`/v1/drafts/d${at}/merge`, {});
    }
    const calls = await trips(() => real.call('DELETE', `/v1/versions/${paths[0]}.0`));
    return calls.flat().filter((call) => call.includes('draft')).length;
  };
  expect(await countPurge(20)).toBe(await countPurge(1));
});

test('a review makes three requests for each edit', async () => {
  const review = (real: Api) => real.get('/v1/drafts/d');
  expect(await countRequests(edit, 10, 10, review)).toBe((await countRequests(edit, 5, 10, review)) + 5 * 3);
});

test('one page of a review has room for the diffs of hundreds of small files', async () => {
  const { draft, real, paths } = await openCounted(300);
  await Promise.all(paths.map((path) => edit(draft, path, real)));
  const { files } = (await real.get('/v1/drafts/d')).json;
  expect(files.filter(({ diff }: { diff: string }) => diff.includes('+zero'))).toHaveLength(300);
});
