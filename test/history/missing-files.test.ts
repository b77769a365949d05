import { expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { wordedForModel } from '../../functions/tools/result.js';
import { filesIn, intercepted } from '../support/backends.js';
import { move, openTenant } from './moves-setup.js';

const EXPLAIN = { 'x-explain-missing': 'true' };

it('tells a read, edit, move or delete when the file was deleted, and how to bring it back', async () => {
  const { api } = await openTenant();
  for (const path of ['plan.md', 'plans.md']) await api.write(path, 'text');
  await api.remove('plan.md');
  const { modifiedAt } = (await api.get('/v1/versions/plan.md')).json.versions[0];
  const cause = `The file "plan.md" was not found. It was deleted at ${modifiedAt.slice(0, 19)}Z.`;
  for (const answer of [
    await api.read('plan.md', EXPLAIN),
    await move(api, 'plan.md', 'x', EXPLAIN),
    await api.remove('plan.md', EXPLAIN),
  ])
    expect(answer.json.error.message).toBe(`${cause} To bring it back, send POST /v1/versions/plan.md.`);

  const edit = await api.tool('file_access_replace', { fileName: 'plan.md', oldString: 'a', newString: 'b' });
  expect(edit.json.text).toContain(`${cause} If the user wants it back, call file_access_restore`);
  const classic = await api.tool('FileAccess_ReadFile', { fileName: 'plan.md' });
  expect(classic.json.text).toContain(`${cause} If it is needed, tell the user`);
});

it('says where a moved file is now, or what became of it there', async () => {
  const { api } = await openTenant();
  const told = async () => (await api.read('a', EXPLAIN)).json.error.message;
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
    await (await admin.issue('t', { root: 'ann' })).read('a', EXPLAIN),
    await (await admin.issue('t', { deny: ['secret'] })).read('ann/a', EXPLAIN),
    await (await admin.issue('t', { read: ['other'], write: ['ann/**'] })).remove('ann/deleted', EXPLAIN),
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

it('reads no note of the moves that left the directory after the missing file did', async () => {
  let [now, reads] = [Date.now() - 3_600_000, 0];
  const clock = () => now;
  const store = intercepted(new MemoryObjectStore({ clock }), ({ method, key }, proceed) => {
    if (method === 'get' && key.includes('/moved-from/')) reads++;
    return proceed();
  });
  const files = filesIn(store, { clock });
  for (let round = 0; round < 20; round++) {
    now += 60_000;
    for (const name of ['a', 'b']) await files.write(`inbox/${name}${round}`, 'text');
    await files.move('inbox', `done/${round}`);
  }
  reads = 0;
  expect((await files.missing('inbox/a0')).message).toContain('It was moved, and is now "done/0/a0".');
  expect(reads).toBe(1);
});

it("costs a program's miss one request, and explains it only when asked", async () => {
  const calls: string[] = [];
  const { api } = await openTenant(
    intercepted(new MemoryObjectStore(), ({ method, key }, proceed) => {
      if (/^files\/|\/changes\/moved/.test(key)) calls.push(method);
      return proceed();
    }),
  );
  await api.write('notes/a', 'text');
  await move(api, 'notes/a', 'notes/b');
  const fetch = (url: unknown, init = {}) => api.send(String(url).replace('http://service', ''), init);
  const client = new Client({ url: 'http://service', key: api.key, fetch });
  const plain = 'The file "notes/a" was not found. List the files to see what there is.';
  const misses = [
    [() => client.files.read('notes/a'), plain],
    [() => client.files.text('notes/a'), plain],
    [() => client.files.downloadUrl('notes/a'), plain],
    [async () => (await api.remove('notes/a')).json.error.message, plain],
    [() => client.with({ explainMissing: true }).files.stat('notes/a'), null],
    [() => client.store.readFile('notes/a'), null],
    [() => client.store.fileExists('notes/a'), false],
  ] as const;
  for (const [miss, answer] of misses) {
    calls.length = 0;
    expect([await miss().catch(({ message }) => message), calls.length]).toEqual([answer, 1]);
  }
  await expect(client.with({ explainMissing: true }).files.read('notes/a')).rejects.toThrow('is now "notes/b"');
  expect((await api.read('notes/b', { 'x-explain-missing': 'yes' })).text).toContain('must be true or false');
});
