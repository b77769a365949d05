import { expect, test } from 'vitest';
import { deadlineError } from '../../common/deadline.js';
import { Policy } from '../../common/rules/policy.js';
import { resolveDraft } from '../../functions/layers/draft/resolve.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { search } from '../../functions/search/search.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { findTraces } from '../cache/traces.js';
import { embeddingServer, evenLines, filesFound } from '../recall/fixture.js';
import { TINY } from '../search/fixture.js';
import type { Api } from '../support/api.js';
import { intercepted, type StoreCall } from '../support/backends.js';
import { countRoundTrips } from '../support/round-trips.js';
import { openService } from '../support/service.js';
import { found, tokenOf } from '../tenants/users.js';
import { inDraft, openDraft } from './support.js';

const server = await embeddingServer();

/** Enough files, and enough text, for packs and a word index to be stored. */
const NOTES = Object.fromEntries(
  Array.from({ length: 40 }, (_, at) => [`notes/${at}.md`, `Note ${at} on a lion.\n${evenLines(80).join('\n')}`]),
);

const recall = async (api: Api, query: string) => (await api.post('/v1/retrieve', { query, limit: 50 })).json;

/** A store in memory for which search keeps packs, as it does for S3. */
const openBucket = (): ObjectStore => ({ ...delegateTo(new MemoryObjectStore()), keepsPacks: true, isRemote: true });

/** A store that notes its calls. Under another location, it shares no memory with the first, as in another process. */
function watch(store: ObjectStore, location = store.location) {
  const calls: StoreCall[] = [];
  const watched = intercepted({ ...store, location }, (call, proceed) => {
    calls.push(call);
    return proceed();
  });
  const during = async (work: () => Promise<unknown>) => {
    calls.length = 0;
    await work();
    return calls.map(({ method, key }) => `${method} ${key}`).filter((call) => !call.includes('control/'));
  };
  return { store: watched, during };
}

test('a search in a draft uses the stored packs and word indexes, and leaves them as they are', async () => {
  const bucket = openBucket();
  const { real, draft } = await openDraft(NOTES, bucket);
  await recall(real, 'lion');
  await draft.write('notes/7.md', 'A zebra.');
  await draft.write('notes/new.md', 'Another zebra.');
  await draft.remove('notes/8.md');

  const { store, during } = watch(bucket, 'another process/');
  const other = (await openService({ store })).admin.as(real.key);
  const calls = await during(async () => {
    expect(await found(inDraft(other, 'd'), 'zebra|Note [789] ')).toEqual(['notes/7.md', 'notes/9.md', 'notes/new.md']);
    expect(filesFound(await recall(inDraft(other, 'd'), 'zebra')).sort()).toEqual(['notes/7.md', 'notes/new.md']);
    expect(await found(other, 'zebra|Note [789] ')).toEqual(['notes/7.md', 'notes/8.md', 'notes/9.md']);
    expect(filesFound(await recall(other, 'lion'))).toHaveLength(40);
  });
  expect(calls.filter((call) => !/^(list |get cache\/)/.test(call))).toEqual(
    ['get draft/t/entries/*/notes/=/7.md', 'get draft/t/entries/*/notes/=/new.md'].map((call) =>
      expect.stringMatching(call.replace('*', '[^/]+')),
    ),
  );
  expect(calls).toContainEqual(expect.stringContaining('get cache/t/recall/words/'));
});

test('a first search from a draft stores the real text, and none of the draft', async () => {
  const store = openBucket();
  const { admin } = await openService({ store, env: server.env });
  const real = await admin.tenant('t');
  const draft = inDraft(real, 'd');
  for (const [path, text] of Object.entries(NOTES)) {
    await real.write(path, text);
    await draft.write(path.replace('notes', 'secret'), `${text}\nzebra`);
  }
  await draft.write('notes/7.md', 'A zebra.');
  expect(await found(draft, 'zebra')).toHaveLength(41);
  expect(await recall(draft, 'zebra')).toMatchObject({ method: 'hybrid', searchedFiles: 80 });
  expect(await findTraces(store, 'secret/')).toEqual([]);
  expect(await findTraces(store, 'lion')).not.toEqual([]);
});

test('a warm grep in a draft makes one more request than a plain one, in the same round trips', async () => {
  const { store, during } = countRoundTrips(openBucket());
  const { real, draft } = await openDraft(NOTES, store);
  await draft.write('notes/7.md', 'A lion.');
  for (const api of [real, draft]) await found(api, 'lion');
  const [plain, drafted] = [await during(() => found(real, 'lion')), await during(() => found(draft, 'lion'))];
  expect(drafted).toHaveLength(plain.length);
  expect(drafted.flat()).toHaveLength(plain.flat().length + 1);
});

