import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { isSameFile } from '../../functions/files/lineage.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import type { Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { dyingAt } from '../support/dying-store.js';
import { markTime } from '../support/mark-time.js';
import { openService } from '../support/service.js';
import { findStored } from './stored.js';
import { actionsOf, inDraft, move, openDraft, purge, readTree } from './support.js';

/* Cases that the simulation has found. */

/** A draft whose merge can be made to stop after it has changed the files, and before the entries leave the draft. */
async function openFaultyDraft(files: Record<string, string>) {
  let isFailing = false;
  const store = intercepted(new MemoryObjectStore({ versioned: isVersioned }), ({ key }, proceed) =>
    isFailing && key.includes('/merged-drafts/') ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed(),
  );
  const opened = await openDraft(files, store);
  const stopMerge = async (body: object = {}, headers?: Record<string, string>) => {
    isFailing = true;
    expect((await opened.merge(body, headers)).code).toBe('outcome_unknown');
    isFailing = false;
  };
  return { ...opened, stopMerge };
}

describe('a file that a colleague has moved, and that the draft changes under both names', () => {
  it.each([
    ['a', 'b'],
    ['b', 'a'],
  ])('is a conflict, and loses neither change (%s to %s)', async (from, to) => {
    const { real, draft, review, merge } = await openDraft({ [from]: 'one\n' });
    await draft.write(from, 'one\nfirst\n');
    await move(real, from, to);
    await draft.write(to, 'one\nsecond\n');

    const reason = `The file has been moved to "${to}" since, and the draft has another change of it.`;
    expect((await review()).conflicts).toEqual([{ path: from, reason, etag: null }]);
    expect((await merge()).status).toBe(409);
    expect((await merge({ resolve: [{ path: from, use: 'draft' }] })).status).toBe(200);
    expect(await readTree(real)).toEqual({ [from]: 'one\nfirst\n', [to]: 'one\nsecond\n' });
  });
});

describe("a conflict that is settled for the draft, over a file that has taken the draft's name", () => {
  it('is about that file, although the change has another conflict too', async () => {
    const { real, draft, review, merge } = await openDraft({ a: 'one\n' });
    await move(draft, 'a', 'b');
    await draft.write('b', 'ours\n');
    await real.remove('a');
    const [{ etag: before }] = (await review()).conflicts;
    const { etag } = (await real.write('b', 'theirs\n')).json;

    expect((await merge({ resolve: [{ path: 'b', use: 'draft', etag: before }] })).status).toBe(409);
    expect((await review()).conflicts).toEqual([{ path: 'b', reason: 'Another file has the name "b" now.', etag }]);
    expect((await merge({ resolve: [{ path: 'b', use: 'draft', etag }] })).status).toBe(200);
    expect(await readTree(real)).toEqual({ b: 'ours\n' });
  });

  it("stands if it would replace two of a colleague's files", async () => {
    const { real, draft, merge } = await openDraft({ a: 'one\n' });
    await move(draft, 'a', 'b');
    await draft.write('b', 'ours\n');
    await real.write('a', 'changed\n');
    await real.write('b', 'made\n');

    const refused = await merge({ resolve: [{ path: 'b', use: 'draft' }] });
    expect(refused.json.error.message).toContain('another has the name "b" now. Move that one first.');
    expect(await readTree(real)).toEqual({ a: 'changed\n', b: 'made\n' });
  });
});

it('a conflict over a move that replaces a file is settled only while both real files are as they were seen', async () => {
  const { real, draft, review, merge } = await openDraft({ a: 'one\n', b: 'old\n' });
  await move(draft, 'a', 'b', true);
  await move(real, 'b', 'c');
  await real.write('c', 'changed\n');
  const [{ etag }] = (await review()).conflicts;
  await real.write('b', 'unseen\n');

  expect((await merge({ resolve: [{ path: 'b', use: 'draft', etag }] })).status).toBe(409);
  const [both] = (await review()).conflicts;
  expect(both.reason).toMatch(/^Another file has the name "b" now\. The draft deletes the file/);
  expect((await merge({ resolve: [{ path: 'b', use: 'draft', etag: both.etag }] })).status).toBe(200);
  expect(await readTree(real)).toEqual({ b: 'one\n' });
});

