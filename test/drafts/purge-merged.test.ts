import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';
import { findStored } from './stored.js';
import { inDraft, move, purge, readTree } from './support.js';

/** Each reading of the clock is `step` later. With none, all versions have one time, as within a second on AWS. */
async function openWithClock(step: number) {
  let now = Date.UTC(2031, 4, 6);
  const clock = () => (now += step);
  const store = new MemoryObjectStore({ clock });
  const real = await (await openService({ store, clock })).admin.tenant('t');
  const merge = async (body: object = {}) => {
    const merged = await real.post('/v1/drafts/d/merge', body);
    expect(merged.status, merged.text).toBe(200);
  };
  return { store, real, draft: inDraft(real, 'd'), merge };
}

type Opened = Awaited<ReturnType<typeof openWithClock>>;

async function replace(api: Api, path: string, text: string): Promise<void> {
  await api.remove(path);
  await api.write(path, text);
}

/** Each ends with the draft's secret in the real file `b`, which does not have the id that it had in the draft. */
const MERGES: Record<string, (opened: Opened) => Promise<void>> = {
  'made and moved': async ({ draft, merge }) => {
    await draft.write('a', 'secret');
    await move(draft, 'a', 'b');
    await merge();
  },
  'made and moved, and merged by its new name only': async ({ draft, merge }) => {
    await draft.write('a', 'secret');
    await move(draft, 'a', 'b');
    await merge({ paths: ['b'] });
  },
  copied: async ({ real, draft, merge }) => {
    await real.write('a', 'plain');
    await draft.post('/v1/copy', { from: 'a', to: 'b' });
    await draft.write('b', 'secret');
    await merge();
  },
  'made anew, and merged by line': async ({ real, draft, merge }) => {
    await real.write('a', '1\n2\n');
    await replace(draft, 'a', 'secret\n1\n2\n');
    await real.write('a', '1\n2\n3\n');
    await move(real, 'a', 'b');
    await merge();
  },
  "edited, and forced after the delete of another program's file": async ({ store, real, draft, merge }) => {
    await store.put('files/t/b', Buffer.from('plain'), { kind: 'create' });
    await draft.write('b', 'secret');
    await real.remove('b');
    await merge({ resolve: [{ path: 'b', use: 'draft' }] });
  },
};

describe.each([1, 0])('with a clock that steps by %i ms, what a draft keeps of a merged file', (step) => {
  it.each(Object.keys(MERGES))('that it had %s goes in a purge under a later name', async (name) => {
    const opened = await openWithClock(step);
    await MERGES[name](opened);
    await move(opened.real, 'b', 'c');
    await purge(opened.real, 'c');
    expect(await findStored(opened.store, 'secret')).toEqual([]);
  });

  it.each(Object.keys(MERGES))('that it had %s goes with the root that it was moved to', async (name) => {
    const opened = await openWithClock(step);
    await MERGES[name](opened);
    await move(opened.real, 'b', 'ann/b');
    expect((await opened.real.call('DELETE', '/v1/roots/ann')).status).toBe(200);
    expect(await findStored(opened.store, 'secret')).toEqual([]);
  });

  it('stays in the purge of the file that it took the name of', async () => {
    const { store, real, draft, merge } = await openWithClock(step);
    await real.write('a', 'secret');
    await move(draft, 'a', 'b');
    const { versionId } = (await draft.write('a', 'first')).json;
    await draft.write('a', 'second');
    await merge();
    await purge(real, 'b');
    expect(await findStored(store, 'secret')).toEqual([]);
    expect((await draft.read('a')).text).toBe('second');
    expect((await draft.get(`/v1/files/a?version=${versionId}`)).text).toBe('first');
  });

  it('takes no unmerged change of another file with it', async () => {
    const opened = await openWithClock(step);
    const { real, draft } = opened;
    await MERGES['made and moved'](opened);
    await move(real, 'b', 'c');
    for (const path of ['a', 'b']) await draft.write(path, 'later');
    await purge(real, 'c');
    expect(await readTree(draft)).toEqual({ a: 'later', b: 'later' });
  });
});
