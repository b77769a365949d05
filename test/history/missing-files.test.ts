import { expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { wordedForModel } from '../../functions/tools/result.js';
import { filesIn, intercepted } from '../support/backends.js';
import { move, openTenant } from './moves-setup.js';

it('tells a read, edit, move or delete when the file was deleted, and how to bring it back', async () => {
  const { api } = await openTenant();
  for (const path of ['plan.md', 'plans.md']) await api.write(path, 'text');
  await api.remove('plan.md');
  const { modifiedAt } = (await api.get('/v1/versions/plan.md')).json.versions[0];
  const cause = `The file "plan.md" was not found. It was deleted at ${modifiedAt.slice(0, 19)}Z.`;
  for (const answer of [await api.read('plan.md'), await move(api, 'plan.md', 'x'), await api.remove('plan.md')])
    expect(answer.json.error.message).toBe(`${cause} To bring it back, send POST /v1/versions/plan.md.`);

  const edit = await api.tool('file_access_replace', { fileName: 'plan.md', oldString: 'a', newString: 'b' });
  expect(edit.json.text).toContain(`${cause} If the user wants it back, call file_access_restore`);
  const classic = await api.tool('FileAccess_ReadFile', { fileName: 'plan.md' });
  expect(classic.json.text).toContain(`${cause} If it is needed, tell the user`);
});

it('says where a moved file is now, or what became of it there', async () => {
  const { api } = await openTenant();
  const told = async () => (await api.read('a')).json.error.message;
  await api.write('a', 'text');
  await move(api, 'a', 'd/b');
  await move(api, 'd', 'e');
  expect(await told()).toContain('It was moved, and is now "e/b".');
  await api.call('DELETE', '/v1/versions/d/b');
  expect(await told()).toContain('It was moved, and is now "e/b".');
  await api.remove('e/b');
  expect(await told()).toMatch(/moved to "e\/b", and deleted at .*POST \/v1\/versions\/e\/b\./);
  await api.write('e/b', 'another');
  expect(await told()).toContain('another file has since replaced it');
});

it("tells nothing of a name or a delete that the caller's root or rules hide", async () => {
  const { api, admin } = await openTenant();
  for (const path of ['ann/a', 'ann/deleted']) await api.write(path, 'text');
  await move(api, 'ann/a', 'secret/b');
  await api.remove('ann/deleted');
  const answers = [
    await (await admin.issue('t', { root: 'ann' })).read('a'),
    await (await admin.issue('t', { deny: ['secret'] })).read('ann/a'),
    await (await admin.issue('t', { read: ['other'], write: ['ann/**'] })).remove('ann/deleted'),
  ];
  for (const { json } of answers) expect(json.error.message).toMatch(/was not found\. List the files/);
});

it('offers near names where the versions cannot be read', async () => {
  const files = filesIn(
    intercepted(new MemoryObjectStore(), ({ method }, proceed) =>
      method === 'versions' ? Promise.reject(new AfsError('unavailable', 'Down.')) : proceed(),
    ),
  );
  await files.write('plans.md', 'text');
  expect(wordedForModel(await files.missing('plan.md')).message).toContain('Did you mean "plans.md"?');
});

it('reads no note of the moves that were made before the missing file was written', async () => {
  let [now, reads] = [Date.now() - 3_600_000, 0];
  const clock = () => now;
  const store = intercepted(new MemoryObjectStore({ clock }), ({ method, key }, proceed) => {
    if (method === 'get' && key.includes('/moved-from/')) reads++;
    return proceed();
  });
  const files = filesIn(store, { clock });
  for (let round = 0; round < 20; round++) {
    now += 60_000;
    await files.write('draft', 'text');
    await files.move('draft', `sent/${round}`);
  }
  reads = 0;
  expect((await files.missing('draft')).message).toContain('It was moved, and is now "sent/19".');
  expect(reads).toBe(1);
});