it('a conflict over a name that two of its own changes need says how to get out of it', async () => {
  const { real, draft, review, merge } = await openDraft({ a: 'one\n' });
  await draft.write('a', 'one\ntwo\n');
  await draft.write('b', 'new\n');
  await move(real, 'a', 'b');

  const resolve = (await review()).conflicts.map(({ path }) => ({ path, use: 'draft' }));
  expect((await merge({ resolve })).json.error.message).toContain(
    '"a": The file belongs at "b" now, where the draft puts another. Move that one in the draft first.',
  );
  await move(draft, 'b', 'c');
  expect((await merge()).status).toBe(200);
  expect(await readTree(real)).toEqual({ b: 'one\ntwo\n', c: 'new\n' });
});

it('the delete of a file that a colleague has added lines to is a conflict', async () => {
  const { real, draft, merge } = await openDraft({ a: 'one\n' });
  await draft.remove('a');
  await real.write('a', 'one\ntwo\n');

  expect((await merge()).json.error?.message).toContain('The draft deletes the file, and it has been changed since.');
  expect(await readTree(real)).toEqual({ a: 'one\ntwo\n' });
});

it('a review shows the whole of a file whose base has been purged', async () => {
  const { real, draft, review } = await openDraft({ a: 'secret\n' });
  await draft.write('a', 'ours\n');
  await real.write('a', 'theirs\n');
  expect((await real.call('DELETE', '/v1/versions/a?keepCurrent=true')).status).toBe(200);

  const [{ diff }] = (await review()).files;
  expect(diff).toContain('no longer kept');
  expect(diff).toContain('+ours\n');
  expect(diff).not.toContain('secret');
});

it('a merged write is not made again when it is retried after a discard at its path', async () => {
  const { real, draft, merge } = await openDraft({ a: 'one\n' });
  const append = () =>
    draft.tool('file_access_append', { fileName: 'a', content: 'two\n' }, { 'idempotency-key': 'k' });
  expect((await append()).json.ok).toBe(true);
  expect((await merge()).status).toBe(200);
  await draft.write('a', 'unwanted\n');
  expect((await real.call('DELETE', '/v1/drafts/d?path=a')).status).toBe(200);

  expect((await append()).code).toBe('outcome_unknown');
  expect(await readTree(draft)).toEqual({ a: 'one\ntwo\n' });
});

it('a merged write is not made again after a slower one has started from the file as it was before', async () => {
  let beforeEntry: (() => Promise<unknown>) | undefined;
  const bucket = new MemoryObjectStore({ versioned: isVersioned });
  const slow = intercepted(bucket, async ({ method, key }, proceed) => {
    if (method === 'put' && key.endsWith('/=/a')) await beforeEntry?.();
    return proceed();
  });
  const { real, draft, merge } = await openDraft({ a: 'one\n' }, bucket);
  const append = (api: Api, content: string) =>
    api.tool('file_access_append', { fileName: 'a', content }, { 'idempotency-key': content.trim() });
  // Another location keeps this instance's writes out of the first one's queue.
  const other = (await openService({ store: { ...delegateTo(slow), location: 'other' } })).admin.as(real.key);
  beforeEntry = async () => [await append(draft, 'quick\n'), await merge()];
  expect((await append(inDraft(other, 'd'), 'slow\n')).json.ok).toBe(true);

  expect((await append(draft, 'quick\n')).json.ok).toBe(true);
  expect((await merge()).status).toBe(200);
  expect(await readTree(real)).toEqual({ a: 'one\nslow\nquick\n' });
});

