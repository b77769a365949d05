import { describe, expect, it } from 'vitest';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { backends } from '../support/backends.js';
import { openDraftStore } from './draft-store.js';
import { inDraft, move, openDraft } from './support.js';
import { listPages } from './twins.js';

const OVERWRITE = { kind: 'overwrite' } as const;
const numbered = (start: string, length: number) =>
  Array.from({ length }, (_, index) => start + String(index).padStart(4, '0'));

it('lists thousands of real files, entries and delete markers as it would the same files outside a draft', async () => {
  const store = new MemoryObjectStore();
  const { admin } = await openDraft({}, store);
  await admin.tenant('same');
  const [kept, deleted, written] = [
    [...numbered('a/', 1100), 'thinned/last', ...numbered('secret/', 1100), 'z/a.key'],
    [...numbered('gone/', 1100), ...numbered('thinned/', 1100), ...numbered('top', 1100), 'z/b', 'a/0500x'],
    [...numbered('a/0', 600), ...numbered('new/', 1100), ...numbered('secret/new', 50), 'a/0007', 'only/b.key'],
  ];
  const draftStore = openDraftStore(store);
  for (const path of [...kept, ...deleted]) await store.put(`files/t/${path}`, Buffer.from('real'), OVERWRITE);
  for (const path of kept) await store.put(`files/same/${path}`, Buffer.from('real'), OVERWRITE);
  for (const path of deleted) await draftStore.delete(path);
  for (const [at, path] of written.entries()) {
    const body = Buffer.alloc(at % 100 ? 1 : DELETE_MARKER_BYTES);
    await draftStore.put(path, body, OVERWRITE);
    await store.put(`files/same/${path}`, body, OVERWRITE);
  }

  for (const rules of [{}, { deny: ['secret/**', '**/*.key'] }, { read: ['new/01*', 'thinned/**', 'gone/**'] }]) {
    const [draft, same] = [inDraft(await admin.issue('t', rules), 'd'), await admin.issue('same', rules)];
    const queries: Record<string, string>[] = [
      { recursive: 'true' },
      { limit: '2' },
      { directory: 'thinned', limit: '1' },
      { directory: 'new', limit: '700' },
      { recursive: 'true', glob: 'new/10*' },
    ];
    for (const query of queries) {
      const expected = await listPages(same, query);
      expect(await listPages(draft, query), JSON.stringify([rules, query])).toEqual(expected);
      if (!query.glob) expect(expected).not.toEqual([]);
    }
  }
});

describe.each(backends)('directories in a draft on $name', ({ open }) => {
  it('go with their last file unless they were made on purpose, and a move keeps that', async () => {
    const { real, draft, merge } = await openDraft({}, await open());
    for (const path of ['kept', 'moved/deep', 'removed']) await real.post('/v1/directories', { path });
    for (const path of ['kept', 'moved/deep', 'removed', 'plain']) await real.write(`${path}/x`, 'x');
    await move(draft, 'moved', 'other');
    for (const path of ['kept', 'other/deep', 'plain']) await draft.remove(`${path}/x`);
    await draft.call('DELETE', '/v1/directories/removed?recursive=true');
    expect((await draft.call('DELETE', '/v1/directories/plain')).status).toBe(404);
    const left = ['kept/', 'other/deep/'];
    expect(await listPages(draft, { recursive: 'true' })).toEqual(left);
    await merge();
    expect(await listPages(real, { recursive: 'true' })).toEqual(left);
  });

  it('may have any name that is made of equals signs', async () => {
    const { real, draft, merge } = await openDraft({}, await open());
    const paths = ['=/=/=', '==/=', '===/=', '====/====/=', '=====/x', `${'='.repeat(255)}/x`];
    for (const path of paths) expect((await draft.write(path, path)).status).toBe(200);
    expect(await draft.paths()).toEqual(paths);
    await merge();
    expect(await real.paths()).toEqual(paths);
  });
});