test('only the passages that a draft has changed are embedded, once, and a file that it hides is not ranked', async () => {
  const { admin } = await openService({ store: openBucket(), env: server.env });
  const real = await admin.tenant('t');
  const draft = inDraft(real, 'd');
  const lines = evenLines(300);
  await real.write('log.txt', lines.join('\n'));
  await real.write('mia.md', 'Mia is allergic to peanuts.');
  const embeddedBy = async (api: Api) => {
    server.texts = [];
    const answer = await recall(api, 'diet');
    expect(answer.method).toBe('hybrid');
    return { texts: server.texts.slice(1), best: filesFound(answer)[0], files: new Set(filesFound(answer)) };
  };
  expect((await embeddedBy(real)).texts.length).toBeGreaterThan(30);

  await draft.write('log.txt', [...lines, 'Tom is a vegan.'].join('\n'));
  await draft.remove('mia.md');
  expect(await embeddedBy(draft)).toMatchObject({
    texts: [expect.stringContaining('vegan')],
    files: new Set(['log.txt']),
  });
  expect((await embeddedBy(draft)).texts).toEqual([]);
  expect(await embeddedBy(real)).toMatchObject({ texts: [], best: 'mia.md' });
});

test("a root's draft is searched under each caller's paths, and apart from another root's of the same id", async () => {
  const { real } = await openDraft({ 'ann/a.md': 'old', 'bob/a.md': 'old', 'a.md': 'old' }, openBucket());
  const [ann, bob] = await Promise.all(['ann', 'bob'].map(async (root) => inDraft(await tokenOf(real, { root }), 'd')));
  await ann.write('a.md', 'pear');
  const [{ id }] = (await real.get('/v1/drafts')).json.drafts;
  await bob.write('a.md', 'plum');
  for (let round = 0; round < 2; round++) {
    expect(await found(ann, 'pear')).toEqual(['a.md']);
    expect(await found(bob, 'pear')).toEqual([]);
    expect(await found(inDraft(real, id), 'pear|plum')).toEqual(['ann/a.md']);
    expect(filesFound(await recall(inDraft(real, id), 'pear plum'))).toEqual(['ann/a.md']);
    expect(filesFound(await recall(ann, 'pear plum'))).toEqual(['a.md']);
  }
});

test.each([
  ['a discard', '/v1/drafts/d'],
  ['a purge', '/v1/versions/ann/a.md'],
  ["a root's erasure", '/v1/roots/ann'],
])('%s takes the text of a draft out of memory', async (_, route) => {
  const { store, during } = watch(openBucket());
  const { real, draft } = await openDraft({}, store);
  const countFetches = async () => (await during(() => found(draft, 'zebra'))).filter((it) => /^get draft/.test(it));
  await draft.write('ann/a.md', 'zebra');
  expect(await countFetches()).toHaveLength(1);
  expect(await countFetches()).toHaveLength(0);
  await real.call('DELETE', route);
  await draft.write('ann/a.md', 'zebra');
  expect(await countFetches()).toHaveLength(1);
});

test('a file that is merged between the listing and its read is still found', async () => {
  let beforeRead: (() => Promise<unknown>) | undefined;
  const store = intercepted(openBucket(), async ({ method, key }, proceed) => {
    const work = method === 'get' && key.startsWith('draft/') ? beforeRead : undefined;
    if (work) beforeRead = undefined;
    await work?.();
    return proceed();
  });
  const { real, draft, merge } = await openDraft({}, store);
  await draft.write('a.md', 'zebra');
  beforeRead = merge;
  expect(await found(draft, 'zebra')).toEqual(['a.md']);
  expect((await real.read('a.md')).text).toBe('zebra');
});

test("a search stops at its deadline if the draft's listing does not answer, and shows no real file", async () => {
  const { files, draft } = tenantStores(new MemoryObjectStore(), 't');
  await files.put('a.md', Buffer.from('lion'), { kind: 'create' });
  const drafts: ObjectStore = {
    ...draft,
    list: async ({ signal }) => {
      if (!signal?.aborted) await new Promise((resolve) => signal?.addEventListener('abort', resolve));
      throw deadlineError();
    },
  };
  const layers = { draft: await resolveDraft({ drafts, policy: Policy.OPEN }, undefined, 'd') };
  const scope = stackLayers({ store: files, state: new MemoryObjectStore(), drafts, policy: Policy.OPEN }, layers);
  const answer = await search(scope, { pattern: 'lion' }, { ...TINY, searchMs: 50 });
  expect(answer).toMatchObject({ results: [], complete: false, stopped: { reason: 'deadline' } });
});