describe('after a whole discard', () => {
  it('a merged write is not made again, and a new one can be repeated', async () => {
    const { real, draft, merge } = await openDraft({ a: 'one\n' });
    const append = (key: string) =>
      draft.tool('file_access_append', { fileName: 'a', content: `${key}\n` }, { 'idempotency-key': key });
    await append('two');
    await merge();
    await draft.write('unwanted', 'x');
    // The discard must have a later time than the first try.
    await markTime();
    expect((await real.call('DELETE', '/v1/drafts/d')).status).toBe(200);

    expect((await append('two')).text).toContain('The draft has been discarded since');
    expect((await append('three')).json).toEqual((await append('three')).json);
    expect(await readTree(draft)).toEqual({ a: 'one\ntwo\nthree\n' });
  });

  it('no answer that quotes the draft is kept, though a repeat got it until then', async () => {
    const store = new MemoryObjectStore({ versioned: isVersioned });
    const { real, draft } = await openDraft({}, store);
    await draft.write('a', 'the secret line\n');
    const edit = { fileName: 'a', oldString: 'the secret lime', newString: '' };
    const send = async () => [
      (await draft.tool('file_access_replace', edit, { 'idempotency-key': 'edit' })).text,
      (await draft.post('/v1/move', { from: 'a', to: 'secret' }, { 'idempotency-key': 'move' })).text,
      (await draft.post('/v1/directories', { path: 'secrets' }, { 'idempotency-key': 'make' })).text,
    ];
    const answers = await send();
    expect(answers[0]).toContain('the secret line');
    expect(await send()).toEqual(answers);

    expect((await real.call('DELETE', '/v1/drafts/d')).status).toBe(200);
    expect(await findStored(store, 'secret')).toEqual([]);
  });

  it('every instance records a change set whose id is used again', async () => {
    const store = new MemoryObjectStore({ versioned: isVersioned });
    const { real, draft } = await openDraft({}, store);
    const other = (await openService({ store })).admin.as(real.key);
    await draft.write('unwanted', 'x', { 'x-change-set': 'work' });
    expect((await other.call('DELETE', '/v1/drafts/d')).status).toBe(200);
    await draft.write('wanted', 'x', { 'x-change-set': 'work' });

    expect((await draft.get('/v1/changes/work')).json.files).toMatchObject([{ path: 'wanted' }]);
    expect((await draft.get('/v1/changes')).text).toContain('"work"');
  });
});

describe('after a merge that stopped part way', () => {
  it('a merge that finishes it and is then refused says what it has done', async () => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft({ b: 'old\n' });
    await draft.write('a', 'new\n');
    await stopMerge({}, { 'x-change-set': 'first' });
    await draft.write('b', 'ours\n');
    await real.write('b', 'theirs\n');

    const refused = await merge();
    expect(refused.status).toBe(409);
    expect(refused.json.error.message).toMatch(/^This request first finished a merge .* "first"\. .* 1 conflict/);
  });

  it('its retry empties the draft, although another path has been discarded', async () => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft({});
    const key = { 'idempotency-key': 'first' };
    await draft.write('a', 'one\n');
    await stopMerge({}, key);
    await draft.write('b', 'unwanted\n');
    expect((await real.call('DELETE', '/v1/drafts/d?path=b')).status).toBe(200);

    expect((await merge({}, key)).status).toBe(200);
    expect(await readTree(real)).toEqual({ a: 'one\n' });
    expect((await real.get('/v1/drafts/d')).status).toBe(404);
  });

  it('a discard of another path does not let a later merge make its changes again', async () => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft({});
    await draft.write('a', 'one\n');
    await stopMerge();
    await draft.write('b', 'unwanted\n');
    expect((await real.call('DELETE', '/v1/drafts/d?path=b')).status).toBe(200);
    await real.remove('a');

    expect((await merge()).status).toBe(200);
    expect(await readTree(real)).toEqual({});
  });

  it('one of its changes is discarded only with the whole draft', async () => {
    const { real, draft, stopMerge } = await openFaultyDraft({});
    for (const path of ['a', 'b']) await draft.write(path, 'one\n');
    await stopMerge();

    const { error } = (await real.call('DELETE', '/v1/drafts/d?path=a')).json;
    expect(error).toMatchObject({ code: 'conflict', message: expect.stringMatching(/^A merge of "a" stopped/) });
    expect((await real.call('DELETE', '/v1/drafts/d')).status).toBe(200);
    expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
  });

  it('a later write to a file that the draft had made and moved goes in its purge under a later name', async () => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft({});
    await draft.write('a', 'one\n');
    await move(draft, 'a', 'b');
    await stopMerge({}, { 'idempotency-key': 'merge' });
    await draft.write('b', 'one\ntwo\n');
    expect((await merge({}, { 'idempotency-key': 'merge' })).status).toBe(200);
    await move(real, 'b', 'c');
    expect(await readTree(draft)).toEqual({ b: 'one\ntwo\n', c: 'one\n' });

    await purge(real, 'c');
    expect(await readTree(draft)).toEqual({});
  });

  it.each([{}, { a: 'zero\n' }])('a later write follows the merged file, not its name (%j)', async (files) => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft(files);
    await draft.write('a', 'one\n');
    await stopMerge();
    await draft.write('a', 'one\ntwo\n');
    await move(real, 'a', 'b');
    await real.write('a', 'another\n');

    expect((await merge()).status).toBe(200);
    expect(await readTree(real)).toEqual({ a: 'another\n', b: 'one\ntwo\n' });
  });

  it.each(['a', 'earlier'])('a file that was made as %s, and has been moved since, counts as moved', async (first) => {
    const { real, draft, review, merge, stopMerge } = await openFaultyDraft({});
    await draft.write(first, 'one\ntwo\n');
    if (first !== 'a') await move(draft, first, 'a');
    await stopMerge({ paths: ['a'] });
    await move(draft, 'a', 'b');
    // This finishes the stopped merge, and no more.
    expect((await merge({ revision: 'stale' })).code).toBe('conflict');
    await real.write('a', 'one\nTWO\n');

    expect((await review()).files).toMatchObject([{ path: 'b', kind: 'moved', from: 'a' }]);
    expect((await merge()).status).toBe(200);
    expect(await readTree(real)).toEqual({ b: 'one\nTWO\n' });
  });

  it.each([
    ['with another key', {}, { 'idempotency-key': 'second' }],
    ['with paths', { paths: ['a', 'b'] }, {}],
  ])('an equal request %s also merges what was written since', async (_, body, headers) => {
    const { real, draft, merge, stopMerge } = await openFaultyDraft({});
    for (const path of ['a', 'b']) await draft.write(path, 'one\n');
    await stopMerge(body);
    await draft.write('b', 'one\ntwo\n');

    expect(actionsOf(await merge(body, headers))).toMatchObject({ a: 'write' });
    expect(await readTree(real)).toEqual({ a: 'one\n', b: 'one\ntwo\n' });
    expect((await real.get('/v1/drafts/d')).status).toBe(404);
  });
});

