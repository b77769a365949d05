import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { intercepted } from '../support/backends.js';
import { actionsOf, inDraft, move, openDraft, readTree } from './support.js';

it('merges only what was seen when it is given the revision', async () => {
  const { real, draft, review, merge } = await openDraft({ f: 'old' });
  await draft.write('f', 'seen');
  for (const later of [() => draft.write('g', ''), () => draft.call('PUT', '/v1/files/f?executable=true', 'seen')]) {
    const { revision } = await review();
    await later();
    expect((await merge({ revision })).status).toBe(412);
    expect(await readTree(real)).toEqual({ f: 'old' });
  }
  const { revision } = await review();
  await real.write('unrelated', 'x');
  expect((await merge({ revision })).status).toBe(200);
});

it('gives the files in pages, or one by either of its names', async () => {
  const { draft, review } = await openDraft({ a: 'A', b: 'B', c: 'C' });
  await move(draft, 'a', 'b', true);
  await draft.write('c', 'new');
  await draft.write('d', 'new');
  const pages = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const page = await review(`?limit=1&diffs=false&cursor=${cursor}`);
    pages.push(page.files.map(({ kind, path }) => `${kind} ${path}`));
    cursor = page.nextCursor;
  }
  expect(pages).toEqual([['moved b'], ['changed c'], ['created d']]);
  expect((await review('?path=a')).files).toMatchObject([
    { path: 'b', from: 'a', diff: expect.stringContaining('-B') },
  ]);
});

it('takes both names of a move, and a directory, from one path', async () => {
  const { real, draft, review, merge } = await openDraft({ a: 'A', b: 'B' });
  await move(draft, 'a', 'a2');
  await move(draft, 'b', 'b2');
  for (const path of ['dir/x', 'dir/y/z', 'dirt']) await draft.write(path, '');
  expect(actionsOf(await merge({ paths: ['a2', 'dir'] }))).toEqual({
    a: 'delete',
    a2: 'write',
    'dir/x': 'write',
    'dir/y/z': 'write',
  });
  await real.call('DELETE', '/v1/drafts/d?path=b');
  expect((await review()).files).toMatchObject([{ path: 'dirt' }]);
  expect(await draft.paths()).toEqual(['a2', 'b', 'dir/x', 'dir/y/z', 'dirt']);
});

it.each([
  ['POST', '/v1/drafts/d/merge', { paths: ['f', 'typo'] }, 404, /no change at "typo"/],
  ['POST', '/v1/drafts/d/merge', { paths: [] }, 400, /paths/],
  ['POST', '/v1/drafts/d/merge', { paths: [''] }, 400, /empty/],
  ['POST', '/v1/drafts/d/merge', { revision: '' }, 412, /Review it again/],
  ['POST', '/v1/drafts/d/merge', { resolve: [{ path: 'typo', use: 'draft' }] }, 400, /names "typo"/],
  ['POST', '/v1/drafts/typo/merge', {}, 404, /"typo" has no changes/],
  ['POST', '/v1/drafts/-d/merge', {}, 400, /id is 1 to 128/],
  ['DELETE', '/v1/drafts/d?path=typo', undefined, 404, /no change at "typo"/],
  ['DELETE', '/v1/drafts/d?path=', undefined, 400, /empty/],
  ['DELETE', '/v1/drafts/d?path=.', undefined, 400, /empty/],
  ['GET', '/v1/drafts/d?path=typo', undefined, 404, /no change at "typo"/],
  ['GET', '/v1/drafts?cursor=%2F', undefined, 400, /cursor/],
])('refuses %s %s with %j, and changes nothing', async (method, path, body, status, message) => {
  const { real, draft } = await openDraft({ f: 'old' });
  await draft.write('f', 'new');
  const answer = await real.call(method, path, body);
  expect([answer.status, answer.json.error?.message]).toEqual([status, expect.stringMatching(message)]);
  expect([(await real.read('f')).text, (await draft.read('f')).text]).toEqual(['old', 'new']);
});

