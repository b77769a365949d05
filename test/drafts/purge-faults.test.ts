import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { dyingAt } from '../support/dying-store.js';
import { openService } from '../support/service.js';
import { findStored } from './stored.js';
import { inDraft, move, openDraft, purge, readTree } from './support.js';

const KEYED = { 'idempotency-key': 'once' };

/** Runs `check` for a process that dies at each call of `work` in turn, until one lives to the end. */
async function crashEverywhere(
  prepare: (real: Api, draft: Api) => Promise<unknown>,
  work: (dying: Api) => Promise<unknown>,
  check: (real: Api, draft: Api, store: MemoryObjectStore) => Promise<void>,
) {
  for (let call = 1; call < 500; call++) {
    const store = new MemoryObjectStore();
    const { real, draft } = await openDraft({ a: 'secret' }, store);
    await prepare(real, draft);
    const dying = dyingAt(store, call);
    await work((await openService({ store: dying.store })).admin.as(real.key));
    if (!dying.died()) return expect(call).toBeGreaterThan(10);
    await check(real, draft, store);
  }
  throw new Error('The work never ended.');
}

it('finishes a purge that was cut short, wherever that was', () =>
  crashEverywhere(
    async (real, draft) => {
      await move(draft, 'a', 'moved');
      await move(real, 'a', 'b');
    },
    (dying) => dying.call('DELETE', '/v1/versions/b'),
    async (real, _, store) => {
      await purge(real, 'b');
      expect(await findStored(store, 'secret')).toEqual([]);
    },
  ));

it('spares, in the repeat of a purge, what a draft has written since', () =>
  crashEverywhere(
    (_, draft) => draft.write('a', 'secret 2'),
    (dying) => dying.call('DELETE', '/v1/versions/a', undefined, KEYED),
    async (real, draft, store) => {
      // Until it has stored its list, the purge has not begun.
      if ((await store.list({ prefix: 'state/t/receipts/purges/' })).objects.length === 0) return;
      const writers = [draft, inDraft(real, 'new')];
      for (const writer of writers) await writer.write('a', 'since');
      expect((await real.call('DELETE', '/v1/versions/a', undefined, KEYED)).status).toBe(200);
      expect(await findStored(store, 'secret')).toEqual([]);
      for (const writer of writers) expect(await readTree(writer)).toEqual({ a: 'since' });
    },
  ));

it('does not bring a purged file back in finishing a merge that had stopped', () =>
  crashEverywhere(
    async (_, draft) => {
      await move(draft, 'a', 'b');
      for (const path of ['b', 'new']) await draft.write(path, 'secret 2');
      await draft.write('other', 'other');
    },
    (dying) => dying.post('/v1/drafts/d/merge', {}),
    async (real, _, store) => {
      for (const path of ['b', 'a', 'new']) await purge(real, path);
      for (let tries = 0; tries < 2; tries++) await real.post('/v1/drafts/d/merge', {});
      expect([await findStored(store, 'secret'), await readTree(real)]).toEqual([[], { other: 'other' }]);
    },
  ));

it.each([
  ['a new file', 'new', undefined],
  ['a real file', 'a', undefined],
  ["a new file in a root's draft", 'new', 'ann'],
])('does not make the retried write of %s again after its purge', async (_, path, root) => {
  const store = new MemoryObjectStore();
  const { admin, real } = await openDraft({ a: 'real' }, store);
  const draft = inDraft(await admin.issue('t', { root }), 'd');
  await draft.write(path, 'secret', KEYED);
  await purge(real, root ? `${root}/${path}` : path);
  expect((await draft.write(path, 'secret', KEYED)).code).toBe('outcome_unknown');
  expect(await findStored(store, 'secret')).toEqual([]);
});

it('leaves nothing of a first write in a draft, wherever a purge overtakes it', async () => {
  for (let call = 1, wasOvertaken = true; wasOvertaken; call++) {
    const store = new MemoryObjectStore();
    const { real } = await openDraft({ a: 'secret' }, store);
    let calls = 0;
    const slow = intercepted(store, async ({ key }, proceed) => {
      if (/^(files|draft)\//.test(key) && ++calls === call) await purge(real, 'a');
      return proceed();
    });
    const draft = inDraft((await openService({ store: slow })).admin.as(real.key), 'd');
    const appended = await draft.tool('file_access_append', { fileName: 'a', content: 'more' });
    wasOvertaken = calls >= call;
    expect(appended.json.ok, appended.text).toBe(true);
    expect((await findStored(store, 'secret')).length > 0, `at call ${call}`).toBe(!wasOvertaken);
  }
});

it('leaves nothing of a first write in a draft that comes at any point of a purge', async () => {
  for (let call = 1, hasWritten = true; hasWritten; call++) {
    const store = new MemoryObjectStore();
    const { real, draft } = await openDraft({ a: 'secret' }, store);
    let calls = 0;
    const slow = intercepted(store, async (_, proceed) => {
      if (++calls === call) await draft.tool('file_access_append', { fileName: 'a', content: 'more' });
      return proceed();
    });
    await purge((await openService({ store: slow })).admin.as(real.key), 'a');
    hasWritten = calls >= call;
    expect(await findStored(store, 'secret'), `at call ${call}`).toEqual([]);
  }
});