it('the retry of a discard from within the draft has the same answer, and spares what was written since', async () => {
  const { real, draft } = await openDraft();
  const mintHeld = async () => real.as((await real.post('/v1/tokens', { draft: 'd' })).json.token);
  const discard = (api: Api) => api.call('DELETE', '/v1/drafts/d', undefined, { 'idempotency-key': 'once' });
  const held = await mintHeld();
  await held.write('unwanted', 'x');
  expect([(await discard(held)).json, (await discard(held)).json]).toEqual([{ id: 'd' }, { id: 'd' }]);
  await held.write('since', 'x');
  for (const api of [held, await mintHeld()]) expect((await discard(api)).json).toEqual({ id: 'd' });
  expect(await draft.paths()).toEqual(['since']);
});

it.each([
  ['', false],
  ['', true],
  ['?path=dir', false],
])(
  'the retry of a discard%s that died at any point spares what was written since (in the draft: %s)',
  async (query, isWithin) => {
    for (let fatalCall = 1, died = true; died; fatalCall++) {
      expect(fatalCall).toBeLessThan(200);
      const store = new MemoryObjectStore({ versioned: isVersioned });
      const { real, draft } = await openDraft({ 'dir/a': 'old' }, store);
      for (const path of ['dir/a', 'dir/b']) await draft.write(path, 'unwanted');
      const dying = dyingAt(store, fatalCall);
      const discard = (api: Api) =>
        (isWithin ? inDraft(api, 'd') : api).call('DELETE', `/v1/drafts/d${query}`, undefined, {
          'idempotency-key': 'once',
        });
      await discard((await openService({ store: dying.store })).admin.as(real.key));
      died = dying.died();
      const hasBegun = (await store.list({ prefix: 'state/t/receipts/discards/' })).objects.length > 0;
      if (!hasBegun) expect(await draft.paths()).toEqual(['dir/a', 'dir/b']);
      await draft.write('dir/since', 'wanted');
      expect((await discard(real)).status).toBe(200);
      expect(await readTree(draft)).toEqual({ 'dir/a': 'old', ...(hasBegun && { 'dir/since': 'wanted' }) });
    }
  },
);

it("refuses the tenant a change of the root's own name in its draft, which no merge would reach", async () => {
  const { admin, real } = await openDraft();
  await real.post('/v1/directories', { path: 'ann' });
  await inDraft(await admin.issue('t', { root: 'ann' }), 'd').write('a', 'a');
  const [{ id }] = (await real.get('/v1/drafts')).json.drafts;
  const entered = inDraft(real, id);
  expect((await entered.remove('ann/a')).status).toBe(200);
  expect((await entered.call('DELETE', '/v1/directories/ann')).code).toBe('forbidden');
  expect((await entered.write('ann', 'a file')).code).toBe('forbidden');
  await real.post(`/v1/drafts/${id}/merge`, {});
  expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
});