it('takes the rights of whoever merges, and shows nobody what they may not read', async () => {
  const { admin, real, draft } = await openDraft({ 'notes/moved': 'old' });
  for (const path of ['notes/a', 'notes/moved', 'prod/b', 'secret/c']) await draft.write(path, 'new');
  await move(real, 'notes/moved', 'prod/moved');
  const editor = await admin.issue('t', { write: ['notes/**'], deny: ['secret/**'] });
  const merge = (body: object) => editor.post('/v1/drafts/d/merge', body);
  expect((await editor.get('/v1/drafts/d')).text).not.toContain('secret');
  expect((await merge({})).status).toBe(403);
  expect((await merge({ paths: ['notes/moved'] })).status).toBe(403);
  expect((await merge({ paths: ['secret/c'] })).status).toBe(404);
  expect((await editor.call('DELETE', '/v1/drafts/d')).status).toBe(403);
  expect(await readTree(real)).toEqual({ 'prod/moved': 'old' });

  const { id } = (await merge({ paths: ['notes/a'] })).json;
  const { subject } = (await editor.get('/v1/me')).json;
  expect((await real.get(`/v1/changes/${id}`)).json.author).toBe(subject);
  const blind = await admin.issue('t', { deny: ['secret/**'] });
  expect((await blind.call('DELETE', '/v1/drafts/d')).status).toBe(200);
  expect((await blind.get('/v1/drafts')).json.drafts).toEqual([]);
  expect((await real.get('/v1/drafts/d')).json.files).toMatchObject([{ path: 'secret/c' }]);
});

it("gives each root its own drafts, which the tenant's key can review, enter, merge and discard", async () => {
  const { admin, real } = await openDraft({ 'users/ann/f': 'old' });
  const [ann, bob] = [await admin.issue('t', { root: 'users/ann' }), await admin.issue('t', { root: 'users/bob' })];
  await inDraft(ann, 'd').write('f', 'ann');
  await inDraft(bob, 'd').write('f', 'bob');
  expect((await ann.get('/v1/drafts')).json.drafts).toMatchObject([{ id: 'd' }]);
  expect((await inDraft(real, 'd').read('users/ann/f')).text).toBe('old');

  const { drafts } = (await real.get('/v1/drafts')).json;
  const [anns, bobs] = ['users/ann', 'users/bob'].map((root) => drafts.find((it) => it.root === root).id);
  expect((await bob.get(`/v1/drafts/${anns}`)).status).toBe(404);
  expect((await inDraft(bob, anns).read('f')).status).toBe(404);
  expect((await inDraft(real, anns).write('users/ann/g', 'fix')).status).toBe(200);
  expect((await inDraft(real, anns).write('outside', 'x')).status).toBe(403);
  const { files, revision } = (await real.get(`/v1/drafts/${anns}`)).json;
  expect(files).toMatchObject([
    { path: 'users/ann/f', diff: expect.stringContaining('+++ b/users/ann/f') },
    { path: 'users/ann/g' },
  ]);

  const merged = await real.post(`/v1/drafts/${anns}/merge`, { revision, paths: ['users/ann'] });
  expect(actionsOf(merged)).toEqual({ 'users/ann/f': 'write', 'users/ann/g': 'write' });
  expect((await real.call('DELETE', `/v1/drafts/${bobs}`)).status).toBe(200);
  expect(await readTree(real)).toEqual({ 'users/ann/f': 'ann', 'users/ann/g': 'fix' });
  expect((await bob.get('/v1/drafts')).json.drafts).toEqual([]);
  expect((await real.post(`/v1/changes/${merged.json.id}/undo`, {})).status).toBe(200);
  expect(await readTree(ann)).toEqual({ f: 'old' });
});

it('lists many drafts in pages, each with the times of its first and last write', async () => {
  let now = Date.now();
  const { real } = await openDraft({}, new MemoryObjectStore({ clock: () => now }));
  const first = new Date(now).toISOString();
  for (const id of ['a', 'b', 'c']) await inDraft(real, id).write('f', '1');
  now += 5000;
  await inDraft(real, 'b').write('f', '2');
  const drafts = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const page = (await real.get(`/v1/drafts?limit=2&cursor=${cursor}`)).json;
    drafts.push(...page.drafts);
    cursor = page.nextCursor;
  }
  expect(drafts.map(({ id }) => id).sort()).toEqual(['a', 'b', 'c']);
  expect(drafts.find(({ id }) => id === 'b')).toMatchObject({
    createdAt: first,
    modifiedAt: new Date(now).toISOString(),
  });
});

/** A draft whose merge lets `during` run once it has made its plan. */
async function interruptMerge(files: Record<string, string>) {
  let during: (() => Promise<unknown>) | undefined;
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    const work = method === 'put' && key.includes('/plan-') ? during : undefined;
    if (work) during = undefined;
    await work?.();
    return proceed();
  });
  const sides = await openDraft(files, store);
  const mergeWhile = (work: () => Promise<unknown>) => {
    during = work;
    return sides.merge();
  };
  return { ...sides, mergeWhile };
}

