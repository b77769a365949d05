import { expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { Files } from '../../functions/file-api/files.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';

async function storeWith(files: Record<string, string>) {
  const store = new MemoryObjectStore();
  for (const [key, text] of Object.entries(files)) await store.put(key, Buffer.from(text), { kind: 'create' });
  return store;
}

/** Ann's root, with a mount at `shared` that covers a file of hers with that very name. */
async function annsFiles() {
  const store = await storeWith({ 'users/ann/a': 'own heron', 'users/ann/shared': 'covered', 'users/bob/b': 'heron' });
  const source = { store: await storeWith({ '': '', 'c/d': 'shared heron' }) };
  const mount = { path: 'shared', address: { tenantId: 'library', directory: 'public' }, open: async () => source };
  return new Files(stackLayers({ store, policy: Policy.OPEN }, { root: 'users/ann', mounts: [mount] }));
}

it('finds where each file is stored, through a mount and the root beneath it', async () => {
  const files = await annsFiles();
  expect(await files.locate('a')).toEqual({ address: { directory: 'users/ann' }, key: 'a' });
  expect(await files.locate('shared/c/d')).toEqual({
    address: { tenantId: 'library', directory: 'public' },
    key: 'c/d',
  });
});

it('searches the root and the mount, and tells of what the mount covers', async () => {
  const answer = await (await annsFiles()).search({ pattern: 'heron|covered' });
  expect(answer.results.map(({ fileName }) => fileName)).toEqual(['a', 'shared/c/d']);
  expect(answer).toMatchObject({ complete: false, notes: [expect.stringContaining('hides files of your own')] });
});

it("shows neither the covered file nor the source's directory marker at the mount's own path", async () => {
  const files = await annsFiles();
  expect([await files.view('shared'), await files.locate('shared')]).toEqual([null, undefined]);
  expect((await files.missing('shared')).message).toContain('is hidden by the shared directory');
});
