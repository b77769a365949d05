import { describe, expect, test } from 'vitest';
import { GuardedFiles } from '../../clients/typescript/adapters/guarded-files.js';
import { Client } from '../../clients/typescript/index.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

const STALE = { code: 'precondition_failed' };

// On a folder a move gives a file another ETag, and in memory equal bytes share one, as on S3.
describe.each(backends.filter(({ name }) => name !== 's3'))('on $name', ({ open }) => {
  async function withFiles(files: Record<string, string>) {
    const { admin, app } = await openService({ store: await open() });
    const api = await admin.tenant('t');
    for (const [path, content] of Object.entries(files)) await api.write(path, content);
    const client = new Client({
      url: 'http://127.0.0.1:9',
      key: api.key,
      fetch: async (...args) => app.http.request(...args),
    });
    const tree = async () =>
      Object.fromEntries(
        await Promise.all((await api.paths()).map(async (path) => [path, (await api.read(path)).bytes.toString()])),
      );
    const rival = (fileName: string) => api.tool('file_access_append', { fileName, content: 'theirs\n' });
    return { client, tree, rival, x: new GuardedFiles(client), y: new GuardedFiles(client) };
  }

  test.each(['move', 'copy'])('a %s with ifMatch replaces only that state of one file', async (kind) => {
    const { client, tree } = await withFiles({ a: 'A', b: 'B', 'd/c': 'C' });
    const { etag } = await client.files.stat('b');
    await expect(client.files[kind]('a', 'b', { ifMatch: 'another' })).rejects.toMatchObject(STALE);
    await expect(client.files[kind]('a', 'absent', { ifMatch: etag })).rejects.toMatchObject(STALE);
    await expect(client.files[kind]('d', 'e', { ifMatch: etag })).rejects.toThrow('leave out ifMatch');
    expect(await tree()).toEqual({ a: 'A', b: 'B', 'd/c': 'C' });
    const repeatable = () => client.files[kind]('a', 'b', { ifMatch: etag, idempotencyKey: 'once' });
    expect([await repeatable(), await repeatable()]).toEqual([{ files: 1 }, { files: 1 }]);
    expect(await tree()).toEqual({ ...(kind === 'copy' && { a: 'A' }), b: 'A', 'd/c': 'C' });
  });

  test('opposite moves over equal files that were read leave one of them', async () => {
    const { x, y, tree } = await withFiles({ a: 'same', b: 'same' });
    await Promise.all([x.readText('b'), y.readText('a')]);
    await Promise.allSettled([x.transfer('move', 'a', 'b', true), y.transfer('move', 'b', 'a', true)]);
    expect(Object.values(await tree())).toEqual(['same']);
  });

  test('of two moves that claim one file, the loser changes nothing', async () => {
    const { x, y, tree } = await withFiles({ task: 'job', x: 'old', y: 'old' });
    await Promise.all([x.readText('x'), y.readText('y')]);
    await Promise.allSettled([x.transfer('move', 'task', 'x', true), y.transfer('move', 'task', 'y', true)]);
    expect(Object.values(await tree()).sort()).toEqual(['job', 'old']);
  });

  test('a move onto another Unicode spelling of the same name keeps the file', async () => {
    const { x, tree } = await withFiles({ café: 'A' });
    await x.readText('café');
    await expect(x.transfer('move', 'café'.normalize('NFD'), 'café', true)).rejects.toThrow('already has that name');
    expect(await tree()).toEqual({ café: 'A' });
  });

  describe.each([
    { what: 'a file', from: 'd/a', to: 'b', path: 'b' },
    { what: 'a directory', from: 'd', to: 'e', path: 'e/a' },
    { what: 'a file over one that was read', from: 'd/a', to: 'read', path: 'read' },
  ])('after a move of $what', ({ from, to, path }) => {
    const start = async () => {
      const setup = await withFiles({ 'd/a': '\ufeffone\n', read: 'old\n' });
      await Promise.all([setup.x.readText('d/a'), setup.x.readText('read')]);
      return setup;
    };

    test.each(['before', 'after'])("a write spares a rival's line from %s the move", async (when) => {
      const { x, rival, tree } = await start();
      if (when === 'before') await rival('d/a');
      await x.transfer('move', from, to, true);
      if (when === 'after') await rival(path);
      await expect(x.write(path, Buffer.from('mine\n'))).rejects.toMatchObject(STALE);
      expect((await tree())[path]).toContain('theirs');
    });

    test("a write goes through, with the BOM, if only the caller's own appends came between", async () => {
      const { x, tree } = await start();
      await x.append('d/a', Buffer.from('two\n'));
      await x.transfer('move', from, to, true);
      await x.append(path, Buffer.from('three\n'));
      await x.write(path, Buffer.from('mine\n'));
      expect((await tree())[path]).toBe('\ufeffmine\n');
    });
  });

  test.each(['move', 'copy'] as const)(
    "a directory's %s spares a file in it that has changed since its read",
    async (kind) => {
      const { x, rival, tree } = await withFiles({ 'new/a': 'new\n', 'd/a': 'old\n', 'd/other': 'old\n' });
      await Promise.all([x.readText('d/a'), x.readText('d/other')]);
      await Promise.all([rival('d/a'), rival('d/other')]);
      await expect(x.transfer(kind, 'new', 'd', true)).rejects.toMatchObject(STALE);
      await x.readText('d/a');
      await x.transfer(kind, 'new', 'd', true);
      await x.write('d/a', Buffer.from('mine\n'));
      expect(await tree()).toMatchObject({ 'd/a': 'mine\n', 'd/other': 'old\ntheirs\n' });
    },
  );
});