it('keeps in the draft just the writes that arrive during its merge', async () => {
  const { real, draft, review, merge, mergeWhile } = await interruptMerge({ log: 'one\n', back: 'old\n' });
  const append = (api, content: string) => api.tool('file_access_append', { fileName: 'log', content });
  await append(draft, 'two\n');
  await draft.write('made', 'x');
  await draft.remove('back');
  const late = async () => [
    await append(draft, 'three\n'),
    await draft.remove('made'),
    await draft.write('back', 'new\n'),
  ];
  expect((await mergeWhile(late)).status).toBe(200);
  expect(await readTree(real)).toEqual({ log: 'one\ntwo\n', made: 'x' });
  expect(await review()).toMatchObject({
    files: [{ kind: 'created' }, { diff: expect.stringContaining(' two\n+three') }, { kind: 'deleted' }],
    conflicts: [],
  });
  await merge();
  expect(await readTree(real)).toEqual({ log: 'one\ntwo\nthree\n', back: 'new\n' });
});

it('spares a real file that is written during the merge, and says what was merged', async () => {
  const { real, draft, review, merge, mergeWhile } = await interruptMerge({ a: 'a\n', b: '1\n2\n3\n' });
  await draft.write('a', 'A\n');
  await draft.write('b', 'one\n2\n3\n');
  const { code, json } = await mergeWhile(() => real.write('b', '1\n2\nthree\n'));
  expect([code, json.error.message]).toEqual(['conflict', expect.stringMatching(/"b".*stay in the draft.*merge-/)]);
  expect((await review()).files).toMatchObject([{ path: 'b' }]);
  await merge();
  expect(await readTree(real)).toEqual({ a: 'A\n', b: 'one\n2\nthree\n' });
});

it('keeps one copy of a real file for any number of upload URLs that are never used', async () => {
  const store = new MemoryObjectStore();
  const { draft } = await openDraft({ f: 'old' }, store);
  for (let count = 0; count < 3; count++)
    expect((await draft.post('/v1/uploads', { path: 'f', size: 1, overwrite: true })).status).toBe(200);
  expect((await store.list({ prefix: 'draft/' })).objects).toHaveLength(1);
});

it('takes no file that a move has tied to the one that is named', async () => {
  const { real, draft, merge } = await openDraft({ a: 'A' });
  await move(draft, 'a', 'b');
  await draft.write('a', 'new');
  await real.write('b', 'theirs');
  const refusals = [
    await real.call('DELETE', '/v1/drafts/d?path=b'),
    await merge({ paths: ['b'], resolve: [{ path: 'b', use: 'draft' }] }),
    await merge({ resolve: [{ path: 'b', use: 'current' }] }),
  ];
  for (const { status, json } of refusals)
    expect([status, json.error.message]).toEqual([409, expect.stringContaining('ties "a" to "b"')]);
  expect([await readTree(draft), await readTree(real)]).toEqual([
    { a: 'new', b: 'A' },
    { a: 'A', b: 'theirs' },
  ]);

  await move(draft, 'a', 'c');
  expect((await merge({ resolve: [{ path: 'b', use: 'current' }] })).status).toBe(200);
  expect(await readTree(real)).toEqual({ a: 'A', b: 'theirs', c: 'new' });
});

it('takes a file that was mended by hand as it is, although its lines could now be merged', async () => {
  const { real, draft, merge } = await openDraft({ f: '1\n2\n3\n4\n' });
  await draft.write('f', 'ours\n2\n3\n4\n');
  await real.write('f', 'theirs\n2\n3\n4\nunwanted\n');
  await draft.write('f', 'theirs\n2\n3\n4\n');
  expect((await merge({ resolve: [{ path: 'f', use: 'draft' }] })).status).toBe(200);
  expect((await real.read('f')).text).toBe('theirs\n2\n3\n4\n');
});

it('does not repeat a write that was taken back before the merge', async () => {
  const { draft, merge } = await openDraft({ f: 'old\n' });
  const append = () => draft.tool('file_access_append', { fileName: 'f', content: 'x' }, { 'idempotency-key': 'once' });
  await append();
  await draft.write('f', 'old\n');
  await merge();
  expect([(await append()).text, (await draft.read('f')).text]).toEqual([
    expect.stringContaining('outcome_unknown'),
    'old\n',
  ]);
});

it("records a change set anew when its id is used again after the draft's discard", async () => {
  const { real, draft } = await openDraft();
  for (const path of ['discarded', 'kept']) {
    await real.call('DELETE', '/v1/drafts/d');
    await draft.write(path, 'x', { 'x-change-set': 'work' });
  }
  expect((await draft.get('/v1/changes')).json.changeSets).toMatchObject([{ id: 'work', files: [{ path: 'kept' }] }]);
});