it.each([{}, { 'idempotency-key': 'once' }])(
  'a merge that runs out of time goes on in one change set (%j)',
  async (headers) => {
    const store = new MemoryObjectStore({ versioned: isVersioned });
    const { real, draft } = await openDraft({}, store);
    for (const part of ['a', 'b']) {
      const files = Array.from({ length: 300 }, (_, at) => ({ path: `${part}/${at}`, content: 'eA==' }));
      await draft.post('/v1/batch/write', { files });
    }
    const { revision } = (await real.get('/v1/drafts/d?diffs=false')).json;
    // The first request's deadline comes as it stores its plan, and at no other time.
    const limit = 654_321;
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const slow = intercepted(store, async ({ method, key }, proceed) => {
      if (method === 'put' && key.includes('/plan-')) timers.mock.calls.findLast(([, ms]) => ms === limit)?.[0]();
      return proceed();
    });
    const hurried = (await openService({ store: slow, env: { AFS_REQUEST_TIMEOUT_MS: `${limit}` } })).admin.as(
      real.key,
    );
    const stopped = await hurried.post('/v1/drafts/d/merge', { revision }, headers);
    expect(stopped.json.error).toMatchObject({ code: 'outcome_unknown', progress: { done: 250, total: 600 } });

    const { id, files } = (await real.post('/v1/drafts/d/merge', { revision }, headers)).json;
    const recorded = (await real.get(`/v1/changes/${id}?diffs=false`)).json.files;
    expect([files.length, recorded.length, (await real.get('/v1/drafts/d')).status]).toEqual([600, 600, 404]);
  },
);

it.each([{ side: 'real' }, { side: 'draft' }, { side: 'draft', first: 'source' }])(
  'a merge gives its own id to the copy that a stopped move of a file left (%j)',
  async ({ side, first }) => {
    let isFailing = false;
    const store = intercepted(new MemoryObjectStore({ versioned: isVersioned }), ({ method, key }, proceed) =>
      isFailing && method === 'put' && key.endsWith('/=/source')
        ? Promise.reject(new AfsError('unavailable', 'No.'))
        : proceed(),
    );
    const { real, draft, merge } = await openDraft({}, store);
    await (side === 'real' ? real : draft).write('source', 'text');
    isFailing = true;
    expect((await draft.post('/v1/move', { from: 'source', to: 'copy' })).code).toBe('outcome_unknown');
    isFailing = false;
    if (first) expect((await merge({ paths: [first] })).status).toBe(200);
    const { id } = (await merge()).json;
    const [source, copy] = await Promise.all(['source', 'copy'].map((key) => store.head(`files/t/${key}`)));
    expect(isSameFile(source, copy)).toBe(false);
    if (side === 'draft') return;

    await move(real, 'source', 'copy', true);
    expect((await real.post(`/v1/changes/${id}/undo`, {})).code).toBe('conflict');
    expect(await readTree(real)).toEqual({ copy: 'text' });
  },
);

it('the copy that a stopped move left is not taken for a file that the draft has deleted', async () => {
  const store = intercepted(new MemoryObjectStore({ versioned: isVersioned }), ({ method, key }, proceed) =>
    method === 'put' && key.endsWith('/=/b') ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed(),
  );
  const { real, draft, review } = await openDraft({ a: 'text' }, store);
  await draft.remove('a');
  await move(real, 'a', 'b');
  expect((await draft.post('/v1/move', { from: 'b', to: 'c' })).code).toBe('outcome_unknown');
  expect(await review()).toMatchObject({ files: [{ kind: 'deleted' }, { kind: 'created' }], conflicts: [] });
});

it('a stopped merge does not drop the copy of a move that the draft has finished since', async () => {
  let refused = /^$/;
  const store = intercepted(new MemoryObjectStore({ versioned: isVersioned }), ({ method, key }, proceed) =>
    method === 'put' && refused.test(key) ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed(),
  );
  const { real, draft, merge } = await openDraft({ source: 'text' }, store);
  await draft.write('other', 'x');
  refused = /\/=\/source$|^files\/t\/other$/;
  await draft.post('/v1/move', { from: 'source', to: 'copy' });
  await real.write('copy', 'theirs');
  expect((await merge({ resolve: [{ path: 'copy', use: 'current' }] })).code).toBe('outcome_unknown');
  refused = /^$/;
  await move(draft, 'source', 'copy');
  expect((await merge()).code).toBe('conflict');
  expect([(await real.read('source')).text, (await draft.read('copy')).text]).toEqual(['text', 'text']);
});
