import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Answer, Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { markTime } from '../support/mark-time.js';
import { openService } from '../support/service.js';
import { findStored } from './stored.js';
import { inDraft, move, openDraft, purge } from './support.js';

/** Makes what the work needs, and gives that work. At first there is only the real file `dir/a`. */
type Prepare = (real: Api, draft: Api) => Promise<(api: Api) => Promise<Answer>>;

/** Starts a removal. `settled` tells that it has either ended or taken its place in the queue for a lock. */
async function startRemoval(store: MemoryObjectStore, key: string | undefined, route: string) {
  const locks = new Set<string>();
  let onQueued = () => {};
  const queued = new Promise<void>((resolve) => (onQueued = resolve));
  const watched = intercepted(store, async ({ method, key }, proceed) => {
    const result = await proceed();
    if (method !== 'put' || !key.includes('/locks/')) return result;
    // The second write of a lock's record stores its ticket.
    if (locks.has(key)) onQueued();
    locks.add(key);
    return result;
  });
  const answer = (await openService({ store: watched })).admin.as(key).call('DELETE', route);
  return { answer, settled: Promise.race([answer, queued]) };
}

/** Lets a removal come just before each of the work's changes to a file in turn. */
async function expectNothingLeft(prepare: Prepare, route: string) {
  for (let change = 1; ; change++) {
    const store = new MemoryObjectStore();
    const { real, draft } = await openDraft({ 'dir/a': 'secret' }, store);
    const work = await prepare(real, draft);
    let changes = 0;
    let removal: Awaited<ReturnType<typeof startRemoval>> | undefined;
    const slow = intercepted(store, async ({ method, key }, proceed) => {
      if (['put', 'delete'].includes(method) && /^(files|draft)\//.test(key) && ++changes === change) {
        removal = await startRemoval(store, real.key, route);
        await removal.settled;
      }
      return proceed();
    });
    const worked = await work((await openService({ store: slow })).admin.as(real.key));
    if (!removal) return expect(change).toBeGreaterThan(1);
    const removed = await removal.answer;
    expect(await findStored(store, 'secret'), `at change ${change}`).toEqual([]);
    expect([worked.status, removed.status], worked.text + removed.text).toEqual([200, 200]);
  }
}

const moving = (from: string, to: string) => (api: Api) => api.post('/v1/move', { from, to });
const drafting = (work: (api: Api) => Promise<Answer>) => (api: Api) => work(inDraft(api, 'd'));

const mergingNewFile: Prepare = async (real, draft) => {
  await purge(real, 'dir/a');
  await draft.write('dir/a', 'secret');
  return (api) => api.post('/v1/drafts/d/merge', {});
};

const BRINGING_BACK: Record<string, Prepare> = {
  'an undo': async (api) => {
    await api.remove('dir/a', { 'x-change-set': 'gone' });
    return (api) => api.post('/v1/changes/gone/undo', {});
  },
  'a restore': async (api) => {
    await api.remove('dir/a');
    return (api) => api.post('/v1/versions/dir/a', {});
  },
  'a restore to a time': async (api) => {
    const at = await markTime();
    await api.remove('dir/a');
    return (api) => api.post('/v1/restore', { at });
  },
};

it.each<[string, Prepare, string?]>([
  ['a merge', mergingNewFile],
  ['a move', async () => moving('dir/a', 'b'), 'b'],
  ['the move of a directory', async () => moving('dir', 'other'), 'other/a'],
  ['a move in a draft', async () => drafting(moving('dir/a', 'b'))],
  ['the move of a directory in a draft', async () => drafting(moving('dir', 'other'))],
  ['a second move in a draft', (_, draft) => move(draft, 'dir/a', 'b').then(() => drafting(moving('b', 'c')))],
  ...Object.entries(BRINGING_BACK),
  [
    'a restore in a draft',
    async (real) => {
      await real.remove('dir/a');
      return drafting((api) => api.post('/v1/versions/dir/a', {}));
    },
  ],
])('a purge leaves nothing of a file that %s was carrying', (_, prepare, path = 'dir/a') =>
  expectNothingLeft(prepare, `/v1/versions/${path}`),
);

it.each<[string, Prepare]>([['a merge', mergingNewFile], ...Object.entries(BRINGING_BACK)])(
  'the erasure of a root leaves nothing of a file that %s was carrying',
  (_, prepare) => expectNothingLeft(prepare, '/v1/roots/dir'),
);

it('a purge does not wait for the move of another file, in a draft or outside', async () => {
  for (const work of [moving('dir/b', 'dir/c'), drafting(moving('dir/b', 'dir/c'))]) {
    const store = new MemoryObjectStore();
    const { real, draft } = await openDraft({ 'dir/a': 'secret', 'dir/b': 'b' }, store);
    await draft.write('dir/a', 'secret 2');
    const slow = intercepted(store, async ({ method, key }, proceed) => {
      if (method === 'put' && /^(files|draft)\/.*\/c$/.test(key)) await purge(real, 'dir/a');
      return proceed();
    });
    expect((await work((await openService({ store: slow })).admin.as(real.key))).status).toBe(200);
    expect(await findStored(store, 'secret')).toEqual([]);
  }
});
